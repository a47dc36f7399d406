"""Delimited text, split into cells. Nothing here decides what a cell means."""

import gzip
import re
import sys
from collections import Counter
from io import StringIO, TextIOWrapper
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pca._core.extras import import_extra
from pca._core.formatting import format_count
from pca._io.dataset import STDIN, Dataset, ReadOptions, translate_parse_errors
from pca._io.grid import Grid, is_nonblank, match_cells, pa
from pca._io.numbers import is_number
from pca._io.table import interpret_grid

arrow_csv = import_extra("pyarrow.csv", "tables")
chardet = import_extra("chardet", "tables")

# A short header is too little text to tell one single-byte code page from another.
_ENCODINGS = "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"
_BLOCK_BYTES = 1 << 22
_QUOTED_CELL = r'(?<![^\t;|, \r\n\ufeff])"((?:[^"]++|"")*+)"'


class _Dialect(NamedTuple):
    #: In the sampled rows that have `column_count` cells.
    number_count: int
    row_count: int
    column_count: int
    delimiter: str
    is_aligned: bool


def read_dataset(path: Path, options: ReadOptions) -> Dataset:
    grid, delimiter = _split_file(path, options)
    return interpret_grid(grid, options, default_separator=None if delimiter == ";" else ".")


def _split_file(path: Path, options: ReadOptions) -> tuple[Grid, str]:
    content: Any = sys.stdin.buffer.read() if path == STDIN else np.memmap(path, mode="r").base
    if path.suffix.lower() == ".gz":
        with translate_parse_errors("a gzip file"):
            content = gzip.decompress(content)
    detected = chardet.detect(
        content[:_BLOCK_BYTES],
        max_bytes=_BLOCK_BYTES,
        include_encodings=_ENCODINGS,
        prefer_superset=False,
    )["encoding"]
    encoding = options.encoding or (detected if detected not in ("ascii", None) else "utf-8")
    try:
        stream = TextIOWrapper(pa.BufferReader(content), encoding)
        lines = [*stream.readlines(1 << 18), *(stream.readline() for _ in range(5))][:200]
        dialect = _detect_dialect("".join(lines), options.delimiter)
        if dialect.is_aligned:
            content, encoding = _collapse_spaces(str(content, encoding)).encode(), "utf-8"
        table, ragged_rows = _parse_rows(content, encoding, dialect, max(map(len, lines)))
    except (LookupError, UnicodeError) as error:
        raise ValueError(
            f"cannot decode the text ({error}). Name its encoding, as in --encoding cp1251"
        ) from error
    row_numbers = np.arange(1, len(table) + len(ragged_rows) + 1)
    row_numbers = np.delete(row_numbers, [row - 1 for row in ragged_rows])
    grid = Grid.from_columns(table.columns, row_numbers)
    for row in options.get_row_numbers("skip_rows"):
        ragged_rows.pop(row, None)
    _resolve_ragged_rows(grid, ragged_rows, dialect.delimiter)
    _reject_unclosed_quotes(grid, dialect.delimiter)
    if encoding == "Windows-1252" and not options.encoding:
        grid.notes.append(f"The text was read as {encoding}. If names look wrong, pass --encoding.")
    return grid, dialect.delimiter


def _collapse_spaces(text: str) -> str:
    """Single spaces between the cells of aligned columns. A comment's # joins its first word."""
    lines = (
        " ".join(filter(None, line.split(" "))) for line in re.split("\r\n?|\n", text.expandtabs(1))
    )
    return re.sub("(?m)^# ", "#", "\n".join(lines))


def _detect_dialect(text: str, requested: str | None) -> _Dialect:
    """The delimiter that yields most numbers. A comma loses a tie: it may be a decimal mark."""
    if not text.strip():
        raise ValueError("the file is empty")
    requested = "\t" if requested in ("tab", r"\t") else requested
    if requested is not None and len(requested.encode()) != 1:
        raise ValueError("--delimiter takes one ASCII character, or the word tab")
    text = re.sub(_QUOTED_CELL, lambda cell: "0" if is_number(cell[1]) else "x", text)
    spaced = _measure_dialect(text, " ")
    if (collapsed := _collapse_spaces(text)) != text:  # or else two spaces enclose an empty cell
        aligned = _measure_dialect(collapsed, " ")._replace(is_aligned=True)
        spaced = max(aligned, spaced, key=lambda dialect: dialect.row_count)
    if requested:
        return spaced if requested == " " else _measure_dialect(text, requested)
    dialects = (_measure_dialect(text, delimiter) for delimiter in "\t;|,")
    best = max(dialects, key=lambda d: d.number_count or -1 / (1 + d.row_count))
    is_contested = best.delimiter == "," and spaced.row_count >= best.row_count
    is_spaced = spaced.number_count > best.number_count and (is_contested or not best.number_count)
    return spaced if is_spaced else best


