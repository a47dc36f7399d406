"""The `BlockSource` protocol: a matrix that can be read in blocks, as often as a solver needs."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from pca._core import validation
from pca._core.formatting import format_columns
from pca._core.reduction import split_by_size, sum_over_rows, sum_tree
from pca._core.types import Array, BlockMapper, BlockReducer, Sums


def get_cache_block_length(width: int) -> int:
    """Rows in 2 MB of float64: a block that stays in cache, yet dwarfs Python's overhead."""
    return max(2**18 // max(width, 1), 32)


def get_gram_block_length(width: int, itemsize: int = 8) -> int:
    """Rows that amortise a width × width product: 4,096 if they fit in 32 MB, and over width."""
    return max(2**18 // width, min(4096, 2**25 // itemsize // width), 12 * width // itemsize)


def reduce_chunk(chunk: Array, start: int, work: BlockReducer, block_length: int) -> Sums:
    """The sum of ``work`` over the blocks of a chunk whose first row is ``start``."""
    spans = split_by_size(len(chunk), block_length)
    return sum_tree(work(chunk[s], slice(start + s.start, start + s.stop)) for s in spans)


class BlockSource:
    """Blocks are whole rows, in the stored type. A storage type overrides what it must."""

    #: The cost of reading one element, in floating-point operations. It only orders the solvers.
    read_cost = 0.0
    is_sparse = is_transposed = has_random_access = False
    missing_value_hint = validation.IMPUTE_HINT
    first_row = 0  # its index in a stream, for error messages

    def __init__(self, data: Any, name: str, column_names: Sequence[str] | None = None) -> None:
        self.data, self.name, self.column_names = data, name, column_names
        self.shape: tuple[int, int] = data.shape
        self.dtype: np.dtype[Any] = data.dtype
        self.passes: list[None] = []  # one entry per pass, shared with the transpose
        validation.check_real(self.dtype, name)
        validation.check_shape(self.shape, name)

    @property
    def T(self) -> Self:
        transpose = copy(self)
        transpose.shape, transpose.is_transposed = self.shape[::-1], not self.is_transposed
        return transpose

    def read_rows(self, rows: slice) -> Array:
        if self.is_transposed:
            return self._as_array(self.data[:, rows]).T
        return self._as_array(self.data[rows])

    def reduce_blocks(self, work: BlockReducer, block_length: int = 0) -> Sums:
        """The sum of ``work(block, rows)`` over all blocks, in a fixed order."""
        self.passes.append(None)
        return self._reduce(work, block_length or get_cache_block_length(self.shape[1]))

    def map_blocks(
        self,
        work: BlockMapper,
        width: int,
        dtype: type = np.float64,
        block_length: int = 0,
        order: Literal["C", "F"] = "C",
    ) -> Any:
        """The matrix whose rows ``work(block, rows, out)`` writes; lazy if the source is."""
        out: Array = np.empty((self.shape[0], width), dtype, order)

        def map_block(block: Array, rows: slice) -> Sums:
            work(block, rows, out[rows])
            return ()

        self.reduce_blocks(
            map_block, block_length or get_cache_block_length(max(width, self.shape[1]))
        )
        return out

    def sample_rows(self, count: int) -> Array:
        """About ``count`` rows, spread over as much of the data as is cheap to read."""
        if self.has_random_access:
            # An irrational divisor keeps the stride from matching a period in the data.
            return self.read_rows(slice(0, None, max(int(self.shape[0] / (count + 0.618)), 1)))
        return self._first_block[:: max(len(self._first_block) // count, 1)]

    def create_non_finite_error(self) -> ValueError:
        first_row = self.first_row
        count, elements = self.reduce_blocks(
            lambda block, rows: validation.find_non_finite(block, first_row + rows.start)
        )
        return validation.create_non_finite_error(
            count, elements, self.name, self.column_names, self.missing_value_hint
        )

    def check_observed_columns(self, is_observed: Array) -> None:
        """Neither dropping rows nor imputation can repair a column that has no values."""
        if columns := np.flatnonzero(~is_observed).tolist():
            labels = [self.column_names[j] for j in columns] if self.column_names else columns
            raise ValueError(
                f"{self.name} has only missing values in {format_columns(labels)}, from row "
                f"{self.first_row} to {self.first_row + self.shape[0] - 1}. Drop such columns: "
                "X[:, ~np.isnan(X).all(axis=0)], or X.dropna(axis=1, how='all') in pandas."
            )

    def _reduce(self, work: BlockReducer, block_length: int) -> Sums:
        return sum_over_rows(lambda s: work(self.read_rows(s), s), self.shape, block_length)

    def _as_array(self, block: Any) -> Array:
        return validation.as_real(block, self.name)

    @cached_property
    def _first_block(self) -> Array:
        return self.read_rows(slice(0, get_cache_block_length(self.shape[1])))
