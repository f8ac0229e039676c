"""What a Cypher query says outside its strings, quoted names and comments."""

import re
from collections.abc import Collection

from kg_model.errors import KgError

_QUOTED = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|//[^\r\n]*|/\*.*?\*/""", re.DOTALL)
_NAME = re.compile(rf"(?P<colon>[:|]\s*)?(?P<name>`[^`]*`|\w+)|{_QUOTED.pattern}", re.DOTALL)
_ESCAPE = re.compile(r"\\u+([0-9a-fA-F]{4})")


def refuse_file_access(query: str) -> None:
    """A read-only store would still let LOAD CSV fetch a file or a URL."""
    # Neo4j decodes escapes before it parses; the embedded store does not.
    for text in (query, _ESCAPE.sub(lambda match: chr(int(match[1], 16)), query)):
        if re.search(r"LOAD\s+CSV\s+(FROM|WITH)\b", _QUOTED.sub(" ", text), re.IGNORECASE):
            raise KgError("LOAD CSV is not allowed: a query reads the graph and nothing else")


def parameter_names(query: str) -> set[str]:
    return set(re.findall(r"\$(\w+)", _QUOTED.sub(" ", query)))


def with_ascii_names(query: str, labels: Collection[str]) -> tuple[str, dict[str, str]]:
    """kglite reads a name such as `Société` only in backticks, and in a pattern only as a parameter.

    Returns the query in that form, and the parameters that it adds.
    """
    parameters: dict[str, str] = {}

    def replace(token: re.Match[str]) -> str:
        name = (token["name"] or "").strip("`")
        if name.isascii():
            return token[0]
        if not token["colon"] or name not in labels:
            return f"{token['colon'] or ''}`{name}`"
        key = f"kg_name_{len(parameters)}"
        parameters[key] = name
        return f"{token['colon']}${key}"

    return _NAME.sub(replace, query), parameters
