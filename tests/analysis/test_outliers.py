import numpy as np
import pytest
import scipy.stats
from numpy.testing import assert_allclose, assert_array_equal

import pca
from tests.reference import create_cloud, create_planted
from tests.solvers.runner import fit_with


def measure_rates(rows, deviations, k, **options):
    """The shares of fitted and of new rows that are flagged, as multiples of the rate asked."""
    rng, alpha, width = np.random.default_rng(0), 0.02, len(deviations)
    mixing = np.linalg.qr(rng.normal(size=(width, width)))[0] * np.array(deviations)[:, None]
    ratios = []
    for _ in range(10_000 // rows):
        X = rng.normal(size=(rows + 100, width)) @ mixing
        model = pca.fit(X[:rows], k, **options)
        ratios.append([model.outliers(part, alpha).flagged.mean() for part in np.split(X, [rows])])
    return np.mean(ratios, axis=0) / alpha


@pytest.mark.parametrize("alpha", [0.01, 0.05])
@pytest.mark.parametrize(
    ("deviations", "k", "solver"),
    [
        ([3, 2, 1], 1, "gram"),
        ([3, 2, 1], 3, "gram"),
        ([3, 2, 1], 0, "gram"),
        ([5, 4, 3] + 30 * [0.5], 2, "gram"),
        (1 / np.arange(1, 101), 3, "krylov"),
        (np.arange(1, 101) ** -0.3, 3, "gram-lanczos"),
    ],
)
def test_outliers_clean_rows_flagged_at_alpha(deviations, k, solver, alpha):
    X = np.random.default_rng(0).normal(size=(60_000, len(deviations))) * deviations
    rate = fit_with(solver, X[:20_000], k).outliers(X[20_000:], alpha).flagged.mean()
    assert rate == pytest.approx(alpha, rel=0.2)


def test_outliers_small_sample_flagged_at_alpha():
    rng = np.random.default_rng(0)
    measure_rates = [
        pca.fit(X[:12]).outliers(X[12:], 0.05).flagged.mean()
        for X in rng.normal(size=(500, 212, 3))
    ]
    assert np.mean(measure_rates) == pytest.approx(0.05, rel=0.15)


def test_outliers_row_off_plane_ranks_first():
    X = np.random.default_rng(0).normal(size=(301, 3)) * [3, 2, 0.01]
    X[123] = [0, 0, 1]
    model = pca.fit(X, 2)
    actual = model.outliers(X)
    assert (actual.residual.argmax(), actual.blame[123].argmax(), actual.flagged[123]) == (
        123,
        2,
        True,
    )
    assert_allclose(actual.t2, (model.transform(X, whiten=True) ** 2).sum(axis=1))
    assert_allclose(actual.residual, ((X - model.reconstruct(X)) ** 2).sum(axis=1), atol=1e-14)
    ratios = actual.t2 / actual.t2_limit + actual.residual / actual.residual_limit
    assert_allclose(actual.blame.sum(axis=1), ratios)
    assert "123" in repr(actual)


@pytest.mark.parametrize("k", [2, 3])
def test_outliers_rounding_error_is_not_flagged(k):
    X = create_planted(200, 4, [3, 2]) + 1e6
    model = pca.fit(X, k)
    assert (model.outliers(X).residual <= model.outliers(X).residual_limit).all()
    assert model.outliers(X[:1] + pca.fit(X).components[2:3] * 1e-3 + 1e-3).flagged.all()


@pytest.mark.parametrize(
    ("rows", "deviations", "k", "options"),
    [
        (30, [3, 2, 1, 1, 1], 0, {}),
        (30, [8, 4] + 8 * [1], 2, {}),
        (30, [8, 4] + 8 * [1], 2, {"center": False}),
        (30, [8, 4, 1], 3, {}),
        (50, 1 / np.arange(1, 11), 9, {}),
        (40, 1 / np.arange(1, 117), 5, {"scale": True}),
        (30, [30, 20, 15] + 297 * [1], 3, {"scale": True}),
    ],
)
def test_outliers_short_and_wide_data_flagged_at_alpha(rows, deviations, k, options):
    fitted, new = measure_rates(rows, deviations, k, **options)
    assert fitted == pytest.approx(1, rel=0.2)
    assert new == pytest.approx(1, rel=0.3)


@pytest.mark.parametrize(
    ("rows", "width", "k", "scale"), [(100, 100, 10, False), (30, 300, 3, True)]
)
def test_outliers_pure_noise_flagged_below_alpha(rows, width, k, scale):
    fitted, new = measure_rates(rows, np.ones(width), k, scale=scale)
    assert fitted == pytest.approx(1, rel=0.2)
    assert new < 1


@pytest.mark.parametrize(("rows", "width", "k"), [(40, 116, 5), (100, 100, 10)])
def test_outliers_conservative_t2_keeps_residual_rate(rows, width, k):
    fitted, new = measure_rates(rows, 1 / np.arange(1, width + 1), k)
    assert fitted == pytest.approx(1, rel=0.2)
    assert 0.5 < new < 1


def test_outliers_t2_limits_match_textbook():
    X = create_cloud()[:25]
    model, n, k = pca.fit(X), 25, 3
    beta = (n - 1) ** 2 / n * scipy.stats.beta.isf(0.01, k / 2, (n - k - 1) / 2)
    f = k * (n * n - 1) / (n * (n - k)) * scipy.stats.f.isf(0.01, k, n - k)
    assert model.outliers(X).t2_limit == pytest.approx(beta)
    assert model.outliers(X, fitted=False).t2_limit == pytest.approx(f)


@pytest.mark.parametrize("alpha", [1e-4, 0.01, 0.5, 0.9])
def test_outliers_flat_spectrum_limit_matches_beta(alpha):
    model = pca.fit(create_planted(21, 6, np.ones(6)), 0)
    limit = model.outliers(np.ones((1, 6)), alpha, fitted=True).residual_limit
    assert scipy.stats.beta.sf(limit * 21 / 20, 3, 7) == pytest.approx(alpha, rel=0.03)


def test_outliers_gross_error_in_short_table_is_flagged():
    X = create_cloud()[:12].copy()
    X[5, 0] = 1000
    assert pca.fit(X, 2).outliers(X).flagged[5]


def test_outliers_model_spanning_fitted_rows_flags_new_outlier():
    X = np.random.default_rng(0).normal(size=(240, 100)) / np.arange(1, 101)
    X[-1, 70] += 5
    model = pca.fit(X[:40])
    assert_array_equal(np.flatnonzero(model.outliers(X[40:]).flagged), [199])
    assert not model.outliers(X[:40]).flagged.any()


@pytest.mark.parametrize("k", [0, 2, 3])
@pytest.mark.parametrize("convert", [np.float64, np.float32])
def test_outliers_fitted_rows_in_any_order_are_recognized(k, convert):
    X, other = np.split(convert(create_cloud()[:100]), 2)
    model = pca.fit(X, k)
    assert model.outliers(X[::-1]).fitted
    assert not model.outliers(other).fitted
    assert not model.outliers(X[:10]).fitted
    part, content = model.outliers(X[:10], fitted=True), model.outliers(X)
    assert (part.t2_limit, part.residual_limit) == (content.t2_limit, content.residual_limit)
    with pytest.raises(TypeError, match="fitted must be True, False or None"):
        model.outliers(X, fitted="no")


def test_outliers_incomplete_fitted_rows_are_recognized():
    X = create_cloud()[:100] @ np.triu(np.ones((3, 3)))
    X[::9, 1] = np.nan
    assert pca.fit(X, 1, missing="impute").outliers(X).fitted


@pytest.mark.parametrize("alpha", [1e-300, 1e-12, 0.5, 1 - 1e-12])
def test_outliers_extreme_alpha_limit_is_attainable(alpha):
    X = create_cloud()[:3]
    model = pca.fit(X, 1)
    assert 0 < model.outliers(X, alpha).residual_limit < 1.001 * model.squared_error() * 2 / 3


def test_outliers_tied_rows_are_not_flagged():
    for X in np.eye(2), np.eye(9), np.eye(9, dtype=np.float32):
        assert not pca.fit(X, 0).outliers(X).flagged.any()


@pytest.mark.parametrize("total", [1.001, 2.001, 3.5])
@pytest.mark.parametrize("fitted", [False, True])
def test_outliers_small_weight_sum_has_positive_limits(total, fitted):
    X = create_cloud()[:20]
    actual = pca.fit(X, 2, weights=np.full(20, total / 20)).outliers(X, fitted=fitted)
    assert actual.t2_limit > 0
    assert actual.residual_limit > 0


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(
    ("row_count", "k", "noise", "missing_fraction"),
    [
        (300, 3, 0.3, 0.25),
        (300, 3, 2.0, 0.25),
        (300, 1, 0.3, 0.25),
        (60, 3, 0.3, 0.25),
        (300, 3, np.geomspace(0.1, 0.8, 11), np.linspace(0, 0.6, 11)),
    ],
)
def test_outliers_after_imputation_flagged_at_alpha(row_count, k, noise, missing_fraction, scale):
    rates = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(row_count + 4000, 3)) @ rng.normal(size=(3, 11))
        X += noise * rng.normal(size=X.shape)
        incomplete = np.where(rng.random(X.shape) < missing_fraction, np.nan, X)
        model = pca.fit(incomplete[:row_count], k, scale=scale, missing="impute")
        rates.append([model.outliers(rows[row_count:]).flagged.mean() for rows in (X, incomplete)])
    complete_rate, incomplete_rate = np.mean(rates, axis=0)
    assert 0.005 < complete_rate < 0.015
    assert incomplete_rate < 0.015


@pytest.mark.parametrize("k", [1, 4])
@pytest.mark.parametrize("constant", [0.005, 0])
def test_outliers_scaled_constant_column_is_independent_of_units(k, constant):
    X = np.column_stack([create_cloud(), np.full(1000, constant)])
    rows = np.array([[0, 0, 0, value] for value in (0.05, constant, constant * (1 + 2**-52))])
    results = [
        pca.fit(X * factors, k, scale=True).outliers(rows * factors)
        for factors in ([1, 1, 1, factor] for factor in (1e-6, 1, 1e6))
    ]
    for result in results:
        assert_array_equal(result.flagged, [True, False, False])
        assert_allclose(result.residual, results[0].residual, rtol=1e-9, atol=1e-20)
        assert result.blame[0].argmax() == 3


def test_outliers_coarsely_rounded_column_hides_no_other_outlier():
    X = np.column_stack([1.7e9 + 0.6 * np.arange(1000), create_cloud()]).astype(np.float32)
    row = X[500:501].copy()
    row[0, 3] = 30
    assert pca.fit(X, 2).outliers(row).flagged.all()
