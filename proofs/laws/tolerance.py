"""Every tolerance, derived from ε, the size and the eigengap.

Each subclass of `Tolerance` sets six bounds, from which the base class derives the others.
Y is the centred data, the scatter matrix is YᵀY, and norms are Frobenius norms.
"""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from proofs.laws.assertions import Array, compute_norm
from proofs.laws.reference import Reference

EPSILON = 2.0**-52


def compute_rounding_bound(term_count: int, epsilon: float = EPSILON) -> float:
    """The relative error of a stable computation whose sums have this many terms.

    A sum loses up to length · ε, and a fit chains a handful of them. The constant term is for
    LAPACK's iterations, which neglect entries of up to 50ε at any size.
    """
    return 8 * (term_count + 16) * epsilon


def compute_square_error(size: float | Array, error: float | Array) -> Array:
    """The bound on the error of size², if `size` has this `error`."""
    return np.asarray(error * (2 * size + error))


class Tolerance(ABC):
    """The errors allowed in a fit of some data with k components."""

    name: ClassVar[str]
    #: The fraction of the floating-point exponent range over which the data's scale may vary.
    exponent_range: ClassVar[float]
    may_divide_by_n: ClassVar[bool]
    #: `np.cov` of one column is 0-dimensional, so that the textbook code raises in `eigh`.
    may_reject_one_column: ClassVar[bool]

    orthogonality: float  # of an entry of VᵀV − I
    residual: float  # of ‖YᵀYv − σ²v‖, for one component
    eigenvalues: Array  # of each σ²
    discarded_sum: float  # of the sum of the discarded σ²
    scores: float  # of the scores, given the components
    repeatability: float  # of an entry of a component, between two runs

    def __init__(self, reference: Reference, k: int) -> None:
        self.k = k
        self.relative_error = compute_rounding_bound(sum(reference.X.shape), reference.epsilon)
        self.centered_norm = compute_norm(reference.Y)
        #: Of anything in the data's own coordinates, such as a mean or a reconstruction.
        self.data_error = self.relative_error * compute_norm(reference.X)
        self._set_bounds(reference)

    @abstractmethod
    def _set_bounds(self, reference: Reference) -> None: ...

    @property
    def basis(self) -> float:
        """Of VᵀV − I, whose k² entries are each bounded."""
        return max(self.k, 1) * self.orthogonality

    @property
    def scatter(self) -> float:
        """Of anything quadratic in Y, such as a scatter matrix or a squared error.

        Each of k residuals enters from the left and from the right, and so does V's own error.
        """
        return 2 * (max(self.k, 1) * self.residual + self.basis * self.centered_norm**2)

    def compute_scatter_bound(self, error: float) -> float:
        """The same, if Y is known only to within `error`."""
        return self.scatter + float(compute_square_error(self.centered_norm, error))


def compute_angle_bound(scatter_error: float, eigengap: Array) -> Array:
    """The sine of the angle by which a subspace may rotate (Davis and Kahan); at a tie, any."""
    reduced_gap = eigengap - scatter_error
    sines = np.full(len(eigengap), np.inf)
    np.divide(scatter_error, reduced_gap, out=sines, where=reduced_gap > scatter_error)
    return sines


class BackwardStable(Tolerance):
    """As good as the exact PCA of data that differ by a small multiple of ε‖X‖.

    That is judged on the scatter matrix, so diagonalising the covariance of centred data is fine.
    """

    name = "backward stability"
    exponent_range = 0.1
    may_divide_by_n = True
    may_reject_one_column = True

    def _set_bounds(self, reference: Reference) -> None:
        self.orthogonality = self.repeatability = self.relative_error
        self.scores = self.data_error
        self.residual = self.discarded_sum = float(
            compute_square_error(self.centered_norm, self.data_error)
        )
        self.eigenvalues = np.full(reference.X.shape[1], self.residual)


class Contract(Tolerance):
    """The accuracy contract of `pca`, in which no bound depends on the offset."""

    name = "the accuracy contract"
    exponent_range = 0.4
    may_divide_by_n = False
    may_reject_one_column = False

    def _set_bounds(self, reference: Reference) -> None:
        is_float64 = reference.epsilon == EPSILON
        r, t, self.orthogonality = (1e-9, 1e-7, 1e-10) if is_float64 else (1e-5, 1e-4, 1e-5)
        values = reference.singular_values
        absolute_error = 100 * EPSILON * values[0]
        discarded_values = values[self.k : len(reference.X)]
        self.repeatability = 0.0
        self.scores = self.relative_error * self.centered_norm
        self.residual = t * values[0] ** 2
        self.eigenvalues = compute_square_error(values, r * values + absolute_error)
        self.discarded_sum = 2 * r * compute_norm(discarded_values) ** 2
        self.discarded_sum += float(
            compute_square_error(
                compute_norm(discarded_values), absolute_error * np.sqrt(len(discarded_values))
            )
        )


TOLERANCE_CLASSES: dict[str, type[Tolerance]] = {"backward": BackwardStable, "contract": Contract}
