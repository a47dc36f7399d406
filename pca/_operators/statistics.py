"""The first pass: means, scales and, if requested, a Gram matrix.

It is the shifted one-pass algorithm of Chan, Golub and LeVeque (1983), Algorithms for computing
the sample variance.
"""

from typing import NamedTuple

import numpy as np

from pca._core.tolerances import EPSILON
from pca._core.types import Array
from pca._linalg.blocks import round_to_power_of_two
from pca._operators.dense import CenteredOperator, DeferredCenteringOperator
from pca._operators.problem import Problem, create_operator
from pca._operators.standardization import Standardization, add_with_remainder
from pca._sources.array import ArraySource

#: By dtype character. Sums of squares between 1 / limit and the limit stay in range when float64
#: ones are cubed, or float32 ones are multiplied by 1e18.
MAX_SUM_OF_SQUARES = {"d": 1e100, "f": 1e20}

#: `max_shift_error` for a pass with no shift: 10 bits, which keeps 10 digits of a variance.
MAX_UNCENTERED_SHIFT_ERROR = 1024.0


class ColumnStatistics(NamedTuple):
    """Y is the data in working units: centred, then divided by ``scale`` if there is one."""

    problem: Problem
    pass_standardization: Standardization
    mean: Array
    mean_remainder: Array  # the rounding error of the mean
    scale: Array | None
    scale_factor: float  # one working unit, in the model's units
    sums_of_squares: Array  # of Y's columns
    total: float  # ‖Y‖²
    gram: Array | None  # YᵀY or YYᵀ, if the pass formed one
    shift_offsets: Array  # √n (mean − shift), in working units
    shift_error: float  # their squares, which the inexact shift added and the correction removed
    probe_errors: Array | None  # the Gram matrix's rounding error times each probe, in X's units

    @property
    def max_rank(self) -> int:
        """Eigenvalues past this many are zero by construction, and need no refinement."""
        # A column whose squares underflow is not constant, but is far below the absolute tolerance.
        row_count = min(self.problem.row_count, self.problem.source.shape[0]) - self.problem.center
        return min(row_count, int(np.count_nonzero(self.sums_of_squares)))

    @property
    def is_in_float32_range(self) -> bool:
        limit, (_, _, pass_scale, sqrt_weights) = MAX_SUM_OF_SQUARES["f"], self.pass_standardization
        if pass_scale is not None or (sqrt_weights is not None and sqrt_weights.max() ** 2 > limit):
            return False
        squares = np.append(self.total, () if self.scale is None else self.scale**2)
        return bool(1 / limit <= squares.min() and squares.max() <= limit)

    def create_operator(self) -> CenteredOperator:
        shift, _, _, sqrt_weights = self.pass_standardization
        steps = Standardization(self.mean, self.mean_remainder, self.scale, sqrt_weights)
        source = self.problem.source
        return create_operator(source, steps.move_shift(shift) if source.is_sparse else steps)

    def create_fast_operator(self, dtype: type = np.float64) -> CenteredOperator:
        """Y in ``dtype``, with errors that affect only values too small for a Gram matrix."""
        source, (_, _, pass_scale, sqrt_weights) = self.problem.source, self.pass_standardization
        steps = Standardization(self.mean, None, self.scale, sqrt_weights)
        if dtype is np.float32:
            steps = steps.move_shift(self.mean.astype(dtype))
            steps = Standardization._make(
                None if step is None else step.astype(dtype) for step in steps
            )
        elif (
            source.is_sparse
            or self.sum_squares(self.mean_remainder) > (1e3 * EPSILON) ** 2 * self.total
        ):
            return self.create_operator()
        can_defer = (
            self.problem.center
            and pass_scale is sqrt_weights is None
            and isinstance(source, ArraySource)
            and source.dtype == dtype
            and source.data.flags.forc
            and self.sum_squares(self.mean) <= 100 * self.total  # cancels at most one digit
        )
        return (DeferredCenteringOperator if can_defer else CenteredOperator)(source, steps)

    def sum_squares(self, shift: Array) -> float:
        """What ‖Y‖² would gain if every row moved by ``shift``."""
        with np.errstate(over="ignore"):
            shift = shift if self.scale is None else shift / self.scale
            return self.problem.n_samples * float(shift @ shift)


