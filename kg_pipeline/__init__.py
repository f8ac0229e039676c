"""Turn a folder of documents into a knowledge graph. Importing this loads neither Beam nor torch."""

from typing import TYPE_CHECKING

from kg_model.errors import KgError

if TYPE_CHECKING:
    from kg_pipeline.build import build_graph

__all__ = ["KgError", "build_graph"]


def __getattr__(name: str) -> object:
    if name == "build_graph":
        from kg_pipeline.build import build_graph

        return build_graph
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
