"""Eigen-residuals of a model's components, and bounds on their angles to the exact ones."""

from typing import NamedTuple

import numpy as np

from pca._analysis.certificate.columns import StandardizedData
from pca._core.types import Array
from pca._linalg.blocks import round_to_power_of_two
from pca._linalg.rounding import compute_gamma, inflate, multiply_panels, square_bounds


class ComponentProducts(NamedTuple):
    directions: Array  # the components at unit length, or zeros where they have no direction
    images: Array  # YᵀYv for each direction v
    error: float  # at least the norm of the error of an image

    @property
    def rayleigh_quotients(self) -> Array:
        return np.vecdot(self.directions, self.images)  # type: ignore[no-any-return]

    def measure_residuals(self, eigenvalues: Array) -> Array:
        """‖YᵀYv − λv‖ for each direction, within ``error``."""
        return np.linalg.norm(self.images - eigenvalues[:, None] * self.directions, axis=1)  # type: ignore[no-any-return]

    def bound_angles(self, singular_value_bounds: Array) -> Array:
        """By davis_kahan, from intervals for the k + 1 largest singular values."""
        quotients, (count, width) = self.rayleigh_quotients, self.directions.shape
        lower, upper = square_bounds(singular_value_bounds).T
        above, below = np.append(np.inf, lower)[:count], upper[1:]
        below[width - 1 :] = -np.inf  # the last eigenvalue has no successor
        eigengaps = np.minimum(above - quotients, quotients - below)
        # The last term is for the rounding of the directions.
        sines = (self.measure_residuals(quotients) + self.error) / eigengaps + compute_gamma(2)
        is_bounded = (eigengaps > 0) & self.directions.any(axis=1)
        return np.minimum(inflate(np.where(is_bounded, sines, 1)), 1)  # type: ignore[no-any-return]


def multiply_components(data: StandardizedData, components: Array) -> ComponentProducts:
    V = components / round_to_power_of_two(np.abs(components).max(axis=1, keepdims=True))
    V = V / np.linalg.norm(V, axis=1, keepdims=True)
    V[~np.isfinite(V).all(axis=1)] = 0
    if not len(V):
        return ComponentProducts(V, V, 0.0)
    if data.gram is None:
        images = data.operator.apply_scatter(V)
        error = data.bound_product_error(images.depth)
    else:
        images = multiply_panels(V, data.gram)
        error = data.gram_error + compute_gamma(images.depth) * data.norm**2
    # Y in place of Ỹ, and the rounding of λv for λ up to ‖Y‖².
    error += (data.scale_error * (2 + data.scale_error) + compute_gamma(2)) * data.norm**2
    return ComponentProducts(V, images.value, float(inflate(error)))
