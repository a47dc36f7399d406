"""The choice of k, for every solver and for truncation."""

from typing import Any, NamedTuple, Self

import numpy as np

from pca._core.tolerances import ABSOLUTE_TOLERANCE, EPSILON
from pca._core.types import Array
from pca._core.validation import check_component_count, check_number


class RankCriterion(NamedTuple):
    """At most one of a count, an explained variance ratio and an RMSE."""

    k: int | None = None
    variance: float | None = None
    rmse: float | None = None

    @classmethod
    def from_arguments(cls, k: Any, variance: Any, rmse: Any) -> Self:
        if (k is not None) + (variance is not None) + (rmse is not None) > 1:
            raise ValueError("Give at most one of k, variance and rmse: each decides the others.")
        if variance is not None and not 0 < (variance := check_number(variance, "variance")) <= 1:
            raise ValueError(f"variance is a fraction in (0, 1], such as 0.95, not {variance:g}.")
        if rmse is not None and not 0 <= (rmse := check_number(rmse, "rmse")) < np.inf:
            raise ValueError(f"rmse must be finite and 0 or more, not {rmse:g}.")
        return cls(None if k is None else check_component_count(k), variance, rmse)

    @property
    def is_count(self) -> bool:
        return self.variance is None and self.rmse is None

    @property
    def is_lossless(self) -> bool:
        """Whether it asks for all of the variance, and so for the numerical rank."""
        return self.variance == 1 or self.rmse == 0

    def compute_max_discarded_sum(self, total: float, n_samples: float, scale: float) -> float:
        """The limit on Σ discarded σ², in units of ``scale``, if Σσ² is ``total``."""
        # The tolerances let a ratio or an RMSE that was read from a model select that model's k.
        if self.variance is not None:
            return (1 - self.variance + min(1 - self.variance, 64 * EPSILON)) * total
        rmse = (self.rmse or 0.0) / scale
        return rmse * rmse * n_samples * (1 + 1e-12)

    def select_rank(self, eigenvalues: Array, max_discarded_sum: float, tail_sum: float = 0) -> int:
        """How many leading eigenvalues to keep: one more than there are, if they are too few."""
        if self.k is not None:
            return self.k
        threshold = ABSOLUTE_TOLERANCE**2 * eigenvalues.max(initial=0)
        nonzero_count = int(np.count_nonzero(eigenvalues > threshold))
        rank = int(np.count_nonzero(sum_discarded(eigenvalues, tail_sum) > max_discarded_sum))
        return rank if nonzero_count == len(eigenvalues) else min(rank, nonzero_count)


def sum_discarded(eigenvalues: Array, tail_sum: float) -> Array:
    """The sum discarded by keeping 0, 1, … eigenvalues, added from the smallest upwards."""
    return np.cumsum(np.append(eigenvalues, tail_sum)[::-1])[::-1]
