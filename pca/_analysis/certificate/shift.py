"""A = √w (X − shift) / 2^exponent for one block, with a relative error of γ₄ in each element."""

from typing import Any, NamedTuple

import numpy as np

from pca._core.types import Array

#: The exponent of a column of zeros: below that of any product of two float64 numbers.
ZERO_EXPONENT = -4000


class ShiftMap(NamedTuple):
    """Its arrays broadcast against a block. None skips a step."""

    shift: Array
    exponents: Array | None
    sqrt_weights: Array | None

    def get_exponents(self) -> Array | int:
        return 0 if self.exponents is None else self.exponents

    def select(self, rows: Any, columns: Any) -> ShiftMap:
        """The map of the elements X[rows, columns]."""
        shift, exponents, sqrt_weights = self
        return ShiftMap(
            shift[columns],
            None if exponents is None else exponents[columns],
            None if sqrt_weights is None else sqrt_weights[rows],
        )

    def apply(self, block: Array, offset: Array | None = None) -> Array:
        """A new float64 array. ``offset`` is subtracted before the weights are applied."""
        A = self.subtract_shift(block)
        if offset is not None:
            A -= offset
        if self.sqrt_weights is not None:
            if not self.sqrt_weights.all():  # a row of weight 0 may have overflowed
                np.copyto(A, 0, where=(self.sqrt_weights == 0) & np.isfinite(block))
            A *= self.sqrt_weights
        return A

    def subtract_shift(self, block: Array) -> Array:
        """(block − shift) / 2^exponent."""
        if self.exponents is None:
            return _subtract(block, self.shift).astype(np.float64, copy=False)
        difference = _subtract(block, self.shift)
        scaled = np.ldexp(difference, -self.exponents)
        if (is_overflow := np.isinf(difference)).any():
            halves = _subtract(block / 2, self.shift / 2)
            scaled = np.where(is_overflow, np.ldexp(halves, 1 - self.exponents), scaled)
        return scaled.astype(np.float64, copy=False)

    def measure_distances(self, row: Array) -> Array:
        """`subtract_shift` for one float64 row, whatever the type of the data."""
        if self.shift.dtype.kind == "f":
            return self.subtract_shift(row)
        nearest = move_shift(np.zeros_like(self.shift), row)
        fractions = np.ldexp(row - nearest, -self.get_exponents())
        return self.subtract_shift(nearest) + fractions  # type: ignore[no-any-return]

    def compute_exponents(self, block: Array) -> Array:
        """The binary exponent of each element of √w (X − shift), within 2, in any range."""
        difference = _subtract(block, self.shift)
        exponents = np.where(np.isfinite(difference), np.frexp(difference)[1], 1025)
        if self.sqrt_weights is not None:
            exponents += np.frexp(self.sqrt_weights)[1]
        return np.where(self.find_differences(block), exponents, ZERO_EXPONENT)

    def find_differences(self, block: Array) -> Array:
        """Whether each element of √w (X − shift) is nonzero in exact arithmetic."""
        is_different: Array = block != self.shift
        return is_different if self.sqrt_weights is None else is_different & (self.sqrt_weights > 0)


def create_zero_shift(dtype: np.dtype[Any], width: int) -> Array:
    """In a type that holds every value of ``dtype``: float64, longdouble or a 64-bit integer."""
    is_wider = dtype.itemsize > 8 or (dtype.itemsize == 8 and dtype.kind in "iu")
    return np.zeros(width, dtype.type if is_wider else np.float64)


def move_shift(shift: Array, distances: Array) -> Array:
    """The values of the type of ``shift`` that are nearest to shift + distances."""
    if shift.dtype.kind == "f":
        return np.nan_to_num(shift + np.nan_to_num(distances))  # type: ignore[no-any-return]
    limits = np.iinfo(shift.dtype)
    pairs = zip(shift.tolist(), np.nan_to_num(distances).tolist(), strict=True)
    return np.array([min(max(a + round(b), limits.min), limits.max) for a, b in pairs], shift.dtype)


def _subtract(block: Array, shift: Array) -> Array:
    """The difference with one rounding, also for integers that float64 cannot hold."""
    if shift.dtype.kind == "f":
        return np.subtract(block, shift, dtype=shift.dtype)
    if all(a.min(initial=0) >= -(2**53) and a.max(initial=0) <= 2**53 for a in (block, shift)):
        return np.subtract(block, shift, dtype=np.float64)
    high = np.subtract(block >> 32, shift >> 32, dtype=np.float64)
    low = np.subtract(block & 0xFFFFFFFF, shift & 0xFFFFFFFF, dtype=np.float64)
    return high * 2.0**32 + low
