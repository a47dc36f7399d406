"""Matrices whose singular values are known."""

import numpy as np
import scipy.sparse
from sklearn.decomposition import PCA

from tests.reference import CONTRACT, create_planted


def create_decaying(rows, columns, power=0.7, dtype="float64"):
    """σᵢ ∝ i^−power down to a floor at i = 600, about a mean five first-axis deviations long."""
    values = np.minimum(np.arange(1, min(rows - 1, columns) + 1), 600) ** -power * np.sqrt(rows)
    X = create_planted(rows, columns, values)
    direction = np.random.default_rng(1).normal(size=columns)
    X += 5 * direction / np.linalg.norm(direction)
    return X.astype(dtype, copy=False), (values, CONTRACT[dtype][0])


def create_ill_conditioned(rows, columns):
    values = np.logspace(0, -10, columns)
    return create_planted(rows, columns, values), (values, CONTRACT["float64"][0])


def create_sparse(rows, columns, nonzero_count, k):
    """Columns scaled to the same decay. The reference is ARPACK, run to machine precision."""
    rng = np.random.default_rng(0)
    X = scipy.sparse.random_array(
        (rows, columns), density=nonzero_count / rows / columns, rng=rng
    ).tocsr()
    X.data *= np.minimum(rng.permutation(columns) + 1, 600)[X.indices] ** -0.7
    return X, (PCA(k, svd_solver="arpack").fit(X).singular_values_, CONTRACT["float64"][0])
