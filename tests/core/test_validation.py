import dask.array
import ml_dtypes
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_array_equal

import pca
from tests.reference import create_cloud

X = create_cloud()[:20]


def replace_element(value, data=X):
    data = data.copy()
    data[7, 1] = value
    return data


MODEL = pca.fit(X, 2)


@pytest.mark.parametrize(
    ("data", "error", "message"),
    [
        (X + 1j, TypeError, "complex"),
        (scipy.sparse.csr_array(X + 1j), TypeError, "complex"),
        ([["1", "2"], ["3", "4"]], TypeError, "text"),
        (replace_element("3", X.astype(object)), TypeError, r"text \('3'\) at index \(7, 1\)"),
        (np.zeros((3, 2), "datetime64[s]"), TypeError, "datetime"),
        ("data.csv", TypeError, "Load it"),
        (None, ValueError, "2-D"),
        ([], ValueError, "empty"),
        (np.empty((0, 3)), ValueError, "empty"),
        (np.empty((3, 0)), ValueError, "empty"),
        (pd.DataFrame(), ValueError, "empty"),
        ([np.empty((0, 3))], ValueError, "empty"),
        ([[1, 2], [3, 4], [5]], ValueError, "ragged: row 0 has 2 values and row 2 has 1"),
        ([1, 2, 3], ValueError, "reshape"),
        (np.ones((2, 2, 2)), ValueError, "flatten"),
        ([X, X[:, :2]], ValueError, "Batch 1 has 2 columns"),
        (
            np.ma.masked_equal(replace_element(-9999), -9999),
            ValueError,
            "missing value .* row 7, column 1",
        ),
        (pd.DataFrame(replace_element(np.nan), columns=[*"abc"]), ValueError, "row 7, column 'b'"),
        ([[1.7e308, 0], [-1.7e308, 1]], ValueError, "overflows"),
    ],
)
def test_fit_invalid_data_raises(data, error, message):
    with pytest.raises(error, match=message):
        pca.fit(data)


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "missing"), (-np.inf, "infinite")])
@pytest.mark.parametrize("convert", [np.asarray, scipy.sparse.csr_array, dask.array.from_array])
@pytest.mark.parametrize("shape", [(20, 3), (10, 30), (100_000, 3), (400, 300)], ids=str)
def test_non_finite_element_any_source_is_located(value, cause, convert, shape):
    clean = np.random.default_rng(0).random(shape)
    model, data = pca.fit(clean, 1), convert(replace_element(value, clean))
    for call in (
        lambda: pca.fit(data, 1),
        lambda: pca.fit(iter([clean[:2], replace_element(value, clean)[2:]])),
        lambda: np.asarray(model.transform(data)),
        lambda: np.asarray(model.truncate(0).reconstruct(data)),
        lambda: model.outliers(data),
        lambda: model.verify(data),
    ):
        with pytest.raises(ValueError, match=f"{cause} value.* row 7, column 1") as caught:
            call()
        assert ('missing="impute"' in str(caught.value)) == (cause == "missing")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"k": 4}, ValueError, "at most 3"),
        ({"k": -1}, ValueError, "0 or more"),
        ({"k": 0.9}, TypeError, "variance="),
        ({"k": True}, TypeError, "an integer"),
        ({"k": 1, "variance": 0.5}, ValueError, "at most one"),
        ({"variance": 95}, ValueError, r"\(0, 1\]"),
        ({"variance": 0}, ValueError, r"\(0, 1\]"),
        ({"variance": np.nan}, ValueError, r"\(0, 1\]"),
        ({"variance": "all"}, TypeError, "a number"),
        ({"rmse": -1}, ValueError, "0 or more"),
        ({"scale": "no"}, TypeError, "True or False"),
        ({"missing": "drop"}, ValueError, '"raise" or "impute"'),
        ({"missing": "impute"}, ValueError, "needs k or variance"),
        ({"weights": [1, 2]}, ValueError, "weights"),
        ({"weights": np.ones(21)}, ValueError, "each of the 20 rows"),
        ({"weights": [1, -1] * 10}, ValueError, "weight 1 is -1"),
        ({"weights": [1, np.nan] * 10}, ValueError, "weight 1 is nan"),
        ({"weights": np.full(20, 1 / 32)}, ValueError, "add up to 0.625"),
        ({"weights": np.zeros(20)}, ValueError, "add up to 0"),
    ],
)
@pytest.mark.parametrize("data", [X, [X[:5], X[5:]]], ids=["array", "stream"])
def test_fit_invalid_option_raises(data, options, error, message):
    with pytest.raises(error, match=message):
        pca.fit(data, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: MODEL.transform(X[:, :2]), "2 columns, but the model was fitted on 3"),
        (lambda: MODEL.transform(X[:, 0]), "20 columns, but the model was fitted on 3"),
        (lambda: MODEL.inverse_transform(X), "3 columns, but the model has only 2"),
        (lambda: MODEL.inverse_transform(replace_element(np.nan)[:, :2]), "Z has a missing value"),
        (
            lambda: pca.fit(X, 1, missing="impute").verify(replace_element(np.nan)),
            r"model.impute\(X\)",
        ),
        (lambda: pca.fit((X if i < 2 else 1 / 0 for i in range(3)), 4), "at most 3"),
        (lambda: MODEL.truncate(3), "at most 2"),
        (lambda: MODEL.squared_error(3), "at most 2"),
        (lambda: MODEL.outliers(X, alpha=5), "between 0 and 1"),
        (lambda: pca.squared_error(X, X[:1]), "must match"),
        (lambda: pca.rmse(X, replace_element(np.nan)), "B has a missing value"),
        (lambda: pca.svd_from_eigh([1, 2], np.eye(3)), "3 columns"),
        (lambda: pca.Moments.of(X) + pca.Moments.of(X[:, :2]), "3 and of 2 columns"),
        (lambda: pca.fit(pca.Moments.of(X), weights=np.ones(20)), "Moments.of"),
    ],
)
def test_model_invalid_argument_raises(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("seed", range(6))
def test_fit_weights_normalized_to_one_raise(dtype, seed):
    weights = (np.random.default_rng(seed).random(20) if seed else np.ones(20)).astype(dtype)
    weights /= weights.sum()
    for fit_model in (
        lambda: pca.fit(X, weights=weights),
        lambda: pca.fit(iter([X]), weights=weights),
        lambda: pca.fit(pca.Moments.of(X, weights)),
        lambda: pca.fit(replace_element(np.nan), 1, weights=weights, missing="impute"),
    ):
        with pytest.raises(ValueError, match=r"add up to 1;.* len\(weights\) / weights.sum"):
            fit_model()


@pytest.mark.parametrize("options", [{}, {"k": 1, "missing": "impute"}])
@pytest.mark.parametrize("shape", [(20, 6), (5, 30), (200_000, 6)], ids=str)
def test_fit_all_missing_columns_are_listed_with_working_hint(shape, options):
    data = np.random.default_rng(0).random(shape)
    data[:, [1, 4]] = np.nan
    with pytest.raises(ValueError, match=r"only missing values in columns 1, 4.*isnan\(X\)\.all"):
        pca.fit(data, **options)
    assert pca.fit(data[:, ~np.isnan(data).all(axis=0)], **options).n_features == shape[1] - 2


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.int4])
def test_fit_ml_dtypes_equal_float64(dtype):
    data = X.astype(dtype)
    model = pca.fit(data)
    assert_array_equal(model.components, pca.fit(data.astype(float)).components)
    assert_array_equal(model.transform(data), model.transform(data.astype(float)))


