import numpy as np
import pytest
import scipy.sparse

from pca._solvers.base import Status
from tests.generators import GENERATORS, create_decaying
from tests.reference import EPSILON, assert_contract, compute_reference, create_planted
from tests.solvers.runner import SOLVERS, create_test_task, fit_with, solve_with

each_storage = pytest.mark.parametrize("convert", [np.asarray, scipy.sparse.csr_array])


@pytest.mark.parametrize("kind", ["decaying", "steep", "one dominant value", "tiny tail", "rank 3"])
@each_storage
def test_krylov_graded_spectrum_converges(kind, convert):
    X = GENERATORS[kind](260, 200)
    assert_contract(fit_with("krylov", convert(X), 12), compute_reference(X))


def test_krylov_flat_spectrum_converges_after_restarts():
    X = np.random.default_rng(1).normal(size=(900, 800))
    expected = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)[:5]
    np.testing.assert_allclose(fit_with("krylov", X, 5).singular_values, expected, rtol=1e-9)


def test_krylov_flat_spectrum_stops_near_max_cost():
    task = create_test_task(np.random.default_rng(1).normal(size=(900, 800)), 5)
    result = SOLVERS["krylov"].solve(task, 1.1 * SOLVERS["krylov"].estimate_cost(task))
    assert result.status is Status.NOT_CONVERGED
    assert result.pass_count < 20


@each_storage
@pytest.mark.parametrize("shape", [(260, 200), (200, 260)], ids=str)
def test_krylov_weights_scale_and_variance_selects_smallest_k(convert, shape):
    X, weights = create_decaying(*shape) + (np.arange(shape[1]) < 3) * 1e6, np.arange(shape[0]) % 4
    model = fit_with("krylov", convert(X), variance=0.97, scale=True, weights=weights)
    assert_contract(model, reference := compute_reference(X, scale=True, weights=weights))
    ratios = np.cumsum(reference.singular_values**2) / (reference.singular_values**2).sum()
    assert 16 < model.n_components == np.searchsorted(ratios, 0.97) + 1


@pytest.mark.parametrize("kind", [kind for kind in GENERATORS if kind != "huge"])
@pytest.mark.parametrize("shape", [(150, 100), (100, 150)], ids=str)
def test_krylov_float32_any_spectrum_meets_contract(kind, shape):
    X = GENERATORS[kind](*shape).astype(np.float32)
    for options in ({}, {"scale": True}, {"weights": np.arange(len(X)) % 3}):
        assert_contract(solve_with("krylov", X, 12, **options)[0], compute_reference(X, **options))


@pytest.mark.parametrize("scale_factor", [1e-25, 1e-9, 1e9, 1e25])
@pytest.mark.parametrize("scale", [False, True])
def test_krylov_float32_extreme_units_meets_contract(scale_factor, scale):
    X = (create_decaying(150, 100) * scale_factor).astype(np.float32)
    assert_contract(fit_with("krylov", X, 5, scale=scale), compute_reference(X, scale=scale))


@pytest.mark.parametrize("offset", [0, 100])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("shape", [(260, 200), (200, 260)], ids=str)
def test_krylov_float32_well_conditioned_data_needs_no_restart(shape, scale, offset):
    X = (create_decaying(*shape) + 0.01 + offset).astype(np.float32)
    model, result = solve_with("krylov", X, 5, scale=scale)
    assert_contract(model, compute_reference(X, scale=scale))
    # A run takes at least six passes, so a second one in float64 would exceed this.
    assert result.pass_count < 1 + 2 * 6


def test_krylov_duplicate_sparse_entries_are_summed():
    S = scipy.sparse.csr_array(([1.0, 2, 5, 1], [0, 0, 1, 0], [0, 2, 3, 4]), (3, 2))
    assert_contract(solve_with("krylov", S, 1)[0], compute_reference(S.toarray()))
    assert S.nnz == 4


@pytest.mark.parametrize("variance", [0.8, 0.9])
def test_krylov_variance_criterion_takes_few_more_passes_than_count(variance):
    X = create_planted(700, 600, np.arange(1, 601) ** -0.7)
    model, result = solve_with("krylov", X, variance=variance)
    expected = np.arange(1, 601) ** -1.4
    assert model.n_components == 1 + np.searchsorted(expected.cumsum(), variance * expected.sum())
    assert result.pass_count <= solve_with("krylov", X, model.n_components)[1].pass_count + 3


def test_krylov_unaffordable_variance_stops_at_first_check():
    task = create_test_task(create_planted(700, 600, np.arange(1, 601) ** -0.5), variance=0.99)
    result = SOLVERS["krylov"].solve(task, 2 * SOLVERS["krylov"].estimate_cost(task))
    assert result[:2] == (Status.NOT_CONVERGED, 1 + 6)


@pytest.mark.parametrize("solver", ["krylov", "gram-lanczos"])
@pytest.mark.parametrize("kind", GENERATORS)
def test_lanczos_variance_criterion_selects_same_k_as_dense(kind, solver):
    X = GENERATORS[kind](150, 120)
    for variance in (0.33, 0.97, 1 - 1e-9, 1):
        model, expected = (solve_with(name, X, variance=variance)[0] for name in (solver, "gram"))
        tolerances = {"rtol": 2e-9, "atol": 200 * EPSILON * expected.singular_values.max(initial=0)}
        # A value at the null threshold, 100ε σ₁, may be kept or dropped. Any other decides k.
        padded = (np.pad(m.singular_values, (0, 120 - m.n_components)) for m in (model, expected))
        np.testing.assert_allclose(*padded, **tolerances)
