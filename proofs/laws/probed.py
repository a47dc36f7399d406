"""The adapter for any function or class, built from one call on the probe."""

from functools import partial
from typing import Any

import numpy as np

from proofs.laws.assertions import Array, compute_norm
from proofs.laws.calling import Caller, Result, Signature, get_member
from proofs.laws.interfaces import (
    Fit,
    Interface,
    UnknownInterfaceError,
    require_feature,
    validate_output,
)
from proofs.laws.methods import find_methods
from proofs.laws.outputs import list_outputs
from proofs.laws.probe import RECOGNITION_PROBE as PROBE
from proofs.laws.recognition import assign_roles
from proofs.laws.reference import Reference

_METHOD_DESCRIPTIONS = {
    "transform": "transform",
    "inverse": "inverse transform",
    "round_trip": "reconstruction",
}


class ProbedInterface(Interface):
    """Roles are fixed by the probe. Every later fit is read in the same way, right or wrong."""

    def __init__(self, caller: Caller, result: Result) -> None:
        super().__init__(caller.target)
        self._caller = caller
        outputs = list_outputs(caller, result, PROBE.k)
        self._methods = find_methods(
            result.model, caller.convert_input(PROBE.X), needs_k=not caller.accepts_k
        )
        transform = self._methods.get("transform")
        self._accepts_k = caller.accepts_k or bool(transform and transform.signature.accepts("k"))
        self._bindings = assign_roles(outputs, self._accepts_k, bool(transform))
        has_scores = bool(transform) or "scores" in self._bindings
        if not (has_scores or "components" in self._bindings):
            shapes = ", ".join(f"{output.label} {output.value.shape}" for output in outputs[:5])
            raise UnknownInterfaceError(
                f"for X of shape {PROBE.X.shape} and k = {PROBE.k}, it gave neither scores nor "
                f"components. Its arrays: {shapes or 'none'}"
            )
        # All d components may be returned beside k scores, but k must not be ignored.
        self._truncated_roles = {
            role
            for role, binding in self._bindings.items()
            if role not in ("mean", "reconstruction")
            and binding.width == PROBE.d
            and not (self._accepts_k and role == ("scores" if has_scores else "components"))
        }
        self.infers_components = "components" not in self._bindings and not transform
        self.name = "class" if caller.is_constructor else "function"
        if not caller.is_constructor and transform and hasattr(result.model, "components"):
            self.min_components = 0  # as in `pca.fit`

        labels = {binding.output.label: binding.description for binding in self._bindings.values()}
        self.recognized = {o.label: labels[o.label] for o in outputs if o.label in labels} | {
            f".{method.name}()": _METHOD_DESCRIPTIONS[role]
            for role, method in self._methods.items()
        }
        self.unchecked = [
            output.label
            for output in outputs
            if output.label not in labels
            and (not output.is_attribute or (output.value.ndim and output.name[0] != "_"))
        ]

    def fit(self, X: Array, k: int) -> Fit:
        return self._make_fit(X, k)

    def _make_fit(self, X: Array, k: int, whiten: bool = False, model: Any = None) -> Fit:
        caller, original = self._caller, X.copy()
        result = caller.call(X, k, whiten, model)
        # A fit that overwrites X violates one law. The others get the original values.
        rows = X if np.array_equal(X, original) else original

        def read_output(role: str, truncate: bool = True) -> Any:
            if not (binding := self._bindings.get(role)):
                return None
            values = binding.convert(np.array(binding.output.get_value(result, k), ndmin=1), len(X))
            if not (truncate and role in self._truncated_roles):
                return values
            return values[..., :k] if role == "scores" else values[:k]

        def transform_rows(rows: Array, truncate: bool = True) -> Any:
            data = caller.convert_input(rows)
            scores = self._methods["transform"].call(result.model, data, k, whiten)
            return np.asarray(scores)[..., :k] if truncate and not self._accepts_k else scores

        def invert_scores(scores: Array) -> Any:
            if not self._accepts_k:  # The discarded scores are 0.
                width = np.shape(get_scores(truncate=False))[1]
                scores = np.pad(scores, ((0, 0), (0, width - k)))
            return self._methods["inverse"].call(result.model, scores, k, whiten)

        def get_scores(truncate: bool = True) -> Any:
            if "transform" in self._methods and (whiten or "scores" not in self._bindings):
                return transform_rows(rows, truncate)
            return require_feature(read_output("scores", truncate), "scores")

        def get_reconstruction() -> Any:
            if method := self._methods.get("round_trip"):
                return method.call(result.model, caller.convert_input(original.copy()), k)
            return read_output("reconstruction")

        def call_fit_transform() -> Any:
            method = get_member(result.model, "fit_transform")
            signature = Signature.from_callable(method, needs_data=True, needs_k=False)
            scores = signature.call(method, caller.convert_input(original.copy()), k)
            return scores if self._accepts_k else np.asarray(scores)[..., :k]

        if "components" in self._bindings:
            components = read_output("components")
        elif whiten:
            components = self.fit(original.copy(), k).components
        elif "transform" in self._methods:
            components = _measure_linear_map(transform_rows, original, k)
        else:
            components = _infer_components(get_scores(), original, k)

        transform = self._methods.get("transform")
        has_whiten = caller.signature.has_whiten or (transform and transform.signature.has_whiten)
        has_reconstruction = "round_trip" in self._methods or "reconstruction" in self._bindings
        can_refit = caller.method_name and not caller.signature.accepts("data")
        has_fit_transform = caller.method_name == "fit" and hasattr(result.model, "fit_transform")
        squared_error = getattr(result.model, "squared_error", None)
        return Fit(
            components,
            scores=get_scores,
            inverse=invert_scores if "inverse" in self._methods else None,
            transform=transform_rows if transform else None,
            reconstruction=get_reconstruction if has_reconstruction else None,
            mean=read_output("mean"),
            variances=read_output("variances"),
            singular_values=read_output("singular_values"),
            variance_ratios=read_output("variance_ratios"),
            whitened=(lambda: self._make_fit(original.copy(), k, True)) if has_whiten else None,
            fit_transform=call_fit_transform if has_fit_transform else None,
            refit=partial(self._make_fit, k=k, model=result.model) if can_refit else None,
            predicted_error=squared_error if self.min_components == 0 else None,
        )


def _measure_linear_map(transform: Any, X: Array, k: int) -> Array:
    """The components that `transform` applies, from its values on the axes and the origin."""
    d, step = X.shape[1], compute_norm(X.astype(float)) or 1  # so large that the mean cannot cancel
    images = validate_output("the scores", transform(step * np.eye(d + 1, d)), d + 1, k)
    return np.asarray((images[:-1] - images[-1]).T / step)


def _infer_components(scores: Any, X: Array, k: int) -> Array:
    """The orthonormal V with YV = Z, if there is one: YᵀZ = VΣ², so V is its QR factor."""
    Q, R = np.linalg.qr(Reference(X).Y.T @ validate_output("the scores", scores, len(X), k))
    return np.asarray((Q * np.where(R.diagonal() < 0, -1, 1)).T)
