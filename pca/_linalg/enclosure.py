"""Intervals for the singular values of a matrix Z, from an inexact Gram matrix ZᵀZ.

LAPACK's factors are not trusted: their residuals and their orthogonality are measured. Comments
name the theorems of `proofs` that each step uses. For a survey of such methods, see Rump (2010),
Verification methods: rigorous results using floating-point arithmetic.
"""

import numpy as np

from pca._core.types import Array
from pca._linalg import lapack
from pca._linalg.rounding import (
    UNIT_ROUNDOFF,
    bound_norm,
    compute_gamma,
    enclose_values,
    inflate,
    multiply_gram,
    multiply_panels,
    sqrt_bounds,
    square_bounds,
    widen_bounds,
)

# The error that one product may add to a singular value, as a fraction of σ₁. Two such products
# at both ends of an interval take 40% of its width of 1e-10·σ₁.
_MAX_PRODUCT_ERROR = 1e-11


def choose_panel_length(magnitude_ratio: float) -> int:
    """For a product AB where the norm of |A||B| is ``magnitude_ratio`` times σ₁."""
    return max(int(_MAX_PRODUCT_ERROR / UNIT_ROUNDOFF / max(magnitude_ratio, 1)), 16)


def bound_orthogonality(rows: Array) -> float:
    """An upper bound on ‖QQᵀ − I‖₂ for the matrix Q of these ``rows``: below 0.1, or infinite."""
    eta = _bound_factor_residual(np.eye(len(rows)), rows.T)
    return eta if eta < 0.1 else np.inf


def enclose_by_eigenpairs(gram: Array, error: float) -> tuple[Array, Array]:
    """Intervals for σ(Z) if ‖gram − ZᵀZ‖₂ ≤ ``error``, and approximate eigenvectors as rows.

    The width of an interval for σ² is a multiple of u·tr(ZᵀZ), so small values are lost.
    """
    eigenvalues, vectors = lapack.compute_eigenpairs(gram)
    order = np.argsort(-eigenvalues, kind="stable")
    values, vectors = np.sqrt(np.maximum(eigenvalues[order], 0)), vectors[order]
    residual = _bound_factor_residual(gram, values[:, None] * vectors)
    squares = square_bounds(enclose_values(values))
    squares = widen_bounds(squares, bound_orthogonality(vectors))  # ostrowski
    return sqrt_bounds(widen_bounds(squares, 0, error + residual)), vectors  # weyl_eigenvalues


def enclose_by_factor(gram: Array, gamma: float) -> Array:
    """Intervals for σ(Z) if |gram − ZᵀZ| ≤ ``gamma``·zzᵀ, where z holds Z's column norms.

    If ``gram`` is nearly diagonal, the width of an interval for σ is a multiple of u·σ₁.
    """
    size = len(gram)
    diagonal = inflate(gram.diagonal())
    norms = np.sqrt(diagonal)
    # With D = diag(norms) and the factor R = FD:  −ρD² ⪯ ZᵀZ − RᵀR ⪯ ρD².
    equilibrated = gram / norms / norms[:, None]
    F = lapack.factor_gram(equilibrated, np.ones(size))
    rho = inflate(size * (gamma + compute_gamma(2)) + _bound_factor_residual(equilibrated, F))
    # D² ⪯ (1 + 2⁻¹⁹)·gram + ωI, so ρD² is a relative error, plus a tiny absolute one.
    omega = bound_norm(gram - np.diag(gram.diagonal()))
    relative = 1.01 * rho if rho < 1e-3 else np.inf
    squares = square_bounds(_enclose_by_svd(F * norms))
    return sqrt_bounds(widen_bounds(squares, relative, 2 * relative * omega))  # weyl_eigenvalues


def _enclose_by_svd(R: Array) -> Array:
    """Intervals for the singular values of any square matrix that rounds to ``R``."""
    try:
        U, values, V = np.linalg.svd(R)
        eta = bound_orthogonality(U.T) + bound_orthogonality(V)
    except np.linalg.LinAlgError:
        eta = np.inf
    if not eta < 1e-9:  # divide and conquer can fail on a cluster of tiny values
        import scipy.linalg

        U, values, V = scipy.linalg.svd(R, lapack_driver="gesvd")
        eta = bound_orthogonality(U.T) + bound_orthogonality(V)
    magnitude = float(values.sum()) * (1 + eta)  # at least the norm of |U|S|V|
    product = multiply_panels(U * values, V, choose_panel_length(magnitude / (values[0] or 1)))
    error = bound_norm(R - product.value) + compute_gamma(product.depth + 2) * magnitude
    # ostrowski for U and for V, then weyl_singular_values
    return enclose_values(np.sort(values)[::-1], eta, error)


def _bound_factor_residual(gram: Array, factor: Array) -> float:
    """An upper bound on ‖gram − FᵀF‖₂, for any F that rounds to ``factor``."""
    product = multiply_gram(factor)
    rounding_error = compute_gamma(product.depth + 2) * bound_norm(factor) ** 2
    return float(inflate(bound_norm(gram - product.value) + rounding_error))
