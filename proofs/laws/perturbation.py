"""The theorems on existence, min–max characterizations and perturbations, as laws."""

import numpy as np

from proofs.laws.assertions import Array, compute_norm
from proofs.laws.floating_point import CORRECT_FIT, CORRECT_ROUND_TRIP
from proofs.laws.instance import TheoremInstance
from proofs.laws.law import law
from proofs.laws.planted import orthonormalize
from proofs.laws.tolerance import compute_square_error
from proofs.laws.trial import Trial

# The relative size of a perturbation: well above rounding errors, and below Ostrowski's limit of 1.
_PERTURBATION = 1 / 8


def _compute_spectral_norm(matrix: Array) -> float:
    return float(np.linalg.norm(matrix, 2))


def _compute_scatter(trial: Trial) -> Array:
    return np.asarray(trial.reference.Y.T @ trial.reference.Y)


def _get_last_eigenvalue(trial: Trial) -> tuple[float, float]:
    """The k-th σ² as reported, and the bound on its error."""
    return trial.reported_eigenvalues[-1], trial.bounds.eigenvalues[trial.k - 1]


def _get_last_singular_value(trial: Trial) -> tuple[float, float]:
    """The k-th σ as reported, and the bound on its error: |√a − √b| ≤ |a − b| / √max(a, b)."""
    eigenvalue, error = _get_last_eigenvalue(trial)
    true_value = trial.reference.singular_values[trial.k - 1]
    return np.sqrt(max(eigenvalue, 0)), error and error / max(true_value, np.sqrt(error))


@law("svd_exists", "orthogonal_columns_are_scaled_orthonormal", prerequisites=CORRECT_ROUND_TRIP)
def scores_and_components_form_an_svd(trial: Trial) -> None:
    """The scores divided by their σ, the σ and the components are an SVD of the centred data."""
    trial = trial.replace_input(trial.data, trial.with_all_components(trial.data).k)
    if not (rank := trial.resolved_count):
        return
    bounds, values = trial.bounds, trial.reference.singular_values
    scores, S = trial.Z[:, :rank], trial.S[:rank, :rank]
    U, padding = scores / values[:rank], (0, trial.d - rank)
    # The reported σ is within eigenvalue error / σ of the true one.
    factor_error = 2 * compute_norm(bounds.eigenvalues[:rank] / values[:rank])
    columns = TheoremInstance("orthogonal_columns_are_scaled_orthonormal", B=scores, U=U, S=S)
    columns.assert_conclusions(0, 3, tolerance=factor_error, expected="left")
    columns.assert_conclusions(
        1, tolerance=bounds.compute_scatter_bound(bounds.scores) / values[rank - 1] ** 2
    )
    unresolved_norm = np.sqrt(compute_norm(values[rank:]) ** 2 + bounds.scatter)
    U, V = (np.pad(factor, ((0, 0), padding)) for factor in (U, trial.V[:, :rank]))
    svd = TheoremInstance("svd_exists", A=trial.reference.Y, U=U, S=np.pad(S, padding), V=V)
    svd.assert_conclusions(
        0, 1, tolerance=bounds.scores + factor_error + unresolved_norm, expected="left"
    )


@law("eckart_young_frobenius", "eckart_young_spectral", prerequisites=CORRECT_ROUND_TRIP)
def truncation_is_the_nearest_low_rank_matrix(trial: Trial) -> None:
    """Scores times components are the nearest matrix of rank k, in both norms (Eckart–Young)."""
    Y, best = trial.reference.Y, trial.reference.components[: trial.k].T
    values = {"Y": Y, "Y_k": trial.Z @ trial.V.T, "S2": trial.svd_factors["S2"]}
    tolerance = trial.bounds.compute_scatter_bound(trial.bounds.scores)
    frobenius = TheoremInstance("eckart_young_frobenius", L=Y @ best, R=best, **values)
    frobenius.assert_conclusions(tolerance=tolerance)
    next_value = values["S2"].max(initial=0)
    spectral = TheoremInstance("eckart_young_spectral", sigma=next_value, **values)
    spectral.assert_conclusions(1, tolerance=tolerance, expected="left")


