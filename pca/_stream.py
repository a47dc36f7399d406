"""Reduces a stream in one pass: by Gram matrices where that is accurate for k, otherwise by QR."""

import operator
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pca._core.reduction import reduce_tree
from pca._core.threads import limit_blas_threads
from pca._core.tolerances import FLOAT64, GRAM_ERROR
from pca._core.types import Array
from pca._linalg import lapack
from pca._moments import Moments, factor_batch, merge_means, summarize_batch
from pca._operators.statistics import MAX_SUM_OF_SQUARES
from pca._sources.batches import Batch


class _GramSum(NamedTuple):
    """Summing is 1.3 times as fast as factoring at 256 columns, and 3.9 times at 1,000."""

    moments: Moments | None = None
    gram: Array = np.zeros(())
    error: float = 0.0  # a bound on its rounding error
    min_eigenvalue: float = 0.0  # a lower bound on eigenvalue k + 1, which can only grow


def reduce_stream(batches: Iterator[Batch], k: int | None, scale: bool) -> Moments:
    """Moments that are accurate for the top k components and for the sum of the others."""
    # Scales are known only at the end, so with them no Gram sum is known to be accurate.
    parts = map(factor_batch, batches) if scale else _sum_or_factor(batches, k)
    return reduce_tree(operator.add, parts)


def _sum_or_factor(batches: Iterator[Batch], k: int | None) -> Iterator[Moments]:
    total, next_attempt, failure_count = _GramSum(), 0, 0
    for index, batch in enumerate(batches):
        if index >= next_attempt:
            with limit_blas_threads():
                candidate = _add_batch(total, batch, k)
            if candidate.error <= FLOAT64.relative * candidate.min_eigenvalue:
                total, failure_count = candidate, 0
                continue
            # A failed attempt is wasted work, so back off exponentially.
            failure_count += 1
            next_attempt = index + 1 + 4**failure_count
        yield factor_batch(batch)
    if total.moments:
        yield replace(total.moments, factor=lapack.factor_gram(total.gram, total.gram.diagonal()))


def _add_batch(total: _GramSum, batch: Batch, k: int | None) -> _GramSum:
    """The error is infinite if the squares would leave the safe range."""
    moments, statistics = summarize_batch(batch, with_gram=True, scale=False)
    gram, sum_of_squares = statistics.gram, statistics.total + statistics.shift_error
    if gram is None or statistics.scale is not None:
        return _GramSum(error=np.inf)
    if total.moments:
        moments, between_row = merge_means(total.moments, moments)
        if not np.abs(between_row).max() < MAX_SUM_OF_SQUARES["d"] ** 0.5:
            return _GramSum(error=np.inf)
        gram += total.gram
        gram += np.outer(between_row, between_row)
        sum_of_squares += between_row @ between_row
    error, eigenvalue = total.error + GRAM_ERROR * sum_of_squares, total.min_eigenvalue
    if error > FLOAT64.relative * eigenvalue:
        eigenvalue = lapack.compute_eigenpairs(gram)[0][: None if k is None else k + 1][-1] - error
    return _GramSum(moments, gram, error, eigenvalue)
