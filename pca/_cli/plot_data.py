"""The rows and features that report.js draws."""

from contextlib import suppress
from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps
from numpy.typing import NDArray

from pca._analysis.outliers import rank_outliers
from pca._cli.analysis import Analysis
from pca._cli.inputs import get_row_names
from pca._cli.json_report import convert_to_json
from pca._core.formatting import sanitize_text
from pca.plot._axes import MAX_POINTS, format_component, sample_rows
from pca.plot._labels import group_by_label, is_continuous

MAX_ARROWS = 12
_MAX_BYTES = 800_000  # leaves 700 kB of a 1.5 MB page for the figures
_MAX_FEATURES, _MAX_OUTLIERS, _MAX_NAME_LENGTH = 200, 100, 80


def serialize_plot_data(analysis: Analysis) -> str:
    """Return JSON that is safe inside a script element. Long names shrink the row sample."""
    model, outliers, sample_size = analysis.plotted_model, analysis.outliers, MAX_POINTS
    scores = model.transform(analysis.complete_data)
    extreme_rows = [scores.argmin(axis=0), scores.argmax(axis=0)]
    extreme_rows += [rank_outliers(outliers, _MAX_OUTLIERS)] if outliers else []
    data = {
        "axes": [format_component(model, i) for i in range(model.n_components)],
        "rowCount": len(scores),
        "maxArrows": MAX_ARROWS,
        "features": _list_features(analysis),
        "limits": outliers and _round_values([outliers.t2_limit, outliers.residual_limit]),
    }
    while True:
        rows = np.unique(np.concatenate([sample_rows(len(scores), sample_size), *extreme_rows]))
        data |= _describe_rows(analysis, rows) | {"scores": _round_values(scores[rows].T)}
        text = htmlsafe_json_dumps(convert_to_json(data), ensure_ascii=False, separators=(",", ":"))
        if len(text.encode()) <= _MAX_BYTES or not sample_size:
            return text
        sample_size //= 2


def _describe_rows(analysis: Analysis, rows: NDArray[np.intp]) -> dict[str, Any]:
    dataset, outliers = analysis.dataset, analysis.outliers
    data: dict[str, Any] = {
        "names": [sanitize_text(name, _MAX_NAME_LENGTH) for name in get_row_names(dataset)[rows]],
        "distances": outliers and _round_values([outliers.t2[rows], outliers.residual[rows]]),
        "flagged": outliers and outliers.flagged[rows].astype(int),
    }
    if dataset.labels is None:
        return data
    labels = dataset.labels[rows]
    data["labelName"] = sanitize_text(dataset.label_name, 40)
    with suppress(ValueError):  # a table's labels are text, also where they spell numbers
        if is_continuous(values := np.array([float(x) if x != "" else np.nan for x in labels])):
            return data | {"labelValues": values}
    groups = group_by_label(labels)
    names = [sanitize_text(name, 40) for name in groups]
    return data | {"groupNames": names, "groups": np.argmax(list(groups.values()), axis=0)}


def _list_features(analysis: Analysis) -> list[dict[str, Any]]:
    loadings = analysis.plotted_model.loadings()
    sizes = np.maximum(abs(loadings.correlations), abs(loadings.weights)).max(axis=1)
    indices = np.argsort(-sizes, kind="stable")[: _MAX_FEATURES * analysis.is_table]
    features = [
        {
            "name": sanitize_text(loadings.feature_names[j], 24),
            "weights": _round_values(loadings.weights[j]),
            "correlations": _round_values(loadings.correlations[j]),
        }
        for j in indices
    ]
    return features + [
        {"name": sanitize_text(name, 24), "correlations": _round_values(values)}
        for name, values in analysis.supplementary_correlations.items()
    ]


def _round_values(values: Any) -> NDArray[np.float64]:
    """Four significant digits are finer than a pixel."""
    rounded = [float(f"{value:.4g}") for value in np.ravel(values).tolist()]
    return np.reshape(rounded, np.shape(values))
