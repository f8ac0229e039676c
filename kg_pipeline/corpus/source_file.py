"""What a reader is given, and what it returns."""

from typing import NamedTuple

import chardet


class SourceFile(NamedTuple):
    path: str
    name: str  # the path below the input folder
    size: int


class Record(NamedTuple):
    """One document's text, before it is split into sentences."""

    doc_id: str
    text: str = ""
    title: str | None = None
    metadata: str | None = None
    problem: str | None = None


class Unreadable(Exception):
    """The file's content, not a passing fault, keeps it from being read."""


def decode(content: bytes) -> str:
    encoding = chardet.detect(content, max_bytes=len(content))["encoding"] if content else "utf-8"
    if encoding is None:
        raise Unreadable("binary data, not text")
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        raise Unreadable(f"not valid {encoding} at byte {error.start}") from error
