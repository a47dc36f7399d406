"""The exceptions that end a law or an audit early, and the elementwise assertion."""

import sysconfig
import traceback
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


class LoadError(Exception):
    """The target could not be found or imported."""


class NotApplicable(Exception):
    """The implementation lacks the output that the law tests."""


class Violation(Exception):
    """The implementation violated a law. `details` maps headings to the text of the report."""

    def __init__(self, problem: str, **details: str) -> None:
        super().__init__(problem)
        self.details = {"problem": problem, **details}


class ShapeViolation(Violation):
    """An output has the wrong shape."""

    def __init__(self, name: str, expected: tuple[int, ...], actual: tuple[int, ...]) -> None:
        super().__init__(f"wrong shape of {name}", expected=str(expected), actual=str(actual))
        self.name, self.expected, self.actual = name, expected, actual


def compute_norm(array: ArrayLike) -> float:
    return float(np.linalg.norm(array))


def format_array(value: ArrayLike) -> str:
    array = np.squeeze(value)
    return np.array2string(array, precision=12, threshold=24, edgeitems=2, separator=", ")


def make_violation(
    problem: str,
    actual: ArrayLike,
    expected: ArrayLike,
    error: float,
    tolerance: float,
    **details: str,
) -> Violation:
    return Violation(
        problem,
        **details,
        expected=format_array(expected),
        actual=format_array(actual),
        error=f"{error:.3g}, exceeding the tolerance {tolerance:.3g}",
    )


def assert_close(
    problem: str, actual: ArrayLike, expected: ArrayLike, tolerance: ArrayLike, **details: str
) -> None:
    """Raise `Violation` unless |actual − expected| ≤ tolerance elementwise. NaN always fails."""
    difference = np.asarray(actual, np.float64) - np.asarray(expected, np.float64)
    error, tolerance = np.broadcast_arrays(np.abs(difference), tolerance)
    if not (error <= tolerance).all():
        worst_index = np.argmax(error - tolerance)
        raise make_violation(
            problem,
            actual,
            expected,
            error.flat[worst_index],
            tolerance.flat[worst_index],
            **details,
        )


def describe_exception(error: BaseException) -> str:
    """Format `error` with its innermost frame, preferring frames outside installed libraries."""
    internal_paths = (str(Path(__file__).parent), "<")
    library_paths = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(internal_paths)
    ]
    frames = [frame for frame in frames if not frame.filename.startswith(library_paths)] or frames
    location = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return f"it raised {type(error).__name__}{location}: {error}".removesuffix(": ")