def compute_column_statistics(
    problem: Problem,
    gram_axis: int | None = None,
    shift: Array | None = None,
    probes: Array | None = None,
) -> ColumnStatistics:
    """Sum about a provisional ``shift``, in its precision, and correct for the mean afterwards.

    That takes one pass, and another if the shift proves far off or the squares leave the range.
    A ``gram_axis`` of 0 also forms YᵀY, and one of 1 forms YYᵀ.
    """
    source, weights, n_samples, _, center, _ = problem
    sqrt_weights = None if weights is None else np.sqrt(weights)
    is_uncentered = shift is not None and shift.dtype == np.float64
    with np.errstate(all="ignore"):
        shift = problem.estimate_mean() if shift is None else shift
        if is_integral := gram_axis == 0 and problem.has_exact_float32_gram:
            shift = np.rint(shift).astype(np.float32)
        steps = Standardization(shift, sqrt_weights=sqrt_weights)
        for _attempt in range(8):  # each change of shift, scale or precision takes one
            operator = create_operator(source.T if gram_axis else source, steps)
            sums, raw_squares, gram, images = operator.compute_moments(
                gram_axis is not None, probes
            )
            if (rescaled := _rescale_into_range(problem, steps, raw_squares)) is not steps:
                steps = rescaled
                continue
            offset = sums / n_samples if center and n_samples else np.zeros_like(sums)
            squares = raw_squares - sums * offset
            correction = offset if steps.scale is None else offset * steps.scale
            limit = MAX_UNCENTERED_SHIFT_ERROR if is_uncentered else operator.max_shift_error
            if not np.count_nonzero(is_far := raw_squares > limit * squares):
                break
            shift = (steps.shift + correction * is_far).astype(steps.shift.dtype)
            steps = Standardization(
                np.rint(shift) if is_integral else shift, None, None, sqrt_weights
            )
        else:
            raise source.create_non_finite_error()

    probe_errors = None if probes is None else probes @ gram - images
    scale, scale_factor, conversion = _choose_working_units(problem, steps.scale, squares)
    if conversion is not None:
        squares, offset = squares * conversion * conversion, offset * conversion
    if gram_axis == 0:
        if conversion is not None:
            gram *= conversion
            gram *= conversion[:, None]
        gram -= offset[:, None] * (n_samples * offset)
    elif conversion is not None:
        gram = None  # YYᵀ has mixed the columns, so their units can no longer be changed
    elif gram_axis and center:
        _double_center(gram, np.ones(len(gram)) if sqrt_weights is None else sqrt_weights)
    mean, remainder = add_with_remainder(steps.shift, correction)
    total, offsets = float(squares.sum()), n_samples**0.5 * offset
    return ColumnStatistics(
        problem, steps, mean, remainder, scale, scale_factor, squares, total, gram, offsets,
        float(offsets @ offsets), probe_errors,
    )  # fmt: skip


def _double_center(gram: Array, sqrt_weights: Array) -> None:
    """Centring Y's columns projects √w out of the rows and columns of YYᵀ."""
    direction = sqrt_weights / np.linalg.norm(sqrt_weights)
    image = gram @ direction
    image -= (image @ direction / 2) * direction
    gram -= np.outer(direction, image)
    gram -= np.outer(image, direction)


def _rescale_into_range(
    problem: Problem, steps: Standardization, squares: Array
) -> Standardization:
    """``steps`` itself if the squares neither overflow nor underflow, and otherwise safer ones."""
    limit, largest, source = (
        MAX_SUM_OF_SQUARES[steps.shift.dtype.char],
        squares.max(),
        problem.source,
    )
    if largest < limit and (squares.min() if problem.scale else largest) > 1 / limit:
        return steps
    if steps.scale is not None and largest < np.inf:
        return steps
    columns = np.flatnonzero(~((squares < limit) & (squares > 1 / limit)))
    in_float64 = Standardization(steps.shift.astype(np.float64), sqrt_weights=steps.sqrt_weights)
    magnitudes = create_operator(source, in_float64).compute_max_magnitudes(columns)
    if not np.isfinite(magnitudes).all():
        if not source.is_sparse and source.shape[0] > 1:
            source.check_observed_columns(
                *source.reduce_blocks(lambda X, _: ((X == X).sum(0) > 0,))
            )
        raise source.create_non_finite_error()
    if not magnitudes.any():  # constant columns
        return steps
    if steps.shift.dtype != np.float64:
        return in_float64
    scale = np.ones(len(squares))
    scale[columns] = round_to_power_of_two(magnitudes)
    return in_float64._replace(scale=scale)


def _choose_working_units(
    problem: Problem, pass_scale: Array | None, squares: Array
) -> tuple[Array | None, float, Array | None]:
    """The columns' scales, their size for the model, and the conversion from ``pass_scale``."""
    if pass_scale is None and not problem.scale:
        return None, 1.0, None
    pass_scale = np.ones(len(squares)) if pass_scale is None else pass_scale
    is_varying = squares > 0
    if problem.scale:
        deviations = np.sqrt(squares / (problem.n_samples - 1)) * pass_scale
        scale, scale_factor = np.where(deviations > 0, deviations, 1), 1.0
    else:
        scale_factor = float(pass_scale[is_varying].max(initial=0)) or 1.0
        scale = np.where(is_varying, scale_factor, 1)
    return scale, scale_factor, pass_scale * is_varying / scale
