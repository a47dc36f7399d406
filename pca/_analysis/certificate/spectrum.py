"""Intervals for the singular values and squared errors of standardized data."""

from typing import NamedTuple

import numpy as np

from pca._analysis.certificate.base import ScoreProducts
from pca._analysis.certificate.columns import StandardizedData
from pca._core.types import Array
from pca._linalg.enclosure import (
    bound_orthogonality,
    choose_panel_length,
    enclose_by_eigenpairs,
    enclose_by_factor,
)
from pca._linalg.rounding import (
    accumulate_bounds,
    bound_norm,
    compute_gamma,
    intersect_bounds,
    round_outward,
    square_bounds,
    widen_bounds,
)

#: The documented width of an interval for σᵢ: RELATIVE_WIDTH·σᵢ + ABSOLUTE_WIDTH·σ₁.
RELATIVE_WIDTH, ABSOLUTE_WIDTH = 1e-8, 1e-10


class SpectrumBounds(NamedTuple):
    """For the exact data, in its units of 2^exponent."""

    singular_values: Array  # the k + 1 largest
    squared_errors: Array  # with 0, 1, … k components
    theorem: str  # the perturbation theorem that carries the rounding errors
    is_rigorous: bool = True

    @property
    def is_narrow(self) -> bool:
        """Whether the k values and the root of the last error have the documented width."""
        bounds = np.vstack([self.singular_values[:-1], np.sqrt(self.squared_errors[-1])])
        max_widths = RELATIVE_WIDTH * bounds[:, 0] + ABSOLUTE_WIDTH * self.singular_values[0, 0]
        return bool(np.all(bounds[:, 1] - bounds[:, 0] <= 0.99 * max_widths))


def enclose_spectrum(data: StandardizedData, k: int) -> SpectrumBounds:
    """From the Gram matrix, and from one more pass if that leaves an interval too wide."""
    gram, error = data.gram, data.gram_error
    if gram is None:
        product = data.operator.compute_gram()
        gram, error = product.value, data.bound_product_error(product.depth)
    bounds, basis = enclose_by_eigenpairs(gram, error)
    spectrum = create_spectrum_bounds(data, bounds, k, "weyl_eigenvalues")
    if spectrum.is_narrow:
        return spectrum
    refined_bounds, error, _ = enclose_scores(data, basis, bounds[0, 1], with_images=False)
    bounds = intersect_bounds(bounds, widen_bounds(refined_bounds, 0, error))
    return create_spectrum_bounds(data, bounds, k, "weyl_singular_values")


def enclose_scores(
    data: StandardizedData, basis: Array, largest_value: float, with_images: bool
) -> tuple[Array, float, ScoreProducts]:
    """Intervals for the singular values of M + E on the span of ``basis``, and a bound on ‖E‖.

    E is zero off that span, and makes the computed scores exact. The intervals are narrow if the
    rows of ``basis`` are near the singular vectors.
    """
    magnitude, eta = data.norm * bound_norm(basis), bound_orthogonality(basis)
    panel_length = choose_panel_length(magnitude / largest_value)
    products = data.operator.multiply_scores(basis, panel_length, with_images)
    bounds = enclose_by_factor(products.gram.value, compute_gamma(products.gram.depth))
    error = (compute_gamma(products.depth) * magnitude + data.block_error) * (1 + 2 * eta)
    return widen_bounds(bounds, eta), error, products  # ostrowski


def create_spectrum_bounds(
    data: StandardizedData, bounds: Array, k: int, theorem: str
) -> SpectrumBounds:
    """``bounds`` holds intervals for all the singular values of Ỹ."""
    relative = 2 * data.scale_error  # ostrowski, for a diagonal matrix
    bounds = widen_bounds(bounds[: data.max_rank], relative)
    bounds = np.pad(bounds, ((0, max(k + 1 - len(bounds), 0)), (0, 0)))
    squares = square_bounds(bounds)
    # By eckart_young_frobenius, the least error is the sum of the discarded σ².
    discarded_sums = accumulate_bounds(squares[::-1])[::-1][: k + 1]
    total = widen_bounds(data.total_bounds, 2 * relative)
    differences = round_outward(total - accumulate_bounds(squares[:k])[:, ::-1])
    squared_errors = intersect_bounds(discarded_sums, differences)
    squared_errors[data.max_rank :] = 0
    return SpectrumBounds(bounds[: k + 1], squared_errors, theorem)
