"""Files on any of Beam's file systems."""

import glob
import os
import shutil
import uuid
from contextlib import suppress
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq
from apache_beam.io.filesystem import CompressionTypes, FileMetadata
from apache_beam.io.filesystems import FileSystems


def join(base: str, *parts: str) -> str:
    return FileSystems.join(base, *parts)


def is_local(path: str) -> bool:
    return FileSystems.get_scheme(path) is None


def exists(path: str) -> bool:
    return FileSystems.exists(path)


def list_files(folder: str) -> list[FileMetadata]:
    """Every file below a folder. Its name is never read as a pattern, which `FileSystems.match` would do."""
    return list(FileSystems.get_filesystem(folder)._list(join(folder, "")))


def open_file(path: str) -> BinaryIO:
    return FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED)


def read_bytes(path: str) -> bytes:
    with open_file(path) as file:
        return file.read()


def write_bytes(path: str, content: bytes | memoryview) -> None:
    """The file appears whole or not at all, so a retried or killed writer does no harm."""
    # An object store shows an upload only once it is complete.
    target = f"{path}.{uuid.uuid4().hex}.partial" if is_local(path) else path
    with FileSystems.create(target, compression_type=CompressionTypes.UNCOMPRESSED) as file:
        file.write(content)
    if target != path:
        FileSystems.rename([target], [path])


def delete(paths: list[str]) -> None:
    """Files, and folders named with a final slash. `FileSystems.delete` would read `out[1]` as a pattern."""
    for path in filter(is_local, paths):
        with suppress(FileNotFoundError):
            (shutil.rmtree if path.endswith("/") else os.remove)(path)
    if remote := [path if path.endswith("/") else glob.escape(path) for path in paths if not is_local(path)]:
        FileSystems.delete(remote)


def read_parquet(path: str, columns: list[str] | None = None) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(read_bytes(path))).read(columns)


def write_parquet(path: str, table: pa.Table) -> None:
    buffer = pa.BufferOutputStream()
    pq.write_table(table, buffer, compression="zstd")
    write_bytes(path, memoryview(buffer.getvalue()))
