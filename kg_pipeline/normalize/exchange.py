"""Rows from many workers to numbered buckets, a batch at a time.

A local runner holds all that it shuffles in memory, so on a local disk only a batch's address is shuffled.
Elsewhere the batch itself is, since a shuffle service beats many small reads from an object store.
"""

import marshal
import uuid
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from kg_pipeline import storage
from kg_pipeline.tables import Part

Batch = bytes | tuple[str, int, int]  # the rows, or their file, offset and size
Parked = tuple[int, dict[str, Any]]  # a part, with each table or its file
Row = tuple[Any, ...]  # of text, numbers, None, tuples and dicts


def bucket_of(key: str, n_buckets: int) -> int:
    return zlib.crc32(key.encode()) % n_buckets


def scatter(scratch: str, buckets: Mapping[int, Sequence[Row]]) -> list[tuple[int, Batch]]:
    packed = {number: marshal.dumps(list(map(tuple, rows))) for number, rows in buckets.items() if rows}
    if not packed or not storage.is_local(scratch):
        return list(packed.items())
    path = _write(scratch, b"".join(packed.values()))
    batches: list[tuple[int, Batch]] = []
    offset = 0
    for number, content in packed.items():
        batches.append((number, (path, offset, len(content))))
        offset += len(content)
    return batches


def set_aside(scratch: str, rows: Iterable[Row]) -> Batch:
    """Rows that a later step reads whole. They are never shuffled."""
    content = marshal.dumps(list(map(tuple, rows)))
    return _write(scratch, content), 0, len(content)


def gather(batches: Iterable[Batch]) -> Iterator[Row]:
    for batch in batches:
        if isinstance(batch, bytes):
            yield from marshal.loads(batch)
            continue
        path, offset, size = batch
        with storage.open_file(path) as file:
            file.seek(offset)
            content = file.read(size)
        yield from marshal.loads(content)


def park(scratch: str, part: Part) -> Parked:
    """Joining the steps' parts into one collection is a shuffle too, for a local runner."""
    if not storage.is_local(scratch):
        return part.number, dict(part.tables)
    paths = {}
    for name, table in part.tables.items():
        buffer = pa.BufferOutputStream()
        with pa.ipc.new_stream(
            buffer, table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")
        ) as out:
            out.write_table(table)
        paths[name] = _write(scratch, buffer.getvalue().to_pybytes())
    return part.number, paths


def unpark(parked: Parked) -> Part:
    number, tables = parked
    return Part(
        number,
        {
            name: pa.ipc.open_stream(storage.read_bytes(table)).read_all()
            if isinstance(table, str)
            else table
            for name, table in tables.items()
        },
    )


def _write(scratch: str, content: bytes) -> str:
    # A retried step writes a file of its own, so an address never changes its meaning.
    path = storage.join(scratch, f"{uuid.uuid4().hex}.rows")
    storage.write_bytes(path, content)
    return path
