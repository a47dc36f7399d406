from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.testing import assert_allclose

import pca
from pca import plot
from pca._io.formats import read_dataset

X = np.random.default_rng(0).normal(size=(40, 16)) * np.geomspace(5, 1, 16)
MODEL = pca.fit(X, 4)

PLOTS = {
    "variance": (MODEL,),
    "errors": (MODEL, X),
    "reconstructions": (MODEL, X),
    "components": (MODEL,),
    "faces": (X,),
    "modes": (MODEL,),
    "scores": (MODEL, X),
    "biplot": (MODEL, X),
    "correlation_circle": (MODEL,),
    "outliers": (MODEL, X),
}


def get_marker_lines(ax):
    return [line for line in ax.lines if line.get_marker() != "None"]


def get_labels(ax):
    return {text.get_text(): text for text in ax.texts if text.get_text()}


@pytest.mark.parametrize("name", plot.__all__)
def test_plot_any_function_returns_axes_without_show(name, monkeypatch):
    monkeypatch.setattr(pyplot, "show", lambda: pytest.fail("called show"))
    ax = Figure().add_subplot()
    assert getattr(plot, name)(*PLOTS[name], ax=ax) is ax
    assert ax.has_data()
    assert not pyplot.get_fignums()
    assert getattr(plot, name)(*PLOTS[name]).figure is pyplot.gcf()


def test_variance_draws_single_and_cumulative_ratios():
    ax = plot.variance(MODEL)
    assert_allclose([bar.get_height() for bar in ax.patches], MODEL.explained_variance_ratio)
    assert_allclose(ax.lines[0].get_ydata(), MODEL.explained_variance_ratio.cumsum())


def test_variance_with_estimate_draws_thresholds():
    estimate = pca.estimate_rank(X)
    thresholds = plot.variance(MODEL, estimate).lines[1].get_ydata()
    assert_allclose(thresholds * MODEL.total_variance, estimate.thresholds[:4])


@pytest.mark.parametrize("draw", [plot.scores, plot.biplot])
@pytest.mark.parametrize("keyword", ["names", "labels"])
def test_scores_state_names_cover_no_label_or_point(draw, keyword, data_file):
    table = pd.read_csv(data_file("tables/USArrests.csv"), index_col=0)
    model = pca.fit(table, 2, scale=True)
    ax = draw(model, table, **{keyword: table.index})
    ax.figure.draw_without_rendering()
    labels = get_labels(ax)
    assert ax.get_legend() is None
    assert set(table.index) <= set(labels)
    assert_allclose(labels["Alaska"].xy, model.transform(table.loc["Alaska"]))
    boxes = [Text.get_window_extent(text) for text in labels.values()]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert not any(
        box.count_contains(ax.transData.transform(model.transform(table))) for box in boxes
    )


def test_scores_large_input_names_most_extreme_row():
    rows = np.tile(X, (500, 1))
    rows[12_345] *= 100
    assert "12345" in get_labels(plot.scores(MODEL, rows, names=range(len(rows))))


@pytest.mark.parametrize("values", [np.arange(40) * 7, np.append(X[1:, 0], np.nan)])
def test_scores_continuous_labels_get_color_bar(values):
    ax = plot.scores(MODEL, X, pd.Series(values, name="$price"))
    (markers,) = ax.collections
    assert (ax.get_legend(), markers.colorbar.ax.get_ylabel()) == (None, "$price")
    assert markers.get_clim() == (np.nanmin(values), np.nanmax(values))
    assert np.ma.count(markers.get_offsets()) == 2 * len(X)


def test_errors_measured_on_given_data():
    measured, predicted = plot.errors(MODEL, X[:10]).lines
    reconstructions = [MODEL.truncate(k).reconstruct(X[:10]) for k in range(5)]
    assert_allclose(measured.get_ydata(), [((X[:10] - r) ** 2).sum() for r in reconstructions])
    assert_allclose(predicted.get_ydata(), [MODEL.squared_error(k) for k in range(5)])


def test_reconstructions_drawn_beside_originals():
    images = plot.reconstructions(MODEL, X, [1, 3], count=1, shape=(2, 8)).images
    rows = [X[0], *(MODEL.truncate(k).reconstruct(X[:1]) for k in (1, 3))]
    assert_allclose([image.get_array() for image in images], [r.reshape(2, 8) for r in rows])


def test_faces_default_outline_matches_asf_files(data_file):
    faces = read_dataset(data_file("imm"))
    default, given = (plot.faces(faces.data[0], outline=o) for o in (None, faces.outline))
    for a, b in zip(default.lines, given.lines, strict=True):
        np.testing.assert_array_equal(a.get_xydata(), b.get_xydata())


def test_modes_displace_mean_by_standard_deviations():
    drawn = plot.modes(MODEL, 1, deviations=[2], outline=[range(8)]).lines[0].get_xydata()[:8]
    expected = MODEL.mean + 2 * np.sqrt(MODEL.explained_variance[0]) * MODEL.components[0]
    assert_allclose(np.diff(drawn, axis=0), np.diff(expected.reshape(8, 2), axis=0))


def test_scores_grouped_by_label():
    frame = pd.DataFrame(X, columns=list("abcdefghijklmnop"))
    ax = plot.scores(pca.fit(frame, 4), frame, pd.Series([10, 9] * 20), components=(2, 0))
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["9", "10"]
    assert_allclose(get_marker_lines(ax)[0].get_xydata(), MODEL.transform(X)[1::2, [2, 0]])


def test_scores_large_input_samples_rows_and_pools_labels():
    ax = plot.scores(MODEL, np.tile(X, (500, 1)), (np.arange(20_000) % 50).astype(str))
    assert 4000 <= sum(len(line.get_xdata()) for line in get_marker_lines(ax)) <= 4015
    assert ax.get_legend().get_texts()[-1].get_text() == "31 others"


@pytest.mark.parametrize("draw", [plot.biplot, lambda model, _: plot.correlation_circle(model)])
def test_arrows_parallel_labels_do_not_overlap(draw):
    collinear = X[:, :1] + 0.05 * X[:, 8:]
    model = replace(pca.fit(collinear, 2), feature_names=tuple(f"weight {i}" for i in range(8)))
    ax = draw(model, collinear)
    ax.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(text) for text in get_labels(ax).values()]
    assert len(boxes) == 8
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert ax.get_aspect() == 1


def test_correlation_circle_endpoints_are_correlations():
    endpoint = get_labels(plot.correlation_circle(MODEL))["x0"].xy
    assert_allclose(endpoint, np.corrcoef(X[:, 0], MODEL.transform(X)[:, :2].T)[0, 1:])


def test_outliers_large_input_labels_most_extreme_row():
    rows = np.tile(X, (500, 1))
    rows[12_345, -1] = 100
    assert "12345" in get_labels(plot.outliers(MODEL, rows))


def test_biplot_markup_in_names_is_literal():
    model = replace(MODEL, feature_names=(r"$\oops$", *"bcdefghijklmnop"))
    ax = plot.biplot(model, X, [r"$\bad$", "_private"] * 20)
    ax.figure.draw_without_rendering()
    assert r"$\oops$" in get_labels(ax)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [r"$\bad$", "_private"]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plot.scores(MODEL.truncate(1), X), "two of the model's 1"),
        (lambda: plot.scores(MODEL, X, ["a"]), "one per row"),
        (lambda: plot.components(pca.fit(X[:, :15])), r"shape=\(height, width\)"),
        (lambda: plot.components(MODEL.truncate(0)), "no component"),
        (lambda: plot.faces(X[:, :15]), "15 columns"),
    ],
)
def test_plot_invalid_argument_raises(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
