"""Opening a file so that a fault of its storage is never mistaken for a fault of its content."""

import bz2
import gzip
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, BinaryIO

from kg_pipeline import storage

DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {".gz": gzip.open, ".bz2": bz2.open}
_BUFFER = 1 << 16


class _Watched(io.RawIOBase):
    """Remembers a failed read, which a parser might swallow or report as a corrupt file."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.fault: Exception | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._file.seek(offset, whence)
        return self._file.tell()

    def readinto(self, buffer: Any) -> int:
        try:
            content = self._file.read(len(buffer))
        except Exception as error:
            self.fault = error
            raise
        buffer[: len(content)] = content
        return len(content)


@contextmanager
def open_watched(path: str) -> Iterator[IO[bytes]]:
    """Raises `OSError` on leaving if any read failed, whatever became of that error meanwhile."""
    with storage.open_file(path) as file:
        watched = _Watched(file)
        try:
            yield io.BufferedReader(watched, _BUFFER)
        finally:
            if watched.fault:
                raise OSError(f"{path}: {watched.fault}") from watched.fault
