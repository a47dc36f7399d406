"""Kaiser (1958), The varimax criterion for analytic rotation in factor analysis."""

import numpy as np

from pca._core.tolerances import EPSILON
from pca._core.types import Array

MAX_SWEEPS = 1000
_TOLERANCE = 1e-8  # of the gradient per feature: the criterion is then flat to rounding error


def compute_varimax_rotation(correlations: Array) -> Array:
    """The orthogonal (k, k) matrix that maximises the variance of the squared, normalised rows.

    Each pair of columns is rotated by its best angle. Unlike the SVD iteration, this also leaves
    a stationary point that is no maximum, such as the components of two standardised columns.
    """
    norms = np.linalg.norm(correlations, axis=1)
    is_explained = norms > EPSILON**0.5  # normalising any other row would magnify rounding error
    rows = correlations[is_explained] / norms[is_explained, None]
    d, k = rows.shape
    columns = np.hstack([rows.T, np.eye(k)])
    # Round-robin order: each step rotates disjoint pairs at once. With an odd k, one is left out.
    order, pair_count = np.arange(k + k % 2), (k + 1) // 2
    for _ in range(MAX_SWEEPS):
        is_converged = True
        for _ in range(len(order) - 1):
            pairs = np.array([order[:pair_count], order[::-1][:pair_count]])
            first, second = pairs[:, pairs.max(axis=0) < k]
            points = columns[first] + 1j * columns[second]
            squares = points[:, :d] ** 2
            moments = (squares**2).sum(axis=1) - squares.sum(axis=1) ** 2 / max(d, 1)
            is_moving = np.maximum(abs(moments.imag), -moments.real) > _TOLERANCE * d
            points *= np.exp(-0.25j * np.angle(moments) * is_moving)[:, None]
            columns[first], columns[second] = points.real, points.imag
            order[1:], is_converged = np.roll(order[1:], 1), is_converged and not is_moving.any()
        if is_converged:
            return columns[:, d:].T
    raise ValueError(
        f"Varimax did not converge in {MAX_SWEEPS} sweeps: the {k} components have no distinct "
        "simple structure. Rotate fewer, with model.truncate(k)."
    )
