"""Batches, merged summaries and saved files all stand for the same data."""

import dataclasses
import tempfile
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import pca
from tests.properties.strategies import assert_same_pca, draw_row_splits, planted_matrices, seeded


@seeded
@given(planted_matrices(full_rank=True), st.booleans(), st.booleans(), st.data())
def test_stream_any_split_equals_whole_matrix(planted, center, scale, data):
    batches, options = draw_row_splits(data, planted.X), {"center": center, "scale": scale}
    assert_same_pca(pca.fit(iter(batches), **options), pca.fit(planted.X, **options))


@seeded
@given(planted_matrices(), st.data())
def test_moments_addition_is_associative_and_commutative(planted, data):
    X = planted.X
    bounds = data.draw(st.lists(st.integers(1, len(X) - 1), min_size=2, max_size=2, unique=True))
    a, b, c = map(pca.Moments.of, np.split(X, sorted(bounds)))
    for merged in (a + b) + c, a + (b + c), (c + a) + b:
        assert_same_pca(pca.fit(merged), pca.fit(X))


@seeded
@given(planted_matrices(), st.data())
def test_fit_any_row_order_is_equal(planted, data):
    order = data.draw(st.permutations(range(len(planted.X))))
    assert_same_pca(pca.fit(planted.X[order]), pca.fit(planted.X))


@seeded
@given(planted_matrices(), st.booleans(), st.booleans(), st.data())
def test_load_after_save_is_identical(planted, center, scale, data):
    width = planted.X.shape[1]
    names = data.draw(st.none() | st.lists(st.text(), min_size=width, max_size=width).map(tuple))
    model = pca.fit(planted.X, planted.k, center=center, scale=scale)
    model = dataclasses.replace(model, feature_names=names)
    with tempfile.TemporaryDirectory() as directory:
        model.save(path := Path(directory) / "model.npz")
        np.testing.assert_equal(dataclasses.astuple(pca.load(path)), dataclasses.astuple(model))
