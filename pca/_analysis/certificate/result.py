"""What `Model.verify` returns."""

from dataclasses import dataclass

from pca._core.formatting import Table, Tabular, format_count
from pca._core.types import Array, Frozen


@dataclass(frozen=True)
class Check:
    """A measured discrepancy. Its bound is the contract's tolerance plus its own uncertainty."""

    name: str
    value: float
    bound: float
    theorem: str
    """Its name in :mod:`proofs`: see ``python -m proofs show NAME``."""

    @property
    def ok(self) -> bool:
        """Whether the value is within the bound."""
        return self.value <= self.bound


@dataclass(frozen=True, eq=False, repr=False)
class Certificate(Frozen, Tabular):
    """The result of :meth:`Model.verify`. It is true if every check holds.

    The intervals describe the data, centred, scaled and weighted in exact arithmetic. They hold
    whether or not the model is right.
    """

    checks: tuple[Check, ...]
    """Each with ``name``, ``value``, ``bound``, ``theorem`` and ``ok``."""
    singular_value_bounds: Array
    """A lower and an upper bound on each of the k largest exact singular values, (k, 2)."""
    squared_error_bounds: Array
    """A lower and an upper bound on the exact sum of the discarded σ², (2,)."""
    angle_bounds: Array
    """A bound on the sine of each component's angle to the exact one, (k,). It is 1 at a tie."""
    is_rigorous: bool
    """False if the bounds rest on random vectors, and fail with a probability under 1e-12."""
    guaranteed_digits: int
    """The largest m for which the model's singular values and squared error are within a relative
    10⁻ᵐ of the exact ones. Values that the bounds cannot distinguish from 0 are left out."""

    @property
    def ok(self) -> bool:
        """Whether every check holds."""
        return all(check.ok for check in self.checks)

    def __bool__(self) -> bool:
        return self.ok

    def _create_table(self) -> Table:
        rows = [
            [c.name, f"{c.value:.1e}", f"{c.bound:.1e}", "ok" if c.ok else "FAILED", c.theorem]
            for c in self.checks
        ]
        title = "Certificate: " + ("every check holds" if self.ok else "FAILED")
        note = (
            f"Singular values and squared error: {format_count(self.guaranteed_digits, 'digit')} "
            f"guaranteed{'' if self.is_rigorous else ', with a failure probability under 1e-12'}."
        )
        return Table(title, ["check", "value", "bound", "", "theorem"], rows, note)
