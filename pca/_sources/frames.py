"""pandas, Polars, Arrow and Dask data frames, as input and as output."""

from collections import Counter
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from pca._core.extras import import_extra
from pca._core.formatting import format_columns
from pca._core.types import Array
from pca._core.validation import as_real, check_shape
from pca._sources.array import ArraySource
from pca._sources.base import BlockSource


class ColumnSource(BlockSource):
    """Separate columns. Gathering them block by block makes a Polars fit 1.5 times as fast."""

    has_random_access = True

    def __init__(self, arrays: Sequence[Array], name: str, column_names: Sequence[str]) -> None:
        self.arrays, dtype = arrays, np.result_type(*{array.dtype for array in arrays})
        placeholder = np.broadcast_to(np.zeros((), dtype), (len(arrays[0]), len(arrays)))
        super().__init__(placeholder, name, column_names)

    def read_rows(self, rows: slice) -> Array:
        if self.is_transposed:
            return np.array(self.arrays[rows], self.dtype)
        return np.array([array[rows] for array in self.arrays], self.dtype).T


def is_frame(X: Any) -> bool:
    return not isinstance(X, np.ndarray) and hasattr(type(X), "columns")


def get_column_names(X: Any) -> tuple[str, ...]:
    return tuple(map(str, X.column_names if hasattr(type(X), "column_names") else X.columns))


def get_index(X: Any) -> Any:
    """The row labels of a pandas or Dask frame, and None for any other input."""
    if not hasattr(X, "iloc"):
        return None
    return X.index.compute() if hasattr(X, "map_partitions") else X.index


def create_frame(columns: dict[str, Array], index: Any) -> Any:
    return import_extra("pandas", "tables").DataFrame(columns, index=index)


def get_eager_header(X: Any) -> Any:
    """A frame with the same columns, of a type whose names scikit-learn can read."""
    if hasattr(X, "map_partitions"):
        return X._meta
    return X.schema.empty_table() if hasattr(X, "from_pydict") else X


def open_frame(X: Any, selected_names: Sequence[str] | None, name: str) -> BlockSource:
    """The selected columns (by default all) as numbers, with NaN for nulls."""
    import narwhals as nw

    if hasattr(type(X), "collect"):
        raise TypeError(f"{name} is a lazy frame. Pass its .collect(), or a stream of its batches.")
    all_names = get_column_names(X)
    if duplicates := [column for column, count in Counter(all_names).items() if count > 1]:
        raise ValueError(f"{name} has more than one column named {duplicates[0]!r}. Rename one.")
    names = all_names if selected_names is None else tuple(selected_names)
    labels = dict(zip(all_names, X.columns if hasattr(X, "iloc") else all_names, strict=True))
    if absent_names := [column for column in names if column not in labels]:
        raise ValueError(
            f"{name} lacks {format_columns(absent_names)}. Its columns are matched by name; "
            "pass an array to match them by position."
        )
    if hasattr(X, "map_partitions"):
        from pca._sources.dask import DaskSource

        def gather_partition(partition: Any) -> Array:
            return np.array([_convert_column(partition[labels[n]], n, name) for n in names]).T

        meta = gather_partition(X._meta)
        return DaskSource(X.map_partitions(gather_partition, meta=meta), name, names)
    check_shape((len(X), len(names)), name)
    # A pandas frame of one block is a view of one array, which makes its fit 1.4 times as fast.
    if names == all_names and nw.dependencies.is_pandas_dataframe(X):
        row = X.iloc[:1]
        is_view = np.may_share_memory(row.to_numpy(), row.to_numpy())
        if is_view and isinstance(dtype := X.dtypes.iloc[0], np.dtype) and dtype.kind in "biuf":
            return ArraySource(X.to_numpy(), name, names)
    return ColumnSource([_convert_column(X[labels[n]], n, name) for n in names], name, names)


def wrap_like(X: Any, matrix: Any, names: Sequence[str]) -> Any:
    """``matrix`` as a frame of the same type as ``X``, with its index if it has one."""
    import narwhals as nw

    if not hasattr(X, "iloc"):
        columns = dict(zip(names, matrix.T, strict=True))
        return type(X).from_pydict(columns) if hasattr(X, "from_pydict") else type(X)(columns)
    labels = {str(label): label for label in X.columns}
    column_labels = [labels.get(name, name) for name in names]
    if hasattr(X, "map_partitions"):
        return import_module("dask.dataframe").from_dask_array(matrix, column_labels, X.index)
    backend = nw.get_native_namespace(nw.from_native(X))
    return backend.DataFrame(matrix, index=X.index, columns=column_labels, copy=False)


def _convert_column(column: Any, column_name: str, name: str) -> Array:
    """Judged by its values, so that object, sparse and categorical columns may hold numbers."""
    array, dtype = np.asarray(column), column.type if hasattr(column, "is_valid") else column.dtype
    if array.dtype.kind == "O" and hasattr(column, "isna"):
        array = np.where(column.isna(), np.nan, array)
    try:
        array = as_real(array, name)
    except TypeError:
        raise TypeError(
            f"{name} has text or other values that are not numbers in column {column_name!r} "
            f"(of type {dtype}). Drop or convert it; `pca report` uses text as labels."
        ) from None
    # Polars and pandas return narrow integers that have nulls as float32.
    is_widened_integer = array.dtype.kind == "f" and "float" not in str(dtype).lower()
    return array.astype(np.float64, copy=False) if is_widened_integer else array
