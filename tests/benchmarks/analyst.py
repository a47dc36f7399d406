"""How often `estimate_rank` recovers a planted rank, and what it costs beside a fit."""

from functools import partial

import numpy as np

import pca
from tests.benchmarks.data import create_decaying
from tests.benchmarks.measurement import format_milliseconds, print_header, print_row, time_calls
from tests.test_rank import plant_rank

RANKS = (0, 1, 3, 5)


def count_recoveries(shape, rank, scale, missing_fraction):
    rng, count = np.random.default_rng(rank + 1), 0
    for _ in range(100):
        X = plant_rank(rng, shape, rank)
        X[rng.random(shape) < missing_fraction] = np.nan
        count += pca.estimate_rank(X, scale).k == rank
    return count


def run():
    print_header("Recovered, of 100", *(f"rank {rank}" for rank in RANKS))
    for shape in (500, 30), (50, 200), (60, 1000):
        for scale, fraction in (False, 0), (True, 0.1):
            name = "{} × {}".format(*shape) + ", scaled, 10% missing" * scale
            print_row(name, *(count_recoveries(shape, rank, scale, fraction) for rank in RANKS))
    print_header("`estimate_rank`", "time", "vs `fit(X, 16)`")
    for shape in (1_000_000, 20), (20_000, 784), (200, 50_000):
        X, _ = create_decaying(*shape)
        estimate, fit = time_calls(partial(pca.estimate_rank, X), partial(pca.fit, X, 16), rounds=3)
        print_row(
            "{:,} × {:,}".format(*shape),
            format_milliseconds(estimate),
            f"{estimate / fit:.1f} times",
        )
