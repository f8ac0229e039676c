"""Files on any of Beam's file systems. A local one needs no Beam, which parser processes never import."""

import glob
import os
import re
import shutil
import uuid
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

_SCHEME = re.compile(r"[a-zA-Z][-a-zA-Z0-9+.]*://")
_AS_IS = {"compression_type": "uncompressed"}


class StoredFile(NamedTuple):
    path: str
    size: int
    modified: float


def is_local(path: str) -> bool:
    return not _SCHEME.match(path)


def join(base: str, *parts: str) -> str:
    return os.path.join(base, *parts) if is_local(base) else "/".join([base.removesuffix("/"), *parts])


def printable(path: str) -> str:
    """Bytes of a file's name that are not UTF-8 become escapes such as `\\xe9`."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def exists(path: str) -> bool:
    return os.path.exists(path) if is_local(path) else _beam().exists(path)


def list_files(folder: str) -> list[StoredFile]:
    """Every file below a folder of ours. A user's folder takes more care: see `corpus.walking`."""
    return list_prefix(join(folder, ""))


def list_prefix(prefix: str) -> list[StoredFile]:
    """Its name is never read as a pattern, which `FileSystems.match` would do."""
    listed = _beam().get_filesystem(prefix)._list(prefix)
    return [StoredFile(file.path, file.size_in_bytes, file.last_updated_in_seconds) for file in listed]


def open_file(path: str) -> BinaryIO:
    return open(path, "rb") if is_local(path) else _beam().open(path, **_AS_IS)


def read_bytes(path: str) -> bytes:
    with open_file(path) as file:
        return file.read()


def write_bytes(path: str, content: bytes | memoryview) -> None:
    """The file appears whole or not at all, so a retried or killed writer does no harm."""
    if not is_local(path):  # an object store shows an upload only once it is complete
        with _beam().create(path, **_AS_IS) as upload:
            upload.write(content)
        return
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    partial = f"{path}.{uuid.uuid4().hex}.partial"
    try:
        with open(partial, "wb") as file:
            file.write(content)
        os.replace(partial, path)
    except OSError as error:
        delete([partial])
        raise OSError(error.errno, error.strerror, path) from error


def delete(paths: list[str]) -> None:
    """Files, and folders named with a final slash. `FileSystems.delete` would read `out[1]` as a pattern."""
    for path in filter(is_local, paths):
        with suppress(FileNotFoundError):
            (shutil.rmtree if path.endswith("/") else os.remove)(path)
    if remote := [path if path.endswith("/") else glob.escape(path) for path in paths if not is_local(path)]:
        _beam().delete(remote)


def read_parquet(path: str, columns: list[str] | None = None) -> pa.Table:
    return parquet_table(read_bytes(path), columns)


def write_parquet(path: str, table: pa.Table) -> None:
    write_bytes(path, parquet_bytes(table))


def parquet_table(content: bytes, columns: list[str] | None = None) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(columns, use_threads=len(content) > 1 << 20)


def parquet_bytes(table: pa.Table) -> memoryview:
    buffer = pa.BufferOutputStream()
    pq.write_table(table, buffer, compression="zstd")
    return memoryview(buffer.getvalue())


def _beam() -> Any:
    from apache_beam.io.filesystems import FileSystems

    return FileSystems