@law(
    "courant_fischer",
    "courant_fischer_singular_values",
    "squared_singular_values_descend",
    "singular_value_bounds_orthogonal_vector",
    "frobenius_norm_bounds_spectral_norm",
    prerequisites=CORRECT_FIT,
)
def variances_are_minimax_values(trial: Trial) -> None:
    """The k-th variance is the largest that is left once the components before it are removed."""
    Y, best = trial.reference.Y, trial.reference.components[: trial.k].T
    V1, tolerance = trial.V[:, :-1], 2 * trial.bounds.scatter
    values = trial.svd_factors | {"V1": V1, "v": trial.V[:, -1], "S1": trial.S[:-1, :-1]}
    values |= {"sigma": trial.S[-1, -1], "lambda": trial.eigenvalues[-1]}
    max_min = TheoremInstance("courant_fischer", A=_compute_scatter(trial), W=best, **values)
    max_min.assert_conclusions(1, 2, tolerance=tolerance)
    min_max = TheoremInstance("courant_fischer_singular_values", C=best[:, :-1], **values)
    min_max.assert_conclusions(2, 3, tolerance=tolerance)
    order = TheoremInstance("squared_singular_values_descend", **values)
    order.assert_conclusions(0, 1, tolerance=tolerance)
    x = best[:, -1] - V1 @ (V1.T @ best[:, -1])
    orthogonal = TheoremInstance("singular_value_bounds_orthogonal_vector", x=x, **values)
    orthogonal.assert_conclusions(tolerance=tolerance)
    norms = TheoremInstance("frobenius_norm_bounds_spectral_norm", Y=Y, sigma=trial.S[0, 0])
    norms.assert_conclusions(tolerance=tolerance)


@law(
    "weyl_singular_values",
    "weyl_eigenvalues",
    "perturbation_norm_bounds_singular_values",
    "shifted_order_bounds_eigenvalues",
    prerequisites=CORRECT_FIT,
)
def perturbations_move_variances_within_their_norm(trial: Trial) -> None:
    """Adding E to the data moves a singular value by at most ‖E‖₂ (Weyl)."""
    # Stretching the k-th component attains the bound, unless its σ overtakes another.
    v = trial.reference.components[trial.k - 1]
    E = trial.inputs["E"] = (_PERTURBATION * np.outer(trial.reference.Y @ v, v)).astype(
        trial.data.dtype
    )
    perturbed = trial.with_data(trial.data + E)
    (sigma, error), (tau, other_error) = map(_get_last_singular_value, (trial, perturbed))
    eta = _compute_spectral_norm(perturbed.reference.Y - trial.reference.Y)
    for name in ("weyl_singular_values", "perturbation_norm_bounds_singular_values"):
        TheoremInstance(name, sigma=sigma, tau=tau, eta=eta).assert_conclusions(
            tolerance=error + other_error + trial.bounds.relative_error * eta
        )
    (before, error), (after, other_error) = map(_get_last_eigenvalue, (trial, perturbed))
    eta = _compute_spectral_norm(_compute_scatter(perturbed) - _compute_scatter(trial))
    scatter_error = trial.bounds.relative_error * perturbed.bounds.centered_norm**2
    for name in ("weyl_eigenvalues", "shifted_order_bounds_eigenvalues"):
        TheoremInstance(name, eta=eta, mu=before, **{"lambda": after}).assert_conclusions(
            tolerance=error + other_error + scatter_error
        )


