"""Answer one SPARQL query: a JSON request on standard input, a JSON reply on standard output."""

import json
import math
import sys
from typing import Any

from pyoxigraph import Literal, NamedNode, QueryBoolean, QuerySolutions, Store

_XSD = "http://www.w3.org/2001/XMLSchema#"


def _answer(store: str, query: str, prefixes: dict[str, str]) -> dict[str, Any]:
    result = Store.read_only(store).query(query, prefixes=prefixes)
    if isinstance(result, QueryBoolean):
        return {"columns": ["answer"], "rows": [[bool(result)]]}
    if isinstance(result, QuerySolutions):
        columns = [variable.value for variable in result.variables]
    else:
        columns = ["subject", "predicate", "object"]
    return {"columns": columns, "rows": [[_plain(term) for term in row] for row in result]}


def _plain(term: object) -> object:
    if isinstance(term, NamedNode):
        return term.value
    if not isinstance(term, Literal):
        return None if term is None else str(term)
    datatype = term.datatype.value.removeprefix(_XSD)
    try:
        if datatype == "integer":
            return int(term.value)
        if datatype in ("double", "float", "decimal") and math.isfinite(number := float(term.value)):
            return number
    except ValueError:
        return term.value
    return term.value == "true" if datatype == "boolean" else term.value


if __name__ == "__main__":
    try:
        reply = _answer(**json.load(sys.stdin))
    except (SyntaxError, OSError, RuntimeError, ValueError) as error:
        reply = {"error": str(error)}
    sys.stdout.write(json.dumps(reply))
