"""Number detection: missing values, decimal separators and parsing."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca._io.dataset import ReadOptions
from pca._io.grid import Column, Mask, match_cells, pa, pc, to_arrow, to_numpy, trim_cells

Floats = NDArray[np.float64]

_MISSING = ["", "NA", "N/A", "n/a", "na", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None"]
_MISSING += ["?", "."]
_GROUP_SPACES = " \u00a0\u2009\u202f'’"
_SYMBOLS = "%$€£¥"
_THOUSANDS_SEPARATOR = {".": ",", ",": "."}


def _build_number_pattern(separator: str) -> str:
    """The pattern of a number with this decimal separator, its thousands perhaps set apart."""
    grouping = _THOUSANDS_SEPARATOR[separator] + _GROUP_SPACES
    integer = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{grouping}][0-9]{{3}})+"
    return (
        rf"[-+−]?(?:(?:{integer})(?:[{separator}][0-9]*)?|[{separator}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    )


_AFFIX = f"[{_SYMBOLS}{_GROUP_SPACES}]*"
#: Stands for a number, so that its column is numeric and the cell is rejected.
UNSAVED_FORMULA = "formula with no saved value"
_DIGITS = f"(?:{_build_number_pattern('.')}|{_build_number_pattern(',')})"
NUMBER_PATTERN = f"[-−]?{_AFFIX}{_DIGITS}{_AFFIX}|{UNSAVED_FORMULA}"
_PLAIN_PATTERN = r"-?[0-9]+\.?[0-9]*(?:[eE][-+]?[0-9]+)?"
_AMBIGUOUS_PATTERN = "[-+−]?(?:[0-9]+|[1-9][0-9]{0,2}[.,][0-9]{3})"


def is_number(cell: str) -> bool:
    return re.fullmatch(NUMBER_PATTERN, cell) is not None


def is_missing(cells: Column, options: ReadOptions) -> Column:
    return pc.is_in(cells, to_arrow([*_MISSING, *options.missing]))


def is_calendar(values: Floats) -> bool:
    """Whether several values all spell months as yyyymm, or days as yyyymmdd."""
    months, days = np.divmod(values, 100) if values[0] > 1e7 else (values, np.ones(1))
    if len(values) < 3 or not 190000 < months[0] < 210000:
        return False
    parts = (months // 100, range(1900, 2100)), (months % 100, range(1, 13)), (days, range(1, 32))
    return all(np.isin(part, valid).all() for part, valid in parts)


def parse_approximately(cells: Column) -> Floats:
    """A few cells' values, good enough to compare rows before the decimal separator is known."""
    normalized = [cell.replace(",", ".") for cell in trim_cells(cells).to_pylist()]
    return np.array([float(c) if re.fullmatch(_PLAIN_PATTERN, c) else np.nan for c in normalized])


