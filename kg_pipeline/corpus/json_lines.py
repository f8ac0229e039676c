"""JSON Lines: a document a line."""

import json
import re
from collections.abc import Iterator

from kg_pipeline.corpus.source_file import Record, decode

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def read_json_lines(name: str, content: bytes) -> Iterator[Record]:
    for row, line in enumerate(decode(content).split("\n"), 1):
        if line.strip():
            yield _record(f"{name}:{row}", line)


def _record(place: str, line: str) -> Record:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        return Record(place, problem=f"not valid JSON: {error}")
    if not isinstance(fields, dict):
        return Record(place, problem="not a JSON object")
    if not isinstance(fields.get("text"), str):
        return Record(place, problem=f'no "text" string among the fields {json.dumps(list(fields))}')
    doc_id, text, title = fields.pop("id", None), fields.pop("text"), fields.pop("title", None)
    return Record(
        place if doc_id in (None, "") else _storable(str(doc_id)),
        _storable(text),
        None if title is None else _storable(str(title)),
        _storable(json.dumps(fields, ensure_ascii=False)) if fields else None,
    )


def _storable(text: str) -> str:
    """JSON may escape half of a surrogate pair, which no UTF-8 file can hold."""
    return _LONE_SURROGATE.sub("\ufffd", text)
