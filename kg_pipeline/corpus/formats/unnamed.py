"""A file without a suffix, such as `wiki_00` or `part-00000`: its first bytes tell its format."""

import re
from collections.abc import Iterable

from kg_pipeline.corpus.formats import format_of, wikiextractor
from kg_pipeline.corpus.source_file import Record, Source, encoding_of

_OPENINGS = {
    ".pdf": r"%PDF-",
    ".parquet": r"PAR1",
    ".jsonl": r'\s*\{"',
    ".json": r'\s*(?:\[\s*)?\{\s*"',
    ".html": r"(?i)\s*<(?:!doctype html|html)",
    ".eml": r"(?i)(?:message-id|received|return-path|delivered-to|mime-version): ",
}


def read(source: Source) -> Iterable[Record]:
    head = source.stream.read(2000)
    source.stream.seek(0)
    text = head.decode(encoding_of(head) or "latin-1", "replace")
    if wikiextractor.OPENING.match(text):
        return wikiextractor.read(source)
    format_ = format_of(
        next((suffix for suffix, start in _OPENINGS.items() if re.match(start, text)), ".txt")
    )
    assert format_
    return format_.read(source) if format_.splits_by or not source.start else ()
