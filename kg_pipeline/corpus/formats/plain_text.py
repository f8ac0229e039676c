"""Plain text: the file is one document, exactly as decoded."""

from collections.abc import Iterable

from kg_pipeline.corpus.formats import wikiextractor
from kg_pipeline.corpus.source_file import Record, Source


def read(source: Source) -> Iterable[Record]:
    is_wiki = wikiextractor.OPENING.match(source.stream.read(2000).decode("utf-8-sig", "replace"))
    source.stream.seek(0)
    return wikiextractor.read(source) if is_wiki else [Record(source.name, source.text())]
