"""Header detection."""

import re
from typing import NamedTuple

import numpy as np

from pca._core.formatting import format_list
from pca._io.dataset import ReadOptions
from pca._io.grid import Grid, is_nonblank, match_cells, to_mask
from pca._io.numbers import NUMBER_PATTERN, Floats, is_calendar, is_missing, parse_approximately

_MAX_HEADER_ROW = 100


class HeaderEvidence(NamedTuple):
    """What sets a first row of numbers apart from the other rows."""

    is_distant: bool = False
    #: 2 for each strong sign of a header, and 1 for each weak one.
    score: int = 0


def split_header(grid: Grid, options: ReadOptions) -> tuple[list[str] | None, Grid]:
    if (row := options.header_row) is None:
        first_index, has_header = _find_header(grid[:_MAX_HEADER_ROW], options)
    elif row == 0 or row in grid.row_numbers:
        first_index, has_header = int(np.searchsorted(grid.row_numbers, row)), row > 0
    else:
        raise ValueError(f"row {row} is blank, absent, or not as wide as the table")
    for index in range(first_index):
        grid.note_row(index, "above the table")
    if not has_header:
        grid.notes.append("There is no header, so the columns are numbered.")
        return None, grid[first_index:]
    if first_index + 1 == len(grid):
        raise ValueError("the table has a header but no rows")
    first, *others = grid.get_row(first_index)
    return [re.sub(r"^# *(?=\S+$)", "", first), *others], grid[first_index + 1 :]


def _find_header(head: Grid, options: ReadOptions) -> tuple[int, bool]:
    """The table's first row, and whether that is a header."""
    cells = head.flatten()
    masks = match_cells(cells, NUMBER_PATTERN), to_mask(is_missing(cells, options))
    number, missing, nonblank = (m.reshape(-1, len(head)).T for m in (*masks, is_nonblank(cells)))
    is_text = ~missing & ~number
    lower_half = slice(len(head) // 2, None)
    numeric = number[lower_half].sum(axis=0) > is_text[lower_half].sum(axis=0)
    if not numeric.any():
        return 0, True
    text_counts, number_counts = is_text[:, numeric].sum(axis=1), number[:, numeric].sum(axis=1)

    # Of the rows of words above the first row of numbers, the fullest is the header.
    start = int(np.argmax(2 * number_counts > number_counts.max()))
    candidates = np.flatnonzero(2 * text_counts[:start] >= numeric.sum())
    if len(candidates):
        is_comment = match_cells(head.columns[0], "# ?[^ ].*")  # loses a tie, unless it is last
        fullness = nonblank.sum(axis=1) - is_comment / np.arange(2, len(head) + 2)
        return int(candidates[np.argmax(fullness[candidates])]), True

    # Columns may also be named by numbers, such as years or wavelengths.
    first = int(np.argmax(number_counts > 0))
    sampled = np.flatnonzero(numeric & number[first])[:50]
    values = np.column_stack([parse_approximately(head.columns[j][first:]) for j in sampled])
    score = rate_as_header(values).score
    is_blank_corner = not nonblank[first, 0] and nonblank[first + 1 :, 0].all()
    has_word = text_counts[first] > 0
    if (is_blank_corner and not numeric[0]) or (score and (is_blank_corner or has_word)):
        return first, True
    row = head.row_numbers[first]
    if score > 2 and is_text[first].any():
        head.notes.append(f"The numbers in row {row} are taken as column names.")
        return first, True
    if has_word or score:
        raise ValueError(
            f"cannot tell whether row {row} ({format_list(head.get_row(first), 6)}) is a header "
            f"or data. Pass --header-row {row} if it names the columns, or --header-row 0 if not"
        )
    return first, False


@np.errstate(all="ignore")
def rate_as_header(values: Floats) -> HeaderEvidence:
    """Compare the first row with the others, except the next few, which may be headers too."""
    values = values[:, np.isfinite(values[0])]
    first, others = values[0], np.ma.masked_invalid(values[1 + min(2, len(values) // 5) :])
    if len(first) < 2 or not others.count():
        return HeaderEvidence()
    steps = np.diff(first)
    is_ordered = bool((steps > 0).all() or (steps < 0).all())
    is_outside = abs(first - others.mean(axis=0)) > 3 * others.ptp(axis=0)
    is_distant = len(others) > 2 and is_outside.filled(False).mean() > 0.5
    is_integral = len(first) > 2 and not (first % 1).any() and (others % 1 != 0).mean() > 0.7
    is_dates = np.isin(first, np.arange(1800, 2200)).all() or is_calendar(first)
    is_even = len(steps) > 1 and np.allclose(steps, steps[0]) and np.diff(others[0], 2).any()
    # Of the m! orders of m numbers, two are monotonic: one in 60 or fewer, from five numbers.
    ordered_fraction = (np.diff(others) * steps > 0).all(axis=1).mean()
    is_rare_order = len(first) > 4 and ordered_fraction < 0.1
    score = 2 * sum(map(bool, (is_distant, is_dates, is_rare_order)))
    score += bool(is_even) + bool(is_integral)
    score = score if is_ordered else int(bool(is_distant and is_integral))
    return HeaderEvidence(bool(is_distant), score)
