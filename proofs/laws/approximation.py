"""The theorems on reconstruction and its error, as laws."""

import numpy as np

from proofs.laws.assertions import assert_close, compute_norm
from proofs.laws.instance import TheoremInstance
from proofs.laws.interfaces import require_feature, validate_output
from proofs.laws.law import law
from proofs.laws.trial import Trial


@law(
    "error_is_sum_of_discarded_squares",
    "mean_squared_error_is_discarded_squares_per_row",
    "kept_variance_is_sum_of_kept_squares",
    "variance_is_kept_plus_lost",
)
def error_is_sum_of_discarded_squares(trial: Trial) -> None:
    """The squared error, whether measured or reported, is the sum of the discarded σ²."""
    tolerance = trial.bounds.scatter
    uncentered_tolerance = trial.bounds.compute_scatter_bound(trial.bounds.data_error)
    error = TheoremInstance("error_is_sum_of_discarded_squares", **trial.svd_factors)
    error.assert_conclusions(tolerance=tolerance)
    kept_variance = TheoremInstance("kept_variance_is_sum_of_kept_squares", **trial.svd_factors)
    kept_variance.assert_conclusions(tolerance=tolerance, expected="left")
    TheoremInstance(
        "variance_is_kept_plus_lost", Y=trial.reference.Y, W=trial.V
    ).assert_conclusions(tolerance=tolerance)
    for reported_value, bounds in (
        (trial.fit.predicted_error, trial.bounds.discarded_sum),
        (trial.fit.measured_error, uncentered_tolerance),
    ):
        if reported_value:
            error.assert_output(
                "the reported error",
                validate_output("the error", reported_value()),
                "right",
                bounds,
            )
    if trial.fit.inverse or trial.fit.reconstruction:
        mean_squared_error = TheoremInstance(
            "mean_squared_error_is_discarded_squares_per_row", **trial.svd_factors
        )
        measured = compute_norm(trial.reference.X - trial.reconstruction) ** 2 / trial.n
        mean_squared_error.assert_output(
            "the round trip's squared error per row",
            measured,
            "right",
            uncentered_tolerance / trial.n,
        )


@law("relative_error_is_share_of_variance_lost")
def shares_are_of_the_total_variance(trial: Trial) -> None:
    """Variance ratios divide by the total variance, and 1 − their sum is the relative error."""
    reported_value = require_feature(trial.fit.variance_ratios, "explained variance ratios")
    if trial.resolved_count:  # Otherwise a ratio may be 0/0.
        ratios = validate_output("the variance ratios", reported_value, trial.k)
        total_variance = trial.bounds.centered_norm**2
        tolerance = 2 * trial.bounds.scatter / total_variance  # Numerator and denominator both err.
        expected = trial.reference.singular_values[: trial.k] ** 2 / total_variance
        assert_close("each ratio must be σ²/‖Y‖²", ratios, expected, tolerance)
        relative_error = TheoremInstance(
            "relative_error_is_share_of_variance_lost", **trial.svd_factors
        )
        relative_error.assert_output("1 − Σ ratios", 1 - ratios.sum(), "left", 2 * tolerance)


@law("full_basis_is_lossless", "projection_gives_best_codes", "optimal_offset_is_not_unique")
def reconstruction_is_the_projection(trial: Trial) -> None:
    """A round trip gives each row's nearest point in the subspace, with the mean added back."""
    X, Y, data_error = trial.reference.X, trial.reference.Y, trial.bounds.data_error
    projection = TheoremInstance("full_basis_is_lossless", Y=Y, W=trial.V, mu=trial.reference.mean)
    projection.assert_output(
        "the reconstruction", trial.reconstruction, "left", tolerance=2 * data_error
    )
    optimal_scores = TheoremInstance("projection_gives_best_codes", Y=Y, W=trial.V, Z=trial.Z)
    optimal_scores.assert_conclusions(
        tolerance=trial.bounds.compute_scatter_bound(trial.bounds.scores)
    )
    if not trial.fit.inverse:
        return
    # Scores outside the fitted range, even a single row of them, follow the same formula.
    for scores in (10 * trial.Z[:1], 10 * trial.Z):
        expected = scores @ trial.V.T + trial.reference.mean
        tolerance = 2 * data_error + trial.bounds.relative_error * compute_norm(scores)
        actual = trial.inverse_transform(scores)
        assert_close("the inverse transform of 10·Z is wrong", actual, expected, tolerance)
    # Arbitrary scores must also map into the affine subspace.
    a = (
        trial.case.make_rng("scores").normal(size=trial.k)
        * trial.bounds.centered_norm
        / np.sqrt(trial.n * trial.k)
    )
    trial.inputs["a"], b = a, trial.inverse_transform(np.tile(a, (trial.n, 1)))[0]
    shifted_offset = TheoremInstance("optimal_offset_is_not_unique", X=X, Y=Y, W=trial.V, a=a, b=b)
    shifted_offset.assert_conclusions(
        tolerance=2 * data_error + trial.bounds.relative_error * np.sqrt(trial.n) * compute_norm(a)
    )


