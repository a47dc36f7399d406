"""Known mistakes, each with a test of whether it explains a target's output on a probe."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from proofs.laws.assertions import Array, ShapeViolation
from proofs.laws.observation import Observation, get_or_none
from proofs.laws.probe import compute_right_vectors, is_match, match_columns


class Evidence(NamedTuple):
    """A wrong output. `input_suffix` is code that turns the probe's X into the input."""

    output_name: str
    expected: Array
    actual: Array
    input_suffix: str = ""
    k: int | None = None  # if it is not the probe's


type Matcher = Callable[[Observation], Evidence | None]


@dataclass(frozen=True)
class Mistake:
    code: str
    message: str
    chapter: str
    theorem: str
    match: Matcher

    @property
    def link(self) -> str:
        """The theorem's URL, relative to the root of the built site."""
        return f"book/{self.chapter}.html#theorem-{self.theorem.replace('_', '-')}"


#: In order of precedence: a cause comes before the mistakes that its symptoms resemble.
MISTAKES: list[Mistake] = []

_CENTERING = "covariance", "centred_columns_sum_to_zero"
_SCORES = "covariance", "scores_are_scaled_left_vectors"
_EIGENVECTORS = "covariance", "components_are_covariance_eigenvectors"
_PROJECTION = "covariance", "reconstruction_is_orthogonal_projection"
_TOP_COMPONENTS = "error", "top_components_keep_most_variance"
_SHIFT = "floating-point", "shift_adds_to_scatter"
#: The squares of values near 1e9 are rounded to multiples of 128, which is a probe's variance.
_LARGE_OFFSET = 1e9


def _register_mistake(
    code: str, message: str, location: tuple[str, str]
) -> Callable[[Matcher], Matcher]:
    def decorate(match: Matcher) -> Matcher:
        MISTAKES.append(Mistake(code, message, *location, match))
        return match

    return decorate


def _make_evidence(
    observed: Observation, condition: object, output_name: str | None = None
) -> Evidence | None:
    """If `condition` holds, the named output or else the first wrong one. None if all are right."""
    if not (condition and (wrong_name := observed.find_wrong_output())):
        return None
    name = output_name or wrong_name
    return Evidence(name, observed.get_expected(name), getattr(observed, name))


def _list_ranks(observed: Observation) -> list[list[int]]:
    """For each basis that consists of distinct principal axes, their indices."""
    matches = (match_columns(basis, observed.probe.V) for basis in observed.bases)
    return [ranks for ranks in matches if ranks and len(set(ranks)) == len(ranks)]


def _list_variance_ranks(observed: Observation) -> list[list[int]]:
    """The indices of the reported variances in the spectrum, if all of them are in it."""
    probe, variances = observed.probe, observed.variances
    if variances is None:
        return []
    spectra = [probe.singular_values**2 / divisor for divisor in (probe.n - 1, probe.n)]
    matches = [np.isclose(variances[:, None], spectrum, rtol=1e-4) for spectrum in spectra]
    return [list(match.argmax(axis=1)) for match in matches if match.any(axis=1).all()]


def _uses_axes_of(observed: Observation, A: Array) -> bool:
    """Whether the components are right singular vectors of A, and not of the centred data."""
    return any(
        match_columns(basis, compute_right_vectors(A))
        and not match_columns(basis, observed.probe.V)
        for basis in observed.bases
    )


def _is_proportional(actual: Array | None, expected: Array) -> bool:
    """A single number is proportional to anything, so this takes two or more."""
    if actual is None or len(actual) < 2:
        return False
    return is_match(actual / (actual[0] or 1), expected[: len(actual)] / expected[0])


@_register_mistake(
    "wrong_component_count",
    "The number of components is not k. Check the slice that keeps the first k.",
    _TOP_COMPONENTS,
)
def _match_component_count(observed: Observation) -> Evidence | None:
    for attribute in ("V", "Z"):
        try:
            getattr(observed.trial, attribute)
        except ShapeViolation as error:
            expected, actual = np.array(error.expected), np.array(error.actual)
            if len(actual) == 2 and list(expected[expected != actual]) == [observed.probe.k]:
                return Evidence(f"shape of {error.name}", expected, actual)
    return None


@_register_mistake(
    "not_centered",
    "X was not centred before the SVD or eigendecomposition. Subtract X.mean(axis=0) first.",
    _CENTERING,
)
def _match_uncentered_fit(observed: Observation) -> Evidence | None:
    return _make_evidence(observed, _uses_axes_of(observed, observed.probe.X))


@_register_mistake(
    "wrong_mean_axis",
    "X was centred on the overall mean or the row means. Subtract X.mean(axis=0), by column.",
    _CENTERING,
)
def _match_mean_axis(observed: Observation) -> Evidence | None:
    X = observed.probe.X
    candidates = X - X.mean(), X - X.mean(axis=1, keepdims=True)
    return _make_evidence(observed, any(_uses_axes_of(observed, A) for A in candidates))


