"""The input and output types of every reader."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from unicodedata import normalize

from numpy.typing import NDArray

from pca._core.formatting import format_list

Outline = tuple[tuple[int, ...], ...]

STDIN = Path("-")


@dataclass(frozen=True, eq=False)
class Dataset:
    """A matrix with a row per observation, and what is known about its rows and columns."""

    #: A `scipy.sparse.csr_array` if the file stores a sparse matrix in Matrix Market format.
    data: NDArray[Any]
    feature_names: tuple[str, ...] | None = None
    row_names: NDArray[Any] | None = None
    #: Each row's one-based number in its file.
    row_numbers: NDArray[Any] | None = field(default=None, repr=False)
    labels: NDArray[Any] | None = None
    label_name: str | None = None
    #: Height and width, if each row is an image.
    image_shape: tuple[int, int] | None = None
    #: The landmark indices of each polyline, if each row is a shape x0, y0, x1, y1, …
    outline: Outline | None = field(default=None, repr=False)
    #: What the reader decided or left out.
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class ReadOptions:
    """Options that resolve a file's ambiguities: flags of `pca report`, keywords of `read_table`.

    Parameters
    ----------
    columns
        The columns to use as features, comma-separated.
    ignore
        Columns to leave out, comma-separated.
    label
        The column or array that colours the rows.
    missing
        A further word or number that marks a missing value. Repeat it for several.
    header_row
        The row that names the columns, counted from 1, or 0 if there is none.
    skip_rows
        Rows to leave out, such as a second header or a row of units: 2,40-42.
    keep_rows
        Rows that are observations, even if they look like a summary or a footnote.
    transpose
        The samples are in columns, and the features in rows.
    decimal
        The decimal separator.
    delimiter
        The character between cells, or the word tab.
    encoding
        The text's encoding, such as cp1251 or shift_jis.
    sheet
        The workbook's sheet to read.
    variable
        The array that holds the matrix.
    """

    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    label: str | None = None
    missing: Sequence[str] = ()
    header_row: int | None = None
    skip_rows: Sequence[str] = ()
    keep_rows: Sequence[str] = ()
    transpose: bool = False
    decimal: Literal[".", ","] | None = None
    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    variable: str | None = None

    def get_row_numbers(self, option: Literal["skip_rows", "keep_rows"]) -> list[int]:
        text = ",".join(getattr(self, option)).replace(" ", "")
        if not re.fullmatch(r"(\d{1,7}(-\d{1,7})?(,|$)|\d+(,|$))*", text):
            raise ValueError(
                f"--{option.replace('_', '-')} takes rows such as 2,40-42, not {text!r}"
            )
        ranges = re.findall(r"(\d+)-?(\d*)", text)
        return [row for first, last in ranges for row in range(int(first), int(last or first) + 1)]


def name_columns(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, cell in enumerate(header, start=1):
        name = stem = normalize("NFC", " ".join(cell.split())) or f"column {position}"
        while name in names:
            repeats[stem] += 1
            name = f"{stem} ({repeats[stem] + 1})"
        names[name] = None
    return list(names)


def resolve_columns(requests: Sequence[str], names: Sequence[str]) -> list[str]:
    """The columns that the user named, each request being one name or several between commas."""
    resolved, known = [], set(names)
    for request in requests:
        for part in [request] if request in known else map(str.strip, request.split(",")):
            found = [part] if part in known else [n for n in names if n.startswith(f"{part}[")]
            if not found:
                raise ValueError(
                    f"there is no column named {part!r}. Columns: {format_list(names)}"
                )
            resolved += found
    return list(dict.fromkeys(resolved))


@contextmanager
def translate_parse_errors(kind: str) -> Iterator[None]:
    """Translate the exceptions that a library raises on a damaged file into one `ValueError`."""
    try:
        yield
    except ImportError, MemoryError, PermissionError:
        raise
    except Exception as error:
        raise ValueError(f"the file is damaged or is not {kind} ({error})") from error
