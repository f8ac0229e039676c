"""A SPARQL query's parameters, and what it may not do."""

import re
from collections.abc import Mapping

from pyoxigraph import Literal, Store

from kg_model.errors import KgError, first_line
from kg_pipeline.outputs.vocabulary import PREFIXES
from kg_pipeline.query.answer import not_read_only

# Strings, IRIs and comments, in which `$name` is text; then a variable.
_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\'|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\''''
    r"""|<[^<>"{}|^`\\\x00-\x20]*>|\\.|#[^\r\n]*|\$(?P<variable>\w+)""",
    re.DOTALL,
)


def bind(query: str, parameters: Mapping[str, object]) -> str:
    """pyoxigraph binds only variables that are selected, so `$name` is replaced by an escaped literal."""
    unused = set(parameters)

    def replace(token: re.Match[str]) -> str:
        name = token["variable"]
        if name not in parameters:
            return token[0]
        unused.discard(name)
        if not isinstance(value := parameters[name], str | int | float):
            raise KgError(f"--param {name}: a SPARQL parameter is text, a number, true or false")
        return f" {Literal(value)} "

    bound = _TOKEN.sub(replace, query)
    if unused:
        raise KgError(f"--param {min(unused)}: the query has no ${min(unused)}")
    return bound


def refuse_other_sources(query: str) -> None:
    """Misspelling every `service` harms no name or string, so only a query with the keyword stops parsing.

    That leaves the reading of the query to the parser that will run it. Updates, LOAD among them, do not
    parse as queries at all.
    """
    misspelt = re.sub("(?i)(?<=ser)v(?=ice)", lambda v: "Q" if v[0] == "V" else "q", query)
    try:
        Store().query(misspelt, prefixes=PREFIXES)
    except SyntaxError as error:
        bare = _TOKEN.sub(" ", query)
        if re.search(r"(?i)(?<![?:\w])SERVICE\b", bare):
            raise KgError("SERVICE is not allowed: a query reads the graph and nothing else") from error
        if re.search(r"(?i)(?<![?:\w])(INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|COPY|MOVE|ADD)\s", bare):
            raise not_read_only() from error
        raise KgError(f"SPARQL syntax {first_line(error)}") from error
