"""Laws with no theorem: floating-point accuracy, invariances and freedom from side effects."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from proofs.laws import approximation, decomposition
from proofs.laws.assertions import Array, NotApplicable, assert_close, compute_norm
from proofs.laws.comparison import Solution, assert_same_solution
from proofs.laws.interfaces import require_feature, validate_output
from proofs.laws.law import law
from proofs.laws.planted import orthonormalize
from proofs.laws.probe import RECOGNITION_PROBE
from proofs.laws.tolerance import compute_rounding_bound
from proofs.laws.trial import Trial


@law()
def variances_are_accurate(trial: Trial) -> None:
    """The variances and singular values are those of the stored data, largest first."""
    expected = trial.reference.singular_values[: trial.k] ** 2
    tolerance = trial.bounds.eigenvalues[: trial.k]
    if trial.fit.variances is not None or trial.fit.singular_values is None:
        actual = np.array([trial.reported_eigenvalues, expected, tolerance]) / trial.divisor
        assert_close("the variances are wrong", *actual)
    if trial.fit.singular_values is not None:
        values = validate_output("the singular values", trial.fit.singular_values, trial.k)
        assert_close(
            "the squared singular values are wrong", values * abs(values), expected, tolerance
        )


CORRECT_FIT = (variances_are_accurate, decomposition.components_are_eigenvectors)
CORRECT_ROUND_TRIP = (
    *CORRECT_FIT,
    decomposition.scores_are_centred_and_uncorrelated,
    approximation.reconstruction_is_the_projection,
)


@law()
def planted_answer_is_found(trial: Trial) -> None:
    """The fit finds the spectrum and the subspaces that the data were built from."""
    V, values = trial.case.components.T, trial.case.singular_values
    assert_same_solution(trial, Solution(V, values**2, (V * values).T), "from those planted")


@law(prerequisites=CORRECT_FIT)
def shifts_change_nothing(trial: Trial) -> None:
    """Adding a constant row changes neither the variances nor the components."""
    # Past 1/√ε the squares of uncentred values keep no significant digit of the variance.
    large_offset = float(np.finfo(trial.data.dtype).eps) ** -0.6 * 2.0**trial.case.scale
    assert_same_solution(
        trial, Solution.from_trial(_make_variant(trial, trial.data - trial.data[0])), "for X − X[0]"
    )
    assert_same_solution(
        trial,
        Solution.from_trial(_make_variant(trial, trial.data + large_offset)),
        f"for X + {large_offset:.3g}",
    )


@law(prerequisites=CORRECT_FIT)
def units_only_rescale(trial: Trial) -> None:
    """Scaling the data rescales the variances and leaves the components unchanged."""
    max_exponent = int(trial.tolerance_class.exponent_range * np.finfo(trial.data.dtype).maxexp)
    for exponent in (max_exponent, -max_exponent):
        scaled = _make_variant(trial, trial.data * 2.0**exponent)
        assert_same_solution(
            trial, Solution.from_trial(scaled, 2.0**exponent), f"for X · 2^{exponent}, scaled back"
        )


@law(prerequisites=CORRECT_FIT)
def rotations_turn_the_components(trial: Trial) -> None:
    """Rotating the data rotates the components and leaves the variances."""
    Q = trial.inputs["Q"] = orthonormalize(trial.case.make_rng("Q").normal(size=(trial.d, trial.d)))
    rotated = _make_variant(trial, (trial.data @ Q).astype(trial.data.dtype))
    assert_same_solution(
        trial, Solution.from_trial(rotated).rotate_basis(Q.T), "for XQ, rotated back"
    )


@law(prerequisites=CORRECT_FIT)
def row_order_is_irrelevant(trial: Trial) -> None:
    """Shuffling the rows changes nothing."""
    shuffled = _make_variant(trial, trial.case.make_rng("rows").permutation(trial.data))
    assert_same_solution(trial, Solution.from_trial(shuffled), "for shuffled rows")


@law(prerequisites=CORRECT_FIT)
def column_order_is_irrelevant(trial: Trial) -> None:
    """Shuffling the columns only shuffles the components' entries."""
    order = trial.case.make_rng("columns").permutation(trial.d)
    shuffled = Solution.from_trial(_make_variant(trial, trial.data[:, order]))
    assert_same_solution(
        trial, shuffled.rotate_basis(np.eye(trial.d)[order]), "for shuffled columns, unshuffled"
    )


