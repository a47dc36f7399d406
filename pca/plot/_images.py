"""Rows and components as images."""

from collections.abc import Sequence
from math import isqrt
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from pca._core.validation import as_matrix
from pca._model import Model
from pca.plot._axes import format_component, label_grid, prepare_axes, select_components

Shape = tuple[int, int]
_GRID_COLUMNS = 5


def reconstructions(
    model: Model,
    X: ArrayLike,
    ks: Sequence[int] | None = None,
    *,
    count: int = 2,
    shape: Shape | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the first rows of `X` as images, each beside its reconstructions.

    Parameters
    ----------
    model : Model
        The fitted model.
    X : array_like of shape (n, d)
        The observations.
    ks : sequence of int, optional
        The component count of each reconstruction. Default: all the model's components.
    count : int
        The number of rows to draw.
    shape : (int, int), optional
        Image height and width. Default: square.
    ax : Axes, optional
        The axes to draw on. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import pca
    >>> X = pca.datasets.digits().data
    >>> ax = pca.plot.reconstructions(pca.fit(X, 20), X, [5, 20])
    """
    ks = [model.n_components] if ks is None else ks
    originals = as_matrix(X)[:count]
    image_sets = [originals, *(model.truncate(k).reconstruct(originals) for k in ks)]
    ax = prepare_axes(ax, (1.2 * len(image_sets), 1.2 * len(originals) + 0.3))
    column_labels = {}
    for column, images in enumerate(image_sets):
        for row, image in enumerate(images):
            clim = np.nanmin(originals), np.nanmax(originals)
            x, _ = _draw_tile(ax, _reshape_image(image, shape), (column, row * 1.1), "gray_r", clim)
        column_labels[x] = f"k = {ks[column - 1]}" if column else "original"
    label_grid(ax, column_labels, {})
    return ax


def components(
    model: Model, count: int = 10, *, shape: Shape | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the first components as images: red where positive, blue where negative.

    Parameters
    ----------
    model : Model
        The fitted model.
    count : int
        The maximum number of components.
    shape : (int, int), optional
        Image height and width. Default: square.
    ax : Axes, optional
        The axes to draw on. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import pca
    >>> X = pca.datasets.digits().data
    >>> ax = pca.plot.components(pca.fit(X, 5))
    """
    indices = select_components(model, count)
    size = 1.2 * min(len(indices), _GRID_COLUMNS), 1.6 * (indices[-1] // _GRID_COLUMNS + 1)
    ax = prepare_axes(ax, size)
    for index in indices:
        image = _reshape_image(model.components[index], shape)
        row, column = divmod(index, _GRID_COLUMNS)
        vmax = abs(image).max()
        x, top = _draw_tile(ax, image, (column, row * 1.5), "RdBu_r", (-vmax, vmax))
        label = format_component(model, index, "\n")
        ax.text(x, top - 0.03, label, ha="center", va="bottom", size=9)
    ax.set_ylim(top=-0.4)
    label_grid(ax, {}, {})
    return ax


def _reshape_image(row: NDArray[Any], shape: Shape | None) -> NDArray[Any]:
    height, width = shape or (isqrt(len(row)),) * 2
    if height * width != len(row):
        raise ValueError(
            f"{len(row)} features do not make a {height} × {width} image: "
            "pass shape=(height, width)"
        )
    return row.reshape(height, width)


def _draw_tile(
    ax: Axes, image: NDArray[Any], position: tuple[int, float], cmap: str, clim: tuple[Any, Any]
) -> tuple[float, float]:
    """Draw an image of height 1 at (column, top), and return the midpoint of its top edge."""
    column, top = position
    width = image.shape[1] / image.shape[0]
    left = column * (width + 0.1)
    extent = (left, left + width, top + 1, top)
    ax.imshow(image, cmap, clim=clim, extent=extent, interpolation="none")
    ax.set(xlim=(0, ax.dataLim.xmax), ylim=(ax.dataLim.ymax, 0))
    return left + width / 2, top
