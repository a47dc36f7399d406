"""What every solver computes."""

from typing import NamedTuple, Self

import numpy as np

from pca._core.types import Array
from pca._linalg.blocks import sum_squares
from pca._linalg.lanczos import Eigenpairs
from pca._linalg.orthogonal import project_out


class Spectrum(NamedTuple):
    """Leading eigenpairs of YᵀY, and the other eigenvalues with their multiplicities.

    The tail always adds up to the discarded variance. If a solver did not compute it value by
    value, its shape, which only the control limits use, is an estimate.
    """

    eigenvalues: Array
    vectors: Array
    tail: Array
    tail_counts: Array

    @classmethod
    def from_complete(cls, eigenvalues: Array, vectors: Array, k: int) -> Self:
        return cls(eigenvalues[:k], vectors[:k], eigenvalues[k:], np.ones(len(eigenvalues[k:])))

    @classmethod
    def from_partial(cls, pairs: Eigenpairs, tail_sum: float) -> Self:
        """Keep the converged pairs. The tail is the unconverged values, then one repeated value.

        That value has the right sum, and the sum of squares that the probes show: Hutchinson
        (1990), A stochastic estimator of the trace of the influence matrix.
        """
        values, vectors, k, probe_images = pairs
        assert probe_images is not None
        tail_sum, width = max(tail_sum, 0.0), vectors.shape[1]
        end = k + int(np.count_nonzero(np.cumsum(values[k:]) < tail_sum))
        remainder = tail_sum - values[k:end].sum()
        squares = sum_squares(project_out(probe_images, vectors[:end])) / len(probe_images) * width
        count = np.clip(remainder * remainder / squares, 1, max(width - end, 1)) if squares else 1.0
        tail = np.append(values[k:end], remainder / count)
        return cls(values[:k], vectors[:k], tail, np.append(np.ones(end - k), count))

    @property
    def tail_sum(self) -> float:
        return float(self.tail @ self.tail_counts)

    def truncate(self, k: int) -> Spectrum:
        values, vectors, tail, counts = self.from_complete(self.eigenvalues, self.vectors, k)
        return Spectrum(
            values, vectors, np.append(tail, self.tail), np.append(counts, self.tail_counts)
        )