@law(prerequisites=CORRECT_ROUND_TRIP)
def type_is_irrelevant(trial: Trial) -> None:
    """Pixel values give the same result as uint8, int64, float32 and float64."""
    trial.baseline_input = _make_pixels(trial.reference.Y), trial.k
    trial = trial.replace_input(*trial.baseline_input)
    for dtype in ("uint8", "int64", "float32"):
        variant = _make_variant(trial, trial.data.astype(dtype))
        assert_same_solution(trial, Solution.from_trial(variant), f"for {dtype}")
        _assert_round_trip(variant, f"for {dtype}")


_LAYOUTS: dict[str, Callable[[Array], Array]] = {
    "Fortran order": lambda X: X.copy(order="F"),
    "a strided view": lambda X: X[::-1].repeat(2, axis=1)[::-1, ::2],
    "a read-only array": lambda X: np.broadcast_to(X.copy(), X.shape),
}


@law(prerequisites=CORRECT_ROUND_TRIP)
def layout_is_irrelevant(trial: Trial) -> None:
    """Fortran order, strided views and read-only arrays give the same result."""
    for name, apply_layout in _LAYOUTS.items():
        trial.inputs["layout"], variant = name, trial.with_data(trial.data)
        variant.fit = trial.interface.fit(apply_layout(trial.data), trial.k)
        assert_same_solution(trial, Solution.from_trial(variant), f"for {name}")
        _assert_round_trip(variant, f"for {name}")


@law(prerequisites=CORRECT_ROUND_TRIP)
def same_answer_twice(trial: Trial) -> None:
    """The same data give the same components, signs included, whatever was fitted in between."""
    first_components, repeated = trial.V, trial.with_data(trial.data)
    intervening = _make_variant(trial, trial.data[::-1, ::-1] * 2)
    _assert_round_trip(intervening, "after an earlier fit of X")
    _assert_round_trip(trial, "for X, after a later fit")
    if intervening.fit.refit:
        repeated.fit = intervening.fit.refit(trial.data.copy())
    assert_close(
        "a second fit gives other components",
        repeated.V.T,
        first_components.T,
        trial.bounds.repeatability,
    )
    assert_close(
        "a second fit gives other σ²", repeated.eigenvalues, trial.eigenvalues, trial.bounds.scatter
    )
    _assert_round_trip(repeated, "for X, fitted again")


@law()
def input_is_left_untouched(trial: Trial) -> None:
    """Fitting, projecting and reconstructing leave their arguments as they were."""
    for order in "CF":
        X = trial.data.copy(order)  # type: ignore[arg-type]
        fit = trial.interface.fit(X, trial.k)
        assert_close("fitting changed X", X, trial.data, 0)
    scores = trial.reference.Y @ trial.V
    with suppress(NotApplicable):
        fit.transform(X) if fit.transform else fit.scores()
    assert_close("projecting changed X", X, trial.data, 0)
    if fit.inverse:
        fit.inverse(Z := scores.copy())
        assert_close("reconstructing changed the scores", Z, scores, 0)


@law()
def new_rows_use_the_fitted_mean(trial: Trial) -> None:
    """Rows that were not in the fit, even a single one, are centred on the fitted mean."""
    _assert_new_rows(trial, np.ones(trial.k), check_inverse=False)


@law(prerequisites=(*CORRECT_ROUND_TRIP, new_rows_use_the_fitted_mean))
def whitening_only_rescales(trial: Trial) -> None:
    """Whitening divides any row's scores by the fitted deviations, and the inverse undoes that."""
    if whitened := trial.fit_whitened():
        _assert_new_rows(whitened, whitened.S.diagonal() / np.sqrt(whitened.divisor))


@law(prerequisites=(*CORRECT_ROUND_TRIP, new_rows_use_the_fitted_mean))
def model_outlives_its_input(trial: Trial) -> None:
    """Overwriting the data after the fit changes nothing that the model does."""
    X = trial.data.copy()
    trial.fit = trial.interface.fit(X, trial.k)
    X[:] = 0
    trial.inputs["after_fitting"] = "X[:] = 0"
    _assert_new_rows(trial, np.ones(trial.k))


@law()
def fit_transform_is_fit_then_transform(trial: Trial) -> None:
    """The scores that a fit returns or stores are the data's projections on its components."""
    scores = validate_output(
        "the scores", require_feature(trial.fit.fit_transform, "fit_transform")(), trial.n, trial.k
    )
    # Call transform afterwards, since the refit may have chosen other signs.
    expected = trial.transform(trial.data) if trial.fit.transform else trial.reference.Y @ trial.V
    assert_close("fit_transform differs from transform", scores, expected, 2 * trial.bounds.scores)


