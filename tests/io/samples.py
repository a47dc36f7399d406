"""A small table, and functions that write it."""

import numpy as np

X = (np.random.default_rng(0).normal([300, 40, 7, 90], [60, 9, 2, 25], size=(12, 4))).round(1)
HEADER = ["town", "cost", "size", "rain", "sun"]


def name_rows(values, prefix="t"):
    return [[f"{prefix}{index}", *row] for index, row in enumerate(np.asarray(values).tolist())]


def format_table(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def format_row(name, values, decimals=2):
    return [name, *np.round(values, decimals).tolist()]


BODY = name_rows(X)
TEXT = format_table([HEADER, *BODY])
