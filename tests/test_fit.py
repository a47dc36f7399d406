import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import pca
from tests.reference import (
    EPSILON,
    create_cloud,
    create_planted,
)

X = create_planted(40, 6, [8, 4, 2, 1, 0.5, 0.25]) + np.arange(6)


def test_fit_usarrests_matches_r(data_file):
    table = pd.read_csv(data_file("tables/USArrests.csv"), index_col=0)
    deviations = pca.fit(table, scale=True).standard_deviations
    assert_allclose(deviations, [1.5748783, 0.9948694, 0.5971291, 0.4164494], atol=5e-8, rtol=0)


def test_fit_iris_matches_r(data_file):
    table = pd.read_csv(data_file("tables/iris.csv"), index_col=0).iloc[:, :4]
    deviations = pca.fit(table).standard_deviations
    assert_allclose(deviations, [2.0562689, 0.4926162, 0.2796596, 0.1543862], atol=5e-8, rtol=0)
    scaled = pca.fit(table, scale=True)
    assert round(scaled.explained_variance[0], 4) == 2.9185
    assert round(scaled.loadings().correlations[2, 0], 4) == 0.9916


@pytest.mark.parametrize("X", [create_cloud() + 1.7e9, (create_cloud() + 1000).astype(np.float32)])
def test_fit_large_offset_keeps_variances(X):
    assert_array_equal(pca.fit(X).explained_variance.round(2), [8.84, 3.73, 1.04])


def test_fit_many_float32_rows_has_exact_mean():
    noise = np.random.default_rng(0).normal(size=(2_000_000, 3))
    X = (noise * 5 + [180, 220, 241]).astype(np.float32)
    assert_allclose(pca.fit(X).mean, X.mean(axis=0, dtype=np.float64), rtol=1e-12)


@pytest.mark.parametrize(
    ("scale_factor", "dtype"), [(1e160, "d"), (1e-170, "d"), (1e19, "f"), (1e-24, "f")]
)
def test_fit_extreme_units_rescales_result(scale_factor, dtype):
    X = (create_cloud() * scale_factor).astype(dtype)
    model, expected_model = pca.fit(X), pca.fit(create_cloud())
    assert_allclose(model.singular_values, expected_model.singular_values * scale_factor, rtol=1e-6)
    assert_allclose(
        model.explained_variance_ratio, expected_model.explained_variance_ratio, rtol=1e-6
    )
    assert_allclose(model.components, expected_model.components, atol=1e-6)
    assert_allclose(model.transform(X, whiten=True).std(axis=0, ddof=1), 1, rtol=1e-5)
    assert model.verify(X).ok
    assert pca.fit(X, rmse=1.1 * scale_factor).n_components == 2


@pytest.mark.parametrize("scale_factors", [(1e200, 1, 1e-200), (1, 1, 1e-200)])
def test_fit_scaled_extreme_columns_matches_unit_columns(scale_factors):
    model = pca.fit(create_cloud() * scale_factors, scale=True)
    assert_allclose(
        model.singular_values, pca.fit(create_cloud(), scale=True).singular_values, rtol=1e-12
    )


def test_fit_pure_noise_is_exact_and_repeatable():
    X = np.random.default_rng(0).normal(size=(1000, 600))
    model, (_, values, vectors) = pca.fit(X, 5), np.linalg.svd(X - X.mean(0), full_matrices=False)
    assert_allclose(model.singular_values, values[:5], rtol=1e-9)
    assert_allclose(np.abs(model.components @ vectors[:5].T), np.eye(5), atol=1e-5)
    assert_array_equal(pca.fit(X, 5).components, model.components)


def test_fit_reversed_rows_keeps_signs():
    for seed in range(200):
        X = np.random.default_rng(seed).normal(size=(30, 2))
        X = (X - X.mean(axis=0)) / X.std(axis=0)
        assert_allclose(pca.fit(X[::-1]).components, pca.fit(X).components, atol=1e-9)


@pytest.mark.parametrize("ratio", [1, 1 - EPSILON])
def test_fit_variance_one_keeps_all_components(ratio):
    assert pca.fit(np.random.default_rng(0).random((100, 10)), variance=ratio).n_components == 10


def test_fit_sparse_digits_matches_dense():
    digits = pca.datasets.digits().data
    model = pca.fit(scipy.sparse.csr_matrix(digits), 5)
    assert round(model.explained_variance[0], 1) == 179.0
    assert_allclose(model.components, pca.fit(digits, 5).components, atol=1e-9)


def test_fit_scaled_constant_column_has_no_variance():
    model = pca.fit(np.column_stack([create_cloud()[:, :2], np.full(1000, 0.1)]), scale=True)
    assert (model.scale[2], model.mean[2], model.explained_variance[2]) == (1, 0.1, 0)
    assert model.total_variance == pytest.approx(2)


@pytest.mark.parametrize("scale", [False, True])
def test_fit_equal_rows_has_no_variance(scale):
    X = np.tile([0.1, 1e9, -3], (7, 1))
    model = pca.fit(X, scale=scale)
    assert not model.explained_variance.any()
    assert not model.explained_variance_ratio.any()
    assert not model.transform(X, whiten=True).any()
    assert model.verify(X).ok
    assert pca.fit(X, variance=0.9).n_components == 0


@pytest.mark.parametrize("convert", [np.asarray, lambda X: iter([X]), pca.Moments.of])
def test_fit_single_row_raises(convert):
    with pytest.raises(ValueError, match="1 sample"):
        pca.fit(convert(np.ones((1, 3))))


@pytest.mark.parametrize("convert", [np.asarray, lambda X: iter(np.array_split(X, 2))])
@pytest.mark.parametrize("shape", [(30, 4), (3, 8)])
def test_fit_integer_weights_equal_repeated_rows(shape, convert):
    X, counts = np.random.default_rng(0).normal(size=shape), 2 * (np.arange(shape[0]) % 3)
    weighted = pca.fit(convert(X), weights=counts, scale=True)
    repeated = pca.fit(np.repeat(X, counts, axis=0), scale=True)
    assert weighted.n_samples == repeated.n_samples
    for name in ("mean", "scale", "explained_variance"):
        assert_allclose(getattr(weighted, name), getattr(repeated, name), atol=1e-12)
    assert weighted.verify(X, counts).ok


def test_fit_zero_weight_rows_keep_column_constant():
    X, weights = create_cloud(), np.arange(1000) % 2 / 3
    X[1::2, 2] = 0
    model = pca.fit(X, weights=weights, scale=True)
    assert (model.mean[2], model.scale[2], model.explained_variance[2]) == (0, 1, 0)


@pytest.mark.parametrize("dtype", ["u1", "i8", ">f8", "f2", "g", "?", object])
def test_fit_other_dtypes_equal_float64(dtype):
    data = np.random.default_rng(0).integers(0, 256 if dtype != "?" else 2, (30, 4))
    model = pca.fit(data.astype(dtype))
    assert_array_equal(model.components, pca.fit(data.astype(float)).components)
    assert model.transform(data.astype(dtype)).dtype == np.float64


def test_fit_iterable_of_rows_equals_matrix():
    for rows in (X.tolist(), list(X), (row for row in X), np.ma.masked_array(X)):
        assert_array_equal(pca.fit(rows).components, pca.fit(X).components)


def test_import_and_fit_load_only_numpy_and_threadpoolctl():
    script = (
        "import sys, numpy; before = set(sys.modules); import pca; pca.fit([[1, 2], [3, 5]]);"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert set(loaded) - sys.stdlib_module_names <= {"pca", "numpy", "threadpoolctl"}
