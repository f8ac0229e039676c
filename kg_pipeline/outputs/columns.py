"""Text built a column at a time: rows are too many to visit in Python."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from isal import isal_zlib

# Small enough that a slice's text stays in the processor's cache and far below Arrow's 2 GB.
_SLICE_ROWS = 4096


def slices(table: pa.Table, n_rows: int = _SLICE_ROWS) -> Iterator[pa.RecordBatch]:
    """Cut at the same rows however the table is chunked, which keeps the bytes written the same."""
    for start in range(0, table.num_rows, n_rows):
        yield from table.slice(start, n_rows).combine_chunks().to_batches()


def concatenate(*pieces: pa.Array | str) -> pa.Array:
    """Null wherever a piece is null."""
    return pc.binary_join_element_wise(*pieces, "")


def map_distinct(column: pa.Array, function: Callable[[str], str]) -> pa.Array:
    distinct = pc.unique(column).drop_null()
    mapped = pa.array(map(function, distinct.to_pylist()), pa.string())
    return mapped.take(pc.index_in(column, distinct))


def map_where(column: pa.Array, mask: pa.Array, function: Callable[[str], str]) -> pa.Array:
    """For the rare rows that need Python."""
    if not pc.any(mask).as_py():
        return column
    return pc.if_else(mask, map_distinct(pc.if_else(mask, column, None), function), column)


def text_of(column: pa.Array) -> memoryview:
    """The values that are not null, end to end, without a copy."""
    column = column.drop_null()
    if not len(column):
        return memoryview(b"")
    _, offsets, data = column.buffers()
    bounds = np.frombuffer(offsets, np.int32)
    return memoryview(data)[bounds[column.offset] : bounds[column.offset + len(column)]]


def gzipped(blocks: Iterable[bytes | memoryview]) -> bytes:
    """No timestamp in the header, so equal text gives equal bytes."""
    compressor = isal_zlib.compressobj(level=1, wbits=31)
    return b"".join([*map(compressor.compress, blocks), compressor.flush()])
