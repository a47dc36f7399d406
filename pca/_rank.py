"""``pca.estimate_rank``: fit the leading components, and compare them with noise."""

from typing import Any

import numpy as np

from pca._analysis.parallel import RankEstimate, compare_eigenvalues
from pca._core.types import Array, Sums, is_float32
from pca._fit import fit
from pca._moments import Moments
from pca._sources.base import BlockSource
from pca._sources.dispatch import open_input, open_source

_FIRST_COMPONENT_COUNT = 16  # quadrupled until an eigenvalue is below its threshold


def estimate_rank(X: Any, scale: bool = False) -> RankEstimate:
    """Estimate the number of components by Horn's parallel analysis.

    A component counts while its variance exceeds the 99th percentile of what independent Gaussian
    columns with the same variances give. The seed is fixed, so the result is repeatable.

    Large components raise every threshold, so one with less than about the average column's
    variance is missed, however distinct. Very sparse data, with a few nonzeros in a row, is far
    from Gaussian, and can give too many components.

    The thresholds are simulated if min(n − 1, d) × d is at most 2¹⁵. Beyond that they are upper
    bounds from the Tracy–Widom limit. Neither cost grows with n.

    Parameters
    ----------
    X : matrix of shape (n, d)
        As in :func:`fit`. Missing values are replaced by independent noise, which weakens the
        eigenvalues but never invents a component. Sparse matrices and streams must have none.
    scale : bool
        Divide each column by its standard deviation.

    Returns
    -------
    RankEstimate

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(200, 2)) @ rng.normal(size=(2, 12)) + rng.normal(size=(200, 12))
    >>> pca.estimate_rank(X).k
    2
    """
    data = X if isinstance(X, Moments) else open_input(X)
    if not isinstance(data, BlockSource):
        return compare_eigenvalues(fit(data, scale=scale))
    source, count = _impute_noise(data), _FIRST_COMPONENT_COUNT
    while True:
        count = min(count, *source.shape)
        estimate = compare_eigenvalues(fit(source, count, scale=scale))
        if estimate.k < count or count == min(source.shape):
            return estimate
        count *= 4


def _impute_noise(source: BlockSource) -> BlockSource:
    """Replace each missing value by Gaussian noise with its column's mean and variance.

    Independent columns then stay independent and complete, whatever the pattern of missing values,
    so the thresholds hold unchanged. Imputed means would bias the eigenvalues.
    """
    if source.is_sparse or source.dtype.kind != "f":
        return source
    if not source.reduce_blocks(lambda block, _: (int(np.isnan(block).any()),))[0]:
        return source

    def find_ranges(block: Array, _: slice) -> Sums:
        return ([np.fmin.reduce(block), np.fmax.reduce(block)],)

    extremes = np.array(source.reduce_blocks(find_ranges)[0], np.float64)
    shift = np.fmin.reduce(extremes)
    source.check_observed_columns(~np.isnan(shift))
    if np.isinf(extremes).any():
        source.missing_value_hint = "It also has an infinite value: replace that, or drop its row."
        raise source.create_non_finite_error()
    ranges = np.fmax.reduce(extremes) - shift

    def sum_powers(block: Array, _: slice) -> Sums:
        values = (block - shift) / np.where(ranges > 0, ranges, 1)  # in [0, 1]: no overflow
        np.copyto(values, 0, where=(mask := np.isnan(values)))
        return len(mask) - mask.sum(axis=0), values.sum(axis=0), (values**2).sum(axis=0)

    counts, sums, squares = source.reduce_blocks(sum_powers)
    means = sums / counts
    deviations = np.sqrt((squares - sums * means).clip(0) / np.maximum(counts - 1, 1))

    def impute_block(block: Array, rows: slice, out: Array) -> None:
        out[:], (row, column) = block, np.nonzero(np.isnan(block))
        noise = np.random.default_rng([rows.start, 1, 1]).standard_normal(len(row))
        values = means[column] + deviations[column] * noise
        out[row, column] = shift[column] + ranges[column] * values

    dtype = np.float32 if is_float32(source.dtype) else np.float64
    return open_source(source.map_blocks(impute_block, source.shape[1], dtype))
