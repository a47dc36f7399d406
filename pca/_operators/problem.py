"""The data and the options of a fit, and what is known of its operator before the first pass."""

from typing import NamedTuple, Self

import numpy as np

from pca._core.types import Array, is_float32
from pca._linalg.blocks import sum_columns
from pca._linalg.lanczos import BLOCK_SIZE
from pca._operators.dense import CenteredOperator
from pca._operators.standardization import Standardization
from pca._sources.base import BlockSource, get_cache_block_length

# Costs are in floating-point operations at the speed of a large matrix product. These empirical
# factors say how much slower other kernels run. They order the solvers, and affect no accuracy.
THIN_PRODUCT_COST = 2.5
SPARSE_PRODUCT_COST = 12.0
COPY_COST = 30.0  # of one element


class OperatorCost(NamedTuple):
    gram: float  # of a pass that forms the smaller Gram matrix
    fast_gram_saving: float  # in float32, or without centring; 0 if the data allows neither
    matvec: float  # of one vector in a block product with YᵀY


class Problem(NamedTuple):
    source: BlockSource
    weights: Array | None
    n_samples: float
    row_count: int  # of rows with positive weight
    center: bool = True
    scale: bool = False

    @classmethod
    def from_source(
        cls, source: BlockSource, weights: Array | None, center: bool = True, scale: bool = False
    ) -> Self:
        row_count = source.shape[0] if weights is None else int(np.count_nonzero(weights))
        n_samples = row_count if weights is None else float(weights.sum())
        return cls(source, weights, n_samples, row_count, center, scale)

    @property
    def supports_float32(self) -> bool:
        """Whether float32 products are worth trying. If they fail, the data is read again."""
        return self.source.has_random_access and is_float32(self.source.dtype)

    @property
    def has_exact_float32_gram(self) -> bool:
        """8-bit integers about an integer shift have exact float32 products."""
        source = self.source
        is_8_bit = source.dtype.itemsize == 1 and source.dtype.kind in "iub"
        is_long = self.row_count >= 1024  # or else converting costs more than float32 saves
        return is_8_bit and is_long and self.weights is None and not source.is_sparse

    def estimate_cost(self) -> OperatorCost:
        source, (row_count, width) = self.source, self.source.shape
        size, saving = row_count * width, 0.0
        speedup = 2 if self.has_exact_float32_gram and row_count >= width else 1
        gram = size * (min(source.shape) / speedup + source.read_cost + 2 * COPY_COST)
        if source.is_sparse:
            return OperatorCost(
                gram, 0, 4 * (source.data.nnz + max(source.shape)) * SPARSE_PRODUCT_COST
            )
        if self.weights is None and row_count >= width:
            saving = width / 2 if self.supports_float32 else COPY_COST * (source.dtype.char == "d")
        matvec = 4 * THIN_PRODUCT_COST + source.read_cost / BLOCK_SIZE
        return OperatorCost(gram, size * saving, size * matvec)

    def estimate_mean(self) -> Array:
        """From a row sample. The first pass corrects it."""
        source, weights, (row_count, width) = self.source, self.weights, self.source.shape
        if not self.center or not self.row_count or source.is_sparse:
            return np.zeros(width)
        if weights is None:  # 512 rows leave a shift error of about 1/512 of the variance
            sample = source.sample_rows(min(max(row_count // 32, 8), 512))
        else:
            start = int((weights > 0).argmax())
            window = slice(start, start + get_cache_block_length(width))
            sample = source.read_rows(window)[weights[window] > 0]
        # Relative to one row, so that a constant column is matched exactly and centres to zero.
        first_row = sample[0].astype(np.float64)
        return first_row + sum_columns(Standardization(first_row).apply(sample)) / len(sample)  # type: ignore[no-any-return]


def create_operator(source: BlockSource, standardization: Standardization) -> CenteredOperator:
    if source.is_sparse:
        from pca._operators.sparse import SparseOperator

        return SparseOperator(source, standardization)
    return CenteredOperator(source, standardization)
