import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import pca
from tests.reference import (
    create_cloud,
    create_planted,
)

X = create_planted(40, 6, [8, 4, 2, 1, 0.5, 0.25]) + np.arange(6)


def test_transform_whitened_small_float32_has_unit_variance():
    X = (create_cloud() * 1e-9).astype(np.float32)
    assert_allclose(pca.fit(X).transform(X, whiten=True).std(axis=0, ddof=1), 1, rtol=1e-5)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("rows", [1, 40_000])
@pytest.mark.parametrize(("dtype", "tolerance"), [("d", 1e-12), ("f", 1e-5)])
def test_transform_any_size_and_type_matches_formulas(scale, rows, dtype, tolerance):
    model = pca.fit(X, 3, scale=scale)
    new = (np.random.default_rng(1).normal(size=(rows, 6)) + np.arange(6)).astype(dtype)
    scores = (new - X.mean(axis=0)) / (X.std(axis=0, ddof=1) if scale else 1) @ model.components.T
    reconstructed = scores @ model.components * model.scale + model.mean
    whitened = scores / np.sqrt(model.explained_variance)
    first = scores[:, :1] @ model.components[:1] * model.scale + model.mean
    for actual, expected in [
        (model.transform(new), scores),
        (model.transform(scipy.sparse.csr_array(new)), scores),
        (model.transform(new, whiten=True), whitened),
        (model.reconstruct(new), reconstructed),
        (model.inverse_transform(scores.astype(dtype)), reconstructed),
        (model.inverse_transform(whitened.astype(dtype), whiten=True), reconstructed),
        (model.inverse_transform(scores[:, :1].astype(dtype)), first),
    ]:
        assert actual.dtype == dtype
        assert_allclose(actual, expected, atol=tolerance)


@pytest.mark.parametrize("convert", [np.asarray, scipy.sparse.csr_array])
def test_transform_large_offset_centers_scores(convert):
    shifted = create_cloud() + 1e12
    assert np.abs(pca.fit(shifted).transform(convert(shifted)).mean(axis=0)).max() < 1e-14


def test_transform_float32_offset_centers_scores():
    shifted = (np.tile(create_cloud(), (10, 1)) + 1e5).astype(np.float32)
    assert np.abs(pca.fit(shifted).transform(shifted).mean(axis=0, dtype=float)).max() < 1e-6


def test_transform_no_components_reconstructs_mean():
    model = pca.fit(X, 0)
    assert model.transform(X).shape == (40, 0)
    assert_array_equal(model.inverse_transform(model.transform(X)), np.tile(model.mean, (40, 1)))
    assert_array_equal(model.reconstruct(X), np.tile(model.mean, (40, 1)))
    assert model.squared_error() == pytest.approx(39 * model.total_variance)
    assert model.verify(X).ok
