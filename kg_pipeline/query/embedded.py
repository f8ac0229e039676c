"""Cypher with no server, on kglite."""

from collections.abc import Mapping
from itertools import chain
from pathlib import Path

import kglite

from kg_pipeline.outputs.graph_names import graph_names
from kg_pipeline.query.answer import Answer
from kg_pipeline.query.cypher_text import refuse_file_access, with_ascii_names
from kg_pipeline.query.local_store import LocalStore


class EmbeddedStore(LocalStore):
    cache_name = f"cypher-1-kglite-{kglite.__version__}.kgl"
    worker = "kg_pipeline.query.cypher_worker"

    def ask(self, query: str, parameters: Mapping[str, object], timeout: float) -> Answer:
        refuse_file_access(query)
        names = graph_names(self._graph.schema)
        query, added = with_ascii_names(
            query, {*chain(*names.labels.values()), *names.relationship_types.values()}
        )
        return self._ask_worker(timeout, query=query, parameters={**parameters, **added})

    def _build(self, path: Path) -> None:
        # Arrow takes longer to import than a cached store takes to answer.
        from kg_pipeline.query.embedded_build import build_store

        build_store(self._graph, path)
