"""Dispatch from a path to its reader. A reader's libraries are imported on first use."""

import sys
from collections.abc import Sequence
from dataclasses import fields, replace
from importlib import import_module
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from pca._io.dataset import STDIN, Dataset, ReadOptions, name_columns, resolve_columns

_TABLE_OPTIONS = ("columns", "ignore", "label", "missing", "decimal", "skip_rows", "keep_rows")
_TEXT = ("delimited", (*_TABLE_OPTIONS, "header_row", "delimiter", "encoding"))
_TEXT_SUFFIXES = ".csv", ".tsv", ".tab", ".txt", ".dat", ".data"
_EXCEL = ("excel", (*_TABLE_OPTIONS, "header_row", "sheet"))
_SHAPES = ("asf", ())

# For each suffix: the module that reads it, and the options that it supports.
_FORMATS: dict[str, tuple[str, tuple[str, ...]]] = {
    ".npy": ("npy", ()),
    ".mtx": ("matrix_market", ()),
    ".mtx.gz": ("matrix_market", ()),
    ".mat": ("mat", ("variable", "label")),
    ".npz": ("npz", ("variable", "label")),
    ".parquet": ("parquet", _TABLE_OPTIONS),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], _EXCEL),
    **dict.fromkeys([*_TEXT_SUFFIXES, *(f"{suffix}.gz" for suffix in _TEXT_SUFFIXES)], _TEXT),
}


def read_table(path: str | PathLike[str], **options: Any) -> Dataset:
    """Read a file as `pca report` does.

    Parameters
    ----------
    path : str or path-like
        A file in one of the formats of :doc:`/guide/reading-tables`, or "-" for standard input.
    **options
        The reading options of that page, with underscores: `header_row=2` for `--header-row 2`.

    Returns
    -------
    pca.datasets.Dataset
        `data` has shape (n, d), with NaN for a missing value. `notes` lists what was left out.

    Raises
    ------
    ValueError
        If the file is damaged or ambiguous. The message names the option that resolves it.

    Examples
    --------
    >>> import pathlib, tempfile, pca
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = pathlib.Path(directory, "towns.csv")
    ...     _ = path.write_text("town;rain;sun\\nAyr;1,5;4\\nEly;0,5;7\\n")
    ...     table = pca.read_table(path)
    >>> table.feature_names, table.data.tolist()
    (('rain', 'sun'), [[1.5, 4.0], [0.5, 7.0]])
    """
    for name in options.keys() & {"columns", "ignore", "missing", "skip_rows", "keep_rows"}:
        values = options[name]
        options[name] = tuple(map(str, [values] if isinstance(values, str | Real) else values))
    return read_dataset(Path(path), ReadOptions(**options))


def read_dataset(path: Path, options: ReadOptions | None = None) -> Dataset:
    """Read a file by its suffix, or a directory of .asf files."""
    options = options or ReadOptions()
    try:
        module, supported = detect_format(path)
        reject_unsupported_options(options, (*supported, "transpose"))
        read = import_module(f"pca._io.{module}").read_dataset
        dataset: Dataset = read(
            path, replace(options, columns=()) if options.transpose else options
        )
        dataset = _transpose(dataset, options.columns) if options.transpose else dataset
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from error
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()  # or Arrow retains the text's memory
    return dataset


def _transpose(dataset: Dataset, requests: Sequence[str]) -> Dataset:
    """Swap rows and columns. `requests` selects among the new features."""
    data, rows = dataset.data, dataset.row_names
    if rows is None and dataset.row_numbers is not None:
        rows = np.char.mod("row %d", dataset.row_numbers)
    names = [] if rows is None else name_columns(rows.tolist())
    if selected := resolve_columns(requests, names):
        indices = {name: index for index, name in enumerate(names)}
        data, names = data[[indices[name] for name in selected]], selected
    return Dataset(
        data.T if isinstance(data, np.ndarray) else data.T.tocsr(),
        feature_names=tuple(names) or None,
        row_names=np.array(dataset.feature_names, object) if dataset.feature_names else None,
        labels=dataset.labels,
        label_name=dataset.label_name,
        notes=(*dataset.notes, "The table is transposed: each column of the file is a sample."),
    )


def reject_unsupported_options(options: ReadOptions, supported: tuple[str, ...]) -> None:
    """Reject an option that would otherwise have no effect."""
    for option in fields(options):
        if option.name not in supported and getattr(options, option.name) != option.default:
            raise ValueError(f"--{option.name.replace('_', '-')} does not apply to this input")


def detect_format(path: Path) -> tuple[str, tuple[str, ...]]:
    if path == STDIN:
        return _TEXT
    if path.is_dir():
        return _SHAPES
    if not path.exists():
        raise FileNotFoundError(f"{path}: no such file or directory")
    suffix = next((suffix for suffix in _FORMATS if path.name.lower().endswith(suffix)), None)
    if suffix is None:
        raise ValueError(
            f"cannot read this kind of file. Save it as one of {', '.join(_FORMATS)}, "
            "or name a directory of .asf files"
        )
    if path.stat().st_size == 0:
        raise ValueError("the file is empty")
    return _FORMATS[suffix]
