"""Scatter plots of rows and features."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from numpy.typing import ArrayLike, NDArray

from pca._analysis.outliers import rank_outliers
from pca._analysis.transform import as_rows
from pca._core.formatting import sanitize_text
from pca._model import Model
from pca.plot._axes import LabelPlacer, format_component, prepare_axes, sample_rows, update_layout
from pca.plot._colors import BLACK, BLUE, GRAY, RED
from pca.plot._labels import MAX_GROUPS, group_by_label, is_continuous

IndexPair = tuple[int, int]
_MARKERS = "os"
_MAX_FULLY_NAMED_ROWS, _EXTREME_ROW_COUNT = 60, 15
_LABELED_OUTLIER_COUNT = 5


def scores(
    model: Model,
    X: ArrayLike,
    labels: ArrayLike | None = None,
    *,
    names: ArrayLike | None = None,
    components: IndexPair = (0, 1),
    ax: Axes | None = None,
) -> Axes:
    """Draw the scores of `X` on two components, with equal axis scales.

    Of more than 4000 rows, the most extreme and a fixed random sample are drawn.

    Parameters
    ----------
    model : Model
        The fitted model.
    X : array_like of shape (n, d)
        The observations.
    labels : array_like of shape (n,), optional
        Shown by color: classes get a legend, and a continuous variable gets a color bar.
    names : array_like of shape (n,), optional
        Written beside the points: all of up to 60 rows, or else the 15 farthest from the origin.
    components : (int, int)
        The zero-based indices of the two components.
    ax : Axes, optional
        The axes to draw on. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import pca
    >>> X = pca.datasets.digits().data
    >>> ax = pca.plot.scores(pca.fit(X, 2), X, pca.datasets.digits().labels)
    """
    ax = _prepare_score_axes(model, components, ax)
    points, point_names = _draw_scores(ax, model, X, labels, names, components)
    _set_equal_limits(ax, points, margin=0.1 if point_names else 0.06)
    _annotate_rows(LabelPlacer(ax, points), points, point_names)
    return ax


def biplot(
    model: Model,
    X: ArrayLike,
    labels: ArrayLike | None = None,
    *,
    names: ArrayLike | None = None,
    components: IndexPair = (0, 1),
    count: int = 10,
    ax: Axes | None = None,
) -> Axes:
    """Draw `scores`, with arrows for the features of largest weight in the plane.

    An arrow is the direction in which a row moves when that feature increases. All arrows have
    one scale. See Gabriel (1971), Biometrika 58(3).

    Parameters
    ----------
    model : Model
        The fitted model.
    X : array_like of shape (n, d)
        The observations.
    labels : array_like of shape (n,), optional
        Shown by color: classes get a legend, and a continuous variable gets a color bar.
    names : array_like of shape (n,), optional
        Written beside the points: all of up to 60 rows, or else the 15 farthest from the origin.
    components : (int, int)
        The zero-based indices of the two components.
    count : int
        The maximum number of arrows.
    ax : Axes, optional
        The axes to draw on. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import pca
    >>> X = pca.datasets.digits().data
    >>> ax = pca.plot.biplot(pca.fit(X, 2), X, count=5)
    """
    ax = _prepare_score_axes(model, components, ax)
    points, point_names = _draw_scores(ax, model, X, labels, names, components)
    weights = model.components[list(components)].T
    endpoints = weights * 0.85 * (abs(points).max() or 1) / abs(weights).max()
    arrow_indices = _select_longest(endpoints, count)
    _set_equal_limits(ax, np.vstack([points, endpoints[arrow_indices]]), margin=0.13)
    _annotate_rows(_draw_arrows(ax, model, endpoints, arrow_indices, points), points, point_names)
    return ax


def correlation_circle(
    model: Model, *, components: IndexPair = (0, 1), count: int = 10, ax: Axes | None = None
) -> Axes:
    """Draw each feature's correlations with two components, inside the unit circle.

    Parameters
    ----------
    model : Model
        The fitted model.
    components : (int, int)
        The zero-based indices of the two components.
    count : int
        The number of features, by largest correlation, that get a labeled arrow.
    ax : Axes, optional
        The axes to draw on. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import pca
    >>> X = pca.datasets.digits().data
    >>> ax = pca.plot.correlation_circle(pca.fit(X, 2))
    """
    ax = _prepare_score_axes(model, components, ax)
    endpoints = model.loadings().correlations[:, list(components)]
    arrow_indices = _select_longest(endpoints, count)
    ax.add_patch(Circle((0, 0), 1, fill=False, color=GRAY))
    ax.plot(*np.delete(endpoints, arrow_indices, axis=0).T, ".", color=GRAY, ms=4, rasterized=True)
    ticks = np.linspace(-1, 1, 5)
    ax.set(xlim=(-1.55, 1.55), ylim=(-1.3, 1.3), xticks=ticks, yticks=ticks, aspect="equal")
    _draw_arrows(ax, model, endpoints, arrow_indices, endpoints[:0])
    return ax


def outliers(
    model: Model,
    X: ArrayLike,
    names: ArrayLike | None = None,
    *,
    alpha: float = 0.01,
    ax: Axes | None = None,
) -> Axes:
    """Draw each row's T² against its squared residual, with both control limits.

    Of more than 4000 rows, the most extreme and a fixed random sample are drawn.

    Parameters
    ----------
    model : Model
        The fitted model.
    X : array_like of shape (n, d)
        The observations.
    names : array_like of shape (n,), optional
        Row names, shown for the most extreme rows. Default: a frame's index, or the row indices.
    alpha : float
        The significance level, as in `Model.outliers`.
    ax : Axes, optional
        The axes to draw on. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import pca
    >>> X = pca.datasets.digits().data
    >>> ax = pca.plot.outliers(pca.fit(X, 10), X)
    """
    result, ax = model.outliers(X, alpha), prepare_axes(ax)
    row_count, names = len(result.t2), result.row_names if names is None else names
    names = _validate_length(range(row_count) if names is None else names, row_count, "names")
    points = np.column_stack([result.t2, result.residual])
    top_rows = rank_outliers(result, 100)
    rows = np.union1d(sample_rows(len(points)), top_rows)
    style = _get_marker_style(len(rows))
    for flag, color, label in (False, BLUE, "within the limits"), (True, RED, "flagged"):
        group = points[rows[result.flagged[rows] == flag]]
        # An empty, unclipped line would stretch the layout to the corner of the figure.
        ax.plot(*group.T, "o", color=color, label=label, clip_on=False, in_layout=False, **style)
    ax.axvline(result.t2_limit, color=BLACK, lw=0.8, ls="--", label="limit")
    ax.axhline(result.residual_limit, color=BLACK, lw=0.8, ls="--")
    ax.set(xlabel="T²: squared distance along the components", ylabel="squared distance off them")
    ax.margins(0.1)
    ax.set(xlim=(0, None), ylim=(0, None))
    _draw_legend(ax, *ax.get_legend_handles_labels())
    labeled_rows = top_rows[:_LABELED_OUTLIER_COUNT]
    LabelPlacer(ax, points[rows]).annotate(points[labeled_rows], names[labeled_rows], RED)
    return ax


def _prepare_score_axes(model: Model, components: IndexPair, ax: Axes | None) -> Axes:
    if len(components) != 2 or not all(0 <= i < model.n_components for i in components):
        raise ValueError(
            f"components={components} must be two of the model's {model.n_components}, "
            "counted from 0"
        )
    ax = prepare_axes(ax, (6.0, 5.2))
    ax.set_xlabel(format_component(model, components[0]))
    ax.set_ylabel(format_component(model, components[1]))
    for line in ax.axhline, ax.axvline:
        line(0, color=GRAY, lw=0.5, zorder=0)
    return ax


def _set_equal_limits(ax: Axes, points: NDArray[Any], margin: float) -> None:
    """Set equal-aspect limits that fill the axes. Label placement needs the final limits."""
    update_layout(ax)
    low, high = points.min(axis=0), points.max(axis=0)
    axes_size = np.array(ax.bbox.size)
    half_extent = axes_size * (0.5 + margin) * (((high - low) / axes_size).max() or 1)
    xlim, ylim = ((low + high) / 2 + np.outer([-1, 1], half_extent)).T
    ax.set(xlim=xlim, ylim=ylim, aspect="equal")


def _draw_scores(
    ax: Axes,
    model: Model,
    X: ArrayLike,
    labels: ArrayLike | None,
    names: ArrayLike | None,
    components: IndexPair,
) -> tuple[NDArray[Any], dict[int, object]]:
    """Return the points drawn, and the names to write, by index, the most extreme point first."""
    points = np.asarray(model.transform(as_rows(X)))[:, list(components)]
    row_count = len(points)
    count = row_count if row_count <= _MAX_FULLY_NAMED_ROWS else _EXTREME_ROW_COUNT
    extreme_rows = _select_longest(points, count)
    rows = np.union1d(sample_rows(row_count), extreme_rows)
    points, style = points[rows], _get_marker_style(len(rows))
    values = None if labels is None else _validate_length(labels, row_count, "labels")[rows]
    is_categorical = str(getattr(labels, "dtype", "")) == "category"
    if values is not None and not is_categorical and is_continuous(values):
        _draw_color_scale(ax, points, values, getattr(labels, "name", None), style)
    elif values is None or len(set(values.tolist())) == len(values) > MAX_GROUPS:
        names = labels if names is None else names  # labels that all differ are names
        ax.plot(*points.T, "o", color=BLUE, **style)
    else:
        colormap, groups, handles = colormaps["tab10"], group_by_label(values), []
        for i, mask in enumerate(groups.values()):
            handles += ax.plot(*points[mask].T, _MARKERS[i // 10], color=colormap(i % 10), **style)
        _draw_legend(ax, handles, list(groups))
    if names is None:
        return points, {}
    extreme_names = _validate_length(names, row_count, "names")[extreme_rows]
    return points, dict(zip(np.searchsorted(rows, extreme_rows), extreme_names, strict=True))


def _draw_color_scale(
    ax: Axes, points: NDArray[Any], values: NDArray[Any], title: object, style: dict[str, Any]
) -> None:
    markers = ax.scatter(
        points[:, 0],
        points[:, 1],
        style["ms"] ** 2,
        values,
        cmap=colormaps["viridis"].with_extremes(bad=GRAY),
        plotnonfinite=True,
        linewidths=0,
        rasterized=style["rasterized"],
    )
    colorbar = ax.figure.colorbar(markers, ax=ax, shrink=0.8, pad=0.02)
    colorbar.set_label("" if title is None else sanitize_text(title, 40), parse_math=False)


def _annotate_rows(placer: LabelPlacer, points: NDArray[Any], names: dict[int, object]) -> None:
    placer.annotate(points[list(names)], names.values(), BLUE, font_size=7)


def _validate_length(values: ArrayLike, row_count: int, name: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.shape != (row_count,):
        raise ValueError(f"{name} has shape {array.shape}, expected one per row of X: {row_count}")
    return array


def _get_marker_style(point_count: int) -> dict[str, Any]:
    is_dense = point_count > 500
    size, alpha = (3, 0.6) if is_dense else (5, 0.8)
    return {"ms": size, "mew": 0, "alpha": alpha, "rasterized": is_dense}


def _draw_legend(ax: Axes, handles: list[Any], labels: list[str]) -> None:
    names = [sanitize_text(label, 24) for label in labels]
    legend = ax.legend(
        handles,
        names,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=max(1, min(10, 74 // (max(map(len, names)) + 5))),
        frameon=False,
        fontsize=9,
        markerscale=1.6,
        handlelength=1.2,
        handletextpad=0.3,
        columnspacing=0.9,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def _select_longest(endpoints: NDArray[Any], count: int) -> NDArray[np.intp]:
    return np.argsort(-np.hypot(*endpoints.T), kind="stable")[:count]


def _draw_arrows(
    ax: Axes, model: Model, endpoints: NDArray[Any], indices: NDArray[np.intp], points: NDArray[Any]
) -> LabelPlacer:
    arrow_style = {"arrowstyle": "-|>", "color": BLACK, "lw": 0.9, "shrinkA": 0, "shrinkB": 0}
    for endpoint in endpoints[indices]:
        ax.annotate("", tuple(endpoint), (0, 0), arrowprops=arrow_style).set_in_layout(False)
    names = model._column_names
    arrow_points = np.multiply.outer(np.linspace(0.05, 1, 20), endpoints[indices]).reshape(-1, 2)
    placer = LabelPlacer(ax, np.vstack([points, arrow_points]))
    placer.annotate(endpoints[indices], [names[j] for j in indices], BLACK)
    return placer
