"""Workbooks, as cells of text, so that they are read by the same rules as CSV."""

import re
from itertools import groupby, islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np

from pca._core.extras import import_extra
from pca._core.formatting import format_list
from pca._io.dataset import Dataset, ReadOptions, translate_parse_errors
from pca._io.grid import Grid, pa, to_arrow
from pca._io.numbers import UNSAVED_FORMULA
from pca._io.table import interpret_grid

calamine = import_extra("python_calamine", "tables")

Rows = list[list[Any]]

# A cell's column, row, other attributes and saved value. Calamine does not report formulas.
_FORMULA_CELL = r'<(?:\w+:)?c r="([A-Z]+)(\d+)"([^>]*)>\s*<(?:\w+:)?f\b[^<]*(?:</(?:\w+:)?f>\s*)?'
_FORMULA_CELL += r"(?:<(?:\w+:)?v>([^<]*))?"


def read_dataset(path: Path, options: ReadOptions) -> Dataset:
    with translate_parse_errors("a workbook"), calamine.load_workbook(path) as workbook:
        names = workbook.sheet_names
        sheets = {n: _load_sheet(path, workbook, n) for n in names if options.sheet in (None, n)}
    if not sheets:
        raise ValueError(f"there is no sheet named {options.sheet!r}. Sheets: {format_list(names)}")
    tables = [name for name, rows in sheets.items() if _contains_numbers(rows)]
    if len(tables) > 1:
        raise ValueError(
            f"several sheets hold numbers: {format_list(tables)}. Choose one with --sheet"
        )
    rows = sheets[name := next(iter(tables or sheets))]
    # A stray cell in column XFD would add 16,000 blank columns.
    runs = groupby(zip(*rows, strict=True), key=lambda cells: cells.count("") == len(cells))
    kept = (cells for is_blank, run in runs for cells in islice(run, 100 if is_blank else None))
    columns = (to_arrow(list(map(_format_cell, cells))) for cells in kept)
    grid = Grid.from_columns([pa.chunked_array([c]) for c in columns], np.arange(1, len(rows) + 1))
    if len(names) > 1:
        grid.notes.append(f"The table is the sheet {name}, of {format_list(names)}.")
    return interpret_grid(grid, options, default_separator=None)


def _load_sheet(path: Path, workbook: Any, name: str) -> Rows:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    rows: Rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    if path.suffix.lower() in (".xlsx", ".xlsm") and (cells := _find_unsaved_formulas(path, name)):
        row_count, column_count = np.max([*cells, (len(rows), len(rows and rows[0]))], axis=0)
        rows += [[]] * (row_count - len(rows))
        rows = [row + [""] * (column_count - len(row)) for row in rows]
        for row, column in cells:
            rows[row - 1][column - 1] = UNSAVED_FORMULA
    return rows


def _find_unsaved_formulas(path: Path, name: str) -> list[tuple[int, int]]:
    """The one-based row and column of each formula that no spreadsheet program has evaluated."""
    with ZipFile(path) as archive:
        book, links = map(archive.read, ("xl/workbook.xml", "xl/_rels/workbook.xml.rels"))
        sheets = ElementTree.fromstring(book).iterfind(".//{*}sheet")
        sheet = next(sheet.attrib for sheet in sheets if sheet.get("name") == name)
        link_id = next(value for key, value in sheet.items() if key.endswith("}id"))
        target = next(
            e.attrib["Target"] for e in ElementTree.fromstring(links) if e.get("Id") == link_id
        )
        xml = archive.read(target[1:] if target[0] == "/" else f"xl/{target}").decode()
    cells = re.findall(_FORMULA_CELL, xml)
    # XlsxWriter saves 0 for every formula, and asks for a recalculation.
    is_zeroed = b'fullCalcOnLoad="1"' in book and all(value == "0" for *_, value in cells)
    return [
        (int(row), sum((ord(letter) - 64) * 26**i for i, letter in enumerate(column[::-1])))
        for column, row, attributes, value in cells
        if is_zeroed or not (value or 't="str"' in attributes)
    ]


def _contains_numbers(rows: Rows) -> bool:
    return sum(sum(_format_cell(cell)[-1:].isdigit() for cell in row) > 1 for row in rows) > 1


def _format_cell(cell: Any) -> str:
    if not isinstance(cell, float):
        return str(cell.value if isinstance(cell, calamine.CellError) else cell)
    text = str(cell).removesuffix(".0")
    # 1.234 could be read as thousands, but 1.2340 cannot.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
