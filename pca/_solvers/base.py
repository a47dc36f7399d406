"""The `Solver` protocol, with its input and its result."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, Protocol

import numpy as np

from pca._core.rank import RankCriterion
from pca._core.tolerances import Contract
from pca._core.types import Array
from pca._linalg.lanczos import Eigenpairs, EigenRequest
from pca._operators.dense import CenteredOperator
from pca._operators.problem import OperatorCost, Problem
from pca._operators.statistics import ColumnStatistics, compute_column_statistics
from pca._solvers.spectrum import Spectrum


class Status(Enum):
    CONVERGED = auto()
    NOT_APPLICABLE = auto()
    NOT_CONVERGED = auto()
    INACCURATE = auto()


class SolverResult(NamedTuple):
    status: Status
    pass_count: int  # over the data, since the task began
    spectrum: Spectrum | None = None  # if converged, with the statistics that define its units
    statistics: ColumnStatistics | None = None


@dataclass
class Task:
    """One decomposition. Solvers work on Yᵀ if Y is wide, and share the first pass."""

    problem: Problem
    criterion: RankCriterion
    contract: Contract
    cost: OperatorCost = field(init=False)
    _statistics: ColumnStatistics | None = None

    def __post_init__(self) -> None:
        self.shape, self.cost = self.problem.source.shape, self.problem.estimate_cost()
        self.is_wide, self.dimension = self.shape[0] < self.shape[1], min(self.shape)

    def get_statistics(self, with_gram: bool = False) -> ColumnStatistics:
        if self._statistics is None:
            # The scales must be known before YYᵀ mixes the columns.
            with_gram &= not (self.is_wide and self.problem.scale)
            axis = int(self.is_wide) if with_gram else None
            self._statistics = compute_column_statistics(self.problem, axis)
        return self._statistics

    def orient(self, operator: CenteredOperator) -> CenteredOperator:
        return operator.T if self.is_wide else operator

    def get_max_discarded_sum(self, statistics: ColumnStatistics) -> float:
        n_samples, scale = statistics.problem.n_samples, statistics.scale_factor
        return self.criterion.compute_max_discarded_sum(statistics.total, n_samples, scale)

    def create_request(self, statistics: ColumnStatistics, max_k: int) -> EigenRequest:
        if self.criterion.k is not None:
            return EigenRequest(max(self.criterion.k, 1), statistics.total)
        return EigenRequest(max_k, statistics.total, 0, self.get_max_discarded_sum(statistics))

    def select_rank(self, statistics: ColumnStatistics, values: Array, tail_sum: float = 0) -> int:
        return self.criterion.select_rank(values, self.get_max_discarded_sum(statistics), tail_sum)

    def evaluate_pairs(
        self, statistics: ColumnStatistics, pairs: Eigenpairs
    ) -> tuple[Spectrum, int]:
        """The spectrum of the converged pairs, and the rank that the criterion needs."""
        converged_sum = pairs.values[: pairs.converged_count].sum()
        spectrum = Spectrum.from_partial(pairs, statistics.total - converged_sum)
        return spectrum, self.select_rank(statistics, spectrum.eigenvalues, spectrum.tail_sum)

    def select_spectrum(
        self, statistics: ColumnStatistics, values: Array, vectors: Array
    ) -> Spectrum:
        """What the criterion keeps of a complete set of eigenpairs."""
        values = np.maximum(values, 0)
        values[statistics.max_rank :] = 0
        return Spectrum.from_complete(values, vectors, self.select_rank(statistics, values))

    def reject(self, status: Status) -> SolverResult:
        return SolverResult(status, len(self.problem.source.passes))

    def accept(self, spectrum: Spectrum, statistics: ColumnStatistics) -> SolverResult:
        return SolverResult(Status.CONVERGED, len(self.problem.source.passes), spectrum, statistics)


class Solver(Protocol):
    def estimate_cost(self, task: Task) -> float:
        """In the units of `OperatorCost`, before any pass. Infinite if it should not be tried."""

    def solve(self, task: Task, max_cost: float) -> SolverResult:
        """An iterative solver stops near ``max_cost``, which the next solver would take."""
