"""The analysis as text and tables, for the terminal and HTML renderers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca._analysis.outliers import Outliers, rank_outliers
from pca._cli.analysis import Analysis
from pca._cli.inputs import get_row_names
from pca._core.formatting import format_count, format_list, get_component_names, sanitize_text
from pca._model import Model
from pca._sources.dispatch import open_source

MAX_OUTLIER_ROWS = 10
_MAX_DRIVERS = 5
_MAX_CONTRIBUTORS = 3
_MAX_DOMINANT_COLUMNS = 5
_MIN_DOMINANT_FRACTION = 0.01  # a column with less of the variance is not worth naming
_MAX_LOADING_ROWS = 30
_MAX_LOADING_COLUMNS = 5


@dataclass(frozen=True)
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]]
    #: The columns that hold text. The others hold numbers.
    text_columns: tuple[int, ...] = ()
    #: For each row, a value in [-1, 1] for each column after the first.
    shades: list[list[float]] | None = None


def format_shape(analysis: Analysis) -> str:
    row_count, feature_count = analysis.dataset.data.shape
    return f"{format_count(row_count, 'row')} × {format_count(feature_count, 'feature')}"


def collect_notes(analysis: Analysis) -> list[str]:
    """Describe how the data was read and preprocessed."""
    dataset, full_model = analysis.dataset, analysis.full_model
    notes = list(dataset.notes)
    if dataset.feature_names and not dataset.outline:
        notes.insert(0, f"Columns used: {format_list(dataset.feature_names)}.")
    if dataset.label_name:
        notes.append(f"Labels: {dataset.label_name}.")
    notes.append(_describe_rank(analysis))
    if analysis.imputed_count:
        notes.append(
            f"Imputed {format_count(analysis.imputed_count, 'missing value')} "
            f"({analysis.imputed_count / dataset.data.size:.1%}) by iterative PCA with "
            f"k = {analysis.model.n_components}. "
            "The errors and checks are those of the imputed table."
        )
    if analysis.settings.scale:
        notes.append("Each column is divided by its standard deviation. Errors are in those units.")
    elif analysis.is_table and (hint := _format_scale_hint(full_model)):
        notes.append(hint)
    return [sanitize_text(line) for line in notes]


def _describe_rank(analysis: Analysis) -> str:
    model, estimate = analysis.model, analysis.estimate
    ratio = model.explained_variance_ratio.sum()
    size = f"The model has k = {model.n_components} and keeps {ratio:.1%} of the variance"
    if not (estimate and analysis.settings.is_rank_estimated):
        return f"{size}, the largest that -k and --variance ask for."
    return (
        f"{size}: parallel analysis finds {format_count(estimate.k, 'component')} above the noise"
        f"{'' if estimate.k else ', and 1 is the minimum'}. To choose, pass -k or --variance."
    )


def _format_scale_hint(model: Model) -> str | None:
    """Name the few columns that hold most of the variance, each far more than the others' mean."""
    fractions = model.explained_variance_ratio @ model.components**2
    order = np.argsort(-fractions, kind="stable")
    for count in range(min(_MAX_DOMINANT_COLUMNS, model.n_features // 2), 0, -1):
        dominant = fractions[order[:count]]
        other_mean = (1 - dominant.sum()) / (model.n_features - count)
        if dominant.sum() > 0.5 and dominant[-1] > max(10 * other_mean, _MIN_DOMINANT_FRACTION):
            names = format_list(_format_feature(model, j) for j in order[:count])
            return (
                f"{names} alone hold{'s' * (count == 1)} {dominant.sum():.1%} of the variance. "
                "If the columns have different units, pass --scale."
            )
    return None


def tabulate_errors(analysis: Analysis) -> Table:
    model, rows = analysis.full_model, []
    for k in analysis.ks:
        values = analysis.measured_errors[k], model.squared_error(k), model.rmse(k)
        cumulative_ratio = model.explained_variance_ratio[:k].sum()
        rows.append([str(k), *map(_format_number, values), f"{cumulative_ratio:.2%}"])
    return Table(
        "The squared error of k components, measured on the data, should equal Σ discarded σ².",
        ["k", "measured error", "Σ discarded σ²", "RMSE", "variance kept"],
        rows,
    )


def describe_guarantee(analysis: Analysis) -> str:
    certificate = analysis.certificate
    qualifier = "" if certificate.is_rigorous else " (failure probability under 1e-12)"
    return (
        f"{format_count(certificate.guaranteed_digits, 'digit')} of the model's singular values "
        f"and squared error {'is' if certificate.guaranteed_digits == 1 else 'are'} "
        f"guaranteed{qualifier}. This is about arithmetic, not about sampling error."
    )


def tabulate_certificate(analysis: Analysis) -> Table:
    checks = analysis.certificate.checks
    passed_count = sum(check.ok for check in checks)
    return Table(
        f"{passed_count} of {len(checks)} checks hold for the model with "
        f"k = {analysis.model.n_components}.",
        ["check", "value", "bound", "result", "theorem"],
        [
            [c.name, f"{c.value:.1e}", f"{c.bound:.1e}", "ok" if c.ok else "FAILED", c.theorem]
            for c in checks
        ],
        text_columns=(0, 3, 4),
    )


def tabulate_components(analysis: Analysis) -> Table:
    model, rows = analysis.plotted_model, []
    for i, name in enumerate(get_component_names(_count_loading_columns(analysis))):
        weights = model.components[i]
        indices = _select_major(weights**2, _MAX_DRIVERS)
        drivers = ", ".join(f"{_format_feature(model, j)} {weights[j]:+.2f}" for j in indices)
        rows.append([name, f"{model.explained_variance_ratio[i]:.1%}", drivers])
    header = ["component", "variance", "largest weights"]
    return Table("What drives the first components.", header, rows, text_columns=(0, 2))


def tabulate_loadings(analysis: Analysis) -> Table:
    """Group the features by the component that they weigh most in, largest weight first."""
    model = analysis.plotted_model
    weights = model.components[: _count_loading_columns(analysis)].T
    indices = np.argsort(-abs(weights).max(axis=1), kind="stable")[:_MAX_LOADING_ROWS]
    indices = indices[np.argsort(abs(weights[indices]).argmax(axis=1), kind="stable")]
    qualifier = f", for the {len(indices)} of largest weight" if len(indices) < len(weights) else ""
    caption = f"Each feature's weight in the first components{qualifier}."
    names = [_format_feature(model, j) for j in indices]
    return _tabulate_shaded(caption, names, weights[indices], abs(weights).max())


def tabulate_supplementary(analysis: Analysis) -> list[Table]:
    if not (correlations := analysis.supplementary_correlations):
        return []
    values = np.array(list(correlations.values()))[:, : _count_loading_columns(analysis)]
    caption = "The supplementary columns, which are not fitted: correlations with the scores."
    return [_tabulate_shaded(caption, list(map(sanitize_text, correlations)), values, 1)]


def describe_outliers(model: Model, result: Outliers, alpha: float) -> str:
    flagged_count, row_count = int(result.flagged.sum()), len(result.flagged)
    return (
        f"With k = {model.n_components}, {flagged_count:,} of {row_count:,} rows are flagged "
        f"({flagged_count / row_count:.1%}; clean Gaussian data gives {100 * alpha:g}%). "
        f"Control limits: {result.t2_limit:.5g} for T², "
        f"{result.residual_limit:.5g} for the squared residual."
    )


def tabulate_outliers(analysis: Analysis, result: Outliers) -> Table:
    indices = rank_outliers(result, MAX_OUTLIER_ROWS)
    caption = describe_outliers(analysis.model, result, analysis.settings.alpha)
    if result.flagged.sum() > len(indices):
        caption += f" These are the {len(indices)} worst."
    names = get_row_names(analysis.dataset)
    header = ["row", "T²", "residual"]
    rows = [
        [sanitize_text(names[i], 40), f"{result.t2[i]:.5g}", f"{result.residual[i]:.5g}"]
        for i in indices
    ]
    if analysis.is_table:
        header.append("columns to blame")
        rows = [[*row, _explain_row(analysis, i)] for row, i in zip(rows, indices, strict=True)]
    return Table(caption, header, rows, text_columns=(0, 3))


def _explain_row(analysis: Analysis, index: int) -> str:
    """Give the actual and expected values of the columns that contribute most."""
    model, row = (
        analysis.model,
        open_source(analysis.dataset.data).read_rows(np.s_[index : index + 1]),
    )
    result = model.outliers(row, analysis.settings.alpha, fitted=True)
    with np.errstate(all="ignore"):
        is_extreme = result.t2[0] / result.t2_limit > result.residual[0] / result.residual_limit
    # A row that fits the pattern is far from the mean. Any other is far from what it predicts.
    contributions = (result.t2_contributions if is_extreme else result.blame)[0]
    descriptions = []
    for j in _select_major(np.where(np.isnan(row[0]), 0, contributions), _MAX_CONTRIBUTORS):
        others = np.where(np.arange(model.n_features) == j, np.nan, row[0])
        expected = model.mean[j] if is_extreme else model.impute(others)[j]
        # Enough digits to tell the two apart, also after a large offset.
        values = np.array([row[0, j], expected], np.float64)
        with np.errstate(all="ignore"):
            excess = np.nan_to_num(np.log10(abs(values).max() / np.ptp(values)), posinf=0)
        actual, reference = (f"{float(f'{x:.{4 + int(excess)}g}'):.15g}" for x in values)
        kind = "mean" if is_extreme else "expected"
        descriptions.append(f"{_format_feature(model, j)} = {actual} ({kind} {reference})")
    return ", ".join(descriptions)


def _count_loading_columns(analysis: Analysis) -> int:
    k = max(analysis.model.n_components, 2)
    return min(k, _MAX_LOADING_COLUMNS, analysis.plotted_model.n_components)


def _tabulate_shaded(
    caption: str, names: list[str], values: NDArray[Any], max_value: float
) -> Table:
    rows = [[name, *(f"{x:z.3f}" for x in row)] for name, row in zip(names, values, strict=True)]
    header = ["feature", *get_component_names(values.shape[1])]
    return Table(caption, header, rows, (0,), shades=(values / max_value).tolist())


def _format_feature(model: Model, feature: int) -> str:
    return sanitize_text(model._column_names[feature])


def _format_number(value: float) -> str:
    return f"{value:.2f}" if 1e3 <= value < 1e10 else f"{value:#.6g}" if value else "0"


def _select_major(contributions: NDArray[Any], max_count: int) -> list[int]:
    """Return the indices of the largest contributions, down to a fifth of the first."""
    indices = np.argsort(-contributions, kind="stable")[:max_count]
    return [j for j in indices if contributions[j] >= 0.2 * contributions[indices[0]] > 0]
