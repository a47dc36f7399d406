"""The theorems on components, variances and scores, as laws."""

import numpy as np

from proofs.laws.assertions import assert_close, compute_norm
from proofs.laws.instance import TheoremInstance
from proofs.laws.interfaces import require_feature, validate_output
from proofs.laws.law import law
from proofs.laws.planted import orthonormalize
from proofs.laws.tolerance import compute_rounding_bound, compute_square_error
from proofs.laws.trial import Trial

# The statement about left vectors forms an n × n matrix.
_MAX_GRAM_ROWS = 600


@law("centred_columns_sum_to_zero")
def mean_centres_the_data(trial: Trial) -> None:
    """The columns add up to zero once the reported mean is subtracted."""
    centering = TheoremInstance("centred_columns_sum_to_zero", X=trial.reference.X, mu=trial.mean)
    centering.assert_conclusions(tolerance=np.sqrt(trial.n) * trial.bounds.data_error)


@law("reconstruction_is_orthogonal_projection")
def components_are_orthonormal(trial: Trial) -> None:
    """The components are orthonormal, past the rank too, and so give an orthogonal projection."""
    projection = TheoremInstance(
        "reconstruction_is_orthogonal_projection", W=trial.V, Y=trial.reference.Y
    )
    projection.assert_hypothesis(0, tolerance=trial.bounds.basis)
    assert_close(
        "VᵀV must be I in every entry",
        trial.V.T @ trial.V,
        np.eye(trial.k),
        trial.bounds.orthogonality,
    )
    projection.assert_conclusions(0, 1, tolerance=2 * trial.bounds.basis)
    projection.assert_conclusions(2, tolerance=2 * trial.bounds.basis * trial.bounds.centered_norm)


@law("right_singular_vectors_are_eigenvectors", "components_are_covariance_eigenvectors")
def components_are_eigenvectors(trial: Trial) -> None:
    """Each component is an eigenvector of YᵀY with eigenvalue σ², or 0 past the rank."""
    rank = np.count_nonzero(trial.reference.singular_values[: trial.k] ** 2 > trial.bounds.residual)
    V1, V2, S1 = trial.V[:, :rank], trial.V[:, rank:], trial.S[:rank, :rank]
    right = TheoremInstance(
        "right_singular_vectors_are_eigenvectors", A=trial.reference.Y, V1=V1, V2=V2, S1=S1
    )
    right.assert_conclusions(1, 3, tolerance=2 * trial.bounds.scatter, expected="left")
    covariance = TheoremInstance(
        "components_are_covariance_eigenvectors", Y=trial.reference.Y, V=trial.V, S=trial.S
    )
    covariance.assert_conclusions(tolerance=trial.bounds.scatter / (trial.n - 1), expected="left")


@law("left_singular_vectors_are_eigenvectors", "gram_eigenvectors_give_components")
def scores_are_eigenvectors(trial: Trial) -> None:
    """Each column of scores is an eigenvector of YYᵀ with the same eigenvalue σ²."""
    trial = trial.replace_input(trial.data[:_MAX_GRAM_ROWS], min(trial.k, _MAX_GRAM_ROWS))
    Y = trial.reference.Y
    centered_norm = trial.bounds.centered_norm
    scatter_bound = trial.bounds.scatter
    # The identity is linear in U₁, so it holds for the scores U₁S₁, with no division by σ.
    left = TheoremInstance("left_singular_vectors_are_eigenvectors", A=Y, U1=trial.Z, S1=trial.S)
    left.assert_conclusions(
        1,
        tolerance=centered_norm * scatter_bound
        + (2 * centered_norm**2 + scatter_bound) * trial.bounds.scores,
    )
    if resolved_count := trial.resolved_count:
        values = trial.reference.singular_values[:resolved_count]
        U1, S1 = trial.Z[:, :resolved_count] / values, np.diag(values)
        error = (2 * scatter_bound + centered_norm * trial.bounds.scores) / values[
            -1
        ] ** 2  # of YᵀU₁S₁⁻¹
        duality = TheoremInstance("gram_eigenvectors_give_components", Y=Y, U1=U1, S1=S1)
        duality.assert_conclusions(
            1, tolerance=trial.bounds.basis + float(compute_square_error(1, error))
        )


@law("residual_is_backward_error")
def fit_is_exact_for_nearby_data(trial: Trial) -> None:
    """Each component and its variance are an exact eigenpair of a matrix close to the true one."""
    scatter = trial.reference.Y.T @ trial.reference.Y
    residuals = scatter @ trial.V - trial.V * trial.eigenvalues
    magnitudes = np.linalg.norm(residuals, axis=0)
    assert_close(
        "each ‖YᵀYv − σ²v‖ must vanish", magnitudes, np.zeros(trial.k), trial.bounds.residual
    )
    orthogonal_residuals = residuals - trial.V @ (trial.V.T @ residuals)
    values = {
        "C": scatter,
        "V": trial.V,
        "Lambda": np.diag(trial.eigenvalues),
        "R": orthogonal_residuals,
    }
    TheoremInstance("residual_is_backward_error", **values).assert_conclusions(
        0, tolerance=trial.bounds.scatter
    )


