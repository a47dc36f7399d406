import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer, load_wine

import pca
from tests.reference import create_cloud


def create_low_rank_and_mask():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 3)) @ rng.normal(size=(3, 12)) + 0.2 * rng.normal(size=(300, 12)) + 7
    return X, rng.random(X.shape) < 0.1


def test_impute_outer_product_is_completed():
    X = np.outer(np.arange(1.0, 7), [1, 2, 3])
    X[-1, -1] = np.nan
    model = pca.fit(X, 1, missing="impute")
    assert model.reconstruct(X)[-1, -1] == pytest.approx(18, abs=1e-6)
    assert_allclose(model.mean, [3.5, 7, 10.5])
    assert np.isnan(X[-1, -1])


@pytest.mark.parametrize(
    "options", [{"k": 3}, {"k": 12}, {"variance": 0.95}, {"k": 3, "scale": True}]
)
def test_impute_low_rank_data_halves_error_of_means(options):
    X, mask = create_low_rank_and_mask()
    incomplete = np.where(mask, np.nan, X)
    model = pca.fit(incomplete, missing="impute", **options)
    imputed = model.impute(incomplete)
    mean_imputation_error = np.linalg.norm((np.nanmean(incomplete, axis=0) - X)[mask])
    assert np.linalg.norm((imputed - X)[mask]) < mean_imputation_error / 2
    assert_array_equal(imputed[~mask], X[~mask])
    assert model.n_components == options.get("k", 3)
    assert_allclose(model.transform(incomplete), model.transform(imputed), atol=1e-12)
    assert_allclose(model.mean, imputed.mean(axis=0), atol=1e-4)


@pytest.mark.parametrize("k", [1, 2, 3, 5])
@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
def test_impute_mixed_units_beats_means(load, k):
    X = load().data
    mask = np.random.default_rng(0).random(X.shape) < 0.1
    incomplete = np.where(mask, np.nan, X)
    imputed = pca.fit(incomplete, k, missing="impute").impute(incomplete)
    mean_imputation_error = np.linalg.norm((np.nanmean(incomplete, axis=0) - X)[mask])
    assert np.linalg.norm((imputed - X)[mask]) < mean_imputation_error


def test_impute_single_row_equals_batch():
    X, _ = create_low_rank_and_mask()
    model = pca.fit(X, 3)
    incomplete = np.where(np.random.default_rng(1).random(X.shape) < 0.4, np.nan, X)[:40]
    assert_allclose(
        model.impute(incomplete), np.vstack([model.impute(row[None]) for row in incomplete])
    )


def test_impute_with_weights_equals_repeated_rows():
    X, mask = create_low_rank_and_mask()
    incomplete, weights = np.where(mask, np.nan, X), np.arange(300) % 3
    weighted = pca.fit(incomplete, 3, weights=weights, missing="impute")
    repeated = pca.fit(incomplete.repeat(weights, axis=0), 3, missing="impute")
    assert_allclose(weighted.impute(incomplete), repeated.impute(incomplete), atol=1e-3)


def test_impute_constant_column_stays_constant():
    X, mask = create_low_rank_and_mask()
    X[:, 5] = 0
    model = pca.fit(np.where(mask, np.nan, X), 3, scale=True, missing="impute")
    assert (model.mean[5], model.scale[5]) == (0, 1)


def test_impute_masked_elements_are_missing():
    X, mask = create_low_rank_and_mask()
    masked = pca.fit(np.ma.masked_array(np.where(mask, -9999, X), mask), 3, missing="impute")
    assert_array_equal(masked.mean, pca.fit(np.where(mask, np.nan, X), 3, missing="impute").mean)


def test_impute_empty_row_gives_mean_and_empty_column_raises():
    X = create_cloud()
    model = pca.fit(X, 2, missing="impute")
    assert_allclose(model.reconstruct(np.full((1, 3), np.nan)), [model.mean])
    with pytest.raises(ValueError, match=r"infinite value at row 0, column 2"):
        model.transform([[np.nan, 1, np.inf]])
    X[:, 1] = np.nan
    with pytest.raises(ValueError, match="only missing values in column 1"):
        pca.fit(X, 1, missing="impute")
