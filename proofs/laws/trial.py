"""One fit of one matrix: its checked outputs, the reference solution, and the error bounds."""

from functools import cached_property
from typing import Any

import numpy as np

from proofs.laws.assertions import Array, compute_norm
from proofs.laws.interfaces import Fit, Interface, require_feature, validate_output
from proofs.laws.planted import Case
from proofs.laws.reference import Reference
from proofs.laws.tolerance import Tolerance


class Trial:
    """Outputs are fetched on first use, so a law fails only for those that it is about."""

    def __init__(self, interface: Interface, tolerance_class: type[Tolerance], case: Case) -> None:
        self.interface, self.tolerance_class, self.case = interface, tolerance_class, case
        self.data, self.k = case.data, case.k
        #: The variables that reproduce a failure, by name. Derived trials share it.
        self.inputs: dict[str, Any] = {"X": case.data, "k": case.k}
        #: The data and k on which the law's prerequisites must hold.
        self.baseline_input = case.data, case.k
        #: Remarks on a law that passes, for the report.
        self.notes: list[str] = []

    def with_data(self, data: Array, k: int | None = None) -> Trial:
        """A trial of the same implementation on other data, or with another k."""
        other = Trial(self.interface, self.tolerance_class, self.case)
        other.data, other.k, other.inputs = data, self.k if k is None else k, self.inputs
        return other

    def replace_input(self, data: Array, k: int) -> Trial:
        """Like `with_data`, and a failure reports `data` and `k` as its input."""
        self.inputs.update(X=data, k=k)
        return self.with_data(data, k)

    def with_all_components(self, data: Array) -> Trial:
        """With as many components as the implementation gives."""
        return self.with_data(data, self.interface.get_max_components(*data.shape))

    @property
    def n(self) -> int:
        return len(self.data)

    @property
    def d(self) -> int:
        return int(self.data.shape[1])

    @cached_property
    def reference(self) -> Reference:
        return Reference(self.data)

    @cached_property
    def bounds(self) -> Tolerance:
        bounds = self.tolerance_class(self.reference, self.k)
        if self.interface.rounds_mean:
            bounds.scores = bounds.data_error
        if self.interface.infers_components:
            # A residual r moves the inferred v by r/σ², and so Yv by r/σ, but by at most about √r.
            floor = np.sqrt(bounds.residual) or 1
            values = np.maximum(self.reference.singular_values[: self.k], floor)
            bounds.scores += 2 * compute_norm(bounds.residual / values)
        return bounds

    @cached_property
    def fit(self) -> Fit:
        return self.interface.fit(self.data.copy(), self.k)

    @cached_property
    def V(self) -> Array:
        """The components, as columns."""
        return validate_output("the components", self.fit.components, self.k, self.d).T

    @cached_property
    def Z(self) -> Array:
        return validate_output("the scores", self.fit.scores(), self.n, self.k)

    @cached_property
    def mean(self) -> Array:
        """As reported, or else the row whose scores are 0."""
        if self.fit.mean is None:
            return np.asarray(self.inverse_transform(np.zeros((self.n, self.k)))[0])
        return validate_output("the mean", self.fit.mean, self.d)

    @cached_property
    def reconstruction(self) -> Array:
        """As reported, or else the inverse transform of the scores."""
        if self.fit.reconstruction is None:
            return self.inverse_transform(self.Z)
        return validate_output("the reconstruction", self.fit.reconstruction(), self.n, self.d)

    @property
    def divisor(self) -> int:
        return self.n - (not (self.tolerance_class.may_divide_by_n and self.interface.divides_by_n))

    @cached_property
    def reported_eigenvalues(self) -> Array:
        variances = require_feature(self.fit.variances, "variances")
        return validate_output("the variances", variances, self.k) * self.divisor

    @cached_property
    def eigenvalues(self) -> Array:
        """σ² as reported, or else the true ones."""
        if self.fit.variances is None:
            return self.reference.singular_values[: self.k] ** 2
        return self.reported_eigenvalues

    @cached_property
    def S(self) -> Array:
        return np.diag(np.sqrt(np.maximum(self.eigenvalues, 0)))

    @cached_property
    def svd_factors(self) -> dict[str, Array]:
        """Values for a theorem's variables: the fit's own V₁ and S₁, and the true discarded S₂."""
        discarded = self.reference.singular_values[self.k : self.n]
        return {"Y": self.reference.Y, "V1": self.V, "S1": self.S, "S2": np.diag(discarded)}

    @cached_property
    def resolved_count(self) -> int:
        """The number of kept σ that exceed the error bound enough to be safe divisors."""
        error_bound = self.bounds.compute_scatter_bound(self.bounds.data_error)
        return int(
            np.count_nonzero(self.reference.singular_values[: self.k] ** 2 > 16 * error_bound)
        )

    def fit_whitened(self) -> Trial | None:
        """The whitening fit of the resolved components, if there are any."""
        require_feature(self.fit.whitened, "whitening")
        if not self.resolved_count:
            return None
        whitened = self.replace_input(self.data, self.resolved_count)
        whitened.fit = require_feature(whitened.fit.whitened, "whitening")()
        return whitened

    def transform(self, rows: Array) -> Array:
        transform = require_feature(self.fit.transform, "transform for new rows")
        return validate_output("the scores", transform(rows.copy()), len(rows), self.k)

    def inverse_transform(self, scores: Array) -> Array:
        inverse = require_feature(self.fit.inverse, "inverse transform")
        return validate_output("the reconstruction", inverse(scores.copy()), len(scores), self.d)
