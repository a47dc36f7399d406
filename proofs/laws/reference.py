"""The reference solution for the stored values, which differ from the planted ones by rounding."""

from functools import cached_property

import numpy as np

from proofs.laws.assertions import Array


class Reference:
    """The data centred so that the error is ε times the centred norm, whatever their offset."""

    def __init__(self, data: Array) -> None:
        self.X = data.astype(np.float64)
        self.epsilon = float(np.finfo(np.float32 if data.dtype == np.float32 else float).eps)
        self.mean = self.X.mean(axis=0)
        self._mean_correction = (self.X - self.mean).mean(axis=0)
        self.Y = self.center(self.X)

    def center(self, rows: Array) -> Array:
        return np.asarray((rows - self.mean) - self._mean_correction)

    @cached_property
    def singular_values(self) -> Array:
        """One for each column: those past the number of rows are 0."""
        values = np.linalg.svdvals(self.Y)
        return np.pad(values, (0, self.Y.shape[1] - len(values)))

    @cached_property
    def components(self) -> Array:
        """From `eigh`: accurate enough for variances, and LAPACK's SVD can fail to converge."""
        return np.linalg.eigh(self.Y.T @ self.Y).eigenvectors.T[::-1]
