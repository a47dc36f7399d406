"""Cells of text, held by column so that millions of them are handled at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pca._core.extras import import_extra
from pca._core.formatting import format_list, sanitize_text

pa = import_extra("pyarrow", "tables")
pc = import_extra("pyarrow.compute", "tables")

#: A chunked Arrow array.
Column = Any
Mask = NDArray[np.bool_]

_PADDING = " \t\r\n\0\u00a0\u200b\u202f\u3000\ufeff"


@dataclass
class Grid:
    """Cells keep their padding until they are looked at, since trimming copies a column."""

    columns: list[Column]
    #: Where each row stands in the file, counted as a spreadsheet does.
    row_numbers: NDArray[Any]
    notes: list[str] = field(default_factory=list)

    @classmethod
    def from_columns(cls, columns: list[Column], row_numbers: NDArray[Any]) -> Self:
        """The cells without their blank rows."""
        nonblank = np.zeros(len(row_numbers), dtype=bool)
        for column in columns:
            nonblank |= is_nonblank(column)
            if nonblank.all():
                return cls(columns, row_numbers)
        if not nonblank.any():
            raise ValueError("the table is empty")
        return cls([column.filter(nonblank) for column in columns], row_numbers[nonblank])

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __getitem__(self, rows: slice) -> Grid:
        return Grid([column[rows] for column in self.columns], self.row_numbers[rows], self.notes)

    def get_row(self, index: int) -> list[str]:
        return [str(column[index]).strip(_PADDING) for column in self.columns]

    def flatten(self) -> Column:
        """All cells, column after column, without their padding."""
        return trim_cells(pa.chunked_array([c for column in self.columns for c in column.chunks]))

    def skip_rows(self, row_numbers: Sequence[int]) -> Grid:
        if not row_numbers:
            return self
        if not (mask := ~np.isin(self.row_numbers, row_numbers)).any():
            raise ValueError("--skip-rows leaves no row")
        self.notes.append(f"Left out by --skip-rows: {format_list(row_numbers, 8)}.")
        return Grid([c.filter(mask) for c in self.columns], self.row_numbers[mask], self.notes)

    def is_after_gap(self, index: int) -> bool:
        return bool(index and self.row_numbers[index] - self.row_numbers[index - 1] > 1)

    def note_row(self, index: int, reason: str) -> None:
        self.note_skipped_row(self.row_numbers[index], self.get_row(index), reason)

    def prepend(self, row_number: int, cells: list[str]) -> None:
        self.columns = [
            pa.chunked_array([[cell], *column.chunks])
            for cell, column in zip(cells, self.columns, strict=True)
        ]
        self.row_numbers = np.insert(self.row_numbers, 0, row_number)

    def note_skipped_row(self, row_number: int, cells: list[str], reason: str) -> None:
        text = sanitize_text(" ".join(filter(None, cells)), 60)
        self.notes.append(f"Left out row {row_number}, {reason}: “{text}”.")


def trim_cells(column: Column) -> Column:
    return pc.utf8_trim(column, _PADDING)


def to_text(cells: Column) -> Column:
    text = trim_cells(cells.cast(pa.string()))
    return text.fill_null("") if text.null_count else text


def is_nonblank(column: Column) -> Mask:
    return to_numpy(pc.binary_length(trim_cells(column))) > 0


def match_cells(column: Column, pattern: str) -> Mask:
    return to_mask(pc.match_substring_regex(column, f"^(?:{pattern})$"))


def to_mask(booleans: Column) -> Mask:
    return to_numpy(booleans.cast(pa.uint8())) > 0


def to_arrow(strings: Sequence[str]) -> Any:
    """As `pa.array`, without importing pandas. See `to_numpy`."""
    encoded = [word.encode() for word in strings]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(strings), *map(pa.py_buffer, (ends, b"".join(encoded))))


def to_numpy(values: Column, out: NDArray[Any] | None = None) -> NDArray[Any]:
    """Convert to NumPy without importing pandas, as Arrow's own conversion does.

    With Arrow's conversions a report takes 6–30% longer (measured from iris to 100,000 rows).
    """
    if not len(values):
        return np.asarray(values)
    if values.null_count:
        values = pc.coalesce(values, to_arrow(["nan"]).cast(pa.float64())[0])
    chunks = values.chunks if isinstance(values, pa.ChunkedArray) else [values]
    return np.concatenate([np.from_dlpack(chunk) for chunk in chunks if len(chunk)], out=out)
