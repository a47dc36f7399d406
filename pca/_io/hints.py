"""Checks of the values that were read: missing-value codes, and samples in columns."""

from collections import Counter

import numpy as np

from pca._core.formatting import format_count, format_list
from pca._io.dataset import Dataset, ReadOptions
from pca._io.numbers import Floats


def check_values(dataset: Dataset, options: ReadOptions) -> list[str]:
    """Reject a column that would spoil the fit, and return a note for each likely code."""
    data, counts = dataset.data, Counter[float]()
    names: dict[float, list[str]] = {}
    for name, column in zip(dataset.feature_names or (), data.T, strict=True):
        low, high = np.fmin.reduce(column), np.fmax.reduce(column)
        if np.isinf([low, high]).any() and dataset.row_numbers is not None:
            row = dataset.row_numbers[np.isinf(column)][0]
            raise ValueError(f"row {row}, column {name!r}: the value is infinite")
        if np.isnan(column[:1000]).mean() > 0.8 and not options.columns:
            _reject_sparse_column(data, name, column)
        for code in low, high:
            if _is_missing_code(column, code):
                counts[code] += int(np.count_nonzero(column == code))
                names.setdefault(code, []).append(name)
    return [
        f"{format_count(count, 'cell')} in {format_list(names[code], 5)} hold {code:.15g}, apart "
        f"from all other values. If it marks a missing value, pass --missing {code:.15g}."
        for code, count in counts.most_common(3)
    ]


def _is_missing_code(column: Floats, code: float) -> bool:
    """Whether an extreme value repeats, and is far from the others or is the only negative one."""
    if code == 0 or code % 1 not in (0, code % 1 * (abs(code) > 99)) or np.sum(column == code) < 2:
        return False
    others = column[(column != code) & ~np.isnan(column)]
    if len(np.unique(others[:1000])) < 5:
        return False
    low, high = others.min(), others.max()
    return bool(
        max(low - code, code - high) > 3 * (high - low) or (code < 0 <= low and low - code > 1)
    )


def _reject_sparse_column(data: Floats, name: str, column: Floats) -> None:
    count = int(np.count_nonzero(~np.isnan(column)))
    if count > min(10, len(column) / 5) or data.shape[1] < 2:
        return
    if np.nanvar(column) > 0.9 * np.ma.masked_invalid(data).var(axis=0).sum():
        raise ValueError(
            f"column {name!r} has {format_count(count, 'number')} in {len(column):,} rows, yet "
            "nearly all the variance. Leave it out with --ignore, or confirm it with --columns"
        )


def is_axis(values: Floats) -> bool:
    """Whether the values run in nearly even steps, as wavelengths do."""
    ratios = np.diff(values[:1000]) / np.diff(values[:2])
    return len(ratios) > 3 and bool(((ratios > 0.25) & (ratios < 4)).all())


def suggest_transpose(data: Floats, names: list[str], has_axis: bool, has_names: bool) -> list[str]:
    """Numbered columns may be samples, if the rows follow an axis or differ in their units."""
    names = names[has_axis:]
    stems = {name.rstrip("0123456789") for name in names}
    if len(names) < 4 or len(stems) > 1:
        return []
    sample = np.ma.masked_invalid(data[:1000])
    if has_axis or (has_names and stems != {""} and sample.mean(axis=1).var() > 0.9 * sample.var()):
        return [f"If the columns {format_list(names, 3)} are the samples, pass --transpose."]
    return []
