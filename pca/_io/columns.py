"""Column detection: features, identifiers, row names and labels."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from pca._io.dataset import ReadOptions
from pca._io.grid import Column, Grid, is_nonblank, match_cells, pa, to_numpy, to_text
from pca._io.numbers import (
    NUMBER_PATTERN,
    Floats,
    NumericColumn,
    is_calendar,
    is_number,
    parse_columns,
)

# No arithmetic tells a repeated patient number from a count, so these names decide.
_ID_NAME = re.compile(r"(?i:|row.?names?|unnamed: 0|date|(.*[ _.])?id|id[ _.].*)|.*[a-z]I[Dd]")
# These may also name a measurement, so the values must confirm them.
_POSSIBLE_ID_NAME = re.compile(r"row|index|no\.?|#|.*[ _.]date", re.I)
_LABEL_NAME = re.compile("label|class|target|cluster|group", re.I)
_MAX_CLASSES = 100
_MIN_COUNTER_LENGTH = 20  # a shorter run 1, 2, 3, … may well be a measurement

#: Each column's header cell: "" if that is empty at the left edge, and None without a header.
Titles = Mapping[str, str | None]


def select_side_columns(header: Sequence[str], grid: Grid) -> list[int]:
    """The half-empty columns beside the table: past its last name, or past a blank column."""
    named = np.flatnonzero(list(map(bool, header)))
    # A block of captions and values may start in the header row.
    has_caption = len(named) > 3 and is_number(header[-1]) and not is_number(header[-2])
    if len(named) in (0, len(header)) and not has_caption:
        return []
    filled = [is_nonblank(to_text(cells[:1000])).mean() for cells in grid.columns]
    blank = [j for j in range(named[0], len(header)) if not (header[j] or filled[j])]
    start = min([*blank, len(header) - 2 if has_caption else named[-1] + 1])
    return [j for j in range(start, len(header)) if 0 < filled[j] <= (0.34 if header[j] else 0.5)]


def parse_features(
    columns: dict[str, Column],
    titles: Titles,
    grid: Grid,
    options: ReadOptions,
    default_separator: str | None,
) -> tuple[Floats, dict[str, NumericColumn]]:
    """A matrix, and the columns that hold numbers, whose values are parsed straight into it."""
    data = np.empty((len(grid), len(columns)), order="F")

    def create_column(name: str, buffer: Floats) -> NumericColumn:
        return NumericColumn(name, columns[name], grid.row_numbers, options, buffer)

    features = {}
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        for column in (pool.map if len(grid) > 10_000 else map)(create_column, columns, data.T):
            fraction, is_named_id = column.measure_fraction(), _has_id_name(titles[column.name])
            if options.columns or fraction >= (1 if is_named_id else 0.5):
                features[column.name] = column
            elif fraction and not is_named_id:
                grid.notes.append(
                    f"Column {column.name} is taken as text, though some of its cells are numbers."
                )
    parse_columns(list(features.values()), options, default_separator)
    empty = {name for name, column in features.items() if column.is_empty()}
    if empty and options.columns:
        raise ValueError(f"column {min(empty)!r} is empty")
    return data, {name: column for name, column in features.items() if name not in empty}


def _has_id_name(title: str | None) -> bool:
    return title is not None and bool(
        _ID_NAME.fullmatch(title) or _POSSIBLE_ID_NAME.fullmatch(title)
    )


def is_identifier(values: Floats, title: str | None, is_first: bool) -> bool:
    """Whether whole numbers count, date or name the rows, and do not measure them."""
    if len(values) > 1000 and not is_identifier(values[:1000], title, is_first):
        return False  # the common case, at little cost
    if not _is_integral(values):
        return False
    values = values[np.isfinite(values)]
    if len(values) == 0 or (title is not None and _ID_NAME.fullmatch(title)):
        return _has_id_name(title)
    steps = np.diff(values)
    is_counter = len(values) >= _MIN_COUNTER_LENGTH and values[0] in (0, 1) and (steps == 1).all()
    if is_counter or is_calendar(values):
        return True
    if not (_has_id_name(title) or (title is None and is_first)):
        return False
    is_key = is_first and len(np.unique(values)) > 0.9 * len(values)
    if title is None:
        return is_key and bool(np.median(values) >= 1e5)
    is_serial_date = values.min() > max(1e4, 5 * np.ptp(values))
    return bool(is_key or is_serial_date or np.isin(steps, (0, 1)).sum() > 0.6 * len(steps))


def _is_integral(values: Floats) -> bool:
    return np.array_equal(values, np.round(values), equal_nan=True)


def is_class_vector(values: Floats, name: str) -> bool:
    if not _LABEL_NAME.fullmatch(name) or not _is_integral(values):
        return False
    return len(np.unique(values)) <= min(_MAX_CLASSES, len(values) / 2)


def get_strings(cells: Column) -> NDArray[Any]:
    """One string object for each distinct text, however its accents were typed."""
    encoded = cells.combine_chunks().dictionary_encode()
    texts = [normalize("NFC", text) for text in encoded.dictionary.to_pylist()]
    return np.asarray(np.array(texts, dtype=object)[to_numpy(encoded.indices)])


def select_names_and_label(
    columns: dict[str, Column], titles: Titles
) -> tuple[str | None, str | None]:
    """The column that best tells the rows apart, and the one that best groups them."""
    unique, classes = {}, {}
    for name, cells in columns.items():
        distinct = cells.unique()
        is_text = not match_cells(distinct, f"|{NUMBER_PATTERN}").all()
        if len(distinct) > 0.9 * len(cells) and (is_text or _has_id_name(titles[name])):
            unique[name] = str(cells[0])[:1].isalpha()  # words beat dates and numbers
        elif is_text and len(distinct) > 1:
            classes[name] = len(distinct)
    names = max(unique, key=unique.__getitem__, default=None)
    return names, min(classes, key=classes.__getitem__, default=None)
