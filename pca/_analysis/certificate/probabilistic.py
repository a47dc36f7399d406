"""Intervals for the leading singular values without a Gram matrix.

The singular values of M on any subspace are lower bounds (courant_fischer). They are upper bounds
too, up to a small coupling, if M's norm on the complement is smaller. Only that norm is bounded
with random vectors, as in Kuczyński and Woźniakowski (1992), Estimating the largest eigenvalue by
the power and Lanczos algorithms with a random start.
"""

import math

import numpy as np

from pca._analysis.certificate.base import ScoreProducts
from pca._analysis.certificate.columns import StandardizedData
from pca._analysis.certificate.spectrum import (
    SpectrumBounds,
    create_spectrum_bounds,
    enclose_scores,
)
from pca._core.tolerances import FLOAT64
from pca._core.types import Array
from pca._linalg.enclosure import bound_orthogonality
from pca._linalg.lanczos import EigenRequest, Lanczos, deflate
from pca._linalg.orthogonal import orthonormalize
from pca._linalg.rounding import (
    bound_norm,
    compute_gamma,
    inflate,
    multiply_panels,
    round_outward,
    sqrt_bounds,
    square_bounds,
    widen_bounds,
)

# The components of 8 Gaussian vectors along a fixed direction have a norm below τ with probability
# P(χ²₈ < τ²) < (τ² / 2)⁴ / 4!, which is 9.4e-13 here. No other event can make a bound fail.
PROBE_COUNT, MIN_PROBE_NORM = 8, 0.066

# The filter takes about 5 / √gap products, so 500 at this relative gap between two eigenvalues.
_MIN_RELATIVE_GAP = 1e-4

# Vectors beyond the k that are enclosed. The later counts get past a cluster at the k-th value.
_EXTRA_COUNTS = 8, 32, 128

# Far below the rounding error of any filter, as a fraction of ‖M‖². Smaller values are not sought.
_MIN_EIGENVALUE = 1e-20


def enclose_leading_spectrum(data: StandardizedData, k: int) -> SpectrumBounds:
    basis, estimates = _find_basis(data, k)
    next_estimate = float(estimates[-1])
    eigengap = estimates[k - 1] - next_estimate if 0 < k <= len(basis) else np.inf
    ratio = 1 + min(max(eigengap / next_estimate / 2, _MIN_RELATIVE_GAP), 3)
    beta = bound_complement_norm(data, basis, next_estimate, ratio)
    bounds = np.tile([0, beta], (data.operator.size, 1))
    if len(basis):
        scores, error, products = enclose_scores(data, basis, estimates[0] ** 0.5, with_images=True)
        coupling = min(_bound_coupling(data, basis, products), beta)
        bounds[: len(basis)] = widen_bounds(_add_coupling(scores, beta, coupling), 0, error)
    return create_spectrum_bounds(data, bounds, k, "courant_fischer")._replace(is_rigorous=False)


def bound_complement_norm(
    data: StandardizedData, basis: Array, estimate: float, ratio: float
) -> float:
    """A bound on ‖MP‖₂, where P projects out ``basis``. It tries √(ratio·estimate) first."""
    # Unseeded, so that the probability holds for every input.
    probes = np.random.default_rng().standard_normal((PROBE_COUNT, data.operator.size))
    while estimate * ratio < data.norm**2:
        if _rule_out_eigenvalues(data, basis, probes, estimate, ratio):
            return float(inflate(math.sqrt(estimate * ratio)))
        estimate, ratio = estimate * ratio, min(ratio**4, 4)
    return data.norm


def _find_basis(data: StandardizedData, k: int) -> tuple[Array, Array]:
    """Leading eigenvectors of MᵀM, and estimates of their eigenvalues and the next. Not trusted."""
    size, trace = data.operator.size, data.norm**2
    # The coupling enters squared and divided by a gap, so this residual leaves a wide margin.
    lanczos = Lanczos(size, FLOAT64._replace(residual=1e-10), max_matvecs=100 * size)
    basis, values, floor = np.empty((0, size)), np.empty(0), _MIN_EIGENVALUE * trace
    for extra_count in _EXTRA_COUNTS:
        while (missing_count := k + extra_count + 1 - len(values)) > 0:
            operator = deflate(lambda V: data.operator.apply_normal(V).value, basis)
            request = EigenRequest(missing_count, trace, values.max(initial=0))
            pairs = lanczos.compute_eigenpairs(operator, request)
            count = int(np.count_nonzero(pairs.values[: pairs.converged_count] > floor))
            basis = np.vstack([basis, orthonormalize(pairs.vectors[:count], basis)])
            values = np.append(values, pairs.values[:count])
            if count < pairs.converged_count:
                return basis, np.append(values, floor)
        if not k or values[k - 1] > values[-1] * (1 + 2 * _MIN_RELATIVE_GAP):
            break
    return basis[:-1], values


