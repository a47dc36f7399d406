"""Centring, scaling and weighting of one block."""

from typing import NamedTuple, Self

import numpy as np

from pca._core.types import Array

_ALL = slice(None)


class Standardization(NamedTuple):
    """Y = sqrt_weights · ((X − shift) − shift_correction) / scale, where None skips a step.

    The mean is held in two parts because one float64 near 1e12 has only four decimals.
    """

    shift: Array
    shift_correction: Array | None = None
    scale: Array | None = None
    sqrt_weights: Array | None = None

    @property
    def is_identity(self) -> bool:
        return not np.count_nonzero(self.shift) and all(step is None for step in self[1:])

    def apply(self, block: Array, rows: slice = _ALL, columns: slice = _ALL) -> Array:
        """A new array, in the precision of ``shift``."""
        Y: Array = np.subtract(block, self.shift[columns], dtype=self.shift.dtype)
        if self.shift_correction is not None:
            Y -= self.shift_correction[columns]
        if self.scale is not None:
            Y /= self.scale[columns]
        if self.sqrt_weights is not None:
            Y *= self.sqrt_weights[rows, None]
        return Y

    def move_shift(self, shift: Array) -> Self:
        """The same map, with ``shift`` subtracted first and the difference in the correction."""
        correction = 0 if self.shift_correction is None else self.shift_correction
        return self._replace(shift=shift, shift_correction=(self.shift - shift) + correction)


def add_with_remainder(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded sum and its rounding error, which is exact if |a| ≥ |b| (Dekker 1971)."""
    total = a + b
    return total, b - (total - a)
