import numpy as np
import pytest

import pca
from pca._solvers.gram import GramSolver
from tests.generators import GENERATORS, create_decaying, make_conditioned_generator
from tests.reference import EPSILON, assert_contract, compute_reference, create_planted
from tests.solvers.runner import fit_with, solve_with


@pytest.mark.parametrize("scale_factor", [1e-30, 1e30])
@pytest.mark.parametrize("solver", ["krylov", "gram-lanczos"])
def test_deflation_any_units_reaches_rounding_error(scale_factor, solver):
    X = create_planted(150, 100, [1, 1e-6, 3e-13]) * scale_factor
    for k in (2, 3, 4):
        assert_contract(fit_with(solver, X, k), compute_reference(X))


def test_refinement_after_partial_lanczos_meets_contract():
    X = make_conditioned_generator(40)(150, 100)
    assert_contract(fit_with("gram-lanczos-refinement", X, 20), compute_reference(X))


def test_refinement_null_components_contain_no_large_one():
    X = create_planted(500, 20, np.r_[1, np.full(14, 0.008)])
    model = pca.fit(X)
    assert np.linalg.norm(model.transform(X)[:, 15:], axis=0).max() < 5 * EPSILON
    assert np.linalg.norm(X - model.truncate(15).reconstruct(X)) < 20 * EPSILON


@pytest.mark.parametrize(("shape", "pass_count"), [((300, 20), 1), ((20, 300), 2)])
def test_gram_constant_columns_need_no_refinement(shape, pass_count):
    model, result = solve_with(GramSolver(), X := GENERATORS["constant columns"](*shape) + 1e3)
    assert_contract(model, compute_reference(X))
    assert result.pass_count == pass_count


def test_gram_wide_weighted_data_takes_two_passes():
    X, weights = create_decaying(40, 20_000) + 5, np.arange(40) % 3 + 0.5
    model, result = solve_with(GramSolver(), X, 10, weights=weights)
    assert_contract(model, compute_reference(X, weights=weights))
    assert result.pass_count == 2


@pytest.mark.parametrize("tail_value", [0, 1e-12, 1e-6])
def test_gram_tiny_tail_is_measured_without_refinement(tail_value):
    X = create_planted(300, 100, np.r_[1, 0.3, 0.01, np.full(97, tail_value)]) + 0.1
    model, _ = solve_with(GramSolver(), X, 3)
    assert_contract(model, compute_reference(X))
    assert len(set(model.tail_values)) == 1  # refinement would give 97 different ones


def test_gram_float32_input_resolved_in_float64_takes_one_pass():
    X = create_planted(300, 100, np.arange(1, 101) ** -2.0).astype(np.float32)
    model, result = solve_with("gram-lanczos", X, 20)
    assert_contract(model, compute_reference(X))
    assert result.pass_count == 1


@pytest.mark.parametrize("offset", [0, 1e6])
def test_gram_mixed_units_takes_one_pass(offset):
    X = (create_decaying(2000, 20) + offset) * np.logspace(-6, 6, 20) * (np.arange(20) != 4)
    model, result = solve_with(GramSolver(), X)
    assert_contract(model, compute_reference(X))
    assert result.pass_count == 1


@pytest.mark.parametrize("criterion", [{"k": 5}, {"k": 9}, {}, {"variance": 1}], ids=str)
def test_gram_exactly_low_rank_takes_two_passes(criterion):
    X = create_planted(1000, 60, [5, 4, 3, 2, 1])
    model, result = solve_with(GramSolver(), X, **criterion)
    assert_contract(model, compute_reference(X))
    assert (model.rank, result.pass_count) == (5, 2)


@pytest.mark.parametrize("tail_value", [1e-14, 1e-13, 1e-10])
@pytest.mark.parametrize("k", [5, 9])
def test_gram_nearly_low_rank_keeps_small_value(tail_value, k):
    X = create_planted(1000, 60, [1, 0.8, 0.6, 0.4, 0.2, tail_value])
    assert_contract(pca.fit(X, k), compute_reference(X))


@pytest.mark.parametrize("dtype", ["u1", "i1", "?"])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_gram_8_bit_integers_meets_float64_contract(dtype, is_sorted):
    """Sorted extremes make a block's sums exceed 2²⁴, where float32 is no longer exact."""
    rng = np.random.default_rng(0)
    X = (255 * (rng.random((9000, 1)) * rng.random((9000, 6)) < 0.05)).astype("u1")
    X[:, 2], X[:, 3] = 7, rng.integers(0, 256, 9000)
    X = (np.sort(X, axis=0) if is_sorted else X).astype(dtype)
    for options in ({}, {"scale": True}, {"center": False}):
        assert_contract(pca.fit(X, **options), compute_reference(X, **options))
