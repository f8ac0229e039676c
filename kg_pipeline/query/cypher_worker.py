"""Answers one Cypher query with kglite."""

from typing import Any

import kglite

from kg_model.errors import KgError, first_line
from kg_pipeline.query.answer import Answer, not_read_only
from kg_pipeline.query.worker import DamagedStoreError, serve


def _open(path: str) -> kglite.KnowledgeGraph:
    try:
        store = kglite.load(path, verify="eager")
    except kglite.KgError as error:
        raise DamagedStoreError(f"{path}: {error}") from error
    store.read_only(True)
    return store


def _answer(store: kglite.KnowledgeGraph, query: str, parameters: dict[str, Any]) -> Answer:
    try:
        result: Any = store.cypher(query, params=parameters, timeout_ms=0, hide_structural_keys=True)
    except kglite.ReadOnlyError as error:
        raise not_read_only() from error
    except (kglite.KgError, ValueError, OverflowError) as error:
        raise KgError(first_line(error)) from error
    if isinstance(result, str):
        raise KgError("FORMAT CSV is not Cypher; use --format csv")
    columns = list(result.columns)
    rows = [[_plain(record[column]) for column in columns] for record in result.to_list()]
    return Answer(columns, rows, tuple(result.warnings))


def _plain(value: Any) -> Any:
    """kglite gives nodes, relationships and paths as dicts of a fixed shape."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == {"id", "labels", "properties"}:
        structural = "title" if "Entity" in value["labels"] else "type"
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


if __name__ == "__main__":
    kglite.set_query_warning_policy("silent")
    serve(_open, _answer)
