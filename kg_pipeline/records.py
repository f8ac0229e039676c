"""What passes between the stages."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from kg_model import Extraction


class Sentence(NamedTuple):
    """`text` is exactly the document's text from `start` on, line breaks and all."""

    text: str
    start: int
    page: int | None = None


class Document(NamedTuple):
    doc_id: str
    source: str
    title: str | None = None
    metadata: str | None = None  # a JSON object
    problem: str | None = None
    sentences: tuple[Sentence, ...] = ()


class ExtractedDocument(NamedTuple):
    """One extraction per sentence, down to the confidence floor. Its offsets count from the sentence."""

    document: Document
    extractions: tuple[Extraction, ...]


class DocumentGroup(Protocol):
    """Some megabytes of kept results, by reference: cheap to shuffle, and readable more than once."""

    @property
    def number(self) -> int: ...

    def documents(self) -> Iterator[ExtractedDocument]: ...
