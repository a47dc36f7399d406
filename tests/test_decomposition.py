import copy
import dataclasses
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pca
from pca._analysis.errors import measure_squared_errors
from tests.reference import (
    create_planted,
)

X = create_planted(40, 6, [8, 4, 2, 1, 0.5, 0.25]) + np.arange(6)


@pytest.mark.parametrize(("offset", "dtype"), [(0, "d"), (1e9, "d"), (100, "f")])
def test_null_direction_whitened_is_zero(offset, dtype):
    rng = np.random.default_rng(0)
    model = pca.fit((rng.random((5, 8)) + offset).astype(dtype))
    scores = model.transform(rng.random((1, 8)) + offset, whiten=True)
    assert scores[0, 4] == 0
    assert np.all((np.abs(scores[0, :4]) > 0) & (np.abs(scores[0, :4]) < 100))


def test_null_direction_from_storage_rounding_is_detected():
    X = (create_planted(200, 3, [10, 5]) + 1000).astype(np.float32)
    assert_array_equal(pca.fit(X).null, [False, False, True])
    assert pca.fit(X, variance=1).n_components == 2


def test_squared_error_each_k_equals_discarded_sum():
    model, expected = pca.fit(X, 4), [85.3125, 21.3125, 5.3125, 1.3125, 0.3125]
    assert_allclose([model.squared_error(k) for k in range(5)], expected)
    assert_allclose(measure_squared_errors(model, X), expected)
    assert pca.squared_error(X, model.reconstruct(X)) == pytest.approx(0.3125)
    assert pca.rmse(X, model.reconstruct(X)) == pytest.approx(np.sqrt(0.3125 / 40))
    assert model.rmse() == pytest.approx(np.sqrt(0.3125 / 40))
    assert model.total_variance == pytest.approx(85.3125 / 39)


def test_squared_error_tiny_tail_is_accurate():
    model = pca.fit(create_planted(500, 4, [1e3, 1e2, 10, 3e-6]), 3)
    assert model.squared_error() == pytest.approx(9e-12, rel=1e-6, abs=0)


@pytest.mark.parametrize("k", range(1, 7))
def test_truncate_criterion_selects_smallest_k(k):
    full = pca.fit(X)
    ratio, error = min(full.explained_variance_ratio[:k].sum(), 1), full.rmse(k)
    for select_model in (full.truncate, lambda **target: pca.fit(X, **target)):
        assert select_model(variance=ratio).n_components == k
        assert select_model(variance=min(ratio + 1e-9, 1)).n_components == min(k + 1, 6)
        assert select_model(rmse=error).n_components == k
        assert select_model(rmse=error * (1 - 1e-9)).n_components == min(k + 1, 6)
        assert select_model(rmse=100).n_components == 0


def test_truncate_count_equals_smaller_fit():
    truncated, fitted = pca.fit(X, 5).truncate(2), pca.fit(X, 2)
    for name in ("components", "explained_variance_ratio", "total_variance"):
        assert_allclose(getattr(truncated, name), getattr(fitted, name))
    assert truncated.squared_error() == pytest.approx(fitted.squared_error())
    with pytest.raises(ValueError, match=r"variance=0.99 is beyond this model \(k=2"):
        truncated.truncate(variance=0.99)


@pytest.mark.parametrize(
    "copy_result", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_results_after_copy_are_immutable(copy_result):
    model = pca.fit(X, 2)
    for result, names in [
        (
            model,
            "components singular_values mean scale explained_variance explained_variance_ratio",
        ),
        (model.loadings(), "weights correlations contributions"),
        (model.outliers(X), "t2 residual flagged blame"),
        (pca.Moments.of(X), "mean factor"),
    ]:
        for name in names.split():
            assert_array_equal(getattr(copy_result(result), name), getattr(result, name))
            with pytest.raises(ValueError, match="read-only"):
                getattr(copy_result(result), name)[0] = 0
            with pytest.raises(dataclasses.FrozenInstanceError):
                setattr(result, name, None)


def test_repr_model_is_table():
    lines = repr(pca.fit(X, 2)).splitlines()
    assert (
        lines[0]
        == "PCA with 2 components of 40 samples × 6 features, keeping 93.77% of the variance"
    )
    assert lines[3].split() == ["PC2", "0.410256", "18.75%", "93.77%"]
    assert "<td>18.75%</td>" in pca.fit(X, 2)._repr_html_()


def create_rounded_constant_data():
    data = np.column_stack([np.random.default_rng(0).normal(size=(1000, 5)), np.full(1000, 0.3)])
    data[7, 5] = 0.1 + 0.2
    return data


def create_timestamp_data(step):
    sensors = np.random.default_rng(0).normal(size=(1000, 3)) * [20, 10, 5]
    return np.column_stack([1.7e9 + step * np.arange(1000), sensors]).astype(np.float32)


@pytest.mark.parametrize("variance", [0.5, 0.9, 0.999])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(
    "data", [create_rounded_constant_data(), *map(create_timestamp_data, (0.6, 0.2, 0.07))]
)
def test_variance_criterion_coarsely_rounded_column_is_met(data, scale, variance):
    full = pca.fit(data, scale=scale)
    for model in pca.fit(data, variance=variance, scale=scale), full.truncate(variance=variance):
        assert model.explained_variance_ratio.sum() >= variance


@pytest.mark.parametrize(
    ("data", "scale"), [(create_rounded_constant_data(), True), (create_timestamp_data(0.6), False)]
)
def test_null_coarsely_rounded_column_leaves_other_components(data, scale):
    scores = pca.fit(data, scale=scale).transform(data, whiten=True)
    assert_allclose(scores.std(axis=0, ddof=1), 1, rtol=1e-4)


def test_null_constant_with_rounding_error_is_null():
    data = create_rounded_constant_data().astype(np.float32)
    data[::3, 5] = np.nextafter(np.float32(0.3), np.float32(1))
    assert_array_equal(pca.fit(data).null, [False] * 5 + [True])
