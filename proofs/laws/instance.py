"""A theorem's own statement, evaluated on an implementation's output."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from proofs.evaluation import Valuation
from proofs.kernel import Claim
from proofs.laws.assertions import assert_close, make_violation
from proofs.printing import text
from proofs.theorems import THEOREMS

Side = Literal["left", "right"]


class TheoremInstance:
    """A theorem with arrays for its variables. Claims are numbered as `proofs show` lists them."""

    def __init__(self, name: str, **values: ArrayLike) -> None:
        self.name, self._theorem = name, THEOREMS[name]
        self._valuation = Valuation([*self._theorem.statement, *self._theorem.hypotheses], values)

    def assert_conclusions(self, *indices: int, tolerance: float, expected: Side = "right") -> None:
        """Require these conclusions, or all. A failure shows the other side as the actual value."""
        statement = self._theorem.statement
        for claim in [statement[index] for index in indices] or statement:
            self._assert_claim(claim, tolerance, expected)

    def assert_hypothesis(self, index: int, tolerance: float) -> None:
        """Require a hypothesis that it is the implementation's job to meet."""
        self._assert_claim(self._theorem.hypotheses[index], tolerance, "right")

    def assert_output(
        self, output_name: str, actual: ArrayLike, side: Side, tolerance: float
    ) -> None:
        """Require that an output is one side of the first conclusion."""
        claim = self._theorem.statement[0]
        term = getattr(claim, side)
        expected = self._valuation.value(term)
        assert_close(
            f"{output_name} must be {text(term)}", actual, expected, tolerance, theorem=self.name
        )

    def _assert_claim(self, claim: Claim, tolerance: float, side: Side) -> None:
        error = self._valuation.violation(claim)
        if not error <= tolerance:
            sides = [self._valuation.value(term) for term in (claim.left, claim.right)]
            actual, expected = sides if side == "right" else sides[::-1]
            if claim.relation == "descending":
                actual, expected = actual.diagonal(), np.sort(actual.diagonal())[::-1]
            raise make_violation(
                f"{text(claim)} fails", actual, expected, error, tolerance, theorem=self.name
            )