@_register_mistake(
    "standardized",
    "The columns were divided by their standard deviations, which gives the PCA of the "
    "correlation matrix. The laws are about the covariance: turn the scaling off.",
    _EIGENVECTORS,
)
def _match_standardization(observed: Observation) -> Evidence | None:
    probe = observed.probe
    axes = compute_right_vectors(probe.standardized) / probe.Y.std(axis=0)[:, None]
    is_in_scores = any(match_columns(basis, axes) for basis in observed.bases)
    return _make_evidence(observed, is_in_scores or _uses_axes_of(observed, probe.standardized))


@_register_mistake(
    "rows_for_columns",
    "The eigenvector matrix was indexed along the wrong axis. The eigenvectors are the columns "
    "of the result of eig or eigh, and the rows of the Vt of svd.",
    _EIGENVECTORS,
)
def _match_transposed_basis(observed: Observation) -> Evidence | None:
    # Sorted magnitudes are independent of the signs and of the order of the eigenvectors.
    V = observed.probe.V
    magnitudes = np.sort(np.abs(np.vstack([V, V.T])))
    return _make_evidence(
        observed,
        any(
            not match_columns(np.abs(basis), np.abs(V))
            and all(any(is_match(v, m) for m in magnitudes) for v in np.sort(np.abs(basis.T)))
            for basis in observed.bases
        ),
    )


@_register_mistake(
    "unsorted",
    "The components or their variances are not sorted. Order both by decreasing eigenvalue "
    "before keeping k: np.linalg.eig returns them in no particular order.",
    _TOP_COMPONENTS,
)
def _match_unsorted_order(observed: Observation) -> Evidence | None:
    return _make_evidence(
        observed,
        any(
            set(np.diff(ranks)) - {1} and set(np.diff(ranks)) != {-1}
            for ranks in _list_ranks(observed) + _list_variance_ranks(observed)
        ),
    )


@_register_mistake(
    "ascending_order",
    "The components or their variances are in ascending order, as eigh and argsort return them. "
    "Reverse both, so that the largest variance comes first.",
    _TOP_COMPONENTS,
)
def _match_ascending_order(observed: Observation) -> Evidence | None:
    return _make_evidence(
        observed,
        any(
            ranks[0] > 0
            and ranks[0] in (observed.probe.d - 1, len(ranks) - 1)
            and (np.diff(ranks) == -1).all()
            for ranks in _list_ranks(observed) + _list_variance_ranks(observed)
        ),
    )


@_register_mistake(
    "first_component_skipped",
    "The component with the largest variance was skipped. Indices start at 0.",
    _TOP_COMPONENTS,
)
def _match_skipped_component(observed: Observation) -> Evidence | None:
    return _make_evidence(observed, list(range(1, observed.probe.k + 1)) in _list_ranks(observed))


@_register_mistake(
    "not_unit_length",
    "The directions are right, but the components or the scores are rescaled. Components have "
    "length 1, and the scores are the centred data times the components: U * s, not U.",
    _SCORES,
)
def _match_rescaled_basis(observed: Observation) -> Evidence | None:
    return _make_evidence(
        observed,
        any(
            match_columns(basis, observed.probe.V)
            and not np.allclose(np.linalg.norm(basis, axis=0), 1, rtol=1e-4)
            for basis in observed.bases
        ),
    )


@_register_mistake(
    "not_centered",
    "X was not centred before it was projected. The scores are (X - mean) @ V.",
    _SCORES,
)
def _match_uncentered_scores(observed: Observation) -> Evidence | None:
    W = observed.score_directions
    is_uncentered = W is not None and is_match(observed.scores, observed.probe.X @ W)
    return _make_evidence(observed, is_uncentered, "scores")


@_register_mistake(
    "sigma_not_squared",
    "The singular values were not squared. The variances are s**2 / (n - 1).",
    _EIGENVECTORS,
)
def _match_unsquared_values(observed: Observation) -> Evidence | None:
    values = observed.probe.singular_values
    for name in ("variances", "ratios"):
        if _is_proportional(getattr(observed, name), values):
            return _make_evidence(observed, True, name)
    return None


@_register_mistake(
    "wrong_divisor",
    "The variances are off by a constant factor. Divide s**2 by n - 1, where n counts the rows.",
    _EIGENVECTORS,
)
def _match_divisor(observed: Observation) -> Evidence | None:
    is_scaled = _is_proportional(observed.variances, observed.probe.singular_values**2)
    return _make_evidence(observed, is_scaled and observed.find_wrong_output() == "variances")


@_register_mistake(
    "ratio_of_kept_variance",
    "The variance ratios divide by the sum of the k kept variances. Divide by the sum of all.",
    ("error", "relative_error_is_share_of_variance_lost"),
)
def _match_ratio_denominator(observed: Observation) -> Evidence | None:
    ratios = observed.get_expected("ratios")
    return _make_evidence(observed, is_match(observed.ratios, ratios / ratios.sum()), "ratios")


