"""Assign roles to a target's outputs by shape, value and name.

A value can only widen what is accepted where the name allows it. An output whose name or shape
implies a role keeps that role even if its value is wrong, so that the laws report the fault.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from proofs.laws.assertions import Array
from proofs.laws.outputs import DOCUMENTED_NAMES, Output
from proofs.laws.probe import RECOGNITION_PROBE as PROBE
from proofs.laws.probe import is_match, match_columns

#: Converts an output, given the row count n, to the form that `Fit` holds.
type Converter = Callable[[Array, int], Array]


@dataclass(frozen=True)
class Binding:
    """An output in a role, which is a field of `Fit`. `width` counts its components."""

    output: Output
    role: str
    description: str
    convert: Converter
    width: int
    is_named: bool
    is_correct: bool

    @property
    def priority(self) -> tuple[bool, ...]:
        """Among outputs in one role, the truncated one is the answer, and a wrong one is tested."""
        return (
            self.output.name in DOCUMENTED_NAMES,
            self.width != PROBE.d,
            self.is_named and not self.is_correct,
            self.is_correct,
        )


class _Meaning(NamedTuple):
    role: str
    values: list[Array]
    convert: Converter = lambda values, n: values


_EIGENVALUES = PROBE.singular_values**2
_VARIANCES = [_EIGENVALUES / (PROBE.n - 1), _EIGENVALUES / PROBE.n]
_RATIOS = _EIGENVALUES / _EIGENVALUES.sum()
_MEANINGS = {
    "variances": _Meaning("variances", _VARIANCES),
    "scatter eigenvalues": _Meaning("variances", [_EIGENVALUES], lambda v, n: v / (n - 1)),
    "standard deviations": _Meaning("variances", list(np.sqrt(_VARIANCES)), lambda v, n: v * v),
    "singular values": _Meaning("singular_values", [PROBE.singular_values]),
    "variance ratios": _Meaning("variance_ratios", [_RATIOS]),
    "percentages": _Meaning("variance_ratios", [100 * _RATIOS], lambda v, n: v / 100),
    "cumulative ratios": _Meaning(
        "variance_ratios", [_RATIOS.cumsum()], lambda v, n: np.diff(v, prepend=0)
    ),
    "cumulative percentages": _Meaning(
        "variance_ratios", [100 * _RATIOS.cumsum()], lambda v, n: np.diff(v, prepend=0) / 100
    ),
    "mean": _Meaning("mean", [PROBE.mean]),
}
_RATIO_MEANINGS = [name for name in _MEANINGS if _MEANINGS[name].role == "variance_ratios"]
#: The meanings that a vector's name allows, by the first pattern found. The first is the default.
_VECTOR_NAMES = {
    r"^explained_variance_$": ["variances"],
    r"^explained_variance_ratio_?$": ["variance ratios"],
    r"err|loss|mse|resid|noise|weight": [],
    r"cum": ["cumulative ratios", "cumulative percentages"],
    r"ratio|percent|pct|proportion|frac|share|evr|pve": _RATIO_MEANINGS,
    r"singular": ["singular values"],
    r"expl.*var|var.*expl": ["variances", *_RATIO_MEANINGS],
    r"eig|^e?vals$|lambda": ["variances", "scatter eigenvalues"],
    r"var": ["variances"],
    r"mean|^_?mu_?$|avg|average|cent(er|re)": ["mean"],
}
_COMPONENTS_NAME = re.compile(r"component|vec|basis|axes|direction|^_?(w|v|vt|vh|pcs?)_?$")
_SCORES_NAME = re.compile(r"score|project|transform|reduced|latent|embed|component|^z_?$")
_RECONSTRUCTION_NAME = re.compile(r"rec|approx|hat|restor")
#: Correct outputs that are parallel to the scores or components, but scaled differently.
_RESCALED_NAME = re.compile(r"loading|white|left|^_?u_?k?_?$")


def assign_roles(outputs: list[Output], accepts_k: bool, has_transform: bool) -> dict[str, Binding]:
    """Choose at most one output for each role."""
    bindings = [binding for output in outputs if (binding := _bind_output(output, accepts_k))]
    has_scores = has_transform or any(binding.role == "scores" for binding in bindings)
    return {
        binding.role: binding
        for binding in sorted(bindings, key=lambda binding: binding.priority)
        if not _is_internal(binding, has_transform, has_scores)
    }


def _is_internal(binding: Binding, has_transform: bool, has_scores: bool) -> bool:
    """Whether an attribute is an intermediate result, such as the raw output of `eigh`."""
    output = binding.output
    if not output.is_attribute or binding.is_correct or output.name in DOCUMENTED_NAMES:
        return False
    value = binding.convert(output.value, PROBE.n)
    if not binding.is_named:
        return has_transform or value.ndim == 1
    if binding.role == "components" and binding.width == PROBE.d:
        return has_scores and match_columns(value.T, PROBE.V) is not None
    return "eig" in output.name.lower() and any(
        is_match(np.sort(value)[::-1], spectrum) for spectrum in (_EIGENVALUES, *_VARIANCES)
    )


def _bind_output(output: Output, accepts_k: bool) -> Binding | None:
    value = output.value
    is_index = value.dtype.kind in "iu" and output.name not in DOCUMENTED_NAMES and value.ndim < 2
    if value.ndim == 0 and output.name in DOCUMENTED_NAMES and output.name.endswith("_"):
        return _bind_vector(output, np.ravel)
    if value.ndim not in (1, 2) or value.size == 0 or is_index:
        return None
    if value.ndim == 1 or value.shape in ((1, PROBE.d), (PROBE.d, 1)):
        return _bind_vector(output, np.ravel)
    if len(value) == len(value.T) and is_match(value, np.diag(value.diagonal())):
        is_components = _COMPONENTS_NAME.search(output.name.lower())
        return _bind_components(output) if is_components else _bind_vector(output, np.diagonal)
    if PROBE.n in value.shape:
        return _bind_rows(output, accepts_k)
    return _bind_components(output) if PROBE.d in value.shape else None


def _bind_vector(output: Output, flatten: Callable[[Array], Array]) -> Binding | None:
    vector, name = flatten(output.value), output.name.lower()
    if len(vector) > PROBE.d and output.name not in DOCUMENTED_NAMES:
        return None
    allowed = next((v for p, v in _VECTOR_NAMES.items() if re.search(p, name)), None)
    matches = [
        description
        for description in (_MEANINGS if allowed is None else allowed)
        if any(is_match(vector, values[: len(vector)]) for values in _MEANINGS[description].values)
    ]
    column_variances = [PROBE.Y.var(axis=0, ddof=ddof) for ddof in (0, 1)]
    is_scale = any(is_match(vector, v**power) for v in column_variances for power in (0, 0.5, 1))
    # Column variances are a legitimate attribute, but not what is returned as "variances".
    is_answer = re.search("expl|eig|mean", name) or (allowed and not output.is_attribute)
    if allowed == [] or (is_scale and not is_answer):
        return None
    is_monotonic = abs(np.sign(np.diff(vector)).sum()) == len(vector) - 1
    default = "mean" if len(vector) == PROBE.d and not is_monotonic else "variances"
    description = (matches or allowed or [default])[0]
    role, _, convert = _MEANINGS[description]
    return Binding(
        output,
        role,
        description,
        lambda values, n: convert(flatten(values), n),
        len(vector),
        is_named=allowed is not None,
        is_correct=bool(matches),
    )


def _bind_rows(output: Output, accepts_k: bool) -> Binding | None:
    """Scores or a reconstruction: a matrix with one row, or one column, for each row of X."""
    name, is_transposed = output.name.lower(), len(output.value) != PROBE.n
    convert = _make_transposer(is_transposed)
    value, scores = convert(output.value, PROBE.n), PROBE.Y @ PROBE.V
    width = value.shape[1]
    if width > PROBE.d or (_RESCALED_NAME.search(name) and match_columns(value, scores)):
        return None
    if width == PROBE.d and not match_columns(value, scores):
        is_named = bool(_RECONSTRUCTION_NAME.search(name))
        inputs = (PROBE.X, PROBE.Y, PROBE.standardized)
        if not (is_named and accepts_k) and any(is_match(value, rows) for rows in inputs):
            return None
        if accepts_k:
            V = PROBE.V[:, : PROBE.k]
            is_correct = is_match(value, PROBE.Y @ V @ V.T + PROBE.mean)
            role = "reconstruction"
            return Binding(output, role, role, convert, width, is_named, is_correct)
    is_correct = is_match(abs(value), abs(scores[:, :width]))
    description = "scores, transposed" if is_transposed else "scores"
    is_named = bool(_SCORES_NAME.search(name))
    return Binding(output, "scores", description, convert, width, is_named, is_correct)


def _bind_components(output: Output) -> Binding | None:
    value, name = output.value, output.name.lower()
    is_named = bool(_COMPONENTS_NAME.search(name))
    if value.shape == (PROBE.d, PROBE.d):
        if is_match(value, value.T) and not is_named:  # a covariance or projection matrix
            return None
        is_columns = _measure_coupling(value) <= _measure_coupling(value.T)
    else:
        is_columns = len(value) == PROBE.d
    V = value if is_columns else value.T
    is_correct = is_match(abs(V), abs(PROBE.V[:, : V.shape[1]]))
    has_unit_length = is_match(np.linalg.norm(V, axis=0), np.ones(V.shape[1]))
    if _RESCALED_NAME.search(name) and match_columns(V, PROBE.V) and not has_unit_length:
        return None
    description = f"components as {'columns' if is_columns else 'rows'}"
    convert = _make_transposer(is_columns)
    return Binding(output, "components", description, convert, V.shape[1], is_named, is_correct)


def _measure_coupling(V: Array) -> float:
    """How far the columns of V are from diagonalizing the probe, however it was preprocessed."""
    scatters = [(A @ V).T @ (A @ V) for A in (PROBE.Y, PROBE.X, PROBE.standardized)]
    return min(float(np.abs(np.triu(S, 1)).sum() / (np.trace(S) or 1)) for S in scatters)


def _make_transposer(is_transposed: bool) -> Converter:
    return lambda values, n: values.T if is_transposed else values
