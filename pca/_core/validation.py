"""Converts arguments, or raises an error that names the cause, the location and a hint."""

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np

from pca._core.types import Array

IMPUTE_HINT = 'Drop those rows, or fit with missing="impute".'

#: Weights normalised to 1 add up to less than this, even after each is rounded to float16.
_MIN_WEIGHT_SUM = 1 + 2.0**-11


def as_real(values: Any, name: str) -> Array:
    """An array of real numbers, of any shape, with NaN for masked elements. Avoids copying."""
    if type(values) is not np.ndarray:
        values = _convert_to_array(values, name)
    array: Array = _convert_objects(values, name) if values.dtype.kind == "O" else values
    check_real(array.dtype, name)
    return array


def as_matrix(X: Any, name: str = "X") -> Array:
    matrix = as_real(X, name)
    check_shape(matrix.shape, name)
    return matrix


def as_finite(values: Any, name: str = "X") -> Array:
    array = as_real(values, name).astype(np.float64, copy=False)
    if not np.isfinite(array).all():
        raise create_non_finite_error(*find_non_finite(np.atleast_2d(array)), name=name)
    return array


def check_real(dtype: np.dtype[Any], name: str) -> None:
    if dtype.kind in "fiub" or np.can_cast(dtype, np.float64):  # the latter for ml_dtypes
        return
    if dtype.kind == "c":
        raise TypeError(
            f"{name} holds complex numbers, and only real ones are supported. "
            "Pass the real and imaginary parts as separate columns."
        )
    kind = "text" if dtype.kind in "SUT" else f"values of type {dtype}"
    raise TypeError(f"{name} holds {kind}, not numbers. Convert it, or keep the numeric columns.")


def check_shape(shape: tuple[int, ...], name: str) -> None:
    if 0 in shape:
        raise ValueError(f"{name} is empty: its shape is {shape}. It needs rows and columns.")
    if len(shape) != 2:
        hint = "Use reshape(len(X), -1) to flatten each observation."
        if len(shape) < 2:
            hint = "Use reshape(1, -1) for one observation, or reshape(-1, 1) for one feature."
        raise ValueError(f"{name} must be 2-D, a row per observation, not of shape {shape}. {hint}")


def check_component_count(k: Any, max_k: int | None = None, reason: str = "") -> int:
    if isinstance(k, bool) or not isinstance(k, int | np.integer):
        raise TypeError(f"k must be an integer, not {k!r}. For a fraction, use variance=.")
    if k < 0:
        raise ValueError(f"k must be 0 or more, not {k}.")
    if max_k is not None and k > max_k:
        raise ValueError(f"k = {k} is too many: k can be at most {max_k}, {reason}.")
    return int(k)


def check_number(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    return float(value)


def check_weights(weights: Any, row_count: int | None = None) -> Array | None:
    if weights is None:
        return None
    array = as_real(weights, "weights").astype(np.float64, copy=False)
    if array.ndim != 1 or row_count not in (None, len(array)):
        expected = "each row" if row_count is None else f"each of the {row_count} rows"
        raise ValueError(f"weights needs one number for {expected}, but has shape {array.shape}.")
    for index in np.flatnonzero(~(np.isfinite(array) & (array >= 0))):
        raise ValueError(f"weight {index} is {array[index]}: weights must be finite and 0 or more.")
    return array


def check_sample_count(n_samples: float, is_weighted: bool) -> None:
    if is_weighted and not _MIN_WEIGHT_SUM < n_samples < np.inf:
        raise ValueError(
            f"The weights are frequencies and add up to {n_samples:.4g}; a variance needs a finite "
            "sum above 1. Rescale them to add up to the number of observations: "
            "weights * len(weights) / weights.sum()."
        )
    if n_samples <= 1:
        raise ValueError(f"X has {n_samples:g} sample, and a variance needs at least 2 rows.")


def find_non_finite(block: Array, first_row: int = 0) -> tuple[int, list[tuple[int, int, float]]]:
    """The count of NaN and infinite elements, and the first as (row, column, value), if any."""
    mask = ~np.isfinite(block)
    if not mask.any():
        return 0, []
    row, column = map(int, np.unravel_index(mask.argmax(), mask.shape))
    return int(mask.sum()), [(first_row + row, column, float(block[row, column]))]


def create_non_finite_error(
    count: int,
    elements: Sequence[tuple[int, int, float]],
    name: str = "X",
    column_names: Sequence[str] | None = None,
    missing_value_hint: str = "Drop or impute the missing values.",
) -> ValueError:
    if not count:
        return ValueError(f"{name} is so large that the result overflows. Use larger units.")
    row, column, value = elements[0]
    return ValueError(
        f"{name} has {'a missing value (NaN)' if np.isnan(value) else 'an infinite value'} at row "
        f"{row}, column {repr(column_names[column]) if column_names else column} (counting from 0)"
        + (f", the first of {count} elements that are not finite. " if count > 1 else ". ")
        + (missing_value_hint if np.isnan(value) else "Replace it, or drop the row.")
    )


def is_tensor(values: Any) -> bool:
    return hasattr(type(values), "requires_grad")


def _convert_to_array(values: Any, name: str) -> Array:
    if is_tensor(values):
        if values.device.type != "cpu":
            raise TypeError(f"{name} is a tensor on the device {values.device}. Pass its .cpu().")
        # numpy has none of torch's narrow floating-point types but float16.
        values = (values.double() if values.element_size() < 4 else values).detach().numpy()
    if isinstance(values, list | tuple) and any(np.ma.isMA(x) or is_tensor(x) for x in values):
        values = [as_real(row, name) for row in values]
    if np.ma.isMaskedArray(values) and np.ma.is_masked(values):
        return np.where(values.mask, np.nan, as_real(values.filled(0), name))
    try:
        return np.asarray(values)
    except ValueError as error:
        lengths = [len(row) if hasattr(row, "__len__") else 1 for row in values]
        row = next((i for i, length in enumerate(lengths) if length != lengths[0]), None)
        cause = f"row 0 has {lengths[0]} values and row {row} has {lengths[row]}" if row else error
        raise ValueError(f"{name} is ragged: {cause}. Give every row the same length.") from None


def _convert_objects(array: Array, name: str) -> Array:
    for index, value in np.ndenumerate(array):
        is_number = isinstance(value, numbers.Number | np.bool_)
        if isinstance(value, complex | np.complexfloating) or not (is_number or value is None):
            kind = f"text ({value!r})" if isinstance(value, str) else f"a {type(value).__name__}"
            location = f" at index {index}" if index else ""
            raise TypeError(f"{name} must hold real numbers, but has {kind}{location}.")
    return array.astype(np.float64)
