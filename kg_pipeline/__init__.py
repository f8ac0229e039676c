"""Turn a folder of documents into a knowledge graph. Importing this loads neither Beam nor torch."""

import logging
from typing import TYPE_CHECKING

from kg_model.errors import KgError

if TYPE_CHECKING:
    from kg_pipeline.build import build_graph

__all__ = ["KgError", "build_graph"]

# Importing Beam without its Google extra warns about BigQuery, which we never use.
logging.getLogger().addFilter(lambda record: not str(record.msg).startswith("apitools not found"))


def __getattr__(name: str) -> object:
    if name == "build_graph":
        from kg_pipeline.build import build_graph

        return build_graph
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
