"""Dense factorisations. If LAPACK's fast driver does not converge, its QR driver is used."""

import numpy as np

from pca._core.tolerances import FLOAT64
from pca._core.types import Array


def compute_eigenpairs(symmetric: Array) -> tuple[Array, Array]:
    """Eigenvalues, largest first, and eigenvectors as rows. Reads the lower triangle."""
    try:
        values, vectors = np.linalg.eigh(symmetric)
    except np.linalg.LinAlgError:
        import scipy.linalg

        values, vectors = scipy.linalg.eigh(symmetric, driver="ev")
    return values[::-1], vectors.T[::-1]


def compute_right_svd(matrix: Array) -> tuple[Array, Array]:
    """Singular values, and right singular vectors as rows."""
    try:
        _, values, vectors = np.linalg.svd(matrix, full_matrices=False)
        # On a cluster of tiny values, divide and conquer can lose orthogonality silently.
        if np.abs(vectors @ vectors.T - np.eye(len(values))).max() < FLOAT64.orthogonality / 100:
            return values, vectors
    except np.linalg.LinAlgError:
        pass
    import scipy.linalg

    _, values, vectors = scipy.linalg.svd(matrix, full_matrices=False, lapack_driver="gesvd")
    return values, vectors


def factor_gram(gram: Array, diagonal: Array) -> Array:
    """An R with RᵀR = gram, each entry accurate relative to the square roots of ``diagonal``."""
    norms = np.sqrt(diagonal)
    divisors = np.where(norms > 0, norms, 1)
    equilibrated = gram / divisors / divisors[:, None]
    try:
        factor: Array = np.linalg.cholesky(equilibrated).T
    except np.linalg.LinAlgError:  # singular, to rounding
        values, vectors = compute_eigenpairs(equilibrated)
        factor = np.sqrt(np.maximum(values, 0))[:, None] * vectors
    factor *= norms
    return factor
