"""Centres and scales the data, with bounds on how far that is from doing so exactly.

Three matrices appear, in units of 2^exponent. Y is exact. Ỹ is exactly centred, but scaled by the
computed multipliers. Ŷ is what a pass computes.
"""

import math
from itertools import chain
from typing import NamedTuple

import numpy as np

from pca._analysis.certificate.base import ColumnSums, Passes, RoundedOperator, Standardizer
from pca._analysis.certificate.shift import ZERO_EXPONENT, ShiftMap, create_zero_shift, move_shift
from pca._core.types import Array
from pca._core.validation import check_sample_count
from pca._linalg.rounding import bound_norm, compute_gamma, enclose_values, inflate
from pca._sources.base import BlockSource

# Sums of squares within this factor of 1 keep every magnified underflow within `inflate`.
_MAX_SUM_OF_SQUARES = 2.0**200

# The roundings outside a pass's sums: 4 in each factor from `ShiftMap`, 4 in √N and the division
# by it, and at most 12 in subtracting the mean and applying the multipliers.
_EXTRA_DEPTH = 24

# The fraction of a column's sum of squares that the error of its shift may make up. No value is
# nearer to the mean than the nearest float, so that float gives at most 1/2.
_MAX_SHIFT_FRACTION = 0.75


class StandardizedData(NamedTuple):
    operator: RoundedOperator
    standardizer: Standardizer
    exponent: int
    n_samples: float
    max_rank: int  # the singular values past this many are exactly 0
    scale: Array  # the standard deviations, or ones, in the units of X
    norm: float  # at least the Frobenius norms of Ỹ and Ŷ, with or without the offset
    scale_error: float  # Y = Ỹ·diag(1 ± scale_error)
    block_error: float  # at least ‖Ŷ − Ỹ‖
    total_bounds: Array  # for ‖Ỹ‖²
    gram: Array | None  # ỸᵀỸ, if the first pass formed it
    gram_error: float  # at least the norm of its error

    def bound_factor_error(self, depth: int) -> float:
        """For the product of Ỹ or Ỹᵀ with a unit vector, computed from Ŷ with this depth."""
        return float(inflate(compute_gamma(depth) * self.norm + self.block_error))

    def bound_product_error(self, depth: int) -> float:
        """For ỸᵀỸ or ỸỸᵀ, or its product with a unit vector, computed from Ŷ with this depth."""
        return float(inflate((self.bound_factor_error(depth) + self.block_error) * self.norm))


