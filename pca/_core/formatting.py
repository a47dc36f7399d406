"""Names, lists and tables, as text for the terminal and as HTML for notebooks."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""

    def format_text(self) -> str:
        cells = [list(map(sanitize_text, row)) for row in (self.header, *self.rows)]
        first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
        lines = [
            "  ".join([name.ljust(first), *map(str.rjust, values, widths, strict=True)])
            for name, *values in cells
        ]
        return "\n".join(filter(None, [self.title, *(lines if self.rows else []), self.note]))

    def format_html(self) -> str:
        from html import escape

        def format_row(cells: Sequence[str], tag: str = "td") -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        head, body = format_row(self.header, "th"), "".join(map(format_row, self.rows))
        return (
            f"<table><caption>{escape(self.title)}</caption><thead>{head}</thead>"
            f"<tbody>{body}</tbody></table>" + (f"<p>{escape(self.note)}</p>" if self.note else "")
        )


class Tabular:
    """A base for results that print as a table."""

    def _create_table(self) -> Table:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self._create_table().format_text()

    def _repr_html_(self) -> str:
        return self._create_table().format_html()


def get_component_names(count: int) -> list[str]:
    return [f"PC{number}" for number in range(1, count + 1)]


def sanitize_text(text: object, width: int | None = None) -> str:
    """``text`` on one line, without control characters, cut to ``width`` characters."""
    line = _CONTROLS.sub(" ", str(text))
    if width is None or len(line) <= width:
        return line
    suffix_length = width // 3  # long names often differ only at their ends
    return f"{line[: width - suffix_length - 1]}…{line[-suffix_length:]}"


def format_list(items: Iterable[object], max_count: int = 30) -> str:
    """The first items, separated by commas, and the count of the others."""
    names = [str(item) for item in items]
    suffix = f" and {len(names) - max_count:,} more" if len(names) > max_count else ""
    return ", ".join(names[:max_count]) + suffix


def format_count(count: int, noun: str) -> str:
    """For example "1 row" or "1,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_columns(columns: Sequence[str | int]) -> str:
    """For example "column 3" or "columns 'a', 'b'"."""
    return f"column{'s' * (len(columns) > 1)} {format_list(map(repr, columns), 5)}"
