"""The small functions that the theorems are about."""

from typing import Any

import numpy as np

from pca._core.types import Array
from pca._core.validation import as_finite, as_matrix, as_real
from pca._linalg.blocks import round_to_power_of_two


def svd_from_eigh(eigenvalues: Any, Q: Any) -> tuple[Array, Array, Array]:
    """Turn A = Q diag(eigenvalues) Qᵀ into an SVD, by sign absorption.

    Each eigenvalue's sign moves into its row of Vt. 0 counts as positive, so Vt stays orthogonal.

    Parameters
    ----------
    eigenvalues : array of shape (m,)
        In any order.
    Q : array of shape (n, m)
        The eigenvectors, as columns.

    Returns
    -------
    U, s, Vt : arrays of shapes (n, m), (m,) and (m, n)

    Examples
    --------
    >>> U, s, Vt = pca.svd_from_eigh([1, -2], np.eye(2))
    >>> s, Vt[0, 1].item()
    (array([2., 1.]), -1.0)
    """
    values, Q = as_finite(eigenvalues, "eigenvalues"), as_finite(as_matrix(Q, "Q"), "Q")
    if values.shape != Q.shape[1:]:
        raise ValueError(f"Q has {Q.shape[1]} columns, but eigenvalues has shape {values.shape}.")
    order = np.argsort(-np.abs(values), kind="stable")
    U, values = Q[:, order], values[order]
    return U, np.abs(values), (U * np.where(values < 0, -1.0, 1.0)).T


def squared_error(A: Any, B: Any) -> float:
    """‖A − B‖², the sum of squared differences, in float64 whatever the types.

    Parameters
    ----------
    A, B : arrays of the same shape

    Examples
    --------
    >>> pca.squared_error(np.uint8([0, 3]), np.uint8([4, 0]))
    25.0
    """
    squares, scale_factor, _ = _sum_squared_differences(A, B)
    return squares * scale_factor * scale_factor


def rmse(A: Any, B: Any) -> float:
    """The error per row: √(‖A − B‖² / n).

    Parameters
    ----------
    A, B : arrays of shape (n, d)
        A 1-D array is one row.

    Examples
    --------
    >>> pca.rmse([[3, 4], [4, 3]], np.zeros((2, 2)))
    5.0
    """
    squares, scale_factor, row_count = _sum_squared_differences(A, B)
    return float(np.sqrt(squares / row_count)) * scale_factor


def _sum_squared_differences(A: Any, B: Any) -> tuple[float, float, int]:
    """The sum, the scale factor of its units, and the row count."""
    A, B = as_real(A, "A"), as_real(B, "B")
    if A.shape != B.shape:
        raise ValueError(f"A has shape {A.shape} and B has shape {B.shape}. They must match.")
    if not A.size:
        raise ValueError(f"A and B are empty: their shape is {A.shape}.")
    row_count = len(A) if A.ndim > 1 else 1
    difference = as_finite(A.reshape(row_count, -1), "A") - as_finite(B.reshape(row_count, -1), "B")
    scale_factor = float(round_to_power_of_two(max(difference.max(), -difference.min())))
    difference /= scale_factor
    return float(np.square(difference, out=difference).sum()), scale_factor, row_count
