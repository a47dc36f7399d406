import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pca
from tests.reference import create_cloud


@pytest.mark.parametrize("scale", [False, True])
def test_loadings_with_constant_column_match_correlations(scale):
    X = np.column_stack([create_cloud() @ np.triu(np.ones((3, 3))), np.ones(1000)])
    model = pca.fit(X, 2, scale=scale)
    loadings = model.loadings()
    assert_array_equal(loadings.weights, model.components.T)
    assert_allclose(
        loadings.correlations[:3], np.corrcoef(X[:, :3].T, model.transform(X).T)[:3, 3:]
    )
    assert not loadings.correlations[3].any()
    assert_allclose(loadings.contributions.sum(axis=0), 1)
    assert repr(loadings).splitlines()[2].split()[:2] == ["x0", f"{model.components[0, 0]:.4f}"]


def create_mixed_table(column_count=9):
    rng = np.random.default_rng(0)
    return rng.normal(size=(200, column_count)) @ rng.normal(size=(column_count, column_count))


def test_varimax_usarrests_matches_r(data_file):
    table = pd.read_csv(data_file("tables/USArrests.csv"), index_col=0)
    frame = pca.fit(table, 2, scale=True).loadings(rotation="varimax").to_frame()
    expected = [[0.93899, 0.91996, 0.07172, 0.72662], [-0.06067, 0.17940, 0.96995, 0.48186]]
    assert_allclose(frame.T, expected, atol=5e-6)
    assert (list(frame.index), list(frame)) == (list(table), ["RC1", "RC2"])


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("k", [1, 2, 3, 4, 9])
def test_varimax_rotated_scores_match_loadings(k, scale):
    model = pca.fit(X := create_mixed_table(), k, scale=scale)
    loadings = model.loadings("varimax")
    scores = model.transform(X, whiten=True) @ loadings.rotation
    assert_allclose(np.cov(scores.T), np.eye(k), atol=1e-9)
    assert_allclose(loadings.correlations, np.corrcoef(X.T, scores.T)[:9, 9:], atol=1e-9)
    ratios = loadings.explained_variance_ratio
    rows = scores * np.sqrt(ratios * model.total_variance) @ loadings.weights.T
    assert_allclose(rows * model.scale + model.mean, model.reconstruct(X), atol=1e-9)
    assert_allclose(ratios.sum(), model.explained_variance_ratio.sum())
    assert (np.diff(ratios) <= 0).all()


@pytest.mark.parametrize(("column_count", "k"), [(2, 2), (9, 3), (9, 4)])
def test_varimax_no_random_rotation_is_better(column_count, k):
    loadings = pca.fit(create_mixed_table(column_count), k, scale=True).loadings("varimax")
    rows = loadings.correlations / np.linalg.norm(loadings.correlations, axis=1, keepdims=True)
    noise = np.random.default_rng(0).normal(size=(600, k, k))
    rotations = np.linalg.qr(np.eye(k) + noise * np.geomspace(1e-4, 10, 600)[:, None, None])[0]
    best = ((rows @ rotations) ** 2).var(axis=1).sum(axis=1).max()
    assert best <= (rows**2).var(axis=0).sum() + 1e-12


@pytest.mark.parametrize("k", [0, 2, 4])
def test_varimax_constant_column_and_null_components_change_nothing(k):
    X = create_mixed_table(2)
    actual = pca.fit(np.column_stack([X, np.ones((200, 2))]), k).loadings("varimax")
    expected = pca.fit(X, min(k, 2)).loadings("varimax")
    assert_allclose(actual.correlations[:2, :2], expected.correlations, atol=1e-9)
    assert_allclose(actual.rotation.T @ actual.rotation, np.eye(k), atol=1e-12)


def test_loadings_invalid_argument_raises():
    model = pca.fit(create_cloud(), 2)
    with pytest.raises(ValueError, match="rotation must be"):
        model.loadings("promax")
    with pytest.raises(ValueError, match="values must be"):
        model.loadings().to_frame("rotation")
