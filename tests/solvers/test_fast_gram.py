"""The fast Gram pass is accepted where it is accurate, and rejected where it is not."""

import dask.array
import numpy as np
import pytest
from numpy.testing import assert_allclose

import pca
from pca._solvers.base import Status
from pca._solvers.fast_gram import FastGramSolver
from tests.generators import GENERATORS, create_decaying, each_data_kind
from tests.reference import assert_contract, compute_reference, create_planted
from tests.solvers.runner import solve_with


@each_data_kind
@pytest.mark.parametrize("offset_in_deviations", [3, 30, 1e4])
def test_uncentered_gram_any_offset_meets_contract(kind, offset_in_deviations):
    X = GENERATORS[kind](3000, 12)
    X = X + offset_in_deviations * np.abs(X - X[0]).mean(axis=0)
    for scale in (False, True):
        reference = compute_reference(X, scale=scale)
        for k in (1, 4, None):
            assert_contract(model := solve_with("fast-gram", X, k, scale=scale)[0], reference)
            assert model.verify(X).ok


@pytest.mark.parametrize(("offset", "status"), [(0, Status.CONVERGED), (10, Status.INACCURATE)])
def test_uncentered_gram_falls_back_on_large_offset(offset, status):
    X = create_planted(3000, 4, [1, 0.5, 0.1, 0.01])
    model, result = solve_with("fast-gram", X := X + offset * X.std(axis=0))
    assert_contract(model, compute_reference(X))
    assert result.status is status


@pytest.mark.parametrize("kind", [kind for kind in GENERATORS if kind not in ("huge", "tiny")])
def test_float32_gram_any_spectrum_meets_contract(kind):
    X = GENERATORS[kind](5000, 16).astype(np.float32)
    for scale in (False, True):
        reference = compute_reference(X, scale=scale)
        for k in (1, 4, None):
            assert_contract(solve_with("fast-gram", X, k, scale=scale)[0], reference)


@pytest.mark.parametrize("seed", range(8))
def test_float32_gram_correlated_two_valued_columns_meets_contract(seed):
    """Their rounding errors all have one sign, so an estimate from ε alone would be too small."""
    rng = np.random.default_rng(seed)
    signs = rng.choice([-1, 1], (20_000, 1)) * rng.choice([-1, 1], (20_000, 8), p=[0.03, 0.97])
    X = (signs * rng.uniform(1, 1.1, 8)).astype(np.float32)
    assert_contract(solve_with("fast-gram", X)[0], compute_reference(X))


@pytest.mark.parametrize(
    ("index", "value"),
    [(5, 500), (5, 60), (50_001, 2000), ((7, 3), 3000), (slice(1, 4), 200)],
    ids=str,
)
@pytest.mark.parametrize("k", [None, 3])
def test_float32_gram_large_unsampled_rows_meets_contract(index, value, k):
    X = (np.random.default_rng(0).random((100_000, 50), "f4") < 0.3).astype("f4")
    X[index] = value
    Y = X - X.mean(axis=0, dtype=np.float64)
    expected = np.sqrt(np.linalg.eigvalsh(Y.T @ Y)[::-1])
    model = pca.fit(X, k)
    assert_allclose(model.singular_values, expected[:k], rtol=1e-5)
    assert_allclose(model.squared_error(1), (expected[1:] ** 2).sum(), rtol=2e-5)


@pytest.mark.parametrize(
    ("kind", "dtype", "is_used"),
    [
        ("decaying", "float64", True),
        ("decaying", "float32", True),
        ("offset 1e6", "float64", False),
        ("constant columns", "float64", False),
        ("rank 3", "float64", False),
        ("steep", "float32", False),
        ("tiny tail", "float32", False),
    ],
)
def test_fast_gram_prediction_avoids_inaccurate_pass(kind, dtype, is_used):
    X = GENERATORS[kind](100_000, 40).astype(dtype)
    _, result = solve_with(FastGramSolver(), X, 12 if "tail" in kind else 4)
    assert result[:2] == ((Status.CONVERGED, 1) if is_used else (Status.NOT_APPLICABLE, 0))


def test_fast_gram_missing_value_in_sample_is_located():
    X = create_decaying(200_000, 24)
    X[100_000:] = np.nan
    with pytest.raises(ValueError, match=r"row 100,?000"):
        pca.fit(X, 3)


@pytest.mark.parametrize("offset", [0, 1e6])
def test_fast_gram_dask_array_is_read_once_after_its_sample(offset):
    X, reads = create_decaying(200_000, 24) + offset, []

    def record_read(block):
        reads.append(len(block))
        return block

    lazy = dask.array.from_array(X, (50_000, 24)).map_blocks(record_read, meta=X[:0])
    with dask.config.set(scheduler="sync"):
        model = pca.fit(lazy, 3)
    assert len(reads) == 4 + 1
    assert_allclose(model.singular_values, pca.fit(X, 3).singular_values, rtol=1e-9)
