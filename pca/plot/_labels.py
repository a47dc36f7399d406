"""What a row's label shows: a class, or a value on a continuous scale."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_GROUPS = 20  # ten colors with two markers each


def is_continuous(labels: NDArray[Any]) -> bool:
    """Numbers are classes unless they are too many for a legend, or mostly distinct fractions."""
    if labels.dtype.kind not in "iuf":
        return False
    values = np.unique(labels[np.isfinite(labels)])
    return len(values) > (min(MAX_GROUPS, len(labels) / 2) if (values % 1).any() else MAX_GROUPS)


def group_by_label(labels: NDArray[Any]) -> dict[str, NDArray[np.bool_]]:
    """Return a row mask per label. Beyond `MAX_GROUPS`, the least frequent labels are pooled."""
    text = np.array([f"{x:.15g}" if isinstance(x, float) else str(x) for x in labels.tolist()])
    names, sizes = np.unique(text, return_counts=True)
    max_named_groups = MAX_GROUPS - (len(names) > MAX_GROUPS)
    frequent_names = names[np.argsort(-sizes, kind="stable")[:max_named_groups]].tolist()
    frequent_names.sort(key=lambda name: (len(name) if name.isdigit() else 0, name))
    groups = {name or "(blank)": text == name for name in frequent_names}
    if len(names) > max_named_groups:
        groups[f"{len(names) - max_named_groups} others"] = ~np.isin(text, frequent_names)
    return groups
