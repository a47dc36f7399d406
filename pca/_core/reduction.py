"""Sums over blocks, in parallel and in a fixed order."""

import operator
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from itertools import count, pairwise
from typing import Any

import numpy as np

from pca._core.progress import progress_callback
from pca._core.threads import get_thread_pool, limit_blas_threads
from pca._core.types import Sums

#: Terms added in sequence at one level of a sum. Each level adds at most this many roundings.
FAN_IN = 32

#: 4 MB of float64. A smaller pass takes about as long as waking the threads.
MIN_THREADED_SIZE = 2**19


def split_evenly(length: int, part_count: int) -> list[slice]:
    """Nearly equal ranges. Long ones start at multiples of ``FAN_IN``."""
    part_count = max(1, min(part_count, length))
    step = FAN_IN if length >= 8 * FAN_IN * part_count else 1
    starts = [length * i // part_count // step * step for i in range(part_count)]
    return [slice(*bounds) for bounds in pairwise([*starts, length])]


def split_by_size(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def reduce_tree[T](combine: Callable[[T, T], T], items: Iterable[T], fan_in: int = FAN_IN) -> T:
    """Reduce in order, keeping one partial result per level, so that rounding grows as log n."""
    stack: list[T] = []
    for index, item in enumerate(items):
        stack.append(item)
        while index % fan_in:  # the index of the newest subtree, at its level
            stack[-2:] = [combine(*stack[-2:])]
            index = index // fan_in if index % fan_in == fan_in - 1 else 0
        del item  # so that it can be freed while the next is computed
    while len(stack) > 1:
        stack[-2:] = [combine(*stack[-2:])]
    return stack[0]


def sum_tree(items: Iterable[Sums]) -> Sums:
    """The elementwise sum, formed in place in the items."""
    with np.errstate(all="ignore"):  # callers detect overflow and NaN in the sums
        return reduce_tree(lambda a, b: tuple(map(operator.iadd, a, b, strict=True)), items)


def sum_in_threads(work: Callable[[Any], Sums], partition: Callable[[int], Sequence[Any]]) -> Sums:
    """The sum of ``work(item)`` over ``partition(thread_count)``, a range of items per thread."""
    callback, finished_count, stop = progress_callback.get(), count(1), threading.Event()

    def process_item(item: Any) -> Sums:
        if stop.is_set():
            raise InterruptedError
        result = work(item)
        if callback:
            callback(next(finished_count), len(items))
        return result

    def sum_range(span: slice) -> Sums:
        with limit_blas_threads():
            return sum_tree(map(process_item, items[span]))

    with limit_blas_threads() as thread_count:
        items = partition(thread_count)
        first, *others = split_evenly(len(items), thread_count)
        futures = [get_thread_pool(os.getpid(), thread_count).submit(sum_range, s) for s in others]
        try:
            return sum_tree([sum_range(first), *(future.result() for future in futures)])
        finally:
            stop.set()  # so that an error or Ctrl-C does not wait for the rest of the pass


def sum_over_rows(work: Callable[[slice], Sums], shape: tuple[int, ...], block_length: int) -> Sums:
    """The sum of ``work(rows)`` over blocks of at most ``block_length`` rows, or one if small."""
    length, width = shape
    if length * width < MIN_THREADED_SIZE:
        with np.errstate(all="ignore"):
            return work(slice(0, length))
    return sum_in_threads(
        work, lambda n: split_evenly(length, n * -(-length // (block_length * n)))
    )
