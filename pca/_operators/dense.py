"""The `CenteredOperator` protocol, implemented on the blocks of any source."""

from collections.abc import Callable
from typing import Self

import numpy as np

from pca._core.types import Array, Sums
from pca._linalg.blocks import (
    as_blas_operand,
    compute_gram,
    compute_integer_gram,
    multiply,
    multiply_blocked,
    multiply_thin,
    sum_column_squares,
    sum_columns,
    sum_squares,
)
from pca._linalg.orthogonal import project_out
from pca._operators.standardization import Standardization
from pca._sources.base import BlockSource, get_cache_block_length, get_gram_block_length


class CenteredOperator:
    """Y or Yᵀ, which exists only one block at a time. Vectors are rows throughout."""

    #: A pass is repeated if the squares about its shift exceed those about the mean by this
    #: factor, so that correcting for the mean cancels at most 4 bits.
    max_shift_error = 16.0

    def __init__(self, source: BlockSource, standardization: Standardization) -> None:
        self.source, self.standardization, self.shape = source, standardization, source.shape

    @property
    def T(self) -> Self:
        return type(self)(self.source.T, self.standardization)

    def reduce_blocks(self, work: Callable[[Array], Sums], block_length: int = 0) -> Sums:
        standardize = self._get_standardizer()
        return self.source.reduce_blocks(lambda X, rows: work(standardize(X, rows)), block_length)

    def matmat(self, vectors: Array) -> Array:
        """Yv for each v."""
        standardize = self._get_standardizer()

        def multiply_block(block: Array, rows: slice, out: Array) -> None:
            np.matmul(vectors, standardize(block, rows).T, out=out.T)

        block_length = max(get_cache_block_length(self.shape[1]), 4 * len(vectors))
        product = self.source.map_blocks(
            multiply_block, len(vectors), np.float64, block_length, "F"
        )
        return np.ascontiguousarray(product.T)

    def apply_normal(self, vectors: Array) -> Array:
        """YᵀYv for each v, in one pass."""
        V = vectors.astype(self.standardization.shift.dtype, copy=False)
        (product,) = self.reduce_blocks(
            lambda Y: (multiply_thin(multiply_thin(V, Y.T), Y),),
            max(get_cache_block_length(self.shape[1]), 6 * len(V)),
        )
        return np.asarray(product, np.float64)

    def compute_gram(self, locked_vectors: Array | None = None) -> Array:
        """YᵀY, after projecting out the orthonormal ``locked_vectors``."""
        gram: Array = self.reduce_blocks(
            lambda Y: (
                compute_gram(Y if locked_vectors is None else project_out(Y, locked_vectors)),
            ),
            get_gram_block_length(self.shape[1]),
        )[0]
        return gram

    def compute_score_gram(self, vectors: Array, with_cross_terms: bool = False) -> Sums:
        """ZᵀZ for the scores Z = YVᵀ, and ZᵀY if requested (otherwise zeros)."""

        def reduce_block(Y: Array) -> Sums:
            scores = vectors @ Y.T
            cross_terms = multiply(scores, Y) if with_cross_terms else np.zeros(vectors.shape)
            return compute_gram(scores.T), cross_terms

        return self.reduce_blocks(reduce_block, get_gram_block_length(self.shape[1]))

    def compute_residual(self, vectors: Array, probes: Array, tolerance: float) -> Sums:
        """For R = Y − YVᵀV: ‖R‖², within the relative ``tolerance``, and RᵀRp for each probe."""

        def reduce_block(Y: Array) -> Sums:
            R = np.matmul(multiply_thin(vectors, Y.T).T, vectors, out=np.empty_like(Y))
            np.subtract(Y, R, out=R)
            return sum_squares(R), multiply_thin(multiply_thin(probes, R.T), R)

        return self.reduce_blocks(reduce_block)

    def compute_moments(self, with_gram: bool, probes: Array | None = None) -> Sums:
        """Each feature's weighted sum and sum of squares, this operator's Gram matrix, and its
        products with ``probes``, which are computed from the rows with far less rounding error.
        """
        standardize, sqrt_weights = self._get_standardizer(), self.standardization.sqrt_weights
        multiply_rows = compute_gram if with_gram else sum_column_squares
        if self.source.dtype.itemsize == 1 and self.standardization.shift.itemsize == 4:
            multiply_rows = compute_integer_gram

        def sum_weighted(Y: Array, rows: slice) -> Array:
            return sum_columns(Y if sqrt_weights is None else Y * sqrt_weights[rows, None])

        def reduce_rows(block: Array, rows: slice) -> Sums:
            Y = standardize(block, rows)
            products = multiply_rows(Y)
            images = 0 if probes is None else multiply_blocked(multiply_thin(probes, Y.T).T, Y)
            return sum_weighted(Y, rows), products.astype(np.float64, copy=False), images

        def reduce_columns(block: Array, columns: slice) -> Sums:
            Y = standardize(block, columns).T
            return [sum_weighted(Y, slice(None))], [sum_column_squares(Y)], compute_gram(Y.T)

        length = with_gram * get_gram_block_length(
            self.shape[1], self.standardization.shift.itemsize
        )
        if self.source.is_transposed:
            sums, squares, gram = self.source.reduce_blocks(reduce_columns, length)
            return np.concatenate(sums), np.concatenate(squares), gram, 0
        sums, products, images = self.source.reduce_blocks(reduce_rows, length)
        return (
            (sums, products.diagonal(), products, images)
            if with_gram
            else (sums, products, None, 0)
        )

    def compute_max_magnitudes(self, columns: Array) -> Array:
        (maxima,) = self.reduce_blocks(lambda Y: ([np.abs(Y[:, columns]).max(axis=0)],))
        return np.maximum.reduce(maxima)  # type: ignore[no-any-return]

    def _get_standardizer(self) -> Callable[[Array, slice], Array]:
        # Holds no reference to the source, since Dask sends it to the workers.
        standardization = self.standardization
        if standardization.is_identity:
            return lambda block, _: as_blas_operand(block, standardization.shift.dtype)
        if self.source.is_transposed:
            return lambda block, span: standardization.apply(block.T, columns=span).T
        return standardization.apply


