"""Cypher with no server, on kglite."""

import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import kglite

from kg_model.errors import KgError, first_line
from kg_pipeline.outputs.graph_names import DOCUMENT
from kg_pipeline.query.answer import Answer, not_read_only, out_of_time
from kg_pipeline.query.built_graph import BuiltGraph
from kg_pipeline.query.cypher_text import refuse_file_access

# Raise the number when the property graph changes, so that no older cache is read.
_CACHE_NAME = f"cypher-1-kglite-{kglite.__version__}.kgl"


class EmbeddedStore:
    def __init__(self, store: kglite.KnowledgeGraph) -> None:
        store.read_only(True)
        self._store = store

    def ask(self, query: str, parameters: Mapping[str, object], timeout: float) -> Answer:
        refuse_file_access(query)
        try:
            result: Any = self._store.cypher(
                query,
                params=dict(parameters),
                timeout_ms=math.ceil(timeout * 1000),
                hide_structural_keys=True,
            )
        except kglite.CypherTimeoutError as error:
            raise out_of_time(timeout) from error
        except kglite.ReadOnlyError as error:
            raise not_read_only() from error
        except (kglite.KgError, ValueError, OverflowError) as error:
            raise KgError(first_line(error)) from error
        if isinstance(result, str):
            raise KgError("FORMAT CSV is not Cypher; use --format csv")
        columns = list(result.columns)
        rows = [[_plain(record[column]) for column in columns] for record in result.to_list()]
        return Answer(columns, rows, tuple(result.warnings))


@contextmanager
def open_embedded(graph: BuiltGraph) -> Iterator[EmbeddedStore]:
    def build(path: Path) -> None:
        # Arrow takes longer to import than a cached store takes to answer.
        from kg_pipeline.query.embedded_build import build_store

        with warnings.catch_warnings(action="ignore", category=kglite.MappedFallbackWarning):
            build_store(graph, path)

    kglite.set_query_warning_policy("silent")
    with ExitStack() as stack:
        try:
            store = kglite.load(str(stack.enter_context(graph.cached(_CACHE_NAME, build))))
        except (kglite.FileError, kglite.FileFormatError, kglite.FileIoError):
            store = kglite.load(str(stack.enter_context(graph.cached(_CACHE_NAME, build, rebuild=True))))
        yield EmbeddedStore(store)


def _plain(value: Any) -> Any:
    """kglite gives nodes, relationships and paths as dicts of a fixed shape."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == {"id", "labels", "properties"}:
        structural = "type" if DOCUMENT in value["labels"] else "title"
        return {key: v for key, v in value["properties"].items() if key != structural and v is not None}
    if value.keys() == {"id", "start", "end", "type", "properties"}:
        return {"type": value["type"], **value["properties"]}
    if value.keys() == {"nodes", "relationships"} and _is_path(value["nodes"], value["relationships"]):
        steps = zip(value["relationships"], value["nodes"][1:], strict=True)
        return _plain([value["nodes"][0], *(element for step in steps for element in step)])
    return {key: _plain(item) for key, item in value.items()}


def _is_path(nodes: object, relationships: object) -> bool:
    if not (isinstance(nodes, list) and isinstance(relationships, list)):
        return False
    return len(nodes) == len(relationships) + 1 and all(isinstance(node, dict) for node in nodes)