def _rule_out_eigenvalues(
    data: StandardizedData, basis: Array, probes: Array, estimate: float, ratio: float
) -> bool:
    """Whether K = PMᵀMP has no eigenvalue λ ≥ ratio·estimate, unless the probes are unlucky.

    The Chebyshev polynomial Tₘ(2K / estimate − 1) would magnify the probes' component along its
    eigenvector by at least cosh mθ, where cosh θ = 2·ratio − 1. A rounding error in step j is
    magnified by a polynomial of the second kind, which is at most e^(−jθ) / sinh θ times as large.
    """
    theta = math.acosh(2 * ratio - 1) * (1 - 1e-6)  # rounded down
    projection_error = bound_orthogonality(basis) * data.norm
    previous, current, margin = np.zeros_like(probes), probes, MIN_PROBE_NORM
    # Past this magnification, only an eigenvalue near the limit or above keeps the norm large.
    max_step_count = math.ceil(math.log(1e3 * bound_norm(probes) / MIN_PROBE_NORM) / theta)
    for step in range(max_step_count):
        projected = _subtract_projection(current, basis)
        product = data.operator.apply_normal(projected[0])
        images, rounding_error = _subtract_projection(product.value, basis)
        # Each of the two factors MP is applied with a relative error of at most e / √λ.
        e = data.bound_factor_error(product.depth) + projection_error + rounding_error * data.norm
        e *= 1 + 2 * (projection_error / data.norm + rounding_error)
        relative_error = e / math.sqrt(estimate)
        image_error = 4 * relative_error * (2 * math.sqrt(ratio) + relative_error)
        images *= 4 / estimate
        magnitude = bound_norm(images) + 2 * bound_norm(current) + bound_norm(previous)
        error = image_error * bound_norm(current) + compute_gamma(4) * magnitude
        margin -= inflate(error * math.exp(-step * theta) / math.sinh(theta))
        previous, current = current, (images - 2 * current - previous) / (1 if step else 2)
        if not margin > MIN_PROBE_NORM / 1000:
            break
        if inflate(bound_norm(current)) < margin * math.cosh((step + 1) * theta):
            return True
    return False


def _subtract_projection(rows: Array, basis: Array) -> tuple[Array, float]:
    """rows·(I − basisᵀbasis), and a bound on its rounding error relative to the norm of a row."""
    coefficients = multiply_panels(rows, basis.T)
    gamma = compute_gamma(coefficients.depth + len(basis) + 1)
    return rows - coefficients.value @ basis, gamma * (1 + bound_norm(basis) ** 2)


def _bound_coupling(data: StandardizedData, basis: Array, products: ScoreProducts) -> float:
    """A bound on ‖UᵀMP‖₂, where U is an orthonormal basis of the computed scores."""
    gram, images, count = products.gram, products.images, len(basis)
    norms = np.sqrt(inflate(gram.value.diagonal()))[:, None]
    deviation = bound_norm(gram.value / norms / norms.T - np.eye(count))
    deviation += count * compute_gamma(gram.depth + 2)
    if not deviation < 0.5:
        return np.inf
    # The columns of Z / norms are within that deviation of orthonormal (ostrowski).
    rows = images.value / norms
    residuals, rounding_error = _subtract_projection(rows, basis)
    error = math.sqrt(count) * data.bound_factor_error(images.depth + 1)
    error += rounding_error * bound_norm(rows)
    return float(inflate((bound_norm(residuals) + error) / math.sqrt(1 - deviation)))


def _add_coupling(scores: Array, beta: float, coupling: float) -> Array:
    """Raises the upper bounds s on the subspace to upper bounds on the whole space.

    With ν = ``coupling``, x in the subspace and y in its complement, and any τ > 0,
    ‖M(x + y)‖² ≤ (1 + ν² / τ)‖Mx‖² + (β² + τ)‖y‖². So σ² ≤ max(s², β²) + min(νs, ν²s² / (s² − β²)).
    """
    squares, beta_square = square_bounds(scores)[:, 1], float(inflate(beta * beta))
    shift = coupling * np.sqrt(squares)
    increments = inflate(shift * shift / np.maximum(squares - beta_square, shift))
    upper = np.maximum(squares, beta_square) + increments
    upper = sqrt_bounds(round_outward(np.column_stack([upper, upper])))[:, 1]
    return np.column_stack([scores[:, 0], upper])