class DeferredCenteringOperator(CenteredOperator):
    """Multiplies an array with a small mean in place, and centres the product: 16–21% faster."""

    def matmat(self, vectors: Array) -> Array:
        if not self.source.is_transposed:
            return super().matmat(vectors)
        uncentered = CenteredOperator(self.source, Standardization(np.zeros(self.shape[0])))
        product = uncentered.matmat(vectors - vectors.mean(axis=1, keepdims=True))
        scale = self.standardization.scale
        return product if scale is None else np.divide(product, scale, out=product)

    def apply_normal(self, vectors: Array) -> Array:
        """The operator is diag(left) (A − abᵀ) diag(right)."""
        mean, _, scale, _ = self.standardization
        ones = np.ones(len(self.source.data), mean.dtype)
        sides = [(ones, ones), (mean, np.ones_like(mean) if scale is None else 1 / scale)]
        (a, left), (b, right) = sides[::-1] if self.source.is_transposed else sides
        vectors = np.multiply(vectors, right, dtype=mean.dtype)
        b_scores = (vectors @ b)[:, None]

        def reduce_block(A: Array, rows: slice) -> Sums:
            scores = multiply_thin(vectors, A.T)
            scores -= b_scores * a[rows]
            scores *= left[rows] ** 2
            return multiply_thin(scores, A), scores @ a[rows]

        block_length = max(get_cache_block_length(self.shape[1]), 256) * 8 // mean.itemsize
        product, a_scores = self.source.reduce_blocks(reduce_block, block_length)
        return (product - np.outer(a_scores, b)) * right.astype(np.float64)  # type: ignore[no-any-return]
