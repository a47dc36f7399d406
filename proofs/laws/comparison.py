"""Comparison of two solutions, up to signs and to rotations within tied eigenvalues."""

from typing import NamedTuple

import numpy as np

from proofs.laws.assertions import Array, assert_close, compute_norm
from proofs.laws.reference import Reference
from proofs.laws.tolerance import compute_angle_bound
from proofs.laws.trial import Trial


class Solution(NamedTuple):
    """Components as columns and their σ², for centred data Y, with their error bounds."""

    V: Array
    eigenvalues: Array
    Y: Array
    basis_error: float = 0.0
    eigenvalue_error: float = 0.0

    @classmethod
    def from_trial(cls, trial: Trial, scale_factor: float = 1.0) -> Solution:
        """The solution for the trial's data divided by `scale_factor`, a power of two."""
        reference = trial.reference if scale_factor == 1 else Reference(trial.data / scale_factor)
        bounds = trial.tolerance_class(reference, trial.k)
        return cls(
            trial.V, trial.eigenvalues / scale_factor**2, reference.Y, bounds.basis, bounds.scatter
        )

    def rotate_basis(self, Q: Array) -> Solution:
        """The solution for the data times the orthogonal matrix Q."""
        return self._replace(V=Q.T @ self.V, Y=self.Y @ Q)


def assert_same_solution(trial: Trial, other: Solution, context: str) -> None:
    """Compare the variances, and the span of the first i components at each eigengap."""
    original, k = Solution.from_trial(trial), min(trial.k, len(other.eigenvalues))
    # The transformed data are rounded when stored, which perturbs the scatter matrix.
    error = (
        original.eigenvalue_error
        + other.eigenvalue_error
        + compute_norm(original.Y.T @ original.Y - other.Y.T @ other.Y)
    )
    assert_close(f"the σ² differ {context}", other.eigenvalues[:k], original.eigenvalues[:k], error)

    eigengaps = -np.diff(trial.reference.singular_values**2, append=0)[:k]
    angle_bounds = compute_angle_bound(error, eigengaps) + original.basis_error + other.basis_error
    sines = np.zeros(k)
    for i in np.flatnonzero(angle_bounds < 1):
        V, W = original.V[:, : i + 1], other.V[:, : i + 1]
        sines[i] = compute_norm(W - V @ (V.T @ W))
    message = f"the first 1, 2, … components span another space {context}: sines of the angles"
    assert_close(message, sines, np.zeros(k), angle_bounds)