def _measure_dialect(text: str, delimiter: str) -> _Dialect:
    """Later lines count for more in the vote on the column count, as titles come first."""
    rows = [line.split(delimiter) for line in text.split("\n") if line.strip()]
    votes: Counter[int] = Counter()
    for position, cells in enumerate(rows, start=len(rows)):
        votes[len(cells)] += position
    column_count = max(votes, key=lambda count: (count > 1, votes[count]))
    rows = [cells for cells in rows if len(cells) == column_count > 1]
    number_count = sum(is_number(cell.strip()) for cells in rows[-20:] for cell in cells[:100])
    return _Dialect(number_count, len(rows), column_count, delimiter, is_aligned=False)


def _parse_rows(
    content: Any, encoding: str, dialect: _Dialect, line_length: int
) -> tuple[Any, dict[int, str]]:
    """An Arrow table of text, and the rows that have another cell count, by their number."""
    ragged_rows: dict[int, str] = {}

    def skip_ragged_row(row: Any) -> str:
        ragged_rows[row.number] = row.text
        return "skip"

    names = [str(column) for column in range(dialect.column_count)]
    block_size = min(max(_BLOCK_BYTES, 1000 * line_length), 1 << 30)
    try:
        return arrow_csv.read_csv(
            pa.BufferReader(content),
            # Only a single thread knows the numbers of the rows.
            arrow_csv.ReadOptions(
                column_names=names, use_threads=False, block_size=block_size, encoding=encoding
            ),
            arrow_csv.ParseOptions(
                delimiter=dialect.delimiter,
                newlines_in_values=content.find(b'"') >= 0,  # True costs a pass
                ignore_empty_lines=False,
                invalid_row_handler=skip_ragged_row,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ), ragged_rows
    except pa.ArrowInvalid as error:
        raise (UnicodeError if "UTF8" in str(error) else ValueError)(
            f"cannot split the text into rows of up to {block_size:,} bytes: {error}"
        ) from error


def _reject_unclosed_quotes(grid: Grid, delimiter: str) -> None:
    """An unclosed quotation mark makes one cell of all the rows that follow, numbers included."""
    cell = rf"[^\r\n\x{ord(delimiter):02x}]*"
    count = min(len(grid.columns) - 1, 20)
    row_pattern = rf"(?s:.*)[\r\n](?:{cell}\x{ord(delimiter):02x}){{{count}}}(?s:.*)"
    for column, last in zip(grid.columns, grid.get_row(-1), strict=True):
        if is_number(last):  # in a column of numbers, such a cell is refused as a stray word
            continue
        for index in np.flatnonzero(match_cells(column, row_pattern)):
            lines = column[index].as_py().splitlines()[1:]
            if any(is_number(part) for line in lines for part in line.split(delimiter)):
                row = grid.row_numbers[index]
                raise ValueError(f"a quotation mark in row {row} is not closed on that row")


def _resolve_ragged_rows(grid: Grid, ragged_rows: dict[int, str], delimiter: str) -> None:
    """Rows of another length may stand above or below the table. Within it, only comments may."""
    column_count, (first, last) = len(grid.columns), grid.row_numbers[[0, -1]]
    lacks_header = any(map(is_number, grid.get_row(0)))
    # In prose a space follows a comma, so a footnote differs from a truncated row.
    prose_pattern = rf"\S{re.escape(delimiter)} "
    is_padded = grid.columns[-1][-1].as_py().startswith(" ")
    for row, text in ragged_rows.items():
        if not text.strip(f' \t"{delimiter}'):
            continue
        cells = np.loadtxt(StringIO(text), object, None, delimiter, quotechar='"', ndmin=1).tolist()
        number_count = sum(is_number(cell.strip()) for cell in cells)
        is_short_header = row == first - 1 and 1 < len(cells) == column_count - 1
        is_apart = row > last and row - 1 != last and row - 1 not in ragged_rows
        is_prose = number_count <= bool(
            is_apart or (re.search(prose_pattern, text) and not is_padded)
        )
        if text.startswith("#") and (row < first or is_prose or not cells[0][1:].isalnum()):
            grid.note_skipped_row(row, cells, "a comment")
        elif lacks_header and is_short_header and not number_count:
            # R writes no name above its row names, and some programs end data rows in a separator.
            grid.prepend(row, ["", *cells] if is_nonblank(grid.columns[-1]).any() else [*cells, ""])
        elif row < first and (is_prose or len(cells) == 1 or not lacks_header or row < first - 1):
            grid.note_skipped_row(row, cells, "above the table")
        elif row > last and "\n" not in text and is_prose:
            grid.note_skipped_row(row, cells, "below the table")
        else:
            raise ValueError(
                f"row {row} has {format_count(len(cells), 'cell')} where the others have "
                f"{column_count}. Look there for a missing or extra separator or quotation mark, "
                f"or pass --skip-rows {row}"
            )
