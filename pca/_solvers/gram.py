"""The Gram solver: diagonalise YᵀY, or YYᵀ if that is smaller, and refine the small eigenvalues."""

from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass

import numpy as np

from pca._core import memory
from pca._core.reduction import MIN_THREADED_SIZE
from pca._core.threads import limit_blas_threads
from pca._core.tolerances import GRAM_ERROR
from pca._core.types import Array
from pca._linalg import lapack
from pca._linalg.blocks import multiply_thin
from pca._linalg.lanczos import ConvergenceError, Eigenpairs, EigenRequest, Lanczos
from pca._operators.statistics import ColumnStatistics
from pca._solvers import cost, refinement
from pca._solvers.base import SolverResult, Task
from pca._solvers.deflation import solve_with_deflation
from pca._solvers.duality import compute_components
from pca._solvers.spectrum import Spectrum

#: Estimates of the error in each kept eigenvalue, and in the sum of the others.
type ErrorEstimate = tuple[Array | float, float]


@dataclass(frozen=True)
class GramSolver:
    """Always converges. An option that is None is decided by the cost estimates."""

    use_lanczos: bool | None = None
    use_deflation: bool | None = None

    def estimate_cost(self, task: Task) -> float:
        if not memory.fits_in_memory(self._count_elements(task)):
            return float("inf")
        lanczos_cost = cost.estimate_gram_lanczos_cost(task.dimension, task.criterion.k)
        return task.cost.gram + min(cost.estimate_eigh_cost(task.dimension), lanczos_cost)

    def solve(self, task: Task, max_cost: float) -> SolverResult:
        if not memory.fits_in_memory(element_count := self._count_elements(task)):
            count = "enough" if task.criterion.k is None else f"{task.criterion.k:,}"
            memory.check_memory(
                element_count,
                "Finding {} components of a {:,} × {:,} matrix".format(count, *task.shape),
                "Ask for fewer, with a smaller k or variance, or a larger rmse.",
            )
        with limit_threads_between_passes(task):
            statistics = task.get_statistics(with_gram=True)
            return task.accept(self._solve_accurately(task, statistics), statistics)

    def compute_spectrum(
        self, task: Task, statistics: ColumnStatistics, gram: Array
    ) -> tuple[Eigenpairs, Spectrum]:
        """From the Gram matrix alone. The spectrum is complete unless Lanczos met the criterion."""
        pairs = self._compute_eigenpairs(
            task, gram, task.create_request(statistics, len(gram) // 2)
        )
        if pairs.probe_images is not None:
            spectrum, rank = task.evaluate_pairs(statistics, pairs)
            if rank <= pairs.converged_count or task.criterion.is_count:
                return pairs, spectrum.truncate(rank)
            pairs = _diagonalize(task, gram, len(gram))
        return pairs, task.select_spectrum(statistics, pairs.values, pairs.vectors)

    def _compute_eigenpairs(self, task: Task, gram: Array, request: EigenRequest) -> Eigenpairs:
        """The requested ones by Lanczos where that is cheaper, and otherwise all."""
        size, k = len(gram), request.k
        if self.use_lanczos or (self.use_lanczos is None and size >= cost.MIN_LANCZOS_DIMENSION):
            max_cost = float("inf") if self.use_lanczos else cost.estimate_eigh_cost(size)
            if request.max_tail_sum is not None:
                k = cost.find_max_k(
                    size, lambda k: cost.estimate_gram_lanczos_cost(size, k) > max_cost
                )
            lanczos_cost = cost.estimate_gram_lanczos_cost(size, k)
            if k and (max_matvecs := cost.compute_max_matvecs(lanczos_cost, max_cost, k)):
                # BLAS threads gain little here, and would spin afterwards.
                with limit_blas_threads(), suppress(ConvergenceError):
                    lanczos = Lanczos(size, task.contract, max_matvecs)
                    return lanczos.compute_eigenpairs(
                        lambda V: multiply_thin(V, gram.T), request._replace(k=k)
                    )
        return _diagonalize(task, gram, request.k)

    def _solve_accurately(self, task: Task, statistics: ColumnStatistics) -> Spectrum:
        k, gram, shift_error = task.criterion.k, statistics.gram, statistics.shift_error
        if gram is None:
            gram = task.orient(statistics.create_fast_operator()).compute_gram()
        pairs, spectrum = self.compute_spectrum(task, statistics, gram)
        if meets_contract(task, statistics, spectrum, estimate_gram_error(statistics, spectrum)):
            if not task.is_wide:
                return spectrum
            return compute_components(spectrum, statistics.create_fast_operator().T, shift_error)

        operator = task.orient(statistics.create_operator())
        count = max(
            task.contract.count_accurate(pairs.values[: pairs.converged_count], shift_error), 1
        )
        pairs, use_deflation = pairs._replace(converged_count=count), self.use_deflation
        if use_deflation is None:
            use_deflation = bool(k and cost.is_deflation_cheaper(len(gram), k, count))
        if not task.is_wide:
            with suppress(ConvergenceError):
                return refinement.solve_low_rank(task, statistics, pairs)
            # Its SVD costs about three eigendecompositions, and saves a pass.
            if not use_deflation or 3 * cost.estimate_eigh_cost(len(gram)) < task.cost.gram:
                with suppress(ConvergenceError):
                    return refinement.solve_equilibrated(task, statistics, gram)
        if k and use_deflation:

            def solve_deflated(locked: Array, request: EigenRequest) -> Eigenpairs:
                return self._compute_eigenpairs(task, operator.compute_gram(locked), request)

            return solve_with_deflation(task, operator, k, pairs, solve_deflated)
        all_pairs = pairs[:2] if pairs.probe_images is None else lapack.compute_eigenpairs(gram)
        refined_pairs = refinement.refine_eigenpairs(operator, *all_pairs, shift_error)
        return compute_components(
            task.select_spectrum(statistics, *refined_pairs), operator, shift_error
        )

    def _count_elements(self, task: Task) -> int:
        """At the peak: the Gram matrix, LAPACK's workspace, the eigenvectors and the components."""
        return (
            6 * task.dimension**2 + 2 * min(task.criterion.k or 1, task.dimension) * task.shape[1]
        )


def limit_threads_between_passes(task: Task) -> AbstractContextManager[object]:
    """An idle BLAS thread spins, which makes a fit with a second pass 14–43% slower."""
    is_limited = task.shape[0] * task.shape[1] >= MIN_THREADED_SIZE and task.dimension <= 512
    return limit_blas_threads() if is_limited else nullcontext()


def _diagonalize(task: Task, gram: Array, k: int) -> Eigenpairs:
    values, vectors = lapack.compute_eigenpairs(gram)
    return Eigenpairs(
        np.maximum(values, 0), vectors, task.contract.count_accurate(values[: k or 1]) or k, None
    )


def estimate_gram_error(statistics: ColumnStatistics, spectrum: Spectrum) -> ErrorEstimate:
    norm = spectrum.eigenvalues[0] if len(spectrum.eigenvalues) else 0.0
    shift_error = statistics.shift_error
    return GRAM_ERROR * (norm + shift_error), GRAM_ERROR * (statistics.total + shift_error)


def meets_contract(
    task: Task, statistics: ColumnStatistics, spectrum: Spectrum, errors: ErrorEstimate
) -> bool:
    count, rank = len(spectrum.eigenvalues), statistics.max_rank
    tolerance = 2 * task.contract.relative  # δλ / λ = 2 δσ / σ
    return (
        count >= min(task.criterion.k or 0, task.dimension)
        and all((errors[0] <= tolerance * spectrum.eigenvalues)[:rank].tolist())
        and (count >= rank or errors[1] <= tolerance * spectrum.tail_sum)
    )
