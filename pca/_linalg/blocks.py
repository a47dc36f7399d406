"""Kernels for one block of rows."""

from functools import reduce
from operator import iadd
from typing import Any

import numpy as np

from pca._core.reduction import FAN_IN
from pca._core.types import Array

# OpenBLAS's small-matrix kernels take products up to this m·n·k, and do not pack the operands.
_MAX_UNPACKED_PRODUCT = 10**6

# numpy's matmul holds the GIL if the result has at most this many elements, whatever the work.
_MAX_SIZE_HOLDING_GIL = 500


def as_blas_operand(block: Array, dtype: np.dtype[Any]) -> Array:
    """The block itself if BLAS can read its layout, and otherwise a copy."""
    (inner, count), (outer, _) = sorted(zip(block.strides, block.shape, strict=True))
    is_readable = inner == block.itemsize and outer >= inner * count and block.flags.aligned
    return block.astype(dtype, copy=not is_readable)


def multiply(A: Array, B: Array) -> Array:
    """``A @ B``, with the GIL released."""
    return np.dot(A, B) if len(A) * B.shape[1] <= _MAX_SIZE_HOLDING_GIL else A @ B  # type: ignore[no-any-return]


def compute_gram(Y: Array) -> Array:
    """YᵀY, with the GIL released. Batching a narrow Y makes a 6-column fit 1.5 times as fast."""
    length, width = Y.shape
    count = _MAX_SIZE_HOLDING_GIL // max(width * width, 1) + 1
    if count == 1 or length < 128 * FAN_IN:
        return Y.T @ Y  # type: ignore[no-any-return]
    end = length - length % count
    batches = Y[:end].reshape(count, end // count, width)
    return (batches.mT @ batches).sum(axis=0) + Y[end:].T @ Y[end:]  # type: ignore[no-any-return]


def compute_integer_gram(Y: Array) -> Array:
    """YᵀY exactly, in float32 arithmetic where it can, for a float32 Y that holds integers."""
    # 1,024 squares of at most 128² add up to at most 2²⁴.
    end = len(Y) - len(Y) % 1024
    batches = Y[:end].reshape(-1, 1024, Y.shape[1])
    grams = [*batches.mT @ batches, Y[end:].T @ Y[end:]] if end < len(Y) else batches.mT @ batches
    # By Cauchy–Schwarz no partial sum exceeds the diagonal, and integers below 2²⁴ are exact.
    if max(gram.diagonal().max() for gram in grams) >= 2**24:
        return compute_gram(Y.astype(np.float64))
    return reduce(iadd, grams[1:], grams[0].astype(np.float64))  # type: ignore[no-any-return]


def multiply_thin(vectors: Array, matrix: Array) -> Array:
    """``vectors @ matrix`` in panels that BLAS does not pack. Krylov fits gain 17%."""
    count, (inner, outer) = len(vectors), matrix.shape
    panel_width = min(_MAX_UNPACKED_PRODUCT // max(count * inner, 1), 128)
    panel_width -= panel_width % (32 if panel_width > 64 else 4)  # whole SIMD registers
    if count > 16 or not panel_width or count * inner * outer <= _MAX_UNPACKED_PRODUCT:
        return multiply(vectors, matrix)
    out = np.empty((count, outer), np.result_type(vectors, matrix))
    end = outer - outer % panel_width

    def view_panels(array: Array) -> Array:
        return array[:, :end].reshape(len(array), -1, panel_width).swapaxes(0, 1)

    np.matmul(vectors, view_panels(matrix), out=view_panels(out))
    np.matmul(vectors, matrix[:, end:], out=out[:, end:])
    return out


def multiply_blocked(A: Array, B: Array) -> Array:
    """AᵀB, with at most ``FAN_IN`` terms added in the operands' precision, the rest in float64."""
    end = len(A) - len(A) % FAN_IN
    left, right = (M[:end].reshape(-1, FAN_IN, M.shape[1]) for M in (A, B))
    return np.add.reduce(left.mT @ right, axis=0, dtype=np.float64) + A[end:].T @ B[end:]  # type: ignore[no-any-return]


def extract_scores(Y: Array, basis: Array) -> Array:
    """The coordinates in an orthonormal basis. Y is overwritten with the residuals."""
    scores: Array = Y @ basis.T
    Y -= scores @ basis
    return scores


def round_to_power_of_two(magnitude: Any) -> Any:
    """A scale factor near each magnitude, by which division is exact."""
    return np.ldexp(0.5, np.frexp(magnitude)[1])


def sum_squares(array: Array) -> Any:
    flat = array.ravel(order="K")
    return np.dot(flat, flat)


def sum_column_squares(Y: Array) -> Array:
    return np.einsum("ij,ij->j", Y, Y)


def sum_columns(Y: Array) -> Array:
    """In float64 and in a tree, since a long sequence of similar terms rounds one way."""
    length, width = Y.shape
    if length <= 8 * FAN_IN or not Y.flags.c_contiguous:
        return np.add.reduce(Y, axis=0, dtype=np.float64)
    fan_in = FAN_IN if Y.itemsize == 8 else 8  # the error bound for float32 sums counts on 8
    end = length - length % fan_in
    partial_sums = np.ones(fan_in, Y.dtype) @ Y[:end].reshape(fan_in, -1)
    return sum_columns(np.concatenate([partial_sums.reshape(-1, width), Y[end:]], dtype=np.float64))
