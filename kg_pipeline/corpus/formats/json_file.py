"""A `.json` file: one value, or as often JSON Lines."""

import json
from collections.abc import Iterator

from kg_pipeline.corpus.formats import json_lines
from kg_pipeline.corpus.formats.json_values import read_json
from kg_pipeline.corpus.source_file import Record, Source

_FIRST_LINE = 1 << 22


def read(source: Source) -> Iterator[Record]:
    return json_lines.read(source) if _is_json_lines(source) else read_json(source)


def _is_json_lines(source: Source) -> bool:
    first, more = source.stream.readline(_FIRST_LINE), source.stream.read(1000).strip()
    source.stream.seek(0)
    try:
        return more.startswith(b"{") and isinstance(json.loads(first), dict)
    except ValueError:
        return False
