"""The T² and the residual that clean Gaussian rows exceed only at a given significance level.

A fit is biased towards its own rows, so these and new rows need different limits. The T² limits are
those of Tracy, Young and Mason (1992). Lengths are in units of the model's scale factor.
"""

import numpy as np
from scipy.special import betainccinv, fdtri, ndtri

from pca._core.tolerances import FLOAT32
from pca._core.types import Array
from pca._decomposition import Decomposition

#: The third moment of a Wishart spectrum has no unbiased estimate with fewer.
_MIN_DEGREES_OF_FREEDOM = 3


def compute_control_limits(model: Decomposition, alpha: float, fitted: bool) -> tuple[float, float]:
    """For T² and for the squared residual. Infinite where there is nothing to test."""
    n, dof, sums = model.n_samples, model.n_samples - model.centered, model._discarded_sums
    # A null component's variance is no part of the residual, since its score is subtracted.
    kept, k = model._eigenvalues[~model.null], int(np.count_nonzero(~model.null))
    tail, counts = (model.tail_values / model._scale_factor) ** 2, model.tail_counts
    dimension, min_limit = (
        int(np.count_nonzero(model.column_norms)) - k,
        get_min_residual_limit(model),
    )
    # After imputation, use the spectrum of complete rows, as estimated from fewer of them.
    inflation = np.array(model.variance_inflation or [1] * (model.n_components + len(tail)))
    score_inflation = inflation[: model.n_components][~model.null]
    tail = tail * inflation[model.n_components :]
    tail_inflation = tail @ counts / sums[-1] if sums[-1] else 1.0

    has_t2 = 0 < k < dof + (not fitted)
    spans_fitted_rows = not fitted and k >= dof and dimension > 0
    has_residual = tail @ counts / (n - 1) > min_limit / 100 or spans_fitted_rows
    if has_t2 and has_residual:  # nearly independent for Gaussian rows, so Šidák's split applies
        alpha = -np.expm1(np.log1p(-alpha) / 2)

    t2, residual = np.inf, 0.0
    if fitted:
        if has_t2:
            t2 = (n - 1) * betainccinv(k / 2, (dof - k) / 2, alpha)
        if has_residual:
            residual = _compute_fitted_residual_limit(tail, counts, dof, alpha)
        factor = dof / n
    else:
        if has_t2:
            t2 = (n - 1) * k / (dof - k + 1) * _compute_f_quantile(k, dof - k + 1, alpha)
        if has_residual:
            kept, tail = kept * score_inflation / tail_inflation, tail / tail_inflation
            residual = _compute_new_residual_limit(
                kept, tail, counts, dof / tail_inflation, dimension, alpha
            )
        if (model.scale != 1).any():  # the fitted rows' own noise is part of each column's scale
            residual *= 1 + 2 * float(sums[-1] / sums[0]) / max(dof - 2, 1)
        factor = 1 + model.centered / n
    t2 *= np.average(score_inflation, weights=score_inflation) if k else 1
    return float(t2) * factor, max(float(residual) * factor, min_limit)


def get_min_residual_limit(model: Decomposition) -> float:
    """A squared residual that rounding error alone stays well below."""
    return max((10 * model._rounding_rmse / model._scale_factor) ** 2, 1e-300)


def _compute_fitted_residual_limit(tail: Array, counts: Array, dof: float, alpha: float) -> float:
    """The limit for Σ σ²u² over the discarded σ, where u is the row's part of U in Y = UΣVᵀ.

    Whatever the covariance, u has a uniformly random direction. The sum's quantile is found by
    bisecting on the tilt of its saddlepoint approximation, r* of Barndorff-Nielsen (1986).
    """
    tail, counts = tail[tail > 0], counts[tail > 0]
    if (zero_count := dof - counts.sum()) > 0:
        tail, counts = np.append(tail, 0), np.append(counts, zero_count)
    mean = np.average(tail, weights=counts)
    deviations = tail / mean - 1
    if min(deviations.max(), -deviations.min()) < 1e-12:
        return np.inf  # every row has the same residual
    # Short of the poles, and asymmetric because the formula is 0 / 0 without a tilt.
    low, high, quantile = 0.999 / deviations.min(), (1 - 1e-12) / deviations.max(), -ndtri(alpha)
    with np.errstate(all="ignore"):
        for _ in range(64):
            tilt = (low + high) / 2
            weights = counts / (1 - tilt * deviations)
            value = weights @ deviations / weights.sum()
            x = tilt * (deviations - value) / (1 - tilt * deviations)
            w = np.copysign(np.sqrt(counts @ (x - np.log1p(x))), tilt)
            r = w + np.log(counts @ x**2 / (2 * w * w)) / (2 * w)
            low, high = (tilt, high) if r < quantile else (low, tilt)
    # Rows that tie must not be flagged for the error in σ.
    return float(mean * (1 + value) * (1 + 2 * FLOAT32.relative))


def _compute_new_residual_limit(
    kept: Array, tail: Array, counts: Array, dof: float, dimension: int, alpha: float
) -> float:
    """From the F distribution with the first three moments of a new row's residual.

    These are not the moments of the discarded σ². Each kept component has absorbed some variance
    from them by chance and misses some of its own, and sampling has spread them out.
    """
    # Fewer components leave a larger residual, so their limit is a conservative one.
    k = int(np.clip(dof - _MIN_DEGREES_OF_FREEDOM, 0, len(kept)))
    tail, counts = np.append(kept[k:], tail), np.append(np.ones(len(kept) - k), counts)
    dimension, m = max(dimension + len(kept) - k, 1), max(dof - k, _MIN_DEGREES_OF_FREEDOM)
    tail_sum = tail @ counts
    kept, tail = kept[:k] / tail_sum, tail / tail_sum

    # Perturbation theory, in which eigengaps below the sampling error count as that error.
    gaps = np.hypot(kept[:, None] - tail, np.sqrt(np.outer(kept, tail) / dof))
    coupling = tail / gaps / m
    bias = 1 + coupling @ counts
    absorbed = (kept / bias) @ coupling
    missed = kept / bias**2 * (1 + absorbed @ counts) * m / (m - 1)
    variances = tail + absorbed + missed @ coupling
    mean = variances @ counts
    variances, missed = variances / mean, missed * (bias - 1) / mean

    # Undo the spread of a Wishart matrix's eigenvalues, then add a χ² for each component's miss.
    squares, cubes = counts @ variances**2, counts @ variances**3
    moment2 = max((m * squares - 1) / (m - squares), 1 / dimension)
    moment3 = (m * m * cubes - 3 * m * squares + 2) / ((m - 1) * (m - 2))
    moment3 = np.clip(moment3, moment2**2, moment2**1.5)
    moment3 += (missed**3).sum() + 3 * moment2 * (missed @ missed)
    moment2 = min(moment2 + missed @ missed, 1)
    moment3 = min(moment3, moment2**1.5)
    shape = moment2**3 / moment3**2
    excess = moment3 / moment2 * shape * (_compute_f_quantile(shape, (dof - k) * shape, alpha) - 1)
    return float(tail_sum * mean) * (1 + float(excess)) / float(dof)


def _compute_f_quantile(numerator_dof: float, denominator_dof: float, alpha: float) -> float:
    with np.errstate(divide="ignore", over="ignore"):
        return float(1 / fdtri(denominator_dof, numerator_dof, alpha))
