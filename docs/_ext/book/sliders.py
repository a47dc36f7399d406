"""The HTML and the JSON data of the slider widgets. `sliders.js` draws them."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca import Model


def render_digits(model: Model, images: NDArray[np.float64], k: int) -> str:
    """Square `images`, each above its reconstruction, and a slider whose initial value is `k`."""
    canvas_pairs = "".join(
        f'<div><canvas role="img" aria-label="Digit {number}"></canvas>'
        f'<canvas role="img" aria-label="Digit {number}, reconstructed"></canvas></div>'
        for number in range(1, len(images) + 1)
    )
    return _render_widget(
        "digits",
        f'<div class="images">{canvas_pairs}</div>'
        + _render_slider("k", 0, model.n_components, 1, k)
        + '<div class="stepper"><button data-step="-1">k − 1</button>'
        '<button data-step="1">k + 1</button></div>',
        mean=model.mean,
        components=model.components,
        images=images,
        scores=model.transform(images),
        cumulativeRatios=np.cumsum([0, *model.explained_variance_ratio]),
    )


def render_faces(model: Model, outline: Sequence[Sequence[int]], aspect_ratio: float) -> str:
    """The mean face, and a slider in standard deviations for each component of `model`."""
    scale_factors = np.resize([1, aspect_ratio], model.n_features)
    svg = '<svg role="img" aria-label="A face"><path class="mean"/><path class="face"/></svg>'
    sliders = "".join(
        _render_slider(f"PC{i + 1}", -3, 3, 0.25, 0) for i in range(model.n_components)
    )
    return _render_widget(
        "faces",
        f"{svg}<form>{sliders}<button type='reset'>Reset to the mean</button></form>",
        mean=model.mean * scale_factors,
        components=model.components * model.standard_deviations[:, None] * scale_factors,
        outline=outline,
    )


def _render_slider(label: str, minimum: float, maximum: float, step: float, value: float) -> str:
    attributes = f'min="{minimum}" max="{maximum}" step="{step}" value="{value}"'
    return f'<label><b>{label}</b><input type="range" {attributes}><output></output></label>'


def _render_widget(kind: str, body: str, **arrays: Any) -> str:
    data = json.dumps(arrays, separators=(",", ":"), default=lambda a: a.round(5).tolist())
    return (
        f'<div class="sliders {kind}">{body}<script type="application/json">{data}</script></div>'
    )
