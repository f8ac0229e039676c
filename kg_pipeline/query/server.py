"""Cypher on a Neo4j server."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import neo4j
from neo4j.exceptions import Neo4jError
from neo4j.graph import Node, Path, Relationship
from neo4j.time import Date, DateTime, Duration, Time

from kg_model.errors import KgError, first_line
from kg_pipeline.outputs.graph_names import LOAD, OWN_LABELS, OWN_PROPERTIES
from kg_pipeline.outputs.neo4j_connection import neo4j_session
from kg_pipeline.query.answer import Answer, jsonable, not_read_only, out_of_time
from kg_pipeline.query.cypher_text import refuse_file_access

_HIDDEN = (LOAD, OWN_LABELS, OWN_PROPERTIES)


class ServerStore:
    def __init__(self, session: neo4j.Session) -> None:
        self._session = session

    def ask(self, query: str, parameters: Mapping[str, object], timeout: float) -> Answer:
        refuse_file_access(query)
        try:
            with self._session.begin_transaction(timeout=timeout) as transaction:
                result = transaction.run(query, dict(parameters))
                answer = Answer(list(result.keys()), [[_plain(value) for value in row] for row in result])
                transaction.rollback()
                return answer
        except Neo4jError as error:
            if "TransactionTimedOut" in str(error.code):
                raise out_of_time(timeout) from error
            if error.code == "Neo.ClientError.Statement.AccessMode":
                raise not_read_only() from error
            raise KgError(first_line(Exception(error.message))) from error
        except OverflowError as error:
            raise KgError(first_line(error)) from error


@contextmanager
def open_server(uri: str) -> Iterator[ServerStore]:
    with neo4j_session(uri, neo4j.READ_ACCESS) as session:
        yield ServerStore(session)


def _plain(value: Any) -> Any:
    if isinstance(value, Node | Relationship):
        properties = {key: _plain(item) for key, item in value.items() if key not in _HIDDEN}
        return {"type": value.type, **properties} if isinstance(value, Relationship) else properties
    if isinstance(value, Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return _plain([value.start_node, *(element for step in steps for element in step)])
    if isinstance(value, Date | DateTime | Time | Duration):
        return value.iso_format()
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return {key: _plain(item) for key, item in value.items()} if isinstance(value, dict) else jsonable(value)