def standardize_data(
    source: BlockSource,
    passes: Passes,
    weights: Array | None,
    estimated_mean: Array | None,
    is_scaled: bool,
    with_gram: bool,
) -> StandardizedData:
    """One pass, unless ``estimated_mean`` is far off. If that is None, the data is not centred."""
    is_centered = estimated_mean is not None
    row_count = source.shape[0] if weights is None else int(np.count_nonzero(weights))
    check_sample_count(row_count if weights is None else float(weights.sum()), weights is not None)
    degrees_of_freedom = row_count - 1 if weights is None else math.fsum(chain(weights, [-1]))
    n_samples = degrees_of_freedom + 1
    shift_map, (sums, squares, is_nonzero, gram) = _find_shift(
        source, passes, weights, n_samples, estimated_mean, with_gram
    )
    exponents = shift_map.get_exponents()

    # Centring subtracts q·tᵀ from A, where q = √(w / N) and t = Aᵀq. The computed t is off by at
    # most sum_gamma·a, where a holds A's column norms, and AᵀA − ttᵀ by at most gram_gamma·aaᵀ.
    t = sums.value / math.sqrt(n_samples) * is_centered
    a = np.sqrt(squares.value)
    centered_squares = np.maximum(squares.value - t * t, 0)
    sum_gamma = compute_gamma(sums.depth + _EXTRA_DEPTH)
    shift_ratio = np.max(np.abs(t[is_nonzero]) / a[is_nonzero], initial=0)
    gram_gamma = compute_gamma(squares.depth + _EXTRA_DEPTH) + 2 * shift_ratio * sum_gamma

    if is_scaled:
        mantissa, exponent = math.frexp(math.sqrt(degrees_of_freedom))
        norms = np.where(is_nonzero, np.sqrt(centered_squares), 1)
        multipliers = mantissa / norms
        scale = np.where(is_nonzero, np.ldexp(norms / mantissa, exponents - exponent), 1)
        scale_error = float(inflate(gram_gamma * np.max(a / norms) ** 2))
    else:
        exponent = int(np.max(np.frexp(a)[1] + exponents, where=is_nonzero, initial=ZERO_EXPONENT))
        multipliers = np.ldexp(np.ones(len(a)), exponents - exponent)
        scale, scale_error = np.ones(len(a)), 0.0
    multipliers = np.where(is_nonzero, multipliers, 0)

    norm = bound_norm(a * multipliers)
    gram_error = float(inflate(gram_gamma * norm * norm))
    if gram is not None:
        gram -= np.outer(t, t)
        gram *= multipliers
        gram *= multipliers[:, None]
    total = math.fsum((centered_squares * multipliers * multipliers).tolist())
    standardizer = Standardizer(shift_map, t / math.sqrt(n_samples), multipliers)
    return StandardizedData(
        passes.create_operator(standardizer),
        standardizer,
        exponent,
        n_samples,
        min(row_count - is_centered, int(is_nonzero.sum())),
        scale,
        norm,
        scale_error,
        float(inflate(sum_gamma * norm)),
        enclose_values(np.array(total), 0, gram_error),
        gram,
        gram_error,
    )


def _find_shift(
    source: BlockSource,
    passes: Passes,
    weights: Array | None,
    n_samples: float,
    estimated_mean: Array | None,
    with_gram: bool,
) -> tuple[ShiftMap, ColumnSums]:
    """Tries the estimate, then a row, which is exact in a constant column, then the mean."""
    shift = create_zero_shift(source.dtype, source.shape[1])
    if estimated_mean is not None:
        shift = passes.choose_shift(move_shift(shift, estimated_mean))
    sqrt_weights = None if weights is None else np.sqrt(weights)
    for attempt in range(3):
        shift_map = ShiftMap(shift, None, sqrt_weights)
        shift_map, column_sums = _sum_in_range(source, passes, shift_map, with_gram)
        sums, squares = column_sums.sums.value, column_sums.squares.value
        is_far = np.abs(sums) / math.sqrt(n_samples) > np.sqrt(_MAX_SHIFT_FRACTION * squares)
        if estimated_mean is None or not is_far.any():
            break
        if attempt == 0:
            index = 0 if weights is None else int(weights.argmax())
            candidate = source.read_rows(slice(index, index + 1))[0].astype(shift.dtype)
        else:
            candidate = move_shift(shift, np.ldexp(sums / n_samples, shift_map.get_exponents()))
        shift = np.where(is_far, candidate, shift)
    return shift_map, column_sums


def _sum_in_range(
    source: BlockSource, passes: Passes, shift_map: ShiftMap, with_gram: bool
) -> tuple[ShiftMap, ColumnSums]:
    """Repeats the pass in other units if a column's squares may overflow or underflow."""
    for _attempt in range(2):
        column_sums = passes.sum_columns(shift_map, with_gram)
        squares = column_sums.squares.value
        squares = squares[column_sums.is_nonzero | np.isnan(squares)]
        if np.all((squares < _MAX_SUM_OF_SQUARES) & (squares > 1 / _MAX_SUM_OF_SQUARES)):
            return shift_map, column_sums
        if shift_map.exponents is None:
            exponents = passes.find_exponents(shift_map)
            shift_map = shift_map._replace(exponents=exponents * (exponents > ZERO_EXPONENT))
    raise source.create_non_finite_error()
