"""Runs the cheapest solver, and falls back to the next if it does not converge."""

import sys
from collections.abc import Sequence

from pca._solvers.base import Solver, SolverResult, Status, Task
from pca._solvers.fast_gram import FastGramSolver
from pca._solvers.gram import GramSolver
from pca._solvers.krylov import KrylovSolver

#: Ties keep this order. So if no solver fits in memory, GramSolver raises the error that says so.
SOLVERS: Sequence[Solver] = (KrylovSolver(), GramSolver(), FastGramSolver())


def run_solvers(task: Task, solvers: Sequence[Solver] = SOLVERS) -> SolverResult:
    """The first converged result in order of estimated cost, or else the last result."""
    costs, order = zip(
        *sorted((s.estimate_cost(task), i) for i, s in enumerate(solvers)), strict=True
    )
    for index, next_cost in zip(order, [*costs[1:], float("inf")], strict=True):
        result = solvers[index].solve(task, next_cost)
        if logging := sys.modules.get("logging"):  # slow to import, and otherwise nobody listens
            name = type(solvers[index]).__name__
            message = "%s: %s after %d passes"
            logging.getLogger("pca").debug(message, name, result.status.name, result.pass_count)
        if result.status is Status.CONVERGED:
            break
    return result  # type: ignore[no-any-return]
