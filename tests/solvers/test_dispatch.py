"""The accuracy contract with default settings, against an extended-precision reference."""

import logging

import dask.array
import mpmath
import numpy as np
import pytest
import scipy.sparse

import pca
from pca._solvers.base import Status
from pca._solvers.dispatch import run_solvers
from tests.generators import GENERATORS, create_decaying, each_data_kind, make_conditioned_generator
from tests.reference import assert_contract, compute_reference
from tests.solvers.runner import SOLVERS, create_test_task


def create_strided(X):
    buffer = np.zeros((2 * len(X), 3 * X.shape[1]), X.dtype)
    buffer[::-2, ::3] = X
    return buffer[::-2, ::3]


CONVERTERS = {
    "fortran": np.asfortranarray,
    "strided": create_strided,
    "sparse": scipy.sparse.csc_array,
    "stream": lambda X: iter(np.split(X, [0, 1, 7])),
    "moments": lambda X: sum(map(pca.Moments.of, np.split(X, [1, 7]))),
    "dask": lambda X: dask.array.from_array(X, chunks=(len(X) // 2, X.shape[1] // 2)),
}


def test_reference_ill_conditioned_data_matches_fifty_digits():
    X = make_conditioned_generator(14)(12, 6) + 1e-3
    with mpmath.workdps(50):
        Y = (mpmath.eye(12) - mpmath.ones(12) / 12) * mpmath.matrix(X.tolist())
        values = np.array([np.longdouble(str(v)) for v in mpmath.svd_r(Y, compute_uv=False)])
    assert np.abs(compute_reference(X).singular_values - values).max() < 1e-18


@each_data_kind
@pytest.mark.parametrize("shape", [(2, 1), (50, 1), (2, 4), (300, 20), (20, 60), (25, 25)], ids=str)
def test_fit_any_small_shape_meets_contract(kind, shape):
    X = GENERATORS[kind](*shape)
    for options in ({}, {"center": False}, {"scale": True}):
        reference = compute_reference(X, **options)
        for k in (None, 0, min(*shape, 2), min(*shape, 12)):
            assert_contract(pca.fit(X, k, **options), reference)


@each_data_kind
@pytest.mark.parametrize("storage", CONVERTERS)
def test_fit_any_storage_meets_contract(kind, storage):
    for shape, k, scale in [((200, 16), None, False), ((200, 16), 3, True), ((14, 30), 5, False)]:
        X = GENERATORS[kind](*shape)
        assert_contract(
            pca.fit(CONVERTERS[storage](X), k, scale=scale), compute_reference(X, scale=scale)
        )


@pytest.mark.parametrize("kind", ["condition 1e14", "offset 1e12", "two values, sorted", "huge"])
@pytest.mark.parametrize("shape", [(60_000, 12), (12, 60_000)], ids=str)
def test_fit_many_blocks_meets_contract(kind, shape):
    X = GENERATORS[kind](*shape)
    assert_contract(pca.fit(X), compute_reference(X))


def test_fit_unrepresentative_mean_sample_meets_contract():
    X, weights = create_decaying(5000, 4), np.full(5000, 1e-30)
    X[1::2] += 1e9
    weights[1:40:2] = 7
    assert_contract(pca.fit(X, weights=weights), compute_reference(X, weights=weights))


class FailingSolver:
    def __init__(self, cost):
        self.cost, self.max_costs = cost, []

    def estimate_cost(self, task):
        return self.cost

    def solve(self, task, max_cost):
        self.max_costs.append(max_cost)
        return task.reject(Status.NOT_CONVERGED)


def test_run_solvers_failures_fall_back_in_cost_order(caplog):
    solvers = [FailingSolver(np.inf), FailingSolver(2), SOLVERS["gram"], FailingSolver(1)]
    task = create_test_task(create_decaying(50, 5))
    with caplog.at_level(logging.DEBUG, "pca"):
        assert run_solvers(task, solvers).status is Status.CONVERGED
    assert [solvers[i].max_costs for i in (0, 1, 3)] == [[], [solvers[2].estimate_cost(task)], [2]]
    assert caplog.messages[1:] == [
        "FailingSolver: NOT_CONVERGED after 0 passes",
        "GramSolver: CONVERGED after 1 passes",
    ]
