"""Parquet files, whose columns come with names and types."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pca._core.extras import import_extra
from pca._io.dataset import Dataset, ReadOptions, translate_parse_errors
from pca._io.grid import Column, Grid, pa, pc
from pca._io.table import interpret_columns

parquet = import_extra("pyarrow.parquet", "tables")


def read_dataset(path: Path, options: ReadOptions) -> Dataset:
    with translate_parse_errors("a Parquet file"), path.open("rb") as file:
        table = parquet.ParquetFile(file).read()
    metadata = table.schema.pandas_metadata or {}
    types = {c["field_name"]: c["numpy_type"] or "" for c in metadata.get("columns", ())}
    header, columns = [], []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if types.get(name, "").startswith("period"):  # stored as a count of periods since 1970
            ordinals = column.cast(pa.int64()).fill_null(-(2**63)).to_numpy()
            periods = import_extra("pandas", "tables").arrays.PeriodArray(ordinals, types[name])
            column = pa.chunked_array([list(map(str, periods))])
        for suffix, cells in _expand_column(column):
            header.append(name + suffix)
            columns.append(cells)
    grid = Grid(columns, np.arange(1, len(table) + 1))
    indexes = [name for name in metadata.get("index_columns", ()) if isinstance(name, str)]
    grid = grid.skip_rows(options.get_row_numbers("skip_rows"))
    return interpret_columns(header, grid, options, indexes=indexes)


def _is_numeric(arrow_type: object) -> bool:
    return bool(pa.types.is_integer(arrow_type) or pa.types.is_floating(arrow_type))


def _expand_column(column: Column) -> Iterator[tuple[str, Column]]:
    """Numbers or text, with a name suffix. Lists of one length give a column per element."""
    is_list = isinstance(column.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)
    if is_list and _is_numeric(column.type.value_type):
        lengths = pc.list_value_length(column).drop_null().unique().to_pylist()
        if len(lengths) == 1:
            yield from ((f"[{j}]", pc.list_element(column, j)) for j in range(lengths[0]))
            return
    try:
        yield "", column if _is_numeric(column.type) else column.cast(pa.string()).fill_null("")
    except pa.ArrowException:  # other lists, structs and raw bytes
        yield "", pa.chunked_array([[str(cell) for cell in column.to_pylist()]], pa.string())
