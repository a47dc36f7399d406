"""Scores and loadings as CSV that is safe to open in a spreadsheet."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from typing import IO, Any

from pca._analysis.outliers import Outliers
from pca._cli.analysis import Analysis
from pca._cli.inputs import get_row_names, split_rows
from pca._core.formatting import get_component_names, sanitize_text
from pca._io.dataset import Dataset
from pca._model import Model


def write_scores(
    model: Model, dataset: Dataset, outliers: Outliers | None, file: IO[bytes]
) -> None:
    texts = [("row", get_row_names(dataset))]
    if dataset.labels is not None:
        texts.append((str(dataset.label_name), dataset.labels))
    fields = ("t2", "residual", "flagged") if outliers else ()
    header = [*(name for name, _ in texts), *get_component_names(model.n_components), *fields]
    with _open_writer(file, header) as writer:
        for rows in split_rows(dataset.data):
            text_cells = (map(_escape_formula, column[rows].tolist()) for _, column in texts)
            scores = model.transform(dataset.data[rows]).T.tolist()
            statistics = (getattr(outliers, field)[rows].tolist() for field in fields)
            writer.writerows(zip(*text_cells, *scores, *statistics, strict=True))


def write_loadings(analysis: Analysis, file: IO[bytes]) -> None:
    loadings, k = analysis.model.loadings(), analysis.model.n_components
    kinds = "weight", "correlation"
    header = [f"{name}_{kind}" for kind in kinds for name in get_component_names(k)]
    with _open_writer(file, ["feature", "supplementary", *header]) as writer:
        for name, weights, correlations in zip(
            loadings.feature_names, loadings.weights, loadings.correlations, strict=True
        ):
            writer.writerow([_escape_formula(name), False, *weights, *correlations])
        for name, correlations in analysis.supplementary_correlations.items():
            writer.writerow([_escape_formula(name), True, *[""] * k, *correlations[:k]])


@contextmanager
def _open_writer(file: IO[bytes], header: list[str]) -> Iterator[Any]:
    # Excel decodes a file as UTF-8 only if it starts with a byte-order mark.
    stream = TextIOWrapper(file, encoding="utf-8-sig", newline="")
    writer = csv.writer(stream)
    writer.writerow(map(_escape_formula, header))
    yield writer
    stream.detach()


def _escape_formula(cell: object) -> object:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula."""
    if not isinstance(cell, str):
        return cell
    text = sanitize_text(cell).strip()
    is_formula = text.startswith(("=", "+", "-", "@")) and not text[1:].isdecimal()
    return f"'{text}" if is_formula else text
