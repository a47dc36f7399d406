"""Planted data, an extended-precision SVD, and the accuracy contract as assertions."""

from typing import NamedTuple

import numpy as np
import pytest

EPSILON = 2.0**-52
EXTENDED = np.longdouble

# r, t and orthogonality, as documented. They are typed again so that the library cannot move them.
CONTRACT = {"float64": (1e-9, 1e-7, 1e-10), "float32": (1e-5, 1e-4, 1e-5)}


def create_cloud():
    return np.random.default_rng(0).normal(size=(1000, 3)) * [3, 2, 1]


def create_planted(rows, columns, values, seed=0):
    """A centred matrix with these singular values, and no others."""
    rng, rank = np.random.default_rng(seed), len(values)
    left = rng.normal(size=(rows, rank))
    U = np.linalg.qr(left - left.mean(axis=0)).Q
    return U * values @ np.linalg.qr(rng.normal(size=(columns, rank))).Q.T


class Reference(NamedTuple):
    Y: np.ndarray
    singular_values: np.ndarray
    dtype: str


def compute_reference(X, center=True, scale=False, weights=None):
    """The centred data and its singular values, with 64 bits of mantissa in place of 53."""
    if np.finfo(EXTENDED).eps >= EPSILON:
        pytest.skip("this platform has no extended precision")
    Y, dtype = X.astype(EXTENDED), "float32" if X.dtype == np.float32 else "float64"
    w = np.ones(len(X), EXTENDED) if weights is None else weights.astype(EXTENDED)
    if center:
        Y -= Y[w.argmax()].copy()
        for _ in range(2):
            Y -= w @ Y / w.sum()
    Y *= np.sqrt(w)[:, None]
    if scale:
        deviations = np.sqrt((Y**2).sum(axis=0) / (w.sum() - 1))
        Y /= np.where(deviations > 0, deviations, 1)
    return Reference(Y, _compute_jacobi_values(Y if len(Y) < Y.shape[1] else Y.T), dtype)


def _compute_jacobi_values(A):
    """One-sided Jacobi on the rows, started from LAPACK's answer made orthogonal again."""
    size = np.abs(A).max() or 1
    Q = np.linalg.svd((A / size).astype(float), full_matrices=False).U.T.astype(EXTENDED)
    A = (1.5 * Q - 0.5 * Q @ Q.T @ Q) @ (A / size)
    count, floor = len(A), (1e-19 * np.linalg.norm(A)) ** 2
    for _ in range(30):
        gram = A @ A.T
        squares = gram.diagonal()
        is_coupled = (
            np.abs(np.triu(gram, 1)) > 1e-12 / count * np.sqrt(np.outer(squares, squares)) + floor
        )
        if not is_coupled.any():
            return np.sort(np.sqrt(squares))[::-1] * size
        pairs = np.argwhere(is_coupled)
        # Pairs with the same sum share no row, so they can be rotated together.
        for total in np.unique(pairs.sum(axis=1)):
            i, j = pairs[pairs.sum(axis=1) == total].T
            a, b = A[i], A[j]
            off_diagonal, diagonal_difference = 2 * (a * b).sum(axis=1), (a * a - b * b).sum(axis=1)
            angle = (
                np.arctan2(
                    np.copysign(1, diagonal_difference) * off_diagonal, np.abs(diagonal_difference)
                )[:, None]
                / 2
            )
            cosine, sine = np.cos(angle), np.sin(angle)
            A[i], A[j] = cosine * a + sine * b, cosine * b - sine * a
    raise AssertionError("the reference did not converge")


def assert_contract(model, reference):
    r, t, orthogonality = CONTRACT[reference.dtype]
    Y, V, k = reference.Y, model.components.astype(EXTENDED), model.n_components
    sigma = np.pad(reference.singular_values, (0, max(k - len(reference.singular_values), 0)))
    delta = 100 * EPSILON * sigma[0]
    np.testing.assert_allclose(
        model.singular_values.astype(EXTENDED), sigma[:k], rtol=r, atol=delta
    )
    assert np.all(np.diff(model.singular_values) <= 0)
    assert np.abs(V @ V.T - np.eye(k)).max(initial=0) <= orthogonality
    residuals = V @ Y.T @ Y - model.singular_values.astype(EXTENDED)[:, None] ** 2 * V
    assert np.sqrt((residuals**2).sum(axis=1)).max(initial=0) <= t * sigma[0] ** 2
    for kept in range(k + 1):
        error, j = (sigma[kept:] ** 2).sum(), len(sigma) - kept
        actual = EXTENDED(model.rmse(kept)) ** 2 * model.n_samples
        assert abs(actual - error) <= 2 * r * error + 2 * delta * np.sqrt(j * error) + j * delta**2
    for row in model.components:
        assert row[np.abs(row) >= 0.999 * np.abs(row).max()][0] > 0
