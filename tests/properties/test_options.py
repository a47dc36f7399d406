"""What each option of `pca.fit` means."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import pca
from tests.properties.strategies import (
    TOLERANCE,
    assert_close,
    assert_same_pca,
    compute_scatter,
    planted_matrices,
    seeded,
)


@seeded
@given(planted_matrices(full_rank=True), st.booleans(), st.booleans(), st.data())
def test_weights_integer_values_repeat_rows(planted, center, scale, data):
    X, options = planted.X, {"center": center, "scale": scale}
    counts = data.draw(arrays(int, len(X), elements=st.integers(0, 4)))
    counts[:3] += 1
    expected = pca.fit(X.repeat(counts, axis=0), **options)
    assert_same_pca(pca.fit(X, weights=counts, **options), expected)


@seeded
@given(planted_matrices(), st.floats(0.5, 100))
def test_weights_common_factor_scales_scatter(planted, factor):
    X, sigma, _ = planted
    weighted = pca.fit(X, weights=np.full(len(X), factor))
    assert_close(compute_scatter(weighted) / factor, compute_scatter(pca.fit(X)), sigma[0] ** 2)


@seeded
@given(planted_matrices())
def test_center_false_diagonalizes_raw_gram_matrix(planted):
    X, model = planted.X, pca.fit(planted.X, center=False)
    assert not model.mean.any()
    assert_close(compute_scatter(model), X.T @ X, model.singular_values[0] ** 2)


@seeded
@given(planted_matrices(full_rank=True), st.data())
def test_scale_true_gives_correlation_matrix_in_any_units(planted, data):
    X = planted.X
    exponents = data.draw(arrays(int, X.shape[1], elements=st.integers(-200, 200)))
    model = pca.fit(X * 2.0**exponents, scale=True)
    assert_close(compute_scatter(model) / (len(X) - 1), np.corrcoef(X.T), X.shape[1])


@seeded
@given(planted_matrices(), st.floats(0.01, 0.999), st.booleans())
def test_variance_criterion_selects_smallest_sufficient_k(planted, variance, scale):
    ratios = pca.fit(planted.X, variance=variance, scale=scale).explained_variance_ratio
    assert ratios[:-1].sum() - TOLERANCE < variance <= ratios.sum() + TOLERANCE


@seeded
@given(planted_matrices())
def test_variance_one_selects_rank(planted):
    assert pca.fit(planted.X, variance=1).n_components == len(planted.singular_values)


@seeded
@given(planted_matrices(), st.floats(0.001, 3))
def test_rmse_criterion_selects_smallest_sufficient_k(planted, rmse):
    X, model = planted.X, pca.fit(planted.X, rmse=rmse)
    assert pca.rmse(X, model.reconstruct(X)) <= rmse * (1 + TOLERANCE)
    assert model.n_components == 0 or model.rmse(model.n_components - 1) > rmse


@seeded
@given(planted_matrices(min_rows=20, full_rank=True), st.data())
def test_missing_impute_keeps_observed_values_and_scores_imputed_rows(planted, data):
    X, incomplete = planted.X, planted.X.copy()
    rows = data.draw(st.lists(st.integers(0, len(X) - 1), min_size=1, max_size=3))
    incomplete[rows, data.draw(st.integers(0, X.shape[1] - 1))] = np.nan
    model, is_observed = pca.fit(incomplete, 1, missing="impute"), ~np.isnan(incomplete)
    imputed = model.impute(incomplete)
    assert np.array_equal(imputed[is_observed], X[is_observed])
    assert_close(model.transform(incomplete), model.transform(imputed), planted.singular_values[0])


@seeded
@given(planted_matrices(full_rank=True))
def test_whiten_true_gives_identity_covariance(planted):
    scores = pca.fit(planted.X, planted.k).transform(planted.X, whiten=True)
    # Dividing by σₖ magnifies the error by the condition number.
    condition = planted.singular_values[0] / planted.singular_values[planted.k - 1]
    assert_close(scores.T @ scores / (len(scores) - 1), np.eye(planted.k), condition)
