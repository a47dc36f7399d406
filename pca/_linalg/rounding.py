"""Rigorous bounds in float64: rounding error counts, and intervals of non-negative numbers.

The analysis is that of Higham (2002), Accuracy and Stability of Numerical Algorithms, chapter 3.
Callers scale their matrices to a norm near 1. Intervals are arrays of shape (..., 2).
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pca._core.types import Array
from pca._linalg.blocks import sum_squares

UNIT_ROUNDOFF = 2.0**-53

#: The terms of a dot product that one BLAS call adds. The others are added in a tree.
PANEL_LENGTH = 256

#: Twice as many, since a symmetric product takes half the operations for each addition of panels.
GRAM_PANEL_LENGTH = 2 * PANEL_LENGTH

# An underflow loses at most 2⁻¹⁰⁷⁴, and no caller magnifies that by more than 2⁷⁰⁰. This covers
# 2¹⁰⁰ of them, also under a square root.
_UNDERFLOW_ERROR = 2.0**-130

_MAX_BATCH_SIZE = 2**18  # elements in a batch of partial products: 2 MB
_OUTWARD = np.array([-np.inf, np.inf])


@dataclass
class Rounded:
    """A sum of products, each of which has passed through at most ``depth`` roundings.

    Addition tracks the depth, so a reduction over blocks, threads or workers measures its own tree.
    """

    value: Array
    depth: int

    def __add__(self, other: Self) -> Rounded:
        return Rounded(self.value + other.value, max(self.depth, other.depth) + 1)

    def __iadd__(self, other: Self) -> Self:
        self.value += other.value
        self.depth = max(self.depth, other.depth) + 1
        return self


def inflate(error: Any) -> Any:
    """An upper bound on a formula of non-negative terms, given its value after < 2³² roundings.

    The margin of 2⁻²⁰ also covers products of two relative errors below 2⁻²¹.
    """
    return error * (1 + 2.0**-20) + _UNDERFLOW_ERROR


def compute_gamma(depth: int) -> float:
    """An upper bound on γ = mu / (1 − mu), the relative error after m = ``depth`` roundings."""
    return float(inflate(depth * UNIT_ROUNDOFF / (1 - depth * UNIT_ROUNDOFF)))


def bound_norm(matrix: Array) -> float:
    """An upper bound on the Frobenius norm, even if each entry is a rounded difference."""
    return float(inflate(np.sqrt(sum_squares(matrix))))


def multiply_panels(A: Array, B: Array, panel_length: int = PANEL_LENGTH) -> Rounded:
    """AB, with an error of at most γ(depth)·|A||B| and a depth near ``panel_length``."""
    length = len(B)
    count, remainder = divmod(length, panel_length)
    if length <= panel_length:
        return Rounded(A @ B, length)
    if not remainder and count <= 32 and count * len(A) * B.shape[1] <= _MAX_BATCH_SIZE:
        left = A.reshape(len(A), count, panel_length).swapaxes(0, 1)
        products = left @ B.reshape(count, panel_length, B.shape[1])
        return Rounded(products.sum(axis=0), panel_length + count)
    split = panel_length * (count if remainder else count // 2)
    product = multiply_panels(A[:, :split], B[:split], panel_length)
    product += multiply_panels(A[:, split:], B[split:], panel_length)
    return product


def multiply_gram(A: Array) -> Rounded:
    """AᵀA, as in `multiply_panels`."""
    return multiply_panels(A.T, A, GRAM_PANEL_LENGTH)


def round_outward(bounds: Array) -> Array:
    """Intervals that contain the exact results, if each endpoint is one rounding away from it."""
    return np.maximum(np.nextafter(bounds, _OUTWARD), 0)


def widen_bounds(bounds: Array, relative: Any = 0.0, absolute: Any = 0.0) -> Array:
    """Intervals that contain x·(1 ± relative) ± absolute for each x in ``bounds``."""
    with np.errstate(invalid="ignore"):
        errors = inflate(bounds * relative + np.asarray(absolute)[..., None])
    errors[np.isnan(errors)] = np.inf  # 0·∞
    return round_outward(bounds + np.copysign(errors, _OUTWARD))


def enclose_values(values: Array, relative: Any = 0.0, absolute: Any = 0.0) -> Array:
    """The intervals values·(1 ± relative) ± absolute."""
    return widen_bounds(np.stack([values, values], axis=-1), relative, absolute)


def square_bounds(bounds: Array) -> Array:
    return round_outward(bounds * bounds)


def sqrt_bounds(bounds: Array) -> Array:
    return round_outward(np.sqrt(bounds))


def accumulate_bounds(bounds: Array) -> Array:
    """Intervals for the sums of the first 0, 1, … m values, (m + 1, 2)."""
    sums = np.cumsum(np.vstack([np.zeros(2), bounds]), axis=0)
    return widen_bounds(sums, compute_gamma(len(bounds) + 1))


def intersect_bounds(a: Array, b: Array) -> Array:
    return np.where(_OUTWARD < 0, np.maximum(a, b), np.minimum(a, b))


def rescale_bounds(bounds: Array, exponent: int) -> Array:
    """The intervals times 2^exponent, which may overflow or underflow. Zeros stay exact."""
    with np.errstate(over="ignore", under="ignore"):
        return np.where(bounds > 0, round_outward(np.ldexp(bounds, exponent)), 0)
