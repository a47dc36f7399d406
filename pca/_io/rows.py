"""Row selection: observations, as against summaries, footnotes and a second header."""

import re
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from pca._core.formatting import format_count, format_list
from pca._io.grid import Grid, Mask, match_cells
from pca._io.header import rate_as_header
from pca._io.numbers import Floats
from pca._io.summaries import CERTAIN_P, find_last_digit, find_summaries

_MAX_TRAILING_ROWS = 3  # after a summary, so few rows may be statistics of an unknown kind


def select_rows(
    grid: Grid,
    data: Floats,
    has_word: Mask,
    is_marked: Mask,
    has_numeric_header: bool,
    kept_rows: Sequence[int],
) -> Mask:
    """The rows that are observations.

    `has_word` flags a word among numbers, and `is_marked` a row whose label is blank or irregular.
    """
    is_kept, is_empty = np.isin(grid.row_numbers, kept_rows), np.isnan(data[:, 0])
    is_empty[is_empty] = np.isnan(data[is_empty]).all(axis=1)
    if (mask := is_empty & has_word).any():  # an error, unless a comment or below the table
        mask[np.flatnonzero(~is_empty).max(initial=len(mask) * is_empty.all()) + 1 :] = False
        is_empty &= ~mask | match_cells(grid.columns[0], "#.*")
    if is_empty.any():
        rows = grid.row_numbers[is_empty]
        grid.notes.append(
            f"Left out {format_count(len(rows), 'row')} with no numbers: {format_list(rows, 8)}."
        )
    indices = np.flatnonzero(~is_empty)
    indices = _drop_footnotes(grid, data, indices, is_kept)
    indices = _drop_summaries(grid, data, indices, is_marked, is_kept)
    if len(indices) > 1 and not is_kept[indices[0]]:
        # Below words or years, one distant row is more often a large observation.
        evidence = rate_as_header(data[indices[:100]])
        if evidence.is_distant and evidence.score > (1 if has_numeric_header else 2):
            _reject_rows(grid, indices[:1], "a second header")
    for step in 1, -1:
        _reject_dominant_row(grid, data, indices[::step], is_kept)
    _note_rounded_mean(grid, data, indices, is_kept)
    mask = np.zeros(len(data), dtype=bool)
    mask[indices] = True
    return mask


