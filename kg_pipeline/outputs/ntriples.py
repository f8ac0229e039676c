"""Columns of N-Triples terms and lines. A null term gives a null line, which is not written."""

import re
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc

from kg_pipeline.outputs.columns import concatenate, map_where
from kg_pipeline.outputs.vocabulary import expand

_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"}
# Legal unescaped, but line-based tools and terminals act on them.
_CONTROLS = "[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029]"
_DATATYPES = {pa.int64(): "xsd:integer", pa.float64(): "xsd:double", pa.bool_(): "xsd:boolean"}


def term(prefixed_name: str) -> str:
    return f"<{expand(prefixed_name)}>"


def iris(namespace: str, names: pa.Array) -> pa.Array:
    unsafe = pc.match_substring_regex(names, "[^A-Za-z0-9_.:-]")
    return concatenate(f"<{namespace}", map_where(names, unsafe, lambda name: quote(name, safe=":")), ">")


def literals(values: pa.Array) -> pa.Array:
    if values.type in _DATATYPES:
        return concatenate('"', values.cast(pa.string()), f'"^^{term(_DATATYPES[values.type])}')
    for character, escape in _ESCAPES.items():
        values = pc.replace_substring(values, character, escape)
    values = map_where(values, pc.match_substring_regex(values, _CONTROLS), _escape_controls)
    return concatenate('"', values, '"')


def lines(subjects: pa.Array, predicate: str, objects: pa.Array | str) -> pa.Array:
    return concatenate(subjects, f" {term(predicate)} ", objects, " .\n")


def _escape_controls(text: str) -> str:
    return re.sub(_CONTROLS, lambda match: f"\\u{ord(match[0]):04X}", text)
