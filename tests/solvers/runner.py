"""Runs a chosen solver on any input, whatever its estimated cost."""

import pca
from pca._core.rank import RankCriterion
from pca._core.tolerances import get_contract
from pca._fit import create_model, create_task
from pca._operators.problem import Problem
from pca._solvers.base import Status
from pca._solvers.dispatch import run_solvers
from pca._solvers.fast_gram import FastGramSolver
from pca._solvers.gram import GramSolver
from pca._solvers.krylov import KrylovSolver
from pca._sources.batches import rebatch
from pca._sources.dispatch import open_source
from pca._stream import reduce_stream

SOLVERS = {
    "gram": GramSolver(use_lanczos=False, use_deflation=False),
    "gram-lanczos": GramSolver(use_lanczos=True, use_deflation=True),
    "gram-lanczos-refinement": GramSolver(use_lanczos=True, use_deflation=False),
    "fast-gram": FastGramSolver(use_prediction=False),
    "krylov": KrylovSolver(),
}


def create_test_task(X, k=None, *, variance=None, center=True, scale=False, weights=None):
    problem = Problem.from_source(source := open_source(X), weights, center, scale)
    return create_task(problem, RankCriterion(k, variance), get_contract(source.dtype))


def solve_with(solver, X, k=None, **options):
    """The model and the solver's result. If that did not converge, the model is the fallback's."""
    task = create_test_task(X, k, **options)
    result = run_solvers(task, [SOLVERS.get(solver, solver)])
    is_converged = result.status is Status.CONVERGED
    return create_model(
        task, result if is_converged else run_solvers(task, [SOLVERS["gram"]])
    ), result


def fit_with(solver, X, k=None, **options):
    """The model, from a solver that must converge."""
    model, result = solve_with(solver, X, k, **options)
    assert result.status is Status.CONVERGED
    return model


def fit_stream(items, k=None, *, center=True, scale=False, weights=None):
    """In batches of 50 rows, since `pca.fit` would join a small stream into one."""
    moments = reduce_stream(rebatch(iter(items), weights, k, batch_length=50), k, scale)
    return pca.fit(moments, k, center=center, scale=scale)
