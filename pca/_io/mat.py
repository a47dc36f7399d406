"""MATLAB files of every version: one matrix, and perhaps a vector that labels its rows."""

import sys
import warnings
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
from numpy.typing import NDArray

from pca._core.extras import import_extra
from pca._core.formatting import format_list
from pca._core.validation import as_matrix
from pca._io.dataset import Dataset, ReadOptions, translate_parse_errors

_HDF5 = 2  # the major version in the header of a v7.3 file
_MAX_CLASSES = 100


def read_dataset(path: Path, options: ReadOptions) -> Dataset:
    return select_dataset(dict(_iterate_arrays(_load_variables(path))), options)


def select_dataset(variables: Mapping[str, Any], options: ReadOptions) -> Dataset:
    """The one matrix among named arrays, labelled by the one vector of classes that fits it."""
    name = options.variable or _select_matrix(variables)
    matrix = _get_variable(variables, name)
    if scipy.sparse.issparse(matrix):
        if matrix.dtype.names:  # how v7.3 stores a complex number
            raise ValueError(f"{name} is complex, and only real data is supported")
        matrix = matrix.toarray()
    data = as_matrix(matrix, name)
    row_count = data.shape[options.transpose]

    notes = [f"The matrix is the variable {name}."]
    vectors = [key for key, value in variables.items() if _is_class_vector(value, row_count)]
    if len(vectors) > 1 and not options.label:
        notes.append(f"Any of {format_list(vectors)} could label the rows: choose with --label.")
    label = options.label or (vectors[0] if len(vectors) == 1 else None)
    labels = None if label is None else _get_labels(variables, label, row_count)
    return Dataset(data, labels=labels, label_name=label, notes=tuple(notes))


def _load_variables(path: Path) -> Any:
    # The libraries warn of MATLAB objects that they skip, none of which is a matrix.
    with translate_parse_errors("a MAT file"), warnings.catch_warnings(action="ignore"):
        if scipy.io.matlab.matfile_version(str(path))[0] == _HDF5:
            if sys.version_info >= (3, 15) and not find_spec("pymatreader"):
                raise ImportError(
                    f"{path} is a MAT v7.3 file. HDF5 formats need Python 3.14, because h5py has "
                    "no build for 3.15. Use Python 3.14, or save the file with MATLAB's -v7 option"
                )
            return import_extra("pymatreader", "tables").read_mat(path)
        return scipy.io.loadmat(str(path), simplify_cells=True)


def _iterate_arrays(struct: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each array by its name, with the fields of a struct as `name.field`."""
    for name, value in sorted(struct.items()):
        if name.startswith("__"):
            continue
        if isinstance(value, Mapping):
            yield from _iterate_arrays(value, f"{prefix}{name}.")
        elif isinstance(value, np.ndarray) or scipy.sparse.issparse(value):
            yield prefix + name, value
        elif isinstance(value, list) and all(isinstance(cell, str) for cell in value):
            yield prefix + name, np.array(value)


def _select_matrix(variables: Mapping[str, Any]) -> str:
    matrices = {
        name: value
        for name, value in variables.items()
        if value.ndim == 2 and min(value.shape) > 1 and value.dtype.kind not in "OSU"
    }
    if not matrices:
        raise ValueError(
            f"no variable is a matrix of numbers. Arrays: {_describe_variables(variables)}"
        )
    if len(matrices) > 1:
        raise ValueError(
            f"the file holds several matrices: {_describe_variables(matrices)}. "
            f"Choose one, as in --variable {next(iter(matrices))}"
        )
    return next(iter(matrices))


def _is_class_vector(value: Any, row_count: int) -> bool:
    if value.shape != (row_count,):
        return False
    if value.dtype.kind in "OU":
        return all(isinstance(cell, str) for cell in value)
    is_integer = value.dtype.kind in "biuf" and np.array_equal(value, np.round(value))
    return is_integer and len(np.unique(value)) <= min(row_count - 1, _MAX_CLASSES)


def _get_labels(variables: Mapping[str, Any], name: str, row_count: int) -> NDArray[Any]:
    labels: NDArray[Any] = _get_variable(variables, name)
    if labels.shape != (row_count,):
        raise ValueError(f"{_describe_variables({name: labels})} cannot label {row_count} rows")
    return labels


def _get_variable(variables: Mapping[str, Any], name: str) -> Any:
    if name not in variables:
        raise ValueError(
            f"there is no array named {name!r}. Arrays: {_describe_variables(variables)}"
        )
    return variables[name]


def _describe_variables(variables: Mapping[str, Any]) -> str:
    sizes = (f"{name} ({' × '.join(map(str, value.shape))})" for name, value in variables.items())
    return format_list(sizes) or "none"
