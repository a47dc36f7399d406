"""Reading a file for a new model or for a saved one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca._core.formatting import format_columns
from pca._io.dataset import STDIN, Dataset, ReadOptions
from pca._io.formats import detect_format, read_dataset, reject_unsupported_options
from pca._model import Model
from pca.datasets import digits

type Columns = dict[str, NDArray[Any]]

_BLOCK_ELEMENT_COUNT = 1 << 20  # 8 MB of float64


def read_for_report(
    file: Path | None, options: ReadOptions, supplementary: Sequence[str]
) -> tuple[Dataset, Columns]:
    """Return the features to fit, and the supplementary columns by name."""
    if supplementary and not (file and _has_named_columns(file)):
        raise ValueError("--supplementary applies only to a table with named columns")
    if file is None:
        reject_unsupported_options(options, supported=())
        return digits(), {}
    if options.columns and not options.transpose:
        options = replace(options, columns=(*options.columns, *supplementary))
    dataset = read_dataset(file, options)
    if not supplementary:
        return dataset, {}
    features = dataset.feature_names or ()
    parts = [[request] if request in features else request.split(",") for request in supplementary]
    names = list(dict.fromkeys(name.strip() for part in parts for name in part))
    if absent := [name for name in names if name not in features]:
        if options.transpose:
            raise ValueError(f"the transposed table lacks {format_columns(absent)}")
        # A rank or a class code is not read as a feature unless it is named.
        if file == STDIN:
            raise ValueError(f"to read {format_columns(absent)} from -, also pass --columns")
        options = replace(options, columns=(*features, *absent), label=dataset.label_name)
        dataset = read_dataset(file, options)
    return _split_supplementary(dataset, names)


def read_for_model(file: Path, options: ReadOptions, model: Model) -> Dataset:
    """Return the model's features: by name if both have names, and otherwise by position."""
    names = model.feature_names
    has_names = _has_named_columns(file)
    if names and has_names and not options.transpose:  # --columns applies before transposing
        if options.columns:
            raise ValueError("--columns does not apply: the model names its own columns")
        return read_dataset(file, replace(options, columns=names))
    dataset = read_dataset(file, options)
    if names and has_names and dataset.feature_names:
        indices = {name: index for index, name in enumerate(dataset.feature_names)}
        if absent := [name for name in names if name not in indices]:
            raise ValueError(f"the transposed table lacks {format_columns(absent)}")
        data = dataset.data[:, [indices[name] for name in names]]
        return replace(dataset, data=data, feature_names=names)
    if dataset.data.shape[1] != model.n_features:
        raise ValueError(
            f"{file} has {dataset.data.shape[1]} features, but the model has {model.n_features}"
        )
    note = "Columns are matched by position, since the file or the model has no column names."
    return replace(dataset, notes=(*dataset.notes, note))


def get_row_names(dataset: Dataset) -> NDArray[Any]:
    """Return the row names, or else the row numbers in the file, or else the row indices."""
    candidates = (names for names in (dataset.row_names, dataset.row_numbers) if names is not None)
    return next(candidates, np.arange(dataset.data.shape[0]))


def split_rows(X: NDArray[Any]) -> list[slice]:
    """Return slices that split `X` into blocks, so that a memory map is never copied whole."""
    step = max(1, _BLOCK_ELEMENT_COUNT // X.shape[1])
    return [slice(start, start + step) for start in range(0, X.shape[0], step)]


def count_missing(X: NDArray[Any]) -> int:
    """Count the NaN elements to impute. A sparse matrix is not imputed: `fit` rejects its NaN."""
    if not isinstance(X, np.ndarray) or X.dtype.kind != "f":
        return 0
    return sum(int(np.isnan(X[rows]).sum()) for rows in split_rows(X))


def _has_named_columns(file: Path) -> bool:
    return "columns" in detect_format(file)[1]


def _split_supplementary(dataset: Dataset, names: Sequence[str]) -> tuple[Dataset, Columns]:
    indices = {name: index for index, name in enumerate(dataset.feature_names or ())}
    columns = {name: dataset.data[:, indices.pop(name)] for name in names}
    if not indices:
        raise ValueError("--supplementary leaves no column to fit")
    data, notes = dataset.data[:, list(indices.values())], dataset.notes
    rows = ~np.isnan(data).all(axis=1)
    if not rows.all():
        notes = (*notes, f"Rows left out, with only supplementary values: {(~rows).sum():,}.")
    row_fields = {
        name: values[rows]
        for name in ("row_names", "row_numbers", "labels")
        if (values := getattr(dataset, name)) is not None
    }
    dataset = replace(
        dataset, data=data[rows], feature_names=tuple(indices), notes=notes, **row_fields
    )
    return dataset, {name: values[rows] for name, values in columns.items()}