@law(
    "scatter_is_diagonalised_by_svd",
    "norm_is_sum_of_squared_singular_values",
    "eigenvalues_sum_to_total_variance",
    "semidefinite_has_no_negative_eigenvalue",
)
def all_components_hold_all_variance(trial: Trial) -> None:
    """All the components together rebuild the scatter matrix, and their variances its trace."""
    trial = trial.replace_input(trial.data, trial.with_all_components(trial.data).k)
    semidefinite = TheoremInstance(
        "semidefinite_has_no_negative_eigenvalue", Lambda=np.diag(trial.eigenvalues)
    )
    semidefinite.assert_conclusions(tolerance=trial.bounds.residual)
    for theorem, tolerance in (
        ("scatter_is_diagonalised_by_svd", trial.bounds.scatter),
        ("norm_is_sum_of_squared_singular_values", trial.bounds.scatter),
        ("eigenvalues_sum_to_total_variance", trial.bounds.scatter / (trial.n - 1)),
    ):
        TheoremInstance(theorem, Y=trial.reference.Y, V=trial.V, S=trial.S).assert_conclusions(
            tolerance=tolerance, expected="left"
        )


@law("scores_are_scaled_left_vectors", "scores_are_centred", "scores_are_uncorrelated")
def scores_are_centred_and_uncorrelated(trial: Trial) -> None:
    """The scores are the centred data times the components: centred, and uncorrelated."""
    error = trial.bounds.scores
    TheoremInstance("scores_are_scaled_left_vectors", **trial.svd_factors).assert_output(
        "the scores", trial.Z, "left", error
    )
    TheoremInstance("scores_are_centred", X=trial.reference.X, Z=trial.Z).assert_conclusions(
        tolerance=np.sqrt(trial.n) * error
    )
    uncorrelated = TheoremInstance("scores_are_uncorrelated", Z=trial.Z, **trial.svd_factors)
    uncorrelated.assert_conclusions(
        tolerance=trial.bounds.compute_scatter_bound(error) / (trial.n - 1), expected="left"
    )


@law("whitened_scores_have_unit_covariance")
def whitened_scores_have_unit_covariance(trial: Trial) -> None:
    """Whitened scores have the identity as their covariance."""
    if whitened := trial.fit_whitened():
        Z = whitened.Z * np.sqrt((whitened.n - 1) / whitened.divisor)
        min_singular_value = whitened.reference.singular_values[whitened.k - 1]
        # The scores' squares and the σ² that they are divided by are each in error.
        tolerance = (
            2
            * whitened.bounds.compute_scatter_bound(whitened.bounds.scores)
            / min_singular_value**2
        )
        TheoremInstance("whitened_scores_have_unit_covariance", Z=Z).assert_conclusions(
            tolerance=tolerance
        )


@law("scatters_of_batches_merge", "shift_adds_to_scatter")
def fits_of_batches_merge(trial: Trial) -> None:
    """The fits of two batches of rows add up to the fit of them all."""
    data = trial.data if trial.n >= 4 else np.vstack([trial.data, trial.data[::-1]])
    trial = trial.replace_input(data, trial.with_all_components(data).k)
    split_index = trial.inputs["split_index"] = int(
        trial.case.make_rng("cut").integers(2, trial.n - 1)
    )
    first_batch = trial.with_all_components(data[:split_index])
    second_batch = trial.with_all_components(data[split_index:])
    S, S_A, S_B = (
        (batch.V * batch.eigenvalues) @ batch.V.T for batch in (trial, first_batch, second_batch)
    )
    tolerance = sum(
        batch.bounds.scatter for batch in (first_batch, second_batch)
    ) + trial.bounds.compute_scatter_bound(trial.bounds.data_error)
    batches = {
        "X_A": first_batch.reference.X,
        "X_B": second_batch.reference.X,
        "mu_A": first_batch.mean,
        "mu_B": second_batch.mean,
    }
    merge = TheoremInstance("scatters_of_batches_merge", S=S, S_A=S_A, S_B=S_B, **batches)
    merge.assert_conclusions(tolerance=trial.n * tolerance)
    # Measured from one of its rows, the data's norm and the mean's error grow by at most √(n + 1).
    scatter_factor = np.pad(trial.S @ trial.V.T, ((0, max(trial.n - trial.k, 0)), (0, 0)))[
        : trial.n
    ]
    shift = TheoremInstance(
        "shift_adds_to_scatter",
        X=trial.reference.X,
        b=trial.reference.X[0],
        mu=trial.mean,
        Y=scatter_factor,
    )
    shift.assert_conclusions(
        tolerance=(trial.n + 1) * trial.bounds.compute_scatter_bound(trial.bounds.data_error)
    )


@law("absorbing_signs_gives_svd", "nonnegative_eigendecomposition_is_svd")
def absorbing_signs_gives_svd(trial: Trial) -> None:
    """`svd_from_eigh` turns any eigendecomposition into an SVD, even with zero or unsorted λ."""
    svd_from_eigh = require_feature(trial.interface.svd_from_eigh, "svd_from_eigh")
    rng = trial.case.make_rng("Q")
    magnitudes = np.pad(trial.case.singular_values, (0, 1))
    n = len(magnitudes)
    Q = orthonormalize(rng.normal(size=(n, n)))
    for theorem, eigenvalues in (
        ("absorbing_signs_gives_svd", rng.permutation(magnitudes) * rng.choice([-1, 1], n)),
        ("nonnegative_eigendecomposition_is_svd", magnitudes),
    ):
        trial.inputs.clear()
        trial.inputs.update(eigenvalues=eigenvalues, Q=Q)
        U, s, Vt = svd_from_eigh(eigenvalues.copy(), Q.copy())
        U = validate_output("U", U, n, n)
        Sigma = np.diag(validate_output("s", s, n))
        V = validate_output("Vt", Vt, n, n).T
        svd = TheoremInstance(theorem, A=(Q * eigenvalues) @ Q.T, U=U, Sigma=Sigma, V=V)
        svd.assert_conclusions(1, 2, tolerance=n * compute_rounding_bound(n))
        svd.assert_conclusions(
            0, 3, 4, 5, tolerance=compute_rounding_bound(n) * compute_norm(magnitudes)
        )
