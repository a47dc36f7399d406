"""The form in which laws see an implementation, and the adapters for the two exercises."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from proofs.laws.assertions import Array, NotApplicable, ShapeViolation, Violation, format_array
from proofs.laws.calling import unwrap_partial


class UnknownInterfaceError(TypeError):
    """The target is not an implementation that the laws can call."""


def require_feature[T](feature: T | None, feature_name: str) -> T:
    if feature is None:
        raise NotApplicable(f"it has no {feature_name}")
    return feature


def validate_output(name: str, value: Any, *shape: int) -> Array:
    """A float64 copy of an output, which must be real, finite and of this shape."""
    array = np.asarray(value)
    if array.dtype.kind == "c" and not array.imag.any():  # `np.linalg.eig` returns these.
        array = array.real
    if array.dtype.kind not in "fiu":
        actual_type = "None" if value is None else str(array.dtype)
        raise Violation(f"{name} must be real", expected="real numbers", actual=actual_type)
    if array.shape != shape:
        raise ShapeViolation(name, shape, array.shape)
    if not np.isfinite(array).all():
        raise Violation(
            f"{name} must be finite", expected="finite numbers", actual=format_array(array)
        )
    return array.astype(np.float64)


@dataclass
class Fit:
    """What an implementation returned, unchecked, with components as rows. None: absent."""

    components: Any
    scores: Callable[[], Any]
    inverse: Callable[[Array], Any] | None
    transform: Callable[[Array], Any] | None = None
    #: Of the fitted rows, if it is an output of its own.
    reconstruction: Callable[[], Any] | None = None
    mean: Any = None
    variances: Any = None
    singular_values: Any = None
    variance_ratios: Any = None
    whitened: Callable[[], Fit] | None = None
    fit_transform: Callable[[], Any] | None = None
    refit: Callable[[Array], Fit] | None = None
    predicted_error: Callable[[], Any] | None = None
    measured_error: Callable[[], Any] | None = None


class Interface:
    """An implementation. This base fits nothing, which suits a lone `svd_from_eigh`."""

    name = "svd_from_eigh(eigenvalues, Q)"
    min_components = 1
    #: Whether `transform` receives the mean as one vector, and so with its rounding error.
    rounds_mean = False
    #: Whether the components are inferred from the scores, which are the only evidence of them.
    infers_components = False
    error_function: Callable[[Array, Array], Any] | None = None

    def __init__(self, target: Any) -> None:
        self.target = target
        #: The meaning of each output by its label, and the labels of outputs that no law reads.
        self.recognized: dict[str, str] = {}
        self.unchecked: list[str] = []
        self.module = str(getattr(unwrap_partial(target), "__module__", ""))

    def fit(self, X: Array, k: int) -> Fit:
        raise NotApplicable("it has no fit")

    def get_max_components(self, rows: int, columns: int) -> int:
        return min(rows, columns)

    @property
    def svd_from_eigh(self) -> Any:
        return (
            self.target if type(self) is Interface else self.find_module_function("svd_from_eigh")
        )

    def find_module_function(self, name: str) -> Any:
        """A function from the target's module, or from its package if that module is private."""
        return getattr(sys.modules.get(self.module.partition("._")[0]), name, None)

    @cached_property
    def divides_by_n(self) -> bool:
        """Detected once, on data whose first variance is 18/3 or 18/4; then required always."""
        variances = self.fit(np.array([[3.0, 0], [-3, 0], [0, 1], [0, -1]]), 1).variances
        return variances is not None and bool(np.isclose(np.max(np.real(variances)), 18 / 4))


class DigitsExercise(Interface):
    name = "digits exercise"

    def __init__(self, target: Any) -> None:
        super().__init__(target)
        self.error_function = self.find_module_function("reconstruct_error")

    def fit(self, X: Array, k: int) -> Fit:
        model = self.target(X, k)

        def compute_error() -> Any:
            return self.find_module_function("reconstruct_error")(
                X, model.reconstruction(model.get_reduced())
            )

        return Fit(
            validate_output("Up", model.Up, X.shape[1], k).T,
            scores=model.get_reduced,
            inverse=model.reconstruction,
            fit_transform=lambda: model.Xp,
            measured_error=compute_error if self.error_function else None,
        )


class FacesExercise(Interface):
    name = "faces exercise"
    min_components = 0
    rounds_mean = True

    def get_max_components(self, rows: int, columns: int) -> int:
        return columns

    def fit(self, X: Array, k: int) -> Fit:
        basis, eigenvalues, mu = self.target(X)
        rows, d = X.shape
        kept_components = validate_output("the components", basis, d, d)[:, :k]

        def bind_basis(name: str) -> Callable[[Array], Any] | None:
            function = self.find_module_function(name)
            return (lambda values: function(values, kept_components, mu)) if function else None

        transform = bind_basis("transform_to_latent_space")
        rmse = bind_basis("reconstruction_error")
        return Fit(
            kept_components.T,
            scores=lambda: require_feature(transform, "transform_to_latent_space")(X),
            inverse=bind_basis("transform_from_latent_space"),
            transform=transform,
            mean=np.ravel(mu),
            variances=validate_output("the eigenvalues", eigenvalues, d)[:k],
            measured_error=(lambda: rows * rmse(X) ** 2) if rmse else None,
        )