@law("eigenvalues_are_monotone", prerequisites=CORRECT_FIT)
def more_rows_never_lower_a_singular_value(trial: Trial) -> None:
    """Another row adds a semidefinite term to the scatter matrix, and so lowers no σ²."""
    extended = trial.with_data(np.vstack([trial.data, trial.data[:1]]))
    (before, error), (after, other_error) = map(_get_last_eigenvalue, (trial, extended))
    monotone = TheoremInstance("eigenvalues_are_monotone", mu=after, **{"lambda": before})
    monotone.assert_conclusions(tolerance=error + other_error)


@law(
    "ostrowski",
    "factor_norm_bounds_singular_values",
    "spectral_norm_bounds_symmetric_matrix",
    prerequisites=CORRECT_FIT,
)
def near_rotations_scale_variances_within_their_factor(trial: Trial) -> None:
    """If ‖WᵀW − I‖₂ ≤ η, multiplying the data by W scales a variance by 1 ± η (Ostrowski)."""
    # The components themselves are such a W, with η as small as their accuracy.
    gram_error = trial.V.T @ trial.V - np.eye(trial.k)
    TheoremInstance(
        "spectral_norm_bounds_symmetric_matrix", E=gram_error, eta=trial.bounds.basis
    ).assert_conclusions(tolerance=trial.bounds.relative_error)
    rng = trial.case.make_rng("W")
    stretch = np.sqrt(1 + _PERTURBATION * rng.choice([-1, 1], trial.d))
    W = trial.inputs["W"] = orthonormalize(rng.normal(size=(trial.d, trial.d))) * stretch
    transformed = trial.with_data((trial.data @ W).astype(trial.data.dtype))
    (sigma, error), (tau, other_error) = map(_get_last_singular_value, (trial, transformed))
    storage_error = compute_norm(transformed.reference.Y - trial.reference.Y @ W)
    storage_error += trial.bounds.relative_error * trial.bounds.centered_norm
    tolerance = 2 * compute_square_error(sigma, error)
    tolerance += compute_square_error(tau, other_error + storage_error)
    values = {"sigma": sigma, "tau": tau, "eta": _PERTURBATION, "alpha": 1 + _PERTURBATION}
    for name in ("ostrowski", "factor_norm_bounds_singular_values"):
        TheoremInstance(name, beta=1, **values).assert_conclusions(tolerance=float(tolerance))


@law("davis_kahan", prerequisites=CORRECT_FIT)
def angles_are_within_residual_over_eigengap(trial: Trial) -> None:
    """Each component's angle to the true one is at most the allowed residual over the eigengap."""
    if not (total := trial.bounds.centered_norm**2):
        return
    # Dividing by the total keeps the squared eigengap from overflowing.
    true_eigenvalues = trial.reference.singular_values**2 / total
    residual_norm = 2 * trial.bounds.residual / total  # The reference has a residual too.
    for index, (x, theta) in enumerate(zip(trial.V.T, trial.eigenvalues / total, strict=True)):
        eigengap = np.abs(np.delete(true_eigenvalues, index) - theta).min(initial=1)
        true_component = trial.reference.components[index]
        angle = TheoremInstance(
            "davis_kahan", x=x, V1=true_component, delta=eigengap, r=residual_norm * true_component
        )
        angle.assert_conclusions(tolerance=0, expected="left")


@law("rotation_keeps_reconstruction_and_variance", prerequisites=CORRECT_ROUND_TRIP)
def rotated_components_give_the_same_reconstruction(trial: Trial) -> None:
    """Components and scores, both rotated by an orthogonal R, still give the reconstruction."""
    R = trial.inputs["R"] = orthonormalize(trial.case.make_rng("R").normal(size=(trial.k, trial.k)))
    rotation = TheoremInstance(
        "rotation_keeps_reconstruction_and_variance", Z=trial.Z, W=trial.V, R=R
    )
    rotation.assert_output(
        "the centred reconstruction",
        trial.reference.center(trial.inverse_transform(trial.Z)),
        "left",
        tolerance=2 * trial.bounds.data_error + trial.bounds.scores,
    )
