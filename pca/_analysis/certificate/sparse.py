"""Passes over stored entries that count their roundings. `base` documents the methods."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from pca._analysis.certificate.base import ColumnSums, RoundedOperator, ScoreProducts, Standardizer
from pca._analysis.certificate.shift import ZERO_EXPONENT, ShiftMap
from pca._core.reduction import split_by_size, split_evenly, sum_in_threads, sum_tree
from pca._core.types import Array, Sums
from pca._linalg.rounding import PANEL_LENGTH, Rounded, multiply_gram, multiply_panels
from pca._sources.base import BlockSource, get_gram_block_length

# The offset is within a column's norm, so |B| + |a||b|ᵀ has at most twice the norm of the shifted
# data. Doubling a depth doubles its γ, which accounts for that.
_MAGNITUDE = 2


class SparsePasses:
    def __init__(self, source: BlockSource) -> None:
        self.matrix = source.data.tocsc()

    def choose_shift(self, mean: Array) -> Array:
        """Only mostly full columns are shifted, since a shift fills its column."""
        return np.where(2 * np.diff(self.matrix.indptr) > self.matrix.shape[0], mean, 0)

    def sum_columns(self, shift_map: ShiftMap, with_gram: bool) -> ColumnSums:
        X, columns, entry_map = self._fill_columns(shift_map)
        A, counts, sqrt_weights = entry_map.apply(X.data), np.diff(X.indptr), entry_map.sqrt_weights
        is_different = entry_map.find_differences(X.data)
        return ColumnSums(
            _sum_segments(A if sqrt_weights is None else A * sqrt_weights, counts),
            _sum_segments(A * A, counts),
            np.bincount(columns[is_different], minlength=len(counts)) > 0,
            None,
        )

    def find_exponents(self, shift_map: ShiftMap) -> Array:
        X, columns, entry_map = self._fill_columns(shift_map)
        exponents = np.full(X.shape[1], ZERO_EXPONENT)
        np.maximum.at(exponents, columns, entry_map.compute_exponents(X.data))
        return exponents

    def create_operator(self, standardizer: Standardizer) -> RoundedOperator:
        shift_map, offset, multipliers = standardizer
        X, columns, entry_map = self._fill_columns(shift_map)
        values = entry_map.apply(X.data) * multipliers[columns]
        B = scipy.sparse.csc_array((values, X.indices, X.indptr), X.shape)
        a = np.ones(X.shape[0]) if shift_map.sqrt_weights is None else shift_map.sqrt_weights
        # Balanced by a power of two, so that neither aᵀa nor bbᵀ leaves the range.
        exponent = np.frexp(a.max())[1]
        return SparseOperator(B, np.ldexp(a, -exponent), np.ldexp(offset, exponent) * multipliers)

    def _fill_columns(self, shift_map: ShiftMap) -> tuple[Any, Array, ShiftMap]:
        """X with explicit zeros in its shifted columns, and each entry's column and map."""
        X = self.matrix
        if len(shifted := np.flatnonzero(shift_map.shift)):
            rows, columns = (index.ravel() for index in np.meshgrid(range(X.shape[0]), shifted))
            X = X.tocoo()
            values = np.append(X.data, np.zeros(len(rows), X.dtype))
            indices = np.append(X.row, rows), np.append(X.col, columns)
            X = scipy.sparse.csc_array((values, indices), X.shape)
        columns = np.repeat(np.arange(X.shape[1]), np.diff(X.indptr))
        return X, columns, shift_map.select(X.indices, columns)


class _Part(NamedTuple):
    """Consecutive rows of B − abᵀ. A depth is the most entries in a row or column."""

    B: Any
    a: Array
    b: Array
    row_depth: int
    column_depth: int

    def multiply(self, vectors: Array, panel_length: int = PANEL_LENGTH) -> Rounded:
        """Mv for each row v, as columns."""
        b_scores = multiply_panels(self.b[None], vectors.T, panel_length)
        scores = self.B @ vectors.T
        scores -= self.a[:, None] * b_scores.value
        return Rounded(scores, _MAGNITUDE * (max(self.row_depth, b_scores.depth) + 2))

    def multiply_transposed(self, scores: Array) -> Rounded:
        """Mᵀz for each column z, as rows."""
        a_scores = multiply_panels(self.a[None], scores)
        images = self.B.T @ scores
        images -= self.b[:, None] * a_scores.value
        return Rounded(images.T, _MAGNITUDE * (max(self.column_depth, a_scores.depth) + 2))


