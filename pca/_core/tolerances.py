"""The accuracy contract, and the rounding error estimates that solvers compare with it."""

from typing import Any, NamedTuple

import numpy as np

from pca._core.types import Array, is_float32

EPSILON = 2.0**-52

#: The contract's absolute tolerance for a singular value, as a fraction of σ₁.
ABSOLUTE_TOLERANCE = 100 * EPSILON

#: The error that forming and diagonalising a float64 Gram matrix may add to an eigenvalue, as a
#: fraction of λ₁. Measured: about 2ε on random data, and 100ε when repeated values round one way.
GRAM_ERROR = 128 * EPSILON


class Contract(NamedTuple):
    epsilon: float  # machine epsilon of the input type
    relative: float  # tolerance for a singular value
    residual: float  # tolerance for ‖Cv − λv‖ / λ₁
    orthogonality: float  # tolerance for the entries of VVᵀ − I

    @property
    def min_eigenvalue_ratio(self) -> float:
        """The smallest λ / λ₁ that a float64 Gram matrix resolves: δλ / λ = 2 δσ / σ."""
        return GRAM_ERROR / (2 * self.relative)

    def count_accurate(self, eigenvalues: Array, shift_error: float = 0, margin: float = 1) -> int:
        """How many descending eigenvalues of a float64 Gram matrix meet ``relative / margin``."""
        threshold = margin * self.min_eigenvalue_ratio * (eigenvalues[0] + shift_error)
        return int(np.count_nonzero(eigenvalues > threshold))


FLOAT64 = Contract(EPSILON, 1e-9, 1e-7, 1e-10)
FLOAT32 = Contract(2.0**-23, 1e-5, 1e-4, 1e-5)


def get_contract(dtype: np.dtype[Any]) -> Contract:
    return FLOAT32 if is_float32(dtype) else FLOAT64
