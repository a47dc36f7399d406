"""Compares a model with the bounds. A check fails only if the exact discrepancy is too large."""

from typing import Any

import numpy as np

from pca._analysis.certificate.columns import StandardizedData
from pca._analysis.certificate.components import ComponentProducts, multiply_components
from pca._analysis.certificate.dispatch import enclose_data
from pca._analysis.certificate.result import Certificate, Check
from pca._analysis.certificate.spectrum import SpectrumBounds
from pca._analysis.transform import open_rows
from pca._core.rank import sum_discarded
from pca._core.tolerances import ABSOLUTE_TOLERANCE, EPSILON, FLOAT32, FLOAT64, Contract
from pca._core.types import Array
from pca._core.validation import check_weights
from pca._decomposition import Decomposition
from pca._linalg.rounding import compute_gamma, multiply_panels, rescale_bounds

_MAX_DIGITS = 15  # that float64 always holds

# A model cannot store a value more precisely than this.
_SUBNORMAL_SPACING = 2.0**-1074


@np.errstate(all="ignore")  # a wrong model may hold any value, and NaN fails its check
def compute_certificate(model: Decomposition, X: Any, weights: Any) -> Certificate:
    source, k = open_rows(model, X), model.n_components
    if model.missing == "impute":
        source.missing_value_hint = (
            "Only complete data can be verified: fit and verify model.impute(X)."
        )
    data, spectrum = enclose_data(
        source,
        check_weights(weights, source.shape[0]),
        estimated_mean=model.mean if model.centered else None,
        is_scaled=bool(np.any(model.scale != 1)),
        k=k,
    )
    products = multiply_components(data, model.components)

    contract = FLOAT32 if model.epsilon > EPSILON else FLOAT64
    values, tail = (np.ldexp(v, -data.exponent) for v in (model.singular_values, model.tail_values))
    squared_errors = sum_discarded(values**2, float(tail**2 @ model.tail_counts))
    checks = (
        *_check_standardization(model, data, spectrum, contract.relative),
        *_check_components(model.components, values, data, products, spectrum, contract),
        *_check_spectrum(values, squared_errors, data, spectrum, contract.relative),
    )
    return Certificate(
        checks,
        rescale_bounds(spectrum.singular_values[:k], data.exponent),
        rescale_bounds(spectrum.squared_errors[k], 2 * data.exponent),
        products.bound_angles(spectrum.singular_values),
        spectrum.is_rigorous,
        _count_digits(
            np.append(values, squared_errors[k]),
            np.vstack([spectrum.singular_values[:k], spectrum.squared_errors[k]]),
            ABSOLUTE_TOLERANCE * spectrum.singular_values[0, 1],
        ),
    )


def _check_standardization(
    model: Decomposition, data: StandardizedData, spectrum: SpectrumBounds, r: float
) -> list[Check]:
    shift_map, offset, multipliers = data.standardizer
    exponents = shift_map.get_exponents()
    distances = shift_map.measure_distances(model.mean) + np.ldexp(model.mean_remainder, -exponents)
    mean_errors = np.abs(distances - offset) - np.ldexp(2 * _SUBNORMAL_SPACING, -exponents)
    constant_errors = np.ldexp(mean_errors, exponents - data.exponent)
    mean_errors = np.where(multipliers > 0, mean_errors * multipliers, constant_errors)
    mean_error = np.linalg.norm(np.maximum(mean_errors, 0) * np.sqrt(data.n_samples))
    norm = np.sqrt(spectrum.squared_errors[0, 1])
    scale_uncertainties = data.scale_error * data.scale + _SUBNORMAL_SPACING
    # fmt: off
    return [
        _create_check("sample count", "components_are_covariance_eigenvectors",
                      model.n_samples - data.n_samples, 0, r, data.n_samples),
        _create_check("mean", "centred_columns_sum_to_zero", mean_error, data.block_error, r, norm),
        _create_check("scale", "ostrowski",
                      model.scale - data.scale, scale_uncertainties, r, data.scale),
    ]
    # fmt: on


