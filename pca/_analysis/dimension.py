"""The number of components by Bayesian model selection."""

from math import lgamma

import numpy as np

from pca._core.tolerances import EPSILON
from pca._core.types import Array
from pca._decomposition import Decomposition


def select_rank_by_evidence(model: Decomposition) -> int:
    """The k in [1, d) with the most evidence, given a model with all d components.

    Minka (2000), Automatic choice of dimensionality for PCA, equation 30.
    """
    n, d = model.n_samples, model.n_features
    if n < d:
        raise ValueError(f'"mle" is only supported if n_samples >= n_features, not {n} < {d}.')
    # Null eigenvalues are all the same rounding error, whatever the units.
    floor = max(model._rounding_rmse**2 * n / model._scale_factor**2, 1e-300)
    values, k = np.where(model.null, floor, np.maximum(model._eigenvalues, floor)), np.arange(1, d)
    noise = np.cumsum(values[::-1])[::-1][1:] / (d - k)

    def compute_log_gaps(a: Array, b: Array) -> Array:
        return np.log(np.maximum(a[:, None] - b, EPSILON * a[:, None]))

    # The log determinant of the Hessian: pairs i < j with i < k, where j ≥ k is noise.
    logs, pair_logs = np.log(values[:-1]), np.triu(compute_log_gaps(values, values), 1)
    log_sums, parameter_count = np.cumsum(logs), d * k - k * (k + 1) / 2
    hessian = np.cumsum(pair_logs.sum(axis=1))[:-1] + np.cumsum(pair_logs.sum(axis=0))[:-1]
    hessian += (d - k) * (
        np.triu(compute_log_gaps(values[:-1], noise)).sum(axis=0) - k * np.log(noise)
    )
    hessian += parameter_count * np.log(n) - (d - 1) * log_sums
    prior = np.cumsum(
        [lgamma((d - i) / 2) - (d - i) / 2 * np.log(np.pi) - np.log(2) for i in k - 1]
    )
    evidence = prior - n / 2 * (log_sums + (d - k) * np.log(noise)) - hessian / 2
    evidence += (parameter_count + k) / 2 * np.log(2 * np.pi) - k / 2 * np.log(n)
    return int(evidence[: max(model.rank, 1)].argmax()) + 1 if d > 1 else 1
