"""Variance and reconstruction error as functions of the component count."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike, NDArray

from pca._analysis.errors import measure_squared_errors
from pca._analysis.parallel import RankEstimate
from pca._model import Model
from pca.plot._axes import prepare_axes
from pca.plot._colors import BLACK, BLUE, RED


def variance(model: Model, estimate: RankEstimate | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw each component's explained variance ratio, and the cumulative ratio.

    Parameters
    ----------
    model : Model
        The fitted model.
    estimate : RankEstimate, optional
        From `pca.estimate_rank`, with the same data and scaling. Its thresholds are drawn.
    ax : Axes, optional
        The axes to draw on. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import pca
    >>> X = pca.datasets.digits().data
    >>> ax = pca.plot.variance(pca.fit(X, 20), pca.estimate_rank(X))
    """
    ax = draw_variance_ratios(ratios := model.explained_variance_ratio, ax)
    if estimate is not None:
        tested, thresholds = estimate._ratios[: len(ratios)], estimate._threshold_ratios
        counts = np.arange(1, len(tested) + 1)
        style: dict[str, Any] = {"color": BLACK, "lw": 1, "ms": _get_marker_size(ratios)}
        label = f"noise threshold: k = {estimate.k}"
        ax.plot(counts, thresholds[: len(tested)], "_--", label=label, **style)
        if not np.allclose(tested, ratios[: len(tested)], atol=1e-4):  # after imputation
            ax.plot(counts, tested, "x", label="single, as tested", **style)
        ax.legend(loc="center right", framealpha=0.9)
    return ax


def errors(model: Model, X: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw the squared error measured on `X` for each k, and the predicted Σ discarded σ².

    The two agree when `X` is the training data.

    Parameters
    ----------
    model : Model
        The fitted model.
    X : array_like of shape (n, d)
        The observations.
    ax : Axes, optional
        The axes to draw on. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import pca
    >>> X = pca.datasets.digits().data
    >>> ax = pca.plot.errors(pca.fit(X, 20), X)
    """
    return draw_errors(model, measure_squared_errors(model, X), ax)


def draw_variance_ratios(ratios: NDArray[Any], ax: Axes | None) -> Axes:
    ax = prepare_axes(ax)
    counts = np.arange(1, len(ratios) + 1)
    if len(ratios) <= 40:
        ax.bar(counts, ratios, color=BLUE, label="single")
    else:  # hundreds of bars are slow to draw and cause aliasing
        ax.stairs(ratios, np.arange(len(ratios) + 1) + 0.5, fill=True, color=BLUE, label="single")
    size = _get_marker_size(counts)
    ax.plot(counts, np.cumsum(ratios), ".-", color=RED, ms=size, label="cumulative")
    ax.set(xlabel="component", ylabel="explained variance ratio", ylim=(0, 1.03))
    ax.set_xlim(0.4, 1.02 * len(ratios) + 0.6)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="center right", framealpha=0.9)
    return _style_count_axis(ax)


def draw_errors(model: Model, values: NDArray[Any], ax: Axes | None) -> Axes:
    ax = draw_measured_errors(values, "squared error", ax)
    predicted_errors = [model.squared_error(k) for k in range(len(values))]
    ax.plot(predicted_errors, color=BLACK, lw=1, label="predicted: Σ discarded σ²")
    ax.legend(loc="upper right")
    return ax


def draw_measured_errors(values: NDArray[Any], y_label: str, ax: Axes | None) -> Axes:
    """Draw the error of k components at x = k, from k = 0."""
    ax = prepare_axes(ax)
    size = 1.5 * _get_marker_size(values)
    ax.plot(values, ".", color=RED, ms=size, label="measured", clip_on=False)
    ax.set(xlabel="components kept, k", ylabel=y_label, ylim=(0, None))
    return _style_count_axis(ax)


def _get_marker_size(points: NDArray[Any]) -> float:
    return 8 if len(points) <= 40 else 4


def _style_count_axis(ax: Axes) -> Axes:
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.grid(axis="y", alpha=0.3)
    ax.set_axisbelow(True)
    return ax
