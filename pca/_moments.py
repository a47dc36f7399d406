"""A summary of rows that can be merged with others, and fitted as if it were the data.

Merging follows Chan, Golub and LeVeque (1983), on a triangular factor of the scatter matrix.
"""

import operator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pca._core.reduction import reduce_tree, split_by_size
from pca._core.threads import limit_blas_threads
from pca._core.tolerances import FLOAT64, get_contract
from pca._core.types import Array, Frozen
from pca._core.validation import check_weights
from pca._linalg import lapack
from pca._operators.problem import Problem
from pca._operators.standardization import add_with_remainder
from pca._operators.statistics import ColumnStatistics, compute_column_statistics
from pca._sources.base import BlockSource
from pca._sources.batches import Batch, rebatch
from pca._sources.dispatch import open_input


@dataclass(frozen=True, eq=False, repr=False)
class Moments(Frozen):
    """The count, mean and scatter of some rows, in O(d²) memory.

    Create one with :meth:`of`, merge with ``a + b`` or ``sum``, and pass the result to
    :func:`pca.fit`, with any k, centring and scaling.
    """

    n_samples: float
    """The number of rows, or the sum of their weights."""
    mean: Array
    """The column means, (d,)."""
    feature_names: tuple[str, ...] | None
    """The column names, if the data had any."""
    n_rows: int  # with positive weight
    mean_remainder: Array  # the rounding error of the mean
    factor: Array  # an R whose RᵀR is the scatter matrix, which itself would lose the small σ
    epsilon: float  # of the input type

    @classmethod
    def of(cls, X: Any, weights: Any = None) -> Moments:
        """Summarise rows in one pass.

        Parameters
        ----------
        X : matrix of shape (n, d)
            Anything that :func:`pca.fit` accepts. One row is enough.
        weights : array of shape (n,), optional

        Examples
        --------
        >>> pca.Moments.of([[0, 1], [2, 3]]) + pca.Moments.of([[4, 8]])
        <Moments of 3 samples × 2 features>
        """
        data = open_input(X)
        items = iter([data]) if isinstance(data, BlockSource) else data
        return reduce_tree(operator.add, map(factor_batch, rebatch(items, check_weights(weights))))

    def __add__(self, other: Moments) -> Moments:
        if not isinstance(other, Moments):
            return NotImplemented
        other = self._align_columns(other)
        merged, between_row = merge_means(self, other)
        rows = np.vstack([other.factor, between_row])
        return replace(merged, factor=_update_factor(self.factor, rows))

    def __radd__(self, other: int) -> Moments:
        return self if other == 0 else NotImplemented  # the start of sum()

    def __repr__(self) -> str:
        return f"<Moments of {self.n_samples:g} samples × {len(self.mean)} features>"

    def _align_columns(self, other: Moments) -> Moments:
        names, other_names = self.feature_names, other.feature_names
        if (width := len(self.mean)) != len(other.mean):
            raise ValueError(f"Cannot merge Moments of {width} and of {len(other.mean)} columns.")
        if names is None or other_names is None or names == other_names:
            return other
        if unshared := sorted(set(names) ^ set(other_names)):
            raise ValueError(f"Only one of the Moments has a column named {unshared[0]!r}.")
        order = [other_names.index(name) for name in names]
        arrays = {n: getattr(other, n)[..., order] for n in ("mean", "mean_remainder", "factor")}
        return replace(other, feature_names=names, **arrays)


def merge_means(a: Moments, b: Moments) -> tuple[Moments, Array]:
    """The count and mean of both, and the row δ whose δᵀδ the merged scatter matrix gains."""
    a, b = (a, b) if a.n_samples >= b.n_samples else (b, a)
    n_samples = a.n_samples + b.n_samples
    fraction = b.n_samples / (n_samples or 1)
    difference = (b.mean - a.mean) + (b.mean_remainder - a.mean_remainder)
    mean, remainder = add_with_remainder(a.mean, a.mean_remainder + fraction * difference)
    names, epsilon = a.feature_names or b.feature_names, max(a.epsilon, b.epsilon)
    merged = Moments(n_samples, mean, names, a.n_rows + b.n_rows, remainder, a.factor[:0], epsilon)
    return merged, np.sqrt(a.n_samples * fraction) * difference


def summarize_batch(batch: Batch, with_gram: bool, scale: bool) -> tuple[Moments, ColumnStatistics]:
    """A batch's moments, still without their factor, and the statistics that they came from."""
    source, weights, dtype = batch
    problem = Problem.from_source(source, weights, scale=scale)
    statistics = compute_column_statistics(problem, 0 if with_gram else None)
    names = None if source.column_names is None else tuple(source.column_names)
    factor, epsilon = np.empty((0, source.shape[1])), get_contract(dtype).epsilon
    mean, remainder = statistics.mean, statistics.mean_remainder
    return Moments(
        problem.n_samples, mean, names, problem.row_count, remainder, factor, epsilon
    ), statistics


def factor_batch(batch: Batch) -> Moments:
    row_count, width = batch.source.shape
    # On a tall batch, one or two Gram matrices are several times faster than QR.
    is_tall = row_count >= 8 * width and (batch.weights is None or batch.weights.sum() > 2)
    with limit_blas_threads():
        moments, statistics = summarize_batch(batch, with_gram=is_tall, scale=is_tall)
        if is_tall:
            factor = _factor_scaled_gram(statistics) * statistics.scale
            return replace(moments, factor=factor * (statistics.sums_of_squares > 0))
        if not moments.n_rows:
            return moments
        Y = (
            statistics.create_operator()
            .standardization._replace(scale=None)
            .apply(batch.source.data)
        )
        return replace(moments, factor=_update_factor(moments.factor, Y))


def _factor_scaled_gram(statistics: ColumnStatistics) -> Array:
    """An R with RᵀR = YᵀY that keeps the small singular values, if Y's columns are scaled."""
    assert statistics.gram is not None
    (values, vectors), rank = lapack.compute_eigenpairs(statistics.gram), statistics.max_rank
    if not rank:
        return np.zeros((1, len(values)))
    if FLOAT64.count_accurate(values, statistics.shift_error, margin=4) >= rank:
        return np.sqrt(values[:rank, None]) * vectors[:rank]
    score_gram, _ = statistics.create_operator().compute_score_gram(np.ascontiguousarray(vectors))
    return lapack.factor_gram(score_gram, score_gram.diagonal()) @ vectors  # type: ignore[no-any-return]


def _update_factor(factor: Array, rows: Array) -> Array:
    """A factor of both together: the rows themselves while they are few, then a triangle."""
    from scipy.linalg.lapack import dtpqrt

    width = factor.shape[1]
    if len(factor) + len(rows) < width:
        return np.vstack([factor, rows])
    if len(factor) != width or np.tril(factor, -1).any():
        factor, rows = np.zeros((width, width)), np.vstack([factor, rows]) if len(factor) else rows
    triangle = np.array(factor, order="F")
    with limit_blas_threads():
        for span in split_by_size(len(rows), max(512, 2**15 // width)):
            triangle = dtpqrt(0, min(width, 16), triangle, rows[span], overwrite_a=True)[0]
    return triangle
