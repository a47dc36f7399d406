import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from pca.sklearn import PCA

IRIS = load_iris(as_frame=True)


X = IRIS.data.to_numpy()


@parametrize_with_checks([PCA(), PCA(1, whiten=True)])
def test_estimator_sklearn_checks_pass(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_components", [None, 2, 0.95])
def test_estimator_well_conditioned_data_matches_sklearn(n_components):
    estimator = PCA(n_components, svd_solver="randomized", random_state=1).fit(X)
    baseline = decomposition.PCA(n_components, svd_solver="full").fit(X)
    for name in vars(baseline):
        if name.endswith("_") and not name.startswith("_"):
            assert_allclose(getattr(estimator, name), getattr(baseline, name), atol=1e-10)
    for name in ("transform", "score_samples", "score"):
        assert_allclose(getattr(estimator, name)(X), getattr(baseline, name)(X), atol=1e-10)
    assert_allclose(estimator.get_covariance(), baseline.get_covariance(), atol=1e-10)
    assert_allclose(estimator.get_precision(), baseline.get_precision(), atol=1e-9)
    Z = baseline.transform(X)
    assert_allclose(estimator.inverse_transform(Z), baseline.inverse_transform(Z))


def test_estimator_whitening_keeps_likelihood():
    estimator = PCA(whiten=True).fit(X)
    assert round(estimator.score(X), 3) == -2.533
    assert_allclose(estimator.get_covariance(), np.cov(X.T))
    assert_allclose(estimator.inverse_transform(estimator.transform(X)), X)


def test_estimator_fit_transform_equals_fit_then_transform():
    data = np.random.default_rng(0).random((1000, 240))
    assert_array_equal(PCA(8).fit_transform(data), PCA(8).fit(data).transform(data))


def test_estimator_partial_fits_equal_one_fit():
    estimator = PCA(3)
    for batch in np.split(X, [1, 2, 70]):
        estimator.partial_fit(batch)
    assert estimator.n_samples_seen_ == 150
    assert_allclose(estimator.components_, PCA(3).fit(X).components_, atol=1e-12)


def test_estimator_in_grid_search_keeps_names():
    pipeline = make_pipeline(PCA(), LogisticRegression()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"pca__n_components": [1, 3]}).fit(IRIS.data, IRIS.target)
    assert search.best_params_ == {"pca__n_components": 3}
    step = search.best_estimator_[0]
    assert list(step.transform(IRIS.data).columns) == ["pca0", "pca1", "pca2"]
    assert list(step.feature_names_in_) == list(IRIS.data.columns)


def test_estimator_masked_array_raises():
    with pytest.raises(ValueError, match="missing value"):
        PCA().fit(np.ma.masked_greater(X, 7))


def negate_components(estimator):
    estimator.components_ = -estimator.components_


def negate_in_place(estimator):
    estimator.components_[0] *= -1


def slice_components(estimator):
    estimator.components_ = estimator.components_[:2]
    estimator.explained_variance_ = estimator.explained_variance_[:2]


def mix_components(estimator):
    estimator.components_ = np.triu(np.ones((3, 3))) @ estimator.components_


def clear_mean(estimator):
    estimator.mean_ = np.zeros(4)


def scale_variances(estimator):
    estimator.explained_variance_ *= 4


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize(
    "edit",
    [
        negate_components,
        negate_in_place,
        slice_components,
        mix_components,
        clear_mean,
        scale_variances,
    ],
)
def test_estimator_edited_attributes_match_sklearn(edit, whiten):
    estimator, baseline = (cls(3, whiten=whiten).fit(X) for cls in (PCA, decomposition.PCA))
    estimator.transform(X)
    edit(estimator)
    edit(baseline)
    assert_allclose(estimator.transform(X), Z := baseline.transform(X), atol=1e-9)
    assert_allclose(estimator.inverse_transform(Z), baseline.inverse_transform(Z), atol=1e-9)
    assert_array_equal(estimator.get_feature_names_out(), baseline.get_feature_names_out())
    if not whiten:
        assert_allclose(estimator.get_covariance(), baseline.get_covariance(), atol=1e-9)
        assert_allclose(estimator.score_samples(X), baseline.score_samples(X), rtol=1e-9)


@pytest.mark.parametrize("whiten", [False, True])
def test_estimator_rebuilt_from_arrays_transforms(whiten):
    fitted, estimator = PCA(2, whiten=whiten).fit(X), PCA(whiten=whiten)
    for name in ["components_", "mean_", "explained_variance_"][: 2 + whiten]:
        setattr(estimator, name, getattr(fitted, name).copy())
    assert_allclose(estimator.transform(X), fitted.transform(X), atol=1e-12)
    assert estimator.components_.flags.writeable


def test_estimator_wide_data_covariance_has_total_variance():
    estimator = PCA(3).fit(np.random.default_rng(0).normal(size=(20, 100)))
    assert round(estimator.noise_variance_, 4) == 0.7358
    assert round(np.trace(estimator.get_covariance()), 2) == 99.53


def test_estimator_mle_on_iris_selects_three():
    assert PCA("mle").fit(X).n_components_ == 3


@pytest.mark.parametrize("seed", range(20))
def test_estimator_mle_in_any_units_matches_sklearn(seed):
    rng = np.random.default_rng(seed)
    data = rng.normal(size=(30 + 10 * seed, 12)) * (1 + 3 * rng.random(12) ** 4)
    expected = decomposition.PCA("mle").fit(data).n_components_
    assert [PCA("mle").fit(data * f).n_components_ for f in (1, 1e-30, 1e30)] == [expected] * 3


@pytest.mark.parametrize(
    "create_frame",
    [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch, lambda c: dd.from_dict(c, 2)],
)
def test_estimator_reordered_frame_columns_raise(create_frame):
    columns = dict(zip("abcd", X.T, strict=True))
    estimator = PCA(2).fit(create_frame(columns))
    assert_allclose(estimator.transform(create_frame(columns)), PCA(2).fit_transform(X), atol=1e-12)
    with pytest.raises(ValueError, match="feature names"):
        estimator.transform(create_frame(dict(reversed(columns.items()))))
