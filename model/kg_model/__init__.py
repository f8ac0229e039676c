"""Joint entity and relation extraction. Importing this package does not import torch."""

from typing import TYPE_CHECKING

from kg_model.errors import KgError
from kg_model.records import Extraction, Mention, Triple

if TYPE_CHECKING:
    from kg_model.extractor import Extractor

__all__ = ["Extraction", "Extractor", "KgError", "Mention", "Triple"]


def __getattr__(name: str) -> object:
    if name == "Extractor":
        from kg_model.extractor import Extractor

        return Extractor
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
