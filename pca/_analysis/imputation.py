"""Regularised iterative PCA: fit, impute from the fit, and repeat until convergence."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pca._analysis.row_imputer import RowImputer, compute_column_residuals
from pca._analysis.transform import impute_rows
from pca._core.rank import RankCriterion
from pca._core.types import Array, Sums, is_float32
from pca._core.validation import as_finite, check_weights
from pca._decomposition import Decomposition
from pca._linalg.blocks import extract_scores, sum_column_squares
from pca._linalg.orthogonal import project_out
from pca._operators.standardization import Standardization
from pca._sources.array import ArraySource
from pca._sources.base import BlockSource

MAX_ITERATIONS = 1000

# Simulated rows. 4,096 estimate a ratio of variances to about 1%; wide rows each say more.
_SIMULATED_ROWS, _SIMULATED_SIZE = 4096, 2**19

# Discarded components that are simulated too, since the largest decide the residual's quantiles.
_EXTRA_COMPONENTS = 8


def fit_with_imputation[M: Decomposition](
    source: Any,
    criterion: RankCriterion,
    weights: Any,
    fit: Callable[[RankCriterion, BlockSource], M],
) -> M:
    if criterion.k is None and criterion.variance is None:
        raise ValueError('missing="impute" needs k or variance: the imputed values depend on it.')
    if not getattr(source, "has_random_access", False):
        raise TypeError(
            'missing="impute" refits many times, so it needs a dense array or a data frame in '
            "memory. Load the data, or fit a sample and call its model's impute on each batch."
        )
    source = ArraySource(source.read_rows(slice(None)), column_names=source.column_names)
    mask = np.isnan(source.data)
    if not mask.any():
        return replace(fit(criterion, source), missing="impute")
    weights = np.ones(len(mask)) if weights is None else check_weights(weights, len(mask))
    X = _impute_means(source, mask, weights)
    _iterate_imputation(X, mask, partial(fit, criterion))
    X = X.astype(np.float32) if is_float32(source.dtype) else X
    source = ArraySource(X, column_names=source.column_names)
    k = fit(criterion, source).n_components if criterion.k is None else criterion.k
    max_k = min(int(np.count_nonzero(weights)), X.shape[1])
    model = fit(RankCriterion(max(min(k + _EXTRA_COMPONENTS, max_k), k)), source)
    inflation = _estimate_variance_inflation(model, RowImputer(model.truncate(k)), mask, weights)
    return replace(model, missing="impute", variance_inflation=inflation).truncate(k)


def _impute_means(source: ArraySource, mask: Array, weights: Array) -> Array:
    is_observed = ~mask & (weights > 0)[:, None]
    source.check_observed_columns(is_observed.any(axis=0))
    # Relative to an observed value, so that a constant column stays exactly constant.
    shift = source.data[is_observed.argmax(axis=0), np.arange(mask.shape[1])].astype(np.float64)
    X = as_finite(np.where(mask, np.nan_to_num(shift), source.data))

    def sum_block(block: Array, rows: slice) -> Sums:
        return weights[rows] @ Standardization(shift).apply(block), weights[rows] @ is_observed[
            rows
        ]

    sums, counts = ArraySource(X).reduce_blocks(sum_block)
    np.copyto(X, shift + sums / counts, where=mask)
    return X


def _iterate_imputation(X: Array, mask: Array, fit: Callable[[BlockSource], Decomposition]) -> None:
    rows = np.flatnonzero(mask.any(axis=1))
    incomplete_rows, (row, column) = np.where(mask[rows], np.nan, X[rows]), np.nonzero(mask[rows])
    k, missing_fraction = min(X.shape), len(row) / mask.size
    for _ in range(MAX_ITERATIONS):
        model = fit(ArraySource(X))
        # Better imputations need fewer components for a variance ratio. Never raising k again
        # prevents cycles.
        model = model.truncate(k := min(k, model.n_components))
        imputed = impute_rows(model, incomplete_rows)[row, column]
        change = (imputed - X[rows[row], column]) / (model.scale * model._scale_factor)[column]
        X[rows[row], column] = imputed
        # Converged means changing by far less than the noise, which nothing can predict.
        sums = model._discarded_sums
        noise = sums[min(k, model.n_features - 1)] + 1e-14 * sums[0]
        squares = np.einsum("i,i", change, change) / missing_fraction  # BLAS threads would spin
        if squares <= max(1e-8 * noise, (model._rounding_rmse / model._scale_factor) ** 2):
            return
    # With nearly as many components as columns there is no noise to compare with, and many
    # imputations are about equally good. Slow movement among those is harmless.
    if squares > 1e-8 * sums[0]:
        raise ValueError(
            f"The imputed values did not converge in {MAX_ITERATIONS} iterations: the observed "
            f"ones do not determine k={k}. Lower k, or drop the emptiest rows and columns."
        )


def _estimate_variance_inflation(
    model: Decomposition, imputer: RowImputer, mask: Array, weights: Array
) -> tuple[float, ...]:
    """Imputed values carry no noise, so the fitted rows vary less than complete ones do.

    Simulate complete rows, remove values in the data's own patterns, impute them and compare. The
    simulated variances are adjusted until their imputed ones match the model's: Gouriéroux,
    Monfort and Renault (1993), Indirect inference.
    """
    rng, V, (k, d) = np.random.default_rng(0), model.components, model.components.shape
    count = int(np.clip(_SIMULATED_SIZE // d, 64, _SIMULATED_ROWS))
    cumulative = np.cumsum(weights)
    mask = mask[np.searchsorted(cumulative, (np.arange(count) + 0.5) / count * cumulative[-1])]
    samples = rng.standard_normal((count, k + d)) / np.sqrt(count)
    # Without the mean, whose rounding error could exceed the residuals.
    imputer.mean, imputer.scale = np.zeros(d), imputer.scale / model.scale / model._scale_factor

    def split_squares(Y: Array) -> Array:
        scores = extract_scores(Y, V)
        return np.append(sum_column_squares(scores), sum_column_squares(Y))

    variances = expected = np.append(model._eigenvalues, compute_column_residuals(model, k).clip(0))
    for _ in range(3):
        scaled = samples * np.sqrt(variances)
        Y = scaled[:, :k] @ V + project_out(scaled[:, k:], V)
        imputed, complete = (
            split_squares(imputer.impute(np.where(mask, np.nan, Y))),
            split_squares(Y),
        )
        variances = variances * expected / np.where(imputed > 0, imputed, np.inf)
    complete, imputed = (
        np.append(squares[:k], squares[k:].sum()) for squares in (complete, imputed)
    )
    is_resolved = imputed > 1e-20 * imputed.sum()  # above the imputer's tolerance
    ratios = np.divide(complete, imputed, out=np.ones(k + 1), where=is_resolved).clip(1).tolist()
    return (*ratios[:k], *ratios[k:] * len(model.tail_values))
