"""The `Solver` protocol: a converged result meets the accuracy contract, on every kind of data."""

import numpy as np
import pytest
import scipy.sparse

from pca._solvers.base import Status
from tests.generators import GENERATORS, each_data_kind
from tests.reference import assert_contract, compute_reference
from tests.solvers.runner import SOLVERS, create_test_task, fit_with, solve_with

each_solver = pytest.mark.parametrize("solver", SOLVERS)
each_orientation = pytest.mark.parametrize("shape", [(130, 110), (110, 130)], ids=str)


@each_data_kind
@each_orientation
def test_solver_any_spectrum_meets_contract(kind, shape):
    reference = compute_reference(X := GENERATORS[kind](*shape))
    for solver, data in [*((name, X) for name in SOLVERS), ("krylov", scipy.sparse.csr_array(X))]:
        for k in (2, 12):
            assert_contract(solve_with(solver, data, k)[0], reference)


@each_solver
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("options", [{}, {"scale": True}, {"center": False}], ids=str)
def test_solver_well_conditioned_data_converges(solver, dtype, options):
    X = GENERATORS["decaying"](600, 130).astype(dtype)
    for criterion in ({"k": 0}, {"k": 3}, {"variance": 0.5}):
        model = fit_with(solver, X, **criterion, **options)
        assert_contract(model, compute_reference(X, **options))


@each_solver
def test_solver_cost_estimate_reads_no_data(solver):
    task = create_test_task(np.broadcast_to(1.0, (10_000, 500)), 5)
    assert 0 < SOLVERS[solver].estimate_cost(task) < np.inf
    assert not task.problem.source.passes


@each_solver
def test_solver_result_counts_passes(solver):
    _, result = solve_with(solver, GENERATORS["decaying"](600, 130), 3)
    assert result.status is Status.CONVERGED
    assert result.pass_count > 2 if solver == "krylov" else result.pass_count == 1
