"""A target's outputs on one probe, beside the correct ones."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from proofs.laws.assertions import Array
from proofs.laws.interfaces import Interface, validate_output
from proofs.laws.planted import Case
from proofs.laws.probe import Probe, is_match
from proofs.laws.tolerance import BackwardStable
from proofs.laws.trial import Trial


def get_or_none(get_value: Callable[[], Any]) -> Any:
    """None for an output that is absent, malformed or raises: the laws report those."""
    try:
        return get_value()
    except Exception, SystemExit:
        return None


class Observation:
    """Each output is a float64 array or None. `data` replaces the probe's X, if given."""

    def __init__(self, interface: Interface, probe: Probe, data: Array | None = None) -> None:
        self.interface, self.probe = interface, probe
        n, d, k = probe.n, probe.d, probe.k
        trial = Trial(interface, BackwardStable, Case(n, d, k))
        trial = self.trial = trial.with_data(probe.X if data is None else data)
        self.components = get_or_none(lambda: trial.V.T)
        self.scores = get_or_none(lambda: trial.Z)
        self.reconstruction = get_or_none(lambda: trial.reconstruction)
        self.variances = get_or_none(lambda: validate_output("", trial.fit.variances, k))
        self.ratios = get_or_none(lambda: validate_output("", trial.fit.variance_ratios, k))

    @cached_property
    def score_directions(self) -> Array | None:
        """The W for which the scores are YW plus a constant row, by least squares."""
        return None if self.scores is None else np.linalg.lstsq(self.probe.Y, self.scores)[0]

    @property
    def bases(self) -> list[Array]:
        """The components as columns: as reported, and as the scores imply."""
        is_reported = self.components is not None and not self.interface.infers_components
        reported = [self.components.T] if is_reported else []
        return reported + ([] if self.score_directions is None else [self.score_directions])

    def get_expected(self, output_name: str) -> Array:
        """The correct value of an output, with the target's signs."""
        probe, V = self.probe, self.probe.V[:, : self.probe.k]
        if self.bases:
            V = V * np.where((V * self.bases[0]).sum(axis=0) < 0, -1, 1)
        eigenvalues = probe.singular_values**2
        outputs: dict[str, Array] = {
            "components": V.T,
            "scores": probe.Y @ V,
            "reconstruction": probe.Y @ V @ V.T + probe.mean,
            "variances": eigenvalues[: probe.k] / (probe.n - 1),
            "ratios": eigenvalues[: probe.k] / eigenvalues.sum(),
        }
        return outputs[output_name]

    def find_wrong_output(self, tolerance: float = 1e-4) -> str | None:
        """The name of the first output whose relative error exceeds `tolerance`."""
        names = ["components", "scores", "variances", "ratios", "reconstruction"]
        for name in names[self.interface.infers_components :]:
            actual, expected = getattr(self, name), self.get_expected(name)
            factors = (1, 1 - 1 / self.probe.n) if name == "variances" else (1,)
            if actual is not None and not any(
                is_match(actual, factor * expected, tolerance) for factor in factors
            ):
                return name
        return None
