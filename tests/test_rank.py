import pickle

import dask.array
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import pca
from pca import estimate_rank


def plant_rank(rng, shape, rank):
    """Unit noise, plus components with 4 to 8 times the variance of its largest."""
    row_count, column_count = shape
    directions = np.linalg.qr(rng.normal(size=(column_count, rank)))[0].T
    deviations = np.sqrt(np.linspace(8, 4, rank)) * (1 + np.sqrt(column_count / row_count))
    return rng.normal(size=(row_count, rank)) * deviations @ directions + rng.normal(size=shape)


X = plant_rank(np.random.default_rng(0), (300, 20), 3)


def test_estimate_rank_usarrests_is_one(data_file):
    table = pd.read_csv(data_file("tables/USArrests.csv"), index_col=0)
    estimate = estimate_rank(table, scale=True)
    assert estimate.k == 1
    assert_allclose(estimate.eigenvalues**0.5, [1.5748783, 0.9948694, 0.5971291, 0.4164494], 1e-6)
    assert repr(estimate).splitlines()[0] == "k = 1 by parallel analysis"


@pytest.mark.parametrize("missing_fraction", [0, 0.1])
@pytest.mark.parametrize("shape", [(300, 20), (30, 100), (40, 1000)])
def test_estimate_rank_planted_rank_is_recovered(shape, missing_fraction):
    rng, recovered_count = np.random.default_rng(1), 0
    for case in range(20):
        data = plant_rank(rng, shape, case % 4)
        data[rng.random(shape) < missing_fraction] = np.nan
        recovered_count += estimate_rank(data, scale=case % 5 == 0).k == case % 4
    assert recovered_count >= 18


@pytest.mark.parametrize(("shape", "max_ratio"), [((60, 6), 1.05), ((50, 700), 1.1)])
def test_estimate_rank_thresholds_match_permuted_columns(shape, max_ratio):
    rng = np.random.default_rng(0)
    data = rng.normal(size=shape) * np.geomspace(1, 2, shape[1])
    spectra = [pca.fit(rng.permuted(data, axis=0), 3).explained_variance for _ in range(200)]
    ratios = estimate_rank(data).thresholds[:3] / np.quantile(spectra, 0.99, axis=0)
    assert (ratios > 0.95).all()
    assert ratios[0] < max_ratio


def test_estimate_rank_columns_missing_together_invent_no_component():
    rng, ranks = np.random.default_rng(0), []
    for _ in range(20):
        data = rng.normal(size=(400, 12))
        data[40:, :8] = np.nan
        ranks.append(estimate_rank(data, scale=True).k)
    assert ranks.count(0) >= 18


@pytest.mark.parametrize(
    "convert",
    [
        scipy.sparse.csr_array,
        lambda X: iter([X[:100], X[100:]]),
        pca.Moments.of,
        lambda X: X * 1e160,
        lambda X: np.where(X > 3, np.nan, X) * 1e-170,
        lambda X: np.where(X > 3, np.nan, X + 1000).astype(np.float32),
        lambda X: dask.array.from_array(np.where(X > 3, np.nan, X), (100, 10)),
        lambda X: np.column_stack([X, np.where(X[:, 0] > 0, np.nan, 0.1)]),
    ],
)
def test_estimate_rank_any_input_finds_planted_rank(convert):
    assert estimate_rank(convert(X)).k == 3


def test_estimate_rank_beyond_first_fit_fits_more():
    assert estimate_rank(plant_rank(np.random.default_rng(0), (2000, 300), 20)).k == 20


@pytest.mark.parametrize("data", [X[:, :1], X[:2], np.ones((5, 3)), np.ones((300, 200))])
def test_estimate_rank_degenerate_data_is_zero(data):
    assert estimate_rank(data).k == estimate_rank(data.astype(np.float32), scale=True).k == 0


def test_estimate_rank_repeats_and_keeps_input():
    data = np.where(X > 3, np.nan, X)
    first, second = estimate_rank(data), pickle.loads(pickle.dumps(estimate_rank(data)))
    assert_array_equal(first.eigenvalues, second.eigenvalues)
    assert_array_equal(first.thresholds, second.thresholds)
    assert_array_equal(np.isnan(data), X > 3)


@pytest.mark.parametrize(("value", "message"), [(np.nan, "only missing"), (np.inf, "infinite")])
def test_estimate_rank_invalid_column_raises(value, message):
    with pytest.raises(ValueError, match=message):
        estimate_rank([[1, np.nan], [2, value], [3, value]])
