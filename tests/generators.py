"""Matrices that are hard in different ways, by name. Each generator takes a shape."""

import numpy as np
import pytest

from tests.reference import create_planted


def create_decaying(n, d):
    return create_planted(n, d, 1 / np.arange(1, min(n - 1, d) + 1))


def make_generator(values):
    return lambda n, d: create_planted(n, d, values(np.arange(min(n - 1, d))))


def make_conditioned_generator(digits):
    return make_generator(lambda i: 10.0 ** (-digits * i / max(i[-1], 1)))


GENERATORS = {
    "decaying": create_decaying,
    "condition 1e4": make_conditioned_generator(4),
    "condition 1e8": make_conditioned_generator(8),
    "condition 1e14": make_conditioned_generator(14),
    "steep": make_generator(lambda i: 10.0**-i),
    "ties": make_generator(lambda i: 0.5 ** (i // 3)),
    "more ties than a block": make_generator(lambda i: np.where(i < 11, 1, 0.5 / (1 + i))),
    "near ties": make_generator(lambda i: np.where(i < 11, 1 - 1e-8 * i, 0.5 / (1 + i))),
    "flat": make_generator(lambda i: np.ones(len(i))),
    "rank 3": make_generator(lambda i: (i < 3) * 0.03**i),
    "one dominant value": make_generator(lambda i: np.where(i < 1, 1e9, 1 / (1 + i))),
    "one tiny value": make_generator(lambda i: np.where(i < i[-1], 1, 1e-7)),
    "tiny tail": make_generator(lambda i: np.where(i < 12, 1 / (1 + i), 1e-7)),
    "offset 1e6": lambda n, d: create_decaying(n, d) + 1e6,
    "offset 1e12": lambda n, d: create_decaying(n, d) * 100 + 1e12 * np.cos(np.arange(d)),
    "below offset rounding": lambda n, d: create_decaying(n, d) + 1e12,
    "mixed units": lambda n, d: create_decaying(n, d) * 10.0 ** (np.arange(d) % 17 - 8),
    "constant columns": lambda n, d: np.where(np.arange(d) % 3 == 1, 0.1, create_decaying(n, d)),
    "repeated columns": lambda n, d: create_decaying(n, d)[:, np.arange(d) // 2],
    "two values, sorted": lambda n, d: np.sort(0.7 * (create_decaying(n, d) > 0), axis=0),
    "mostly zeros": lambda n, d: np.where(np.abs(X := create_decaying(n, d)) > 1.5 * X.std(), X, 0),
    "huge": lambda n, d: create_decaying(n, d) * 1e160,
    "tiny": lambda n, d: create_decaying(n, d) * 1e-170,
    "zeros": lambda n, d: np.zeros((n, d)),
}
each_data_kind = pytest.mark.parametrize("kind", GENERATORS)