class Tensor:
    """The parts of torch.Tensor that conversion meets, with torch's errors."""

    requires_grad = False

    def __init__(self, array, requires_grad=False, device="cpu"):
        self.array, self.requires_grad, self.shape = array, requires_grad, array.shape
        self.device = type("Device", (str,), {"type": device})(device)

    def __array__(self, dtype=None, copy=None):
        return self.numpy()

    def numpy(self):
        if self.requires_grad or self.array.dtype == ml_dtypes.bfloat16 or self.device != "cpu":
            raise RuntimeError("Can't call numpy() on this Tensor")
        return self.array

    def detach(self):
        return Tensor(self.array)

    def double(self):
        return Tensor(self.array.astype(float), self.requires_grad)

    def element_size(self):
        return self.array.itemsize


@pytest.mark.parametrize("dtype", [np.float32, ml_dtypes.bfloat16])
def test_fit_tensor_requiring_grad_equals_array(dtype):
    array = X.astype(dtype)
    for data in (tensor := Tensor(array, True)), [Tensor(row, True) for row in array]:
        assert_array_equal(pca.fit(data).components, pca.fit(array).components)
    assert_array_equal(pca.sklearn.PCA().fit_transform(tensor), pca.fit(array).transform(array))


def test_fit_gpu_tensor_raises_with_hint():
    with pytest.raises(TypeError, match=r"device cuda.*\.cpu\(\)"):
        pca.fit(Tensor(X, device="cuda"))
