"""Plots of rows that hold landmark coordinates x0, y0, x1, y1, …"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from pca._core.validation import as_finite, as_matrix
from pca._model import Model
from pca.plot._axes import format_component, label_grid, prepare_axes, select_components
from pca.plot._colors import BLACK, BLUE, RED

Polylines = Sequence[Sequence[int]]

# The 73 landmarks of the IMM Frontal Face Database.
_IMM_POINT_COUNT = 73
_IMM_OUTLINE: Polylines = (
    *((*range(start, start + 8), start) for start in (0, 8, 16, 24)),  # eyebrows and eyes
    *((32,), (33,), range(34, 45), (45,)),  # pupils and nose
    *((*range(46, 56), 46), range(56, 59), range(59, 62)),  # lips
    range(62, 73),  # jaw
)
# Coordinates in .asf files are fractions of a photo whose height is 3/4 of its width.
_PHOTO_ASPECT = 0.75


def faces(
    shapes: ArrayLike,
    *,
    outline: Polylines | None = None,
    aspect: float = _PHOTO_ASPECT,
    ax: Axes | None = None,
) -> Axes:
    """Draw one or more shapes, overlaid, with y pointing down.

    Parameters
    ----------
    shapes : array_like of shape (2m,) or (n, 2m)
        The coordinates x0, y0, x1, y1, … of m landmarks.
    outline : sequence of sequences of int, optional
        The landmark indices of each polyline. By default 73 landmarks are joined as in
        `pca.datasets.faces`, and any other number are drawn as points.
    aspect : float
        The length of a unit of y in units of x.
    ax : Axes, optional
        The axes to draw on. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import pca
    >>> X = [[0, 0, 2, 0, 1, 1], [0, 0, 3, 0, 1, 2], [0, 1, 2, 0, 2, 2]]
    >>> ax = pca.plot.faces(X, outline=[(0, 1, 2, 0)])
    """
    points = _to_landmarks(shapes)
    ax = prepare_axes(ax)
    _draw_shapes(ax, points, outline, color=BLUE, alpha=max(0.12, len(points) ** -0.5))
    return _style_axes(ax, aspect, {}, {})


def modes(
    model: Model,
    count: int = 3,
    *,
    deviations: Sequence[float] = (-3, 0, 3),
    outline: Polylines | None = None,
    aspect: float = _PHOTO_ASPECT,
    ax: Axes | None = None,
) -> Axes:
    """Draw the mean shape displaced along each of the first components.

    Parameters
    ----------
    model : Model
        The fitted model.
    count : int
        The maximum number of components.
    deviations : sequence of float
        The displacements, in standard deviations.
    outline : sequence of sequences of int, optional
        The landmark indices of each polyline. By default 73 landmarks are joined as in
        `pca.datasets.faces`, and any other number are drawn as points.
    aspect : float
        The length of a unit of y in units of x.
    ax : Axes, optional
        The axes to draw on. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import pca
    >>> X = [[0, 0, 2, 0, 1, 1], [0, 0, 3, 0, 1, 2], [0, 1, 2, 0, 2, 2]]
    >>> ax = pca.plot.modes(pca.fit(X, 2), outline=[(0, 1, 2, 0)])
    """
    indices = select_components(model, count)
    steps = np.diag(model.standard_deviations)
    scores = (np.outer(deviations, steps[i]) for i in indices)
    grid = np.array([_to_landmarks(model.inverse_transform(Z)) for Z in scores])
    center = _to_landmarks(model.mean)[0].mean(axis=0)
    spacing: NDArray[Any] = 1.1 * np.ptp(grid.reshape(-1, 2), axis=0)
    ax = prepare_axes(ax, (1.6 * len(deviations) + 1, 1.6 * len(indices) + 0.3))
    for row, column in np.ndindex(grid.shape[:2]):
        color = (BLACK, RED, BLUE)[int(np.sign(deviations[column]))]
        _draw_shapes(
            ax, grid[row, [column]] - center + spacing * (column, row), outline, color=color
        )
    column_labels = {
        spacing[0] * i: f"{s:+g} sd" if s else "mean" for i, s in enumerate(deviations)
    }
    row_labels = {spacing[1] * i: format_component(model, i, "\n") for i in indices}
    return _style_axes(ax, aspect, column_labels, row_labels)


def _to_landmarks(shapes: ArrayLike) -> NDArray[np.float64]:
    rows = as_finite(as_matrix(np.atleast_2d(np.asarray(shapes)), "shapes"), "shapes")
    if rows.shape[1] % 2:
        raise ValueError(f"shapes has {rows.shape[1]} columns, expected pairs x0, y0, x1, y1, …")
    return rows.reshape(len(rows), -1, 2)


def _draw_shapes(
    ax: Axes, points: NDArray[np.float64], outline: Polylines | None, **style: Any
) -> None:
    count = points.shape[1]
    if outline is None:
        outline = _IMM_OUTLINE if count == _IMM_POINT_COUNT else [(i,) for i in range(count)]
    # Matplotlib breaks a line at NaN, so one artist draws all polylines of a shape.
    padded = np.concatenate([points, np.full((len(points), 1, 2), np.nan)], axis=1)
    line_indices = [i for polyline in outline if len(polyline) > 1 for i in (*polyline, count)]
    point_indices = [polyline[0] for polyline in outline if len(polyline) == 1]
    ax.plot(padded[:, line_indices, 0].T, padded[:, line_indices, 1].T, lw=1, **style)
    ax.plot(*points[:, point_indices].reshape(-1, 2).T, ".", ms=3, **style)


def _style_axes(
    ax: Axes, aspect: float, column_labels: dict[float, str], row_labels: dict[float, str]
) -> Axes:
    ax.set_aspect(aspect)
    ax.yaxis.set_inverted(True)
    label_grid(ax, column_labels, row_labels)
    return ax