class SparseOperator:
    """Y = B − abᵀ, where B is sparse."""

    def __init__(self, B: Any, a: Array, b: Array) -> None:
        self.is_transposed = B.shape[0] < B.shape[1]
        B, a, b = (B.T.tocsr(), b, a) if self.is_transposed else (B.tocsr(), a, b)
        self.size = B.shape[1]
        # Parts shorten the sums down a column, but each costs as much as ``size`` entries.
        max_count = int(np.bincount(B.indices).max(initial=0))
        part_count = min(max_count // PANEL_LENGTH, B.nnz // max(4 * self.size, 2**14))
        self.spans = split_evenly(len(a), max(part_count, 2))
        self.parts = [_create_part(B[rows], a[rows], b) for rows in self.spans]

    def compute_gram(self) -> Rounded:
        def reduce_part(part: _Part) -> Sums:
            B, a, _, _, depth = part
            a_square = multiply_panels(a[None], a[:, None])
            return Rounded(B.T @ B, depth), Rounded(B.T @ a, depth), a_square

        squares, sums, a_square = self._reduce(reduce_part)
        gram, b = squares.value.toarray(), self.parts[0].b
        cross_terms = np.outer(sums.value - a_square.value[0] / 2 * b, b)
        gram -= cross_terms
        gram -= cross_terms.T
        return Rounded(gram, _MAGNITUDE**2 * (max(squares.depth, sums.depth, a_square.depth) + 5))

    def multiply_scores(
        self, vectors: Array, panel_length: int, with_images: bool
    ) -> ScoreProducts:
        def reduce_rows(part: _Part) -> Sums:
            Z = part.multiply(vectors, panel_length // _MAGNITUDE)
            images = part.multiply_transposed(Z.value[:, : with_images * len(vectors)])
            return multiply_gram(Z.value), images, [Z.depth]

        def reduce_part(part: _Part) -> Sums:  # in blocks, since the scores are dense
            spans = split_by_size(len(part.a), get_gram_block_length(len(vectors)))
            return sum_tree(reduce_rows(part._replace(B=part.B[s], a=part.a[s])) for s in spans)

        gram, images, depths = self._reduce(reduce_part)
        return ScoreProducts(gram, _double_depth(images), max(depths))

    def apply_normal(self, vectors: Array) -> Rounded:
        def reduce_part(part: _Part) -> Sums:
            scores = part.multiply(vectors)
            images = part.multiply_transposed(scores.value)
            return (Rounded(images.value, images.depth + scores.depth),)

        return _double_depth(self._reduce(reduce_part)[0])

    def apply_scatter(self, vectors: Array) -> Rounded:
        if not self.is_transposed:
            return self.apply_normal(vectors)
        pairs = zip(self.parts, self.spans, strict=True)
        (scores,) = sum_tree((part.multiply_transposed(vectors.T[rows]),) for part, rows in pairs)
        images = [part.multiply(scores.value) for part in self.parts]
        depth = scores.depth + max(image.depth for image in images)
        return _double_depth(Rounded(np.vstack([image.value for image in images]).T, depth))

    def _reduce(self, work: Callable[[_Part], Sums]) -> Sums:
        return sum_in_threads(work, lambda _: self.parts)


def _create_part(B: Any, a: Array, b: Array) -> _Part:
    return _Part(B, a, b, int(np.diff(B.indptr).max()), int(np.bincount(B.indices).max(initial=0)))


def _double_depth(product: Rounded) -> Rounded:
    """For a second factor, and for the additions over parts, which have the same magnitude."""
    return Rounded(product.value, _MAGNITUDE * product.depth)


def _sum_segments(values: Array, counts: Array) -> Rounded:
    """The sums of consecutive segments of these lengths, in a tree."""
    depth = 1
    while (max_count := int(counts.max())) > 1:
        panel_counts = -(-counts // PANEL_LENGTH)
        offsets = np.cumsum(counts) - counts - PANEL_LENGTH * (panel_counts.cumsum() - panel_counts)
        starts = np.repeat(offsets, panel_counts) + PANEL_LENGTH * np.arange(panel_counts.sum())
        values, counts = np.add.reduceat(values, starts), panel_counts
        depth += min(max_count, PANEL_LENGTH)
    sums = np.zeros(len(counts))
    sums[counts > 0] = values
    return Rounded(sums, depth)