def _check_components(
    V: Array,
    values: Array,
    data: StandardizedData,
    products: ComponentProducts,
    bounds: SpectrumBounds,
    contract: Contract,
) -> list[Check]:
    _, r, t, orthogonality = contract
    eigenvalues, gram = bounds.singular_values[:, 1] ** 2, multiply_panels(V, V.T)
    spacing = _compute_value_spacing(data)
    error = products.error + spacing * (2 * bounds.singular_values[0, 1] + spacing)
    # The residual bound says little about a small component, so its scores are checked too. Each
    # side may be off by 2rλ, and the residual bound admits a fraction t of the first component.
    score_scales = eigenvalues[:-1] + t * t * eigenvalues[0] / (4 * r)
    # fmt: off
    return [
        _create_check("orthonormality", "reconstruction_is_orthogonal_projection",
                      gram.value - np.eye(len(V)), compute_gamma(gram.depth), orthogonality, 1),
        _create_check("eigen-residuals", "davis_kahan",
                      products.measure_residuals(values**2), error, t, eigenvalues[0]),
        _create_check("score variances", "scores_are_uncorrelated",
                      products.rayleigh_quotients - values**2, 2 * error, 4 * r, score_scales),
    ]
    # fmt: on


def _check_spectrum(
    values: Array,
    squared_errors: Array,
    data: StandardizedData,
    bounds: SpectrumBounds,
    r: float,
) -> list[Check]:
    """The scales are the contract's tolerances, divided by their relative part."""
    sigma, E = bounds.singular_values[:, 1], bounds.squared_errors[:, 1]
    delta = ABSOLUTE_TOLERANCE * sigma[0] + _compute_value_spacing(data)
    discarded_counts = np.maximum(data.operator.size - np.arange(len(E)), 1)
    error_scales = E + delta * (np.sqrt(discarded_counts * E) + discarded_counts * delta / 2) / r
    errors, radii = _compare_with_midpoints(squared_errors, bounds.squared_errors)
    # fmt: off
    return [
        _create_check("singular values", bounds.theorem,
                      *_compare_with_midpoints(values, bounds.singular_values[:-1]), r,
                      sigma[:-1] + delta / r),
        _create_check("total variance", "eigenvalues_sum_to_total_variance",
                      errors[0], radii[0], 2 * r, error_scales[0]),
        _create_check("error identity", "eckart_young_frobenius",
                      errors[1:], radii[1:], 2 * r, error_scales[1:]),
    ]
    # fmt: on


def _compute_value_spacing(data: StandardizedData) -> float:
    """The spacing of subnormal singular values, in the data's units. Zeros are exact."""
    return float(np.ldexp(_SUBNORMAL_SPACING, -data.exponent)) if data.max_rank else 0.0


def _create_check(
    name: str, theorem: str, errors: Any, uncertainties: Any, tolerance: float, scales: Any
) -> Check:
    """The worst case of |errors| ≤ tolerance·scales + uncertainties, as fractions of ``scales``."""
    values = np.where(errors == 0, 0, np.abs(errors) / scales)
    values = np.append(np.where(np.isnan(values), np.inf, values), 0)
    bounds = tolerance + np.where(scales > 0, np.divide(uncertainties, scales), 0)
    bounds = np.append(np.broadcast_to(bounds, np.shape(errors)), tolerance)
    index = np.argmax(values / bounds)
    return Check(name, float(values[index]), float(bounds[index]), theorem)


def _compare_with_midpoints(values: Array, bounds: Array) -> tuple[Array, Array]:
    """The distance to each interval's midpoint, and the interval's radius."""
    radii = (bounds[:, 1] - bounds[:, 0]) / 2
    return values - bounds[:, 0] - radii, radii


def _count_digits(values: Array, bounds: Array, zero_tolerance: float) -> int:
    """The last value is a square."""
    tolerances = np.append(np.full(len(values) - 1, zero_tolerance), zero_tolerance**2)
    is_zero = (bounds[:, 0] == 0) & (np.abs(values) <= bounds[:, 1] + tolerances)
    errors = np.abs(values[:, None] - bounds).max(axis=1) / bounds[:, 0]
    digits = -np.log10(1.000001 * errors[~is_zero].max(initial=0))
    return int(min(digits, _MAX_DIGITS)) if digits > 0 else 0
