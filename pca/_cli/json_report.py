"""The report as JSON."""

from typing import Any

import numpy as np

from pca._cli.analysis import Analysis
from pca._cli.inputs import get_row_names
from pca._cli.summary import collect_notes


def build_json(analysis: Analysis) -> dict[str, Any]:
    ks, k, estimate = analysis.ks, analysis.model.n_components, analysis.estimate
    model = analysis.full_model.truncate(max(ks[-1], k))
    loadings, outliers = analysis.model.loadings(), analysis.outliers
    certificate, fields = analysis.certificate, ("name", "value", "bound", "theorem", "ok")
    checks = [{name: getattr(c, name) for name in fields} for c in certificate.checks]
    supplementary = analysis.supplementary_correlations
    report = {
        "n_samples": analysis.dataset.data.shape[0],
        "n_features": model.n_features,
        "feature_names": model.feature_names,
        "label": analysis.dataset.label_name,
        "scaled": analysis.settings.scale,
        "filled_cells": analysis.imputed_count,
        "k": k,
        "estimated_rank": estimate and estimate.k,
        "explained_variance": model.explained_variance,
        "explained_variance_ratio": model.explained_variance_ratio,
        "errors": {count: analysis.measured_errors[count] for count in ks},
        "predicted_errors": {count: model.squared_error(count) for count in ks},
        "rmse": {count: model.rmse(count) for count in ks},
        "loadings": {
            "weights": loadings.weights,
            "correlations": loadings.correlations,
            "supplementary": {name: values[:k] for name, values in supplementary.items()},
        },
        "flagged_rows": outliers and outliers.flagged.sum(),
        "flagged_row_names": outliers and get_row_names(analysis.dataset)[outliers.flagged],
        "certificate": {
            "ok": certificate.ok,
            "guaranteed_digits": certificate.guaranteed_digits,
            "is_rigorous": certificate.is_rigorous,
            "checks": checks,
        },
        "notes": collect_notes(analysis),
    }
    return {key: convert_to_json(value) for key, value in report.items()}


def convert_to_json(value: Any) -> Any:
    """Convert to built-in types, with None for a non-finite number, which JSON lacks."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: convert_to_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [convert_to_json(item) for item in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value
