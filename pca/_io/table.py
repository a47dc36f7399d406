"""Interpretation of a grid of cells.

Whatever is left out gets a note. An ambiguity raises an error that names the option to resolve it.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca._core.formatting import format_list
from pca._io.columns import (
    get_strings,
    is_class_vector,
    is_identifier,
    parse_features,
    select_names_and_label,
    select_side_columns,
)
from pca._io.dataset import Dataset, ReadOptions, name_columns, resolve_columns
from pca._io.grid import Column, Grid, Mask, is_nonblank, pa, to_text
from pca._io.header import split_header
from pca._io.hints import check_values, is_axis, suggest_transpose
from pca._io.numbers import Floats, is_number
from pca._io.rows import select_rows
from pca._io.summaries import CERTAIN_P, find_summaries

_YEAR = "(18|19|20)[0-9]{2}$"


def interpret_grid(grid: Grid, options: ReadOptions, default_separator: str | None) -> Dataset:
    """Read cells of text as a table. `default_separator` resolves an ambiguous 1.234."""
    header, body = split_header(grid.skip_rows(options.get_row_numbers("skip_rows")), options)
    while (
        len(body) > 1 and (row := body.get_row(-1))[1:] and not (any(row[1:]) or is_number(row[0]))
    ):
        body.note_row(-1, "below the table")
        body = body[:-1]
    return interpret_columns(header, body, options, default_separator)


@np.errstate(all="ignore")
def interpret_columns(
    header: Sequence[str] | None,
    grid: Grid,
    options: ReadOptions,
    default_separator: str | None = ".",
    indexes: Sequence[str] = (),
) -> Dataset:
    """Sort columns of text or numbers into features, row names, a label and the rest."""
    table = _Table(header, grid, options, default_separator, indexes)
    table.remove_identifiers()
    table.select_observations()
    dataset = table.create_dataset()
    return replace(dataset, notes=(*dataset.notes, *check_values(dataset, options)))


class _Table:
    """Columns by name. All that hold numbers start as features, and may then get another role."""

    def __init__(
        self,
        header: Sequence[str] | None,
        grid: Grid,
        options: ReadOptions,
        default_separator: str | None,
        indexes: Sequence[str],
    ) -> None:
        self.header, self.grid, self.options = header or (), grid, options
        self.names = names = name_columns(header or [""] * len(grid.columns))
        chosen, ignored = (resolve_columns(o, names) for o in (options.columns, options.ignore))
        self.label = resolve_columns([options.label], names)[0] if options.label else None
        if conflicts := [name for name in (*chosen, self.label) if name in ignored]:
            raise ValueError(f"column {conflicts[0]!r} is both chosen and ignored")
        if self.label and options.transpose:
            raise ValueError("--label does not apply to a transposed table")
        self.side_names = {names[j] for j in select_side_columns(self.header, grid)}
        excluded = {*self.side_names, *ignored} - {*chosen, self.label}
        self.columns = {n: c for n, c in zip(names, grid.columns, strict=True) if n not in excluded}
        unnamed = names[: next((j for j, cell in enumerate(self.header) if cell), 0)]
        self.titles = {name: name if header else None for name in names}
        self.titles |= dict.fromkeys([*unnamed, *indexes], "")
        selected = chosen or [n for n in self.columns if n != self.label and n not in indexes]
        self.buffer, self.features = parse_features(
            {n: self.columns[n] for n in selected}, self.titles, grid, options, default_separator
        )
        self.rows: slice | Mask = slice(None)

    def remove_identifiers(self) -> None:
        values = {name: column.values[self.rows] for name, column in self.features.items()}
        # With no name to go by, a key must be far larger than the measurements.
        first, *others = [np.fmax.reduce(abs(v[:1000])) for v in values.values()] or [0]
        key_name = self.names[0] if self.header or first > 100 * max(others or [first]) else None
        for name in () if self.options.columns else values:
            if is_identifier(values[name], self.titles[name], name == key_name):
                self.titles[name] = ""
                del self.features[name]
        if not self.features:
            raise ValueError(f"no column holds measurements. Columns: {format_list(self.columns)}")

    def select_observations(self) -> None:
        has_word, is_marked = np.zeros((2, len(self.grid)), dtype=bool)
        for name, cells in self.columns.items():
            if column := self.features.get(name):
                has_word[column.invalid_indices] = True
                is_marked[column.invalid_indices] |= name == self.names[0]
            elif (is_filled := is_nonblank(to_text(cells))).mean() > 0.5:
                is_marked |= ~is_filled
        is_numbered = all(is_number(n) and not re.match(_YEAR, n) for n in [*self.features][-2:])
        kept_rows = self.options.get_row_numbers("keep_rows")
        mask = select_rows(
            self.grid, self._pack_features(), has_word, is_marked, is_numbered, kept_rows
        )
        for column in self.features.values():
            column.reject_invalid_cells(mask)
        if not mask.all():
            self.rows = mask
            self.features = {
                n: c for n, c in self.features.items() if not np.isnan(c.values[mask]).all()
            }
            self.remove_identifiers()  # a summary row may have disguised one

    def create_dataset(self) -> Dataset:
        features, notes, label = self.features, self.grid.notes, self.label
        is_transposed = self.options.transpose
        if not (label or self.options.columns or is_transposed) and len(features) > 1:
            classes = (n for n, c in features.items() if is_class_vector(c.values[self.rows], n))
            features.pop(label := next(classes, ""), None)
        texts = {n: self._get_text(n) for n in self.columns if n not in features and n != label}
        texts = {name: cells for name, cells in texts.items() if is_nonblank(cells).any()}
        row_name, guessed_label = select_names_and_label(texts, self.titles)
        first_name, first = next(iter(features.items()))
        has_axis = len(features) > 2 and is_axis(first.values[self.rows])
        if is_transposed and has_axis and not (row_name and self.titles[row_name] != ""):
            del features[row_name := first_name]
        if is_transposed:
            self._remove_summary_columns()
        label = None if is_transposed else label or guessed_label
        if row_name:
            notes.append(f"{'Feature' if is_transposed else 'Row'} names: {row_name}.")
        unused = {*self.header, *texts, *self.side_names} - {*features, row_name, label}
        if names := [name for name in self.names if name in unused]:
            notes.append(f"Not used: {format_list(names)}. Choose the features with --columns.")

        data: NDArray[Any] = self._pack_features()[self.rows]
        if self.header and not is_transposed:
            notes += suggest_transpose(data, list(features), has_axis, row_name is not None)
        if any(self.columns[name].type in (pa.float32(), pa.float16()) for name in features):
            narrow = data.astype(np.float32)  # the type tells the fit what is rounding error
            data = narrow if np.array_equal(narrow, data, equal_nan=True) else data
        return Dataset(
            data,
            feature_names=tuple(features),
            row_names=get_strings(self._get_text(row_name)) if row_name else None,
            row_numbers=self.grid.row_numbers[self.rows],
            labels=get_strings(self._get_text(label)) if label else None,
            label_name=label,
            notes=tuple(notes),
        )

    def _remove_summary_columns(self) -> None:
        samples, names = self._pack_features()[self.rows][:30].T, list(self.features)
        for step in (1, -1) * (len(names) > 2):
            for match in find_summaries(samples[::step], np.zeros(len(names), dtype=bool)):
                name = names[::step][match.row_index]
                if match.p_value < CERTAIN_P and name in self.features:
                    del self.features[name]
                    self.grid.notes.append(
                        f"Column {name} is a summary of others ({match.statistic})."
                    )

    def _pack_features(self) -> Floats:
        """The features as a matrix. Those that are in position already are not copied."""
        data = self.buffer[:, : len(self.features)]
        for column, buffer in zip(self.features.values(), data.T, strict=True):
            buffer[:], column.values = column.values, buffer
        return data

    def _get_text(self, name: str) -> Column:
        text = to_text(self.columns[name])
        return text if isinstance(self.rows, slice) else text.filter(self.rows)