def _drop_summaries(
    grid: Grid, data: Floats, indices: NDArray[Any], is_marked: Mask, is_kept: Mask
) -> NDArray[Any]:
    """`indices` without summary rows. A pass may uncover more: a mean may include a total."""
    # On a large table, six columns that are nonzero at its ends are evidence enough.
    nonzero_counts = (abs(data[[*indices[:3], *indices[-3:]]]) > 0).sum(axis=0)
    column_count = np.clip(100_000 // len(data), 6, 30)
    values = data[:, np.argsort(-nonzero_counts, kind="stable")[:column_count]]
    for step in 1, -1:
        order = indices[::step]
        ordered = values[::step] if len(order) == len(data) else values[order]
        matches = find_summaries(ordered, is_marked[order]) if len(order) > 2 else []
        if not (matches := [match for match in matches if not is_kept[order[match.row_index]]]):
            continue
        if ambiguous := [order[m.row_index] for m in matches if m.p_value >= CERTAIN_P]:
            _reject_rows(grid, ambiguous, "a summary of other rows")
        trailing = order[matches[-1].row_index + 1 :]
        for match in matches[:8]:
            grid.note_row(order[match.row_index], f"a summary of others ({match.statistic})")
        if rows := [grid.row_numbers[order[match.row_index]] for match in matches[8:]]:
            grid.notes.append(f"Left out further summary rows: {format_list(rows)}.")
        indices = np.delete(order, [match.row_index for match in matches])[::step]
        indices = _drop_summaries(grid, data, indices, is_marked, is_kept)
        unknown = [i for i in trailing[: _MAX_TRAILING_ROWS + 1] if i in indices and not is_kept[i]]
        if unknown and len(trailing) <= _MAX_TRAILING_ROWS:
            _reject_rows(grid, unknown, "a further summary")
        break
    return indices


def _drop_footnotes(grid: Grid, data: Floats, indices: NDArray[Any], is_kept: Mask) -> NDArray[Any]:
    """A footnote has one number where observations have several, and stands apart or is prose."""
    counts = (~np.isnan(data[indices[-200:]])).sum(axis=1)
    dense_count = len(np.trim_zeros(counts > 1, "b"))
    if dense_count < 2 or np.median(counts[:dense_count]) < 2 or dense_count == len(counts):
        return indices
    body, tail = np.split(indices, [len(indices) - len(counts) + dense_count])
    pattern, label = r"[:=*]|(?:\S+ +){4}", grid.get_row(body[-1])[0]
    is_apart = False
    for index in tail:
        is_apart |= grid.is_after_gap(index) and not grid.is_after_gap(body[-1])
        is_prose = re.search(pattern, grid.get_row(index)[0]) and not re.search(pattern, label)
        if (is_apart or is_prose) and not is_kept[index]:
            if (
                (data[index] >= np.fmin.reduce(data[body]))
                & (data[index] <= np.fmax.reduce(data[body]))
            ).any():
                _reject_rows(grid, [index], "a footnote")
            grid.note_row(index, "below the table")
            indices = indices[indices != index]
    return indices


def _reject_dominant_row(grid: Grid, data: Floats, indices: NDArray[Any], is_kept: Mask) -> None:
    """Stop at an end row that would determine the fit, but is not proved to be a summary."""
    if len(indices) < 4 or is_kept[indices[-1]]:
        return
    row, others = data[indices[-1]], data[indices[-200:-1]]
    low, high, sums = np.fmin.reduce(others), np.fmax.reduce(others), np.nansum(others, axis=0)
    present, is_last = ~np.isnan(row), indices[-1] > indices[0]
    is_total = np.isclose(row, sums)[present].all() and (row > high).sum() > 1
    # The total may cover more rows than are listed, but a growing series also ends in its maximum.
    if is_last and len(indices) > 5 and (others[-1] < high).any():
        is_total |= ((row >= 0.98 * sums) & (row > high) & (low >= 0)).sum() > max(
            1, present.sum() / 2
        )
    is_sparse = present.sum() == 1 < (~np.isnan(others)).sum(axis=1).min()
    is_distant = (np.maximum(low - row, row - high) > 2.5 * (high - low)).any()
    if is_total or (is_last and is_sparse and is_distant):
        _reject_rows(grid, indices[-1:], "a total" if is_total else "a footnote")


def _note_rounded_mean(grid: Grid, data: Floats, indices: NDArray[Any], is_kept: Mask) -> None:
    """A coarsely rounded mean looks like any observation, and it hardly changes the fit."""
    if not 5 < len(indices) < 10_000 or data.shape[1] < 3 or is_kept[indices[-1]]:
        return
    row, others = data[indices[-1], :30], np.ma.masked_invalid(data[indices[:-1], :30])
    is_mean = abs(row - others.mean(axis=0).filled(np.nan)) <= np.fmin(find_last_digit(row), 1) / 2
    if is_mean.all() and not (others == row).all(axis=1).any():
        number = grid.row_numbers[indices[-1]]
        grid.notes.append(
            f"Row {number} is the rounded mean of the others, perhaps by coincidence. "
            f"To leave it out, pass --skip-rows {number}."
        )


def _reject_rows(grid: Grid, indices: Sequence[int] | NDArray[Any], kind: str) -> NoReturn:
    rows = ",".join(map(str, np.sort(grid.row_numbers[indices])))
    raise ValueError(
        f"cannot tell whether row {grid.row_numbers[indices[0]]} "
        f"({format_list(grid.get_row(indices[0]), 6)}) is {kind} or data. "
        f"Pass --skip-rows {rows} or --keep-rows {rows}"
    )
