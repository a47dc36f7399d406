"""Times calls in alternation, so that only ratios from one run are compared."""

import statistics
import time
import tracemalloc

import numpy as np

# An idle BLAS pool spins for a while, and would slow whoever ran next.
PAUSE_SECONDS = 0.15


def time_call(call, repeats=1):
    time.sleep(PAUSE_SECONDS)
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def time_calls(*calls, rounds=5):
    """Each call's median time, after one run to warm up. Quick calls are timed in a loop."""
    repeats = [int(np.clip(0.1 / time_call(call), 1, 2000)) for call in calls]
    times = [[time_call(*pair) for pair in zip(calls, repeats, strict=True)] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def measure_peak_megabytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def compute_error_ratio(actual, expected):
    """The worst error in σ, as a multiple of what the contract allows. Above 1 misses it."""
    values, relative = expected
    values = np.pad(values, (0, max(len(actual) - len(values), 0)))[: len(actual)]
    return (np.abs(actual - values) / (relative * values + 100 * 2.0**-52 * values[0])).max()


def format_milliseconds(seconds):
    return f"{float(f'{seconds * 1e3:.3g}'):,g} ms"


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