@law(prerequisites=CORRECT_ROUND_TRIP)
def degenerate_data_are_handled(trial: Trial) -> None:
    """One column, two rows, repeated rows, equal rows and the minimum k all work."""
    X, min_components = trial.data, trial.interface.min_components
    trial.baseline_input = RECOGNITION_PROBE.X, RECOGNITION_PROBE.k
    for data, k in (
        (X[:, :1], 1),
        (X[:2], 2),
        (X[np.arange(trial.n) % 2], trial.k),
        (X[np.zeros(trial.n, int)], trial.k),
        (X, min_components),
    ):
        edge_case = trial.replace_input(data, min(k, *data.shape))
        if edge_case.d == 1 and _rejects_one_column(edge_case):
            trial.notes.append("it raises for X with one column; np.atleast_2d(np.cov(…)) helps")
            continue
        Y, bounds = edge_case.reference.Y, edge_case.bounds
        assert_close(
            "VᵀV must be I", edge_case.V.T @ edge_case.V, np.eye(edge_case.k), bounds.orthogonality
        )
        expected = edge_case.reference.singular_values[: edge_case.k] ** 2
        assert_close(
            "the σ² are wrong", edge_case.eigenvalues, expected, bounds.eigenvalues[: edge_case.k]
        )
        assert_close(
            "the σ² kept are wrong", ((Y @ edge_case.V) ** 2).sum(0), expected, bounds.scatter
        )
        _assert_round_trip(edge_case, "for degenerate data")


@law()
def error_function_is_exact_for_pixels(trial: Trial) -> None:
    """`reconstruct_error` is the sum of squared differences, for uint8 images too."""
    error_function = require_feature(trial.interface.error_function, "reconstruct_error")
    A = _make_pixels(trial.reference.Y)
    B = A[::-1, ::-1]
    expected = compute_norm(A - B) ** 2
    for dtype in ("float64", "uint8"):
        trial.inputs.clear()
        trial.inputs.update(A=A.astype(dtype), B=B.astype(dtype))
        actual = validate_output("the error", error_function(A.astype(dtype), B.astype(dtype)))
        assert_close(
            "the error must be ‖A − B‖²",
            actual,
            expected,
            compute_rounding_bound(A.size) * expected,
        )


def _rejects_one_column(trial: Trial) -> bool:
    """Whether the fit raises `LinAlgError` where that is allowed. Other exceptions propagate."""
    try:
        trial.interface.fit(trial.data.copy(), trial.k)
    except np.linalg.LinAlgError:
        if trial.tolerance_class.may_reject_one_column:
            return True
        raise
    return False


def _make_variant(trial: Trial, data: Array) -> Trial:
    trial.inputs["variant"] = data
    return trial.with_data(data)


def _make_pixels(Y: Array) -> Array:
    return np.asarray(np.round(127 + 127 * Y / (np.abs(Y).max() or 1)))


def _assert_round_trip(trial: Trial, context: str) -> None:
    """Check the scores and the reconstruction, if the implementation has them."""
    scores = trial.reference.Y @ trial.V
    with suppress(NotApplicable):
        assert_close(f"the scores are wrong {context}", trial.Z, scores, trial.bounds.scores)
    with suppress(NotApplicable):
        rows, tolerance = trial.reference.mean + scores @ trial.V.T, 2 * trial.bounds.data_error
        assert_close(
            f"the reconstruction is wrong {context}",
            trial.reconstruction,
            rows,
            tolerance,
        )


def _assert_new_rows(trial: Trial, deviations: Array, check_inverse: bool = True) -> None:
    """Check the round trip of other rows, whose scores were divided by `deviations`."""
    perturbations = (
        trial.case.make_rng("new rows").normal(1, 1, size=trial.data.shape) * 2.0**trial.case.scale
    )
    new_rows = (trial.data + 10 * perturbations).astype(trial.data.dtype)
    for rows in (new_rows[:1], new_rows[:3], new_rows):
        trial.inputs["new_rows"], centered = rows, trial.reference.center(rows)
        tolerance = trial.bounds.scores + trial.bounds.relative_error * compute_norm(centered)
        scores = trial.transform(rows)
        unscaled = scores * deviations
        assert_close("the scores of new rows are wrong", unscaled, centered @ trial.V, tolerance)
        if check_inverse and trial.fit.inverse:
            expected = unscaled @ trial.V.T + trial.reference.mean
            tolerance = tolerance + trial.bounds.data_error
            assert_close(
                "the reconstruction of new rows is wrong",
                trial.inverse_transform(scores),
                expected,
                tolerance,
            )
