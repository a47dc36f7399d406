"""Small images of an outlier and of its reconstruction."""

from base64 import b64encode
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.image import imsave
from numpy.typing import NDArray

from pca._cli.analysis import Analysis
from pca._io.dataset import Outline

_MAX_SIDE = 64  # pixels: larger images are subsampled


def render_thumbnails(analysis: Analysis, index: int) -> list[str]:
    """Return the data URLs of a row and of its reconstruction, on one scale."""
    dataset, row = analysis.dataset, analysis.complete_data[index]
    rows = np.array([row, analysis.model.reconstruct(row)], np.float64)
    if dataset.image_shape:
        step = -(-max(dataset.image_shape) // _MAX_SIDE)
        images = rows.reshape(2, *dataset.image_shape)[:, ::step, ::step]
        return [_render_image(image, rows[0].min(), rows[0].max()) for image in images]
    shapes = rows.reshape(2, -1, 2) - rows.reshape(-1, 2).min(axis=0)
    return [_render_shape(shape * 60 / shapes.max() + 2, dataset.outline or ()) for shape in shapes]


def create_data_url(image_type: str, content: bytes) -> str:
    return f"data:image/{image_type};base64,{b64encode(content).decode()}"


def _render_image(image: NDArray[Any], min_value: float, max_value: float) -> str:
    imsave(png := BytesIO(), image, min_value, max_value, "gray_r", "png")
    return create_data_url("png", png.getvalue())


def _render_shape(points: NDArray[Any], outline: Outline) -> str:
    path = "".join(
        "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in points[list(line)]) for line in outline
    )
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64">'
        f'<path d="{path}" fill="none" stroke="black" stroke-width="0.8"/></svg>'
    )
    return create_data_url("svg+xml", svg.encode())