@_register_mistake(
    "mean_not_restored",
    "The mean was not added back. The reconstruction is scores @ V.T + mean.",
    _PROJECTION,
)
def _match_missing_mean(observed: Observation) -> Evidence | None:
    centered = observed.get_expected("reconstruction") - observed.probe.mean
    return _make_evidence(observed, is_match(observed.reconstruction, centered), "reconstruction")


@_register_mistake(
    "new_rows_recentered",
    "New rows are centred on their own mean. Store the mean in fit, and subtract that one.",
    _SCORES,
)
def _match_batch_mean(observed: Observation) -> Evidence | None:
    rows = observed.probe.X[:2]
    actual, expected = get_or_none(lambda: observed.trial.transform(rows)), observed.scores
    if expected is None or not is_match(actual, expected[:2] - expected[:2].mean(axis=0)):
        return None
    return Evidence("transform(X[:2])", expected[:2], actual)


@_register_mistake(
    "input_modified",
    "The caller's X was overwritten. Write X = X - mean, not X -= mean.",
    _CENTERING,
)
def _match_overwritten_input(observed: Observation) -> Evidence | None:
    probe, X = observed.probe, observed.probe.X.copy()
    get_or_none(lambda: observed.interface.fit(X, probe.k).scores())
    return None if np.array_equal(X, probe.X) else Evidence("X after the call", probe.X, X)


def _match_other_input(observed: Observation, data: Array, input_suffix: str) -> Evidence | None:
    """Evidence that the probe's result is right, and that the one for `data` is not."""
    if observed.find_wrong_output():
        return None
    variant = Observation(observed.interface, observed.probe, data)
    if data.dtype.kind == "f":  # The data are shifted, so only the reconstruction may differ.
        variant.reconstruction = None
    evidence = _make_evidence(variant, True)
    return evidence and evidence._replace(input_suffix=input_suffix)


@_register_mistake(
    "integer_overflow",
    "Arithmetic on integer input overflows. Convert X to float before subtracting or multiplying.",
    _CENTERING,
)
def _match_overflow(observed: Observation) -> Evidence | None:
    X, error_function = observed.probe.X, observed.interface.error_function
    if error_function:
        pixels, expected = X.astype("uint8"), np.sum((X - X[::-1]) ** 2)
        actual = get_or_none(lambda: error_function(pixels, pixels[::-1]))
        if is_match(get_or_none(lambda: error_function(X, X[::-1])), expected) and not (
            actual is None or is_match(actual, expected)
        ):
            return Evidence("reconstruct_error(X, X[::-1])", expected, actual, '.astype("uint8")')
    narrow, wide = (
        _match_other_input(observed, X.astype(dtype), f'.astype("{dtype}")')
        for dtype in ("uint8", "int64")
    )
    # Truncation affects both types alike, and dividing pixels by 255 is no overflow.
    if not narrow or (wide and is_match(narrow.actual, wide.actual)):
        return None
    variances = Observation(observed.interface, observed.probe, X.astype("uint8")).variances
    is_rescaled = is_match(variances, observed.get_expected("variances") / 255**2)
    return None if is_rescaled else narrow


@_register_mistake(
    "low_precision",
    "The result for float64 data has only about float32 accuracy. Look for a cast to float32, "
    "rounding, an added epsilon, or an iteration that stops early.",
    ("floating-point", "residual_is_backward_error"),
)
def _match_low_precision(observed: Observation) -> Evidence | None:
    name = observed.find_wrong_output(1e-10)
    if not name or observed.find_wrong_output():
        return None
    error = getattr(observed, name) - observed.get_expected(name)
    return Evidence(f"error of {name}", np.zeros_like(error), error)


@_register_mistake(
    "unstable_at_large_offset",
    "The result is right near the origin, but loses its digits when the mean is large. Centre X "
    "in float64 before forming X.T @ X; subtracting the mean's outer product afterwards cancels.",
    _SHIFT,
)
def _match_cancellation(observed: Observation) -> Evidence | None:
    return _match_other_input(observed, observed.probe.X + _LARGE_OFFSET, " + 1e9")


@_register_mistake(
    "not_orthonormal",
    "The components are not orthonormal where eigenvalues are zero or tied. np.linalg.eig does "
    "not ensure that, nor does rescaling the vectors of X @ X.T. Use eigh on X.T @ X, or svd.",
    _PROJECTION,
)
def _match_degenerate_basis(observed: Observation) -> Evidence | None:
    probe = observed.probe
    if observed.find_wrong_output() or observed.interface.infers_components or probe.d < 3:
        return None
    rows, k = [0, 1, 0], 3  # The rank is 1, so that two of the k eigenvalues are 0.
    V = get_or_none(lambda: np.asarray(observed.interface.fit(probe.X[rows], k).components))
    if np.shape(V) != (k, probe.d) or is_match(V @ V.T, np.eye(k)):
        return None
    gram = np.real_if_close(V @ V.T)
    return Evidence("components @ components.T", np.eye(k), gram, f"[{rows}]", k)
