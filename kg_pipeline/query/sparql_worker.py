"""Answers one SPARQL query with pyoxigraph."""

from pyoxigraph import Literal, NamedNode, QueryBoolean, QuerySolutions, Store

from kg_model.errors import KgError
from kg_pipeline.outputs.vocabulary import PREFIXES
from kg_pipeline.query.answer import Answer
from kg_pipeline.query.sparql_text import refuse_other_sources
from kg_pipeline.query.worker import DamagedStoreError, serve


def _open(path: str) -> Store:
    try:
        return Store.read_only(path)
    except (OSError, RuntimeError) as error:
        raise DamagedStoreError(f"{path}: {error}") from error


def _answer(store: Store, query: str) -> Answer:
    try:
        refuse_other_sources(query)
        result = store.query(query, prefixes=PREFIXES)
        if isinstance(result, QueryBoolean):
            return Answer(["answer"], [[bool(result)]])
        if isinstance(result, QuerySolutions):
            columns = [variable.value for variable in result.variables]
        else:
            columns = ["subject", "predicate", "object"]
        return Answer(columns, [[_plain(term) for term in row] for row in result])
    except (SyntaxError, OSError, RuntimeError, ValueError) as error:
        raise KgError(f"SPARQL: {error}") from error


def _plain(term: object) -> object:
    if isinstance(term, NamedNode):
        return term.value
    if not isinstance(term, Literal):
        return None if term is None else str(term)
    datatype = term.datatype.value.removeprefix(PREFIXES["xsd"])
    try:
        if datatype == "integer":
            return int(term.value)
        if datatype in ("double", "float", "decimal"):
            return float(term.value)
    except ValueError:
        return term.value
    return term.value == "true" if datatype == "boolean" else term.value


if __name__ == "__main__":
    serve(_open, _answer)
