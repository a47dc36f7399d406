"""The PCA of stored values: a scatter matrix in fractions, diagonalized with 90 digits."""

from fractions import Fraction
from typing import NamedTuple

import mpmath
import numpy as np

mp = mpmath.MPContext()
mp.dps = 90

#: Covers the reference's own rounding, as a fraction of λ₁.
REFERENCE_ERROR = mp.mpf(10) ** -80


class ExactPCA(NamedTuple):
    eigenvalues: list  # of YᵀY, descending
    eigenvectors: list
    mean: np.ndarray  # of fractions
    scale: np.ndarray
    n_samples: Fraction


def convert_exactly(array):
    def convert_value(x):
        return Fraction(int(x)) if array.dtype.kind in "biu" else Fraction(*x.as_integer_ratio())

    return np.array([convert_value(x) for x in array.ravel()], object).reshape(array.shape)


def compute_exact_pca(X, counts, weights=None, center=True, scale=False):
    """Row i of X occurs ``counts[i]`` times."""
    Y, w = convert_exactly(X), convert_exactly(counts)
    if weights is not None:
        w = w * convert_exactly(weights)
    mean, deviations = w @ Y / w.sum() * center, np.ones(X.shape[1])
    Y = Y - mean
    scatter = np.vectorize(mp.convert, otypes=[object])(Y.T * w @ Y)
    if scale:
        variances = scatter.diagonal() / mp.convert(w.sum() - 1)
        deviations = np.array([mp.sqrt(variance) or 1 for variance in variances], object)
        scatter = scatter / deviations / deviations[:, None]
    values, vectors = mp.eigsy(mp.matrix(scatter.tolist()))
    order = sorted(range(len(values)), key=lambda i: -values[i])
    pairs = [values[i] for i in order], [vectors[:, i] for i in order]
    return ExactPCA(*pairs, mean, deviations, w.sum())


def assert_bounds_hold(certificate, components, exact):
    """Without ``components``, the angles are not checked."""
    eigenvalues, k = exact.eigenvalues, len(certificate.angle_bounds)
    slack = REFERENCE_ERROR * eigenvalues[0]
    for (lower, upper), value in zip(certificate.singular_value_bounds, eigenvalues, strict=False):
        assert 0 <= lower <= upper
        assert mp.mpf(lower) ** 2 - slack <= value <= mp.mpf(upper) ** 2 + slack
    lower, upper = map(mp.mpf, certificate.squared_error_bounds)
    assert lower - slack <= mp.fsum(eigenvalues[k:]) <= upper + slack
    if components is None:
        return
    for bound, row, vector in zip(
        certificate.angle_bounds, components, exact.eigenvectors[:k], strict=True
    ):
        assert 0 <= bound <= 1
        if bound < 1:
            v = mp.matrix(row.tolist())
            assert 1 - mp.fdot(v, vector) ** 2 / mp.fdot(v, v) <= mp.mpf(bound) ** 2


def assert_bounds_narrow(certificate, exact):
    """The documented width. An endpoint is a float64, so its spacing and range limit that."""
    sigma = [mp.sqrt(max(value, 0)) for value in exact.eigenvalues]
    for (lower, upper), value in zip(certificate.singular_value_bounds, sigma, strict=False):
        if sigma[0] < 1.79e308:
            assert mp.mpf(upper) - lower <= 1e-8 * value + 1e-10 * sigma[0] + 4 * 5e-324
