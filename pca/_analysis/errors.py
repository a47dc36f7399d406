"""Errors measured on the data, in centred coordinates, where an offset adds no rounding error."""

from typing import Any

import numpy as np

from pca._analysis.transform import get_standardization, open_rows
from pca._core.rank import sum_discarded
from pca._core.types import Array, Sums
from pca._decomposition import Decomposition
from pca._linalg.blocks import extract_scores, sum_column_squares, sum_squares
from pca._operators.dense import CenteredOperator
from pca._operators.problem import create_operator


def measure_squared_errors(model: Decomposition, X: Any) -> Array:
    """‖Y − YVᵀV‖² with the first 0, 1, … k components, from one pass."""
    source, factor = open_rows(model, X), model._scale_factor
    operator = create_operator(source, get_standardization(model, source, factor))
    with np.errstate(over="ignore"):
        return sum_discarded(*split_squares(operator, model.components)) * factor * factor  # type: ignore[no-any-return]


def split_squares(operator: CenteredOperator, components: Array) -> tuple[Array, float]:
    """The sum of squared scores on each component, and the sum of squared residuals."""

    def reduce_block(Y: Array) -> Sums:
        return sum_column_squares(extract_scores(Y, components)), sum_squares(Y)

    score_sums, residual_sum = operator.reduce_blocks(reduce_block)
    if not np.isfinite(residual_sum):
        raise operator.source.create_non_finite_error()
    return score_sums, float(residual_sum)
