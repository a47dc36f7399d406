"""Small matrices of integers on which outputs are recognized and mistakes are matched."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from proofs.laws.assertions import Array

#: Relative. Far above float32 rounding, and far below the difference between two meanings.
MATCH_TOLERANCE = 1e-4


def is_match(
    actual: ArrayLike | None, expected: ArrayLike, tolerance: float = MATCH_TOLERANCE
) -> bool:
    """Whether the shapes agree, and the entries do relative to the largest expected one."""
    if actual is None or np.shape(actual) != np.shape(expected):
        return False
    error = np.abs(np.asarray(actual) - np.asarray(expected)).max(initial=0)
    return bool(error <= tolerance * np.abs(np.asarray(expected)).max(initial=0))


def match_columns(vectors: Array, basis: Array) -> list[int] | None:
    """For each column of `vectors`, the index of a parallel one in `basis`; None if any fails."""
    with np.errstate(all="ignore"):
        unit_vectors, unit_basis = (A / np.linalg.norm(A, axis=0) for A in (vectors, basis))
        cosines = np.abs(unit_basis.T @ unit_vectors)
    if not (cosines.max(axis=0) > 1 - MATCH_TOLERANCE**1.5).all():  # an angle of about 1e-3
        return None
    return list(map(int, cosines.argmax(axis=0)))


def compute_right_vectors(A: Array) -> Array:
    """The right singular vectors of A, as columns."""
    return np.linalg.svd(A, full_matrices=False).Vh.T


class Probe:
    """An n × d matrix with n > d, a decaying spectrum and a nonzero mean, and its exact PCA.

    Its entries are integers from 0 to 255, so that it is short to print and fits in uint8.
    """

    def __init__(self, n: int, d: int, k: int, seed: int = 0) -> None:
        self.n, self.d, self.k = n, d, k
        rng = np.random.default_rng(seed)
        left_factor = rng.normal(size=(n, d))
        U = np.linalg.qr(left_factor - left_factor.mean(axis=0)).Q
        planted = (U * 0.6 ** np.arange(d)) @ np.linalg.qr(rng.normal(size=(d, d))).Q
        self.X = np.round(planted * 40 / np.abs(planted).max()) + rng.integers(40, 90, d)
        self.mean = self.X.mean(axis=0)
        self.Y = self.X - self.mean
        self.singular_values = np.linalg.svdvals(self.Y)

    @cached_property
    def V(self) -> Array:
        return compute_right_vectors(self.Y)

    @property
    def standardized(self) -> Array:
        return np.asarray(self.Y / self.Y.std(axis=0))


#: n, d, k and k ± 1 all differ, so that a shape identifies its axes.
RECOGNITION_PROBE = Probe(11, 5, 3)