class NumericColumn:
    """A column that may hold numbers. `parse_columns` completes its `values`."""

    def __init__(
        self, name: str, cells: Column, rows: NDArray[Any], options: ReadOptions, buffer: Floats
    ) -> None:
        self.name, self.cells, self.rows, self.values = name, cells, rows, buffer
        #: The cells that are neither numbers nor missing. They are NaN in `values`.
        self.invalid_indices = np.zeros(0, np.intp)
        self.is_typed = not pa.types.is_string(cells.type)
        #: The decimal separator with which all cells were cast, if they could be.
        self.separator = _cast_floats(cells, buffer)
        if self.separator is None:
            cells = trim_cells(cells)
            nulls = pa.nulls(len(cells), pa.string())
            self.cells = pc.if_else(is_missing(cells, options), nulls, cells)
            self.separator = _cast_floats(self.cells, buffer)

    def measure_fraction(self) -> float:
        """The fraction of numbers, among the cells or the distinct cells, whichever is larger."""
        if self.separator:
            return 1.0
        distinct, counts = pc.value_counts(self.cells.drop_null()).flatten()
        is_numeric = match_cells(distinct, NUMBER_PATTERN)
        return float(max(is_numeric.mean(), np.average(is_numeric, weights=to_numpy(counts))))

    def is_empty(self) -> bool:
        return bool(np.isnan(self.values[0]) and np.isnan(self.values).all()) and not len(
            self.invalid_indices
        )

    def may_group_thousands(self) -> bool:
        """Whether 1.065 stands beside 830, and no cell such as 1.5 or 0.125 proves a fraction."""
        sizes = abs(self.values[:1000])
        if (sizes >= 1000).any() or not ((sizes >= 10) & (sizes == sizes.round())).any():
            return False
        cells = self.cells[:1000].drop_null()
        is_whole = match_cells(cells, "-?[0-9]+")
        is_mixed = match_cells(cells, "-?[0-9]{2,3}").any() and not is_whole.all()
        return bool(is_mixed and match_cells(cells, _AMBIGUOUS_PATTERN).all())

    def detect_separator(self) -> str | None:
        """The decimal separator that the cells themselves prove, if any."""
        for chunk in map(pc.drop_null, self._strip_symbol().chunks):
            unambiguous = ~match_cells(chunk, _AMBIGUOUS_PATTERN)
            if not unambiguous.any():
                continue
            point, comma = (
                unambiguous & match_cells(chunk, _build_number_pattern(separator))
                for separator in ".,"
            )
            if (point != comma).any():
                return "." if point.sum() >= comma.sum() else ","
        return None

    def parse(self, separator: str | None, default_separator: str | None) -> None:
        if self.separator and (separator or default_separator) == self.separator:
            return
        cells = self._strip_symbol()
        if self.separator and not pc.any(pc.match_substring(cells, self.separator)).as_py():
            return
        cells = cells.fill_null("0")
        if separator is None:
            ambiguous = _THOUSANDS_SEPARATOR[default_separator] if default_separator else ".,"
            self._reject_cells(
                np.flatnonzero(match_cells(cells, f"[-+−]?[0-9]+[{ambiguous}][0-9]+")),
                "may hold a decimal or a thousands mark. Pass --decimal . or --decimal ,",
            )
        self.separator = separator = separator or "."
        is_valid = match_cells(cells, _build_number_pattern(separator))
        self.invalid_indices = np.flatnonzero(~is_valid)
        self._reject_cells(
            np.flatnonzero(match_cells(cells, UNSAVED_FORMULA)) if not is_valid.all() else [],
            "is no number. Save the file in a spreadsheet program, or pass --ignore or --skip-rows",
        )
        grouping = f"[{_THOUSANDS_SEPARATOR[separator]}{_GROUP_SPACES}]"
        digits = pc.replace_substring_regex(pc.if_else(is_valid, cells, "nan"), grouping, "")
        digits = pc.replace_substring(pc.replace_substring(digits, separator, "."), "−", "-")
        self.values[:] = np.where(self.cells.is_null(), np.nan, digits.cast(pa.float64()))

    def reject_invalid_cells(self, is_observation: Mask) -> None:
        indices = self.invalid_indices[is_observation[self.invalid_indices]]
        self._reject_cells(
            indices,
            f"is not a number with the decimal separator '{self.separator}'. Correct it, or pass "
            "--missing WORD if it marks a missing value, or --ignore COLUMN. "
            "If the row holds units or names, pass --skip-rows ROW",
        )

    def _strip_symbol(self) -> Column:
        """The cells without a sign such as % or €, if all of them carry it."""
        first = next((cell.as_py() for cell in self.cells if cell.is_valid), "")
        for symbol in set(_SYMBOLS).intersection(first):
            if pc.all(pc.match_substring(self.cells, symbol)).as_py():
                return trim_cells(pc.replace_substring(self.cells, symbol, ""))
        return self.cells

    def _reject_cells(self, indices: Iterable[int], reason: str) -> None:
        for index in indices:
            cell = self.cells[index].as_py()[:60]
            raise ValueError(f"row {self.rows[index]}, column {self.name!r}: {cell!r} {reason}")


def _cast_floats(cells: Column, buffer: Floats) -> str | None:
    """Fill `buffer` and return the separator, if all cells are spelled as programs spell them."""
    with suppress(pa.ArrowInvalid):
        to_numpy(cells.cast(pa.float64(), safe=False), out=buffer)
        return "."
    if not any(pc.any(pc.match_substring(chunk, ".")).as_py() for chunk in cells.chunks):
        with suppress(pa.ArrowInvalid):
            to_numpy(pc.replace_substring(cells, ",", ".").cast(pa.float64()), out=buffer)
            return ","
    return None


def parse_columns(
    columns: list[NumericColumn], options: ReadOptions, default_separator: str | None
) -> None:
    texts, chosen = [column for column in columns if not column.is_typed], options.decimal
    if default_separator and any(c.separator == "." and c.may_group_thousands() for c in texts):
        default_separator = None
    if default_separator and all(column.separator == default_separator for column in texts):
        chosen = chosen or "."  # no cell could prove otherwise
    separators = [chosen or column.detect_separator() for column in texts]
    proven = set(separators) - {None}
    # A column that proves nothing follows the others, if they agree.
    common = next(iter(proven)) if len(proven) == 1 else None
    for column, separator in zip(texts, separators, strict=True):
        column.parse(separator or common, None if proven else default_separator)
    if codes := [float(word) for word in options.missing if re.fullmatch(_PLAIN_PATTERN, word)]:
        for column in columns:
            column.values[np.isin(column.values, codes)] = np.nan
