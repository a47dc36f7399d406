"""Splits and joins a stream's batches to a fixed length, so that batching changes no result."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pca._core.memory import check_memory
from pca._core.types import Array, is_float32
from pca._core.validation import check_component_count, check_weights
from pca._sources.array import ArraySource
from pca._sources.dispatch import open_source

# Long enough to amortise a batch's d × d work, and below glibc's 32 MiB limit for reusing memory.
_BUFFER_BYTES = 30_000_000


class Batch(NamedTuple):
    """Its rows are in a buffer that the next batch overwrites."""

    source: ArraySource
    weights: Array | None
    dtype: np.dtype[Any]  # float32 if any batch so far was


def rebatch(
    items: Iterator[Any], weights: Array | None, k: int | None = None, batch_length: int = 0
) -> Iterator[Batch]:
    buffer: Array | None = None
    names: Sequence[str] | None = None
    dtype = np.dtype(np.float64)
    start = buffered_count = 0

    def create_batch(rows: Array) -> Batch:
        source = ArraySource(rows, column_names=names)
        source.first_row = start
        if weights is not None and len(weights) < start + len(rows):
            raise ValueError(f"weights has {len(weights)} numbers, but X has more rows than that.")
        return Batch(source, None if weights is None else weights[start : start + len(rows)], dtype)

    for index, item in enumerate(items):
        if _is_empty(item):
            continue
        source = open_source(item, names, name := f"Batch {index}")
        (length, width), names = source.shape, names or source.column_names
        if buffer is None:
            # Checked now, and not when the stream is exhausted.
            check_component_count(k or 0, width, "the number of features")
            check_memory(
                10 * width * width,
                f"A summary of {width:,} columns, which holds {width:,} × {width:,} matrices,",
                "Give pca.fit something that it can read twice (an array, a memory map, a sparse "
                "matrix, or an HDF5, Zarr or Dask array), with a k.",
            )
            buffer = np.empty((max(batch_length or _BUFFER_BYTES // 8 // width, width), width))
        if width != buffer.shape[1]:
            raise ValueError(f"{name} has {width} columns; earlier ones have {buffer.shape[1]}.")
        dtype, offset = source.dtype if is_float32(source.dtype) else dtype, 0
        while offset < length:
            count = min(length - offset, len(buffer) - buffered_count)
            buffer[buffered_count:][:count] = source.read_rows(slice(offset, offset + count))
            offset, buffered_count = offset + count, buffered_count + count
            if buffered_count == len(buffer):
                yield create_batch(buffer)
                start, buffered_count = start + buffered_count, 0
    if buffer is None:
        raise ValueError("X is empty: the stream has no rows. Was it already read once?")
    check_weights(weights, start + buffered_count)
    if buffered_count:
        yield create_batch(buffer[:buffered_count])


def _is_empty(item: Any) -> bool:
    length = item.shape[0] if getattr(item, "shape", ()) else 0 if item == [] else None
    return isinstance(length, int) and length == 0  # a Dask frame's length is lazy
