"""Shared plotting code: axes, row sampling and label placement."""

from collections.abc import Iterable
from textwrap import wrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from pca._core.formatting import sanitize_text
from pca._model import Model
from pca.plot._colors import GRAY

MAX_POINTS = 4000
_DISTANCES = np.arange(4, 100, 7)
_ANGLES = np.radians(np.arange(-165, 181, 15))


def prepare_axes(ax: Axes | None, size: tuple[float, float] = (6.0, 4.5)) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=size, layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def label_grid(ax: Axes, column_labels: dict[float, str], row_labels: dict[float, str]) -> None:
    """Hide the spines and ticks, and label the columns and rows of a grid of images."""
    ax.spines[:].set_visible(False)
    ax.set_xticks(list(column_labels), column_labels.values())
    ax.set_yticks(list(row_labels), row_labels.values())
    ax.tick_params(length=0, labeltop=True, labelbottom=False)


def format_component(model: Model, index: int, separator: str = " ") -> str:
    return f"PC{index + 1}{separator}({model.explained_variance_ratio[index]:.1%})"


def select_components(model: Model, count: int) -> range:
    if min(count, model.n_components) < 1:
        raise ValueError(f"no component to draw: count={count}, n_components={model.n_components}")
    return range(min(count, model.n_components))


def sample_rows(row_count: int, max_count: int = MAX_POINTS) -> NDArray[np.intp]:
    """Return sorted indices of at most `max_count` rows, sampled with a fixed seed."""
    rng = np.random.default_rng(0)
    return np.sort(rng.choice(row_count, min(row_count, max_count), replace=False))


def update_layout(ax: Axes) -> None:
    """Give the axes the size that they will be drawn at."""
    figure = ax.get_figure(root=True)
    if figure and (engine := figure.get_layout_engine()):
        engine.execute(figure)
    ax.apply_aspect()


class LabelPlacer:
    """Places labels inside the axes, clear of one another and of the `obstacles` points."""

    def __init__(self, ax: Axes, obstacles: NDArray[Any]) -> None:
        update_layout(ax)
        self.ax, self.transform = ax, ax.transData + Affine2D().scale(72 / ax.figure.dpi)
        self.bounds = ax.bbox.get_points() * 72 / ax.figure.dpi
        # One row per occupied box, in points: center, half-size and overlap cost.
        centers = np.unique((self.transform.transform(obstacles) / 2).round() * 2, axis=0)
        self.boxes = np.hstack([centers, np.tile([3, 3, 3], (len(centers), 1))])

    def annotate(
        self, points: NDArray[Any], names: Iterable[object], color: str, font_size: float = 8.5
    ) -> None:
        origin, *anchors = self.transform.transform(np.vstack([(0, 0), points]))
        for point, anchor, name in zip(points, anchors, names, strict=True):
            lines = wrap(sanitize_text(name, 30), 16, break_long_words=False) or [""]
            label = self.ax.annotate(
                "\n".join(lines),
                tuple(point),
                (0, 0),
                textcoords="offset points",
                ha="center",
                va="center",
                fontsize=font_size,
                linespacing=1.05,
                color=color,
                parse_math=False,
                arrowprops={"arrowstyle": "-", "color": GRAY, "lw": 0.5, "shrinkA": 0},
                in_layout=False,
            )
            half_size = np.array(Text.get_window_extent(label).size) * 36 / self.ax.figure.dpi + 0.7
            center = _find_position(anchor, anchor - origin, half_size, self.bounds, self.boxes)
            label.xyann = tuple(center - anchor)
            self.boxes = np.vstack([self.boxes, (*center, *half_size, 1000)])


def _find_position(
    anchor: NDArray[Any],
    preferred_direction: NDArray[Any],
    half_size: NDArray[Any],
    bounds: NDArray[Any],
    boxes: NDArray[Any],
) -> NDArray[Any]:
    """Return the lowest-cost center of a label box."""
    distances, rotations = (grid.ravel() for grid in np.meshgrid(_DISTANCES, _ANGLES))
    angles = np.arctan2(preferred_direction[1], preferred_direction[0]) + rotations
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    radii = distances[:, None] + half_size / abs(directions).max(axis=1, keepdims=True)
    centers = anchor + directions * radii
    overlaps = (abs(centers[:, None] - boxes[:, :2]) < half_size + boxes[:, 2:4]).all(axis=2)
    outside = ((centers - half_size < bounds[0]) | (centers + half_size > bounds[1])).any(axis=1)
    costs = overlaps @ boxes[:, 4] + 1000 * outside + distances / 10 + abs(rotations) / 5
    return np.asarray(centers[costs.argmin()])
