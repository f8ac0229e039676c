"""The lines of a file of any size, or of a range of its bytes."""

import io
from collections.abc import Iterator
from typing import IO

from kg_pipeline.corpus import limits
from kg_pipeline.corpus.opening import open_watched
from kg_pipeline.corpus.source_file import Piece, Source, Unreadable, encoding_of

_BLOCK = 1 << 18
_HEAD = 4096

Line = tuple[int, str | Unreadable, bool]  # its number, its text, and whether it starts past the range


def lines_of(source: Source) -> Iterator[Line]:
    """From the first line that starts in the range to the end of the file. Lines keep their endings."""
    stream = source.stream
    stream.seek(0)
    encoding = (encoding_of(stream.read(_HEAD)) or "").lower()
    stream.seek(max(source.start - 1, 0))
    if encoding.startswith(("utf-16", "utf-32")):
        # A byte range may start within a character, so the first range takes them all.
        if not source.start:
            yield from _wide_lines(stream, encoding)
        return
    if source.start:
        _skip_line(stream)
    number, position = source.first_line, stream.tell()
    while block := _next_block(stream):
        for text, (_, size) in zip(_decoded([line for line, _ in block]), block, strict=True):
            if number == 1:
                text = text.removeprefix("\ufeff")
            is_past = source.end is not None and position >= source.end
            yield number, text if size <= limits.MAX_TEXT_BYTES else _too_long(), is_past
            number, position = number + 1, position + size


def count_lines(piece: Piece) -> int:
    """How many lines start in the range."""
    first = max(piece.start - 1, 0)
    left, count = (piece.end or piece.file.size) - 1 - first, int(piece.start == 0)
    with open_watched(piece.file.path) as stream:
        stream.seek(first)
        while chunk := stream.read(min(left, 1 << 20)):
            left, count = left - len(chunk), count + chunk.count(b"\n")
    return count


def _next_block(stream: IO[bytes]) -> list[tuple[bytes, int]]:
    """Some lines, each with its size in the file."""
    *whole, last = stream.read(_BLOCK).split(b"\n")
    block = [(line + b"\n", len(line) + 1) for line in whole]
    last += stream.readline(limits.MAX_TEXT_BYTES + 1)
    if len(last) > limits.MAX_TEXT_BYTES:
        block.append((b"", len(last) + (0 if last.endswith(b"\n") else _skip_line(stream))))
    elif last:
        block.append((last, len(last)))
    return block


def _skip_line(stream: IO[bytes]) -> int:
    size = 0
    while chunk := stream.readline(_BLOCK):
        size += len(chunk)
        if chunk.endswith(b"\n"):
            break
    return size


def _decoded(lines: list[bytes]) -> list[str]:
    """Only the lines that are not UTF-8 get another encoding, so that one bad byte garbles no other line."""
    texts = [line.decode("utf-8", "replace") for line in lines]
    others = [i for i, text in enumerate(texts) if "\ufffd" in text and text.encode() != lines[i]]
    if others and (encoding := encoding_of(b"".join(lines[i] for i in others))):
        for i in others:
            texts[i] = lines[i].decode(encoding, "replace")
    return texts


def _wide_lines(stream: IO[bytes], encoding: str) -> Iterator[Line]:
    text = io.TextIOWrapper(stream, encoding, "replace", newline="\n")
    try:
        for number, line in enumerate(iter(lambda: text.readline(limits.MAX_TEXT_BYTES), ""), 1):
            if len(line) == limits.MAX_TEXT_BYTES:
                raise _too_long()
            yield number, line, False
    finally:
        if not stream.closed:
            text.detach()


def _too_long() -> Unreadable:
    return Unreadable(f"too large: a line of over {limits.MAX_TEXT_BYTES / 1e6:g} MB")
