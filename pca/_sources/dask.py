"""Dask arrays: the workers run the same block functions, and their sums are reduced in a tree."""

import operator
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
from dask.delayed import delayed

from pca._core.reduction import reduce_tree
from pca._core.threads import limit_blas_threads
from pca._core.types import Array, BlockMapper, BlockReducer, Sums
from pca._core.validation import as_real
from pca._sources.base import BlockSource, get_cache_block_length, reduce_chunk

_FAN_IN = 8  # each addition of a level waits for the previous one, so levels are short


class DaskSource(BlockSource):
    read_cost = 500.0

    def __init__(self, data: Any, name: str, column_names: Sequence[str] | None = None) -> None:
        if np.isnan(data.shape).any():
            data = data.copy().compute_chunk_sizes()
        super().__init__(data, name, column_names)

    def map_blocks(
        self,
        work: BlockMapper,
        width: int,
        dtype: type = np.float64,
        block_length: int = 0,
        order: str = "C",
    ) -> Any:
        self.passes.append(None)
        data, block_length = self._rechunk_rows(), get_cache_block_length(self.shape[1])
        starts = [0, *accumulate(data.chunks[0])]

        def map_chunk(chunk: Any, block_id: tuple[int, int]) -> Array:
            out: Array = np.empty((chunk.shape[0], width), dtype)

            def map_block(block: Array, rows: slice) -> Sums:
                work(block, rows, out[rows.start - start : rows.stop - start])
                return ()

            if len(out):
                _reduce_chunk(chunk, start := starts[block_id[0]], map_block, block_length)
            return out

        meta: Array = np.empty((0, width), dtype)
        return data.map_blocks(map_chunk, chunks=(data.chunks[0], (width,)), meta=meta)

    def _reduce(self, work: BlockReducer, block_length: int) -> Sums:
        data = self._rechunk_rows()
        task = delayed(partial(_reduce_chunk, work=work, block_length=block_length))
        lengths = data.chunks[0]
        chunks = zip(data.to_delayed().ravel(), accumulate(lengths), lengths, strict=True)
        leaves = (task(chunk, end - length) for chunk, end, length in chunks if length)
        with limit_blas_threads():  # for the schedulers that run in this process
            total: Sums = reduce_tree(delayed(_add_sums), leaves, _FAN_IN).compute()
        return total

    def _as_array(self, block: Any) -> Array:
        return _densify(block.compute())

    def _rechunk_rows(self) -> Any:
        data = self.data.T if self.is_transposed else self.data
        return data if data.numblocks[1] == 1 else data.rechunk({0: "auto", 1: -1})


def _densify(chunk: Any) -> Array:
    if hasattr(chunk, "todense"):  # SciPy's sparse types, and those of pydata/sparse
        chunk = chunk.todense()
    return as_real(chunk, "X")


def _reduce_chunk(chunk: Any, start: int, work: BlockReducer, block_length: int) -> Sums:
    with limit_blas_threads():
        return reduce_chunk(_densify(chunk), start, work, block_length)


def _add_sums(a: Sums, b: Sums) -> Sums:
    # Never in place: a task runs again if its worker is lost.
    with np.errstate(all="ignore"):
        return tuple(map(operator.add, a, b, strict=True))
