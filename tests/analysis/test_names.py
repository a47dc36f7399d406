"""Feature names, row names and single rows."""

import pickle

import dask.dataframe
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal

import pca
from tests.reference import create_cloud

X = create_cloud()
TABLE = pd.DataFrame(X, [f"row {i:03}" for i in range(len(X))], list("abc"))
MODEL = pca.fit(TABLE, 2)


@pytest.mark.parametrize(
    "convert", [np.asarray, scipy.sparse.csr_array, pca.Moments.of, lambda X: iter([X])]
)
def test_fit_feature_names_match_frame_columns(convert):
    model = pca.fit(convert(X), 2, feature_names=np.array(list("abc")))
    assert_frame_equal(model.transform(TABLE[list("cab")]), MODEL.transform(TABLE))


@pytest.mark.parametrize("names", ["abc", {"a", "b", "c"}, 3, ["a"], list("aab"), list("cba")])
def test_fit_invalid_feature_names_raise(names):
    with pytest.raises((TypeError, ValueError), match="feature_names"):
        pca.fit(TABLE, feature_names=names)


@pytest.mark.parametrize("method", ["transform", "reconstruct", "impute"])
def test_single_row_series_gives_series(method):
    apply = getattr(MODEL, method)
    row = TABLE.assign(text="x").iloc[7, ::-1]
    assert_series_equal(apply(row), apply(TABLE).iloc[7])


@pytest.mark.parametrize("convert", [np.asarray, list, pl.Series, scipy.sparse.coo_array])
def test_single_row_array_gives_array(convert):
    scores = MODEL.transform(convert(X[7]))
    assert_allclose(scores, MODEL.transform(X)[7], strict=True)
    assert_allclose(MODEL.inverse_transform(scores), MODEL.reconstruct(X)[7], strict=True)
    assert_allclose(MODEL.outliers(convert(X[7])).t2, MODEL.outliers(X).t2[7:8])


def test_outliers_series_prints_its_name():
    result = MODEL.outliers(pd.Series({"c": 50, "b": 0, "a": 0}, name="Alaska"))
    assert repr(result).splitlines()[2].startswith("Alaska")
    assert result.to_frame("residual_contributions").loc["Alaska"].idxmax() == "c"


@pytest.mark.parametrize("convert", [pd.DataFrame, lambda X: dask.dataframe.from_pandas(X, 3)])
def test_outliers_frame_keeps_index_and_splits_statistics(convert):
    result = pickle.loads(pickle.dumps(MODEL.outliers(convert(TABLE))))
    frame = result.to_frame()
    assert list(frame.index) == list(TABLE.index)
    assert_allclose(result.t2_contributions.sum(axis=1), frame["t2"])
    assert_allclose(result.residual_contributions, (X - MODEL.reconstruct(X)) ** 2, atol=1e-12)
    expected = (MODEL.transform(X) ** 2).sum(axis=1) / ((X - MODEL.mean) ** 2).sum(axis=1)
    assert_allclose(frame["cos2"], expected)


def test_outliers_fields_of_first_release_pickle_load():
    result = MODEL.outliers(X)
    old_result = pickle.loads(pickle.dumps(pca.Outliers(*result.__reduce__()[1][:7])))
    assert_allclose(old_result.blame, result.blame)
    assert repr(old_result) == repr(result)
    with pytest.raises(ValueError, match="again"):
        old_result.to_frame()