@law("compact_svd_loses_nothing", "svd_splits_into_kept_and_discarded", "full_basis_is_lossless")
def all_components_lose_nothing(trial: Trial) -> None:
    """With every component kept, the reconstruction equals the data."""
    trial = trial.replace_input(trial.data, trial.with_all_components(trial.data).k)
    basis_error = trial.bounds.basis * trial.bounds.centered_norm
    if trial.k == trial.d:
        lossless = TheoremInstance(
            "full_basis_is_lossless", X=trial.reference.X, W=trial.V, mu=trial.mean
        )
        lossless.assert_hypothesis(0, tolerance=trial.bounds.basis)
        lossless.assert_conclusions(tolerance=2 * trial.bounds.data_error + basis_error)
    else:  # Then only the squared error is bounded.
        basis_error += np.sqrt(trial.bounds.scatter)
    compact = TheoremInstance(
        "compact_svd_loses_nothing", A=trial.reference.Y, U1=trial.Z, S1=np.eye(trial.k), V1=trial.V
    )
    compact.assert_conclusions(tolerance=trial.bounds.scores + basis_error, expected="left")
    # The scores are US already, so each S is I here.
    (U1, U2), (V1, V2) = (np.hsplit(factor, [trial.case.k]) for factor in (trial.Z, trial.V))
    factors = {"U1": U1, "U2": U2, "V1": V1, "V2": V2, "S1": np.eye(trial.case.k)}
    split = TheoremInstance(
        "svd_splits_into_kept_and_discarded",
        Y=trial.reference.Y,
        S2=np.eye(trial.k - trial.case.k),
        **factors,
    )
    split.assert_conclusions(tolerance=trial.bounds.scores + basis_error, expected="left")


@law(
    "more_components_never_raise_error",
    "positive_singular_value_lowers_error",
    "zero_singular_value_leaves_error",
)
def more_components_lower_the_error(trial: Trial) -> None:
    """One more component lowers the error by its σ², both by truncation and by refitting."""
    Y, tolerance, last_index = trial.reference.Y, 2 * trial.bounds.scatter, trial.k - 1
    V1, v = trial.V[:, :last_index], trial.V[:, last_index:]
    monotonicity = TheoremInstance(
        "more_components_never_raise_error", Y=Y, V1=V1, V2=v, S2=trial.S[last_index:, last_index:]
    )
    monotonicity.assert_conclusions(tolerance=tolerance)
    if trial.resolved_count == trial.k:
        TheoremInstance("positive_singular_value_lowers_error", Y=Y, V1=V1, v=v).assert_conclusions(
            tolerance=0
        )
    elif trial.reference.singular_values[last_index] ** 2 <= tolerance:
        TheoremInstance("zero_singular_value_leaves_error", Y=Y, V1=V1, v=v).assert_conclusions(
            tolerance=2 * tolerance
        )
    if last_index:
        trial.inputs["smaller_k"] = last_index
        smaller_trial = trial.with_data(trial.data, last_index)
        monotonicity.assert_output(
            "the error of one component fewer",
            _compute_squared_error(smaller_trial),
            "right",
            2 * tolerance,
        )


@law(
    "top_components_keep_most_variance",
    "no_affine_model_has_smaller_error",
    "mean_is_optimal_offset",
)
def no_rival_does_better(trial: Trial) -> None:
    """No other k directions keep more variance, and no other offset or scores lower the error."""
    X = trial.reference.X
    optimal_basis = trial.reference.components[: trial.k].T
    tolerance = trial.bounds.scatter
    TheoremInstance(
        "top_components_keep_most_variance", W=optimal_basis, **trial.svd_factors
    ).assert_conclusions(tolerance=tolerance)
    tolerance = trial.bounds.compute_scatter_bound(trial.bounds.data_error)
    baseline = {"X": X, "b": trial.reference.mean}
    affine = TheoremInstance(
        "no_affine_model_has_smaller_error",
        L=trial.reference.Y @ optimal_basis,
        R=optimal_basis,
        **baseline,
        **trial.svd_factors,
    )
    affine.assert_conclusions(0, tolerance=tolerance)
    offset = TheoremInstance(
        "mean_is_optimal_offset",
        mu=trial.mean,
        W=trial.V,
        Z=trial.reference.Y @ trial.V,
        **baseline,
    )
    offset.assert_conclusions(tolerance=2 * tolerance)


def _compute_squared_error(trial: Trial) -> float:
    return compute_norm(trial.reference.Y - trial.reference.Y @ trial.V @ trial.V.T) ** 2
