"""The Krylov solver: a few components of a large matrix, from products with it alone."""

from contextlib import suppress

import numpy as np

from pca._core.memory import fits_in_memory
from pca._core.threads import limit_blas_threads
from pca._core.tolerances import GRAM_ERROR
from pca._core.types import Array
from pca._linalg.lanczos import (
    BLOCK_SIZE,
    ConvergenceError,
    Eigenpairs,
    EigenRequest,
    Lanczos,
    deflate,
    get_max_basis_size,
)
from pca._operators.dense import CenteredOperator
from pca._solvers import cost
from pca._solvers.base import SolverResult, Status, Task
from pca._solvers.deflation import solve_with_deflation
from pca._solvers.duality import compute_components
from pca._solvers.spectrum import Spectrum


class KrylovSolver:
    def estimate_cost(self, task: Task) -> float:
        return _estimate_cost(
            task, 2 * BLOCK_SIZE if task.criterion.k is None else task.criterion.k
        )

    def solve(self, task: Task, max_cost: float) -> SolverResult:
        if (max_k := task.criterion.k) is None:
            max_k = cost.find_max_k(
                task.dimension,
                lambda k: not _fits_in_memory(task, k) or _estimate_cost(task, k) > max_cost,
            )
        max_k = max(max_k, 1)
        max_matvecs = cost.compute_max_matvecs(_estimate_cost(task, max_k), max_cost, max_k)
        if not max_matvecs or not _fits_in_memory(task, max_k):
            return task.reject(Status.NOT_APPLICABLE)
        with limit_blas_threads(), suppress(ConvergenceError):
            lanczos = Lanczos(task.dimension, task.contract, max_matvecs)
            request = task.create_request(statistics := task.get_statistics(), max_k)
            return task.accept(_compute_spectrum(task, request, lanczos), statistics)
        return task.reject(Status.NOT_CONVERGED)


def _estimate_cost(task: Task, k: int) -> float:
    if task.dimension < max(2 * k, cost.MIN_LANCZOS_DIMENSION) or not _fits_in_memory(task, k):
        return float("inf")
    speedup = 2 if task.problem.supports_float32 else 1
    return cost.estimate_lanczos_cost(task.cost.matvec / speedup, task.dimension, k)


def _fits_in_memory(task: Task, k: int) -> bool:
    """The basis and its restart, the projected problem, and the components."""
    size = get_max_basis_size(k)
    return fits_in_memory(2 * size * task.dimension + 5 * size**2 + 2 * k * task.shape[1])


def _compute_spectrum(task: Task, request: EigenRequest, lanczos: Lanczos) -> Spectrum:
    statistics = task.get_statistics()
    fast_operator = task.orient(statistics.create_fast_operator())
    pairs = _compute_leading_pairs(task, fast_operator, request, lanczos)
    k = pairs.converged_count
    spectrum, rank = task.evaluate_pairs(statistics, pairs)
    if rank <= k and GRAM_ERROR * statistics.total <= task.contract.relative * spectrum.tail_sum:
        return compute_components(spectrum.truncate(rank), fast_operator)
    operator = task.orient(statistics.create_operator())

    def solve_deflated(locked: Array, request: EigenRequest) -> Eigenpairs:
        return lanczos.compute_eigenpairs(deflate(operator.apply_normal, locked), request)

    while (k := max(k, rank)) <= request.k:
        spectrum = solve_with_deflation(task, operator, k, pairs, solve_deflated)
        if (rank := task.select_rank(statistics, spectrum.eigenvalues, spectrum.tail_sum)) <= k:
            return spectrum.truncate(rank)
        k = min(2 * k + BLOCK_SIZE, request.k)
    raise ConvergenceError


def _compute_leading_pairs(
    task: Task, operator: CenteredOperator, request: EigenRequest, lanczos: Lanczos
) -> Eigenpairs:
    """In float32 if one float64 product confirms the result, which is 1.45 times as fast."""
    statistics = task.get_statistics()
    if task.problem.supports_float32 and statistics.is_in_float32_range:
        approximation = task.orient(statistics.create_fast_operator(np.float32))
        pairs = lanczos.compute_eigenpairs(approximation.apply_normal, request)
        with suppress(ConvergenceError):
            return lanczos.validate_ritz_pairs(pairs, operator.apply_normal, statistics.total)
    return lanczos.compute_eigenpairs(operator.apply_normal, request)
