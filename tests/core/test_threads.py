import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_info, threadpool_limits

import pca
from pca._core.progress import progress_callback
from pca._core.reduction import reduce_tree
from pca._core.threads import limit_blas_threads

X = np.random.default_rng(0).random((100_000, 16)) * np.arange(1, 17) + 1e6


def get_blas_limits():
    return {info["num_threads"] for info in threadpool_info() if info["user_api"] == "blas"}


def run_in_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def test_fit_overlapping_calls_restore_blas_limit():
    """The first fit to start is the first to finish."""
    before = threadpool_info()
    first_started, second_started, first_finished = (threading.Event() for _ in range(3))

    def fit_and_wait(started, awaited):
        with progress_callback.set(lambda *_: (started.set(), awaited.wait(10))):
            pca.fit(X, 3)

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(fit_and_wait, first_started, second_started)
        first_started.wait(10)
        second = pool.submit(fit_and_wait, second_started, first_finished)
        first.result()
        first_finished.set()
        second.result()
    assert threadpool_info() == before


def test_fit_concurrent_calls_agree_and_restore_blas_limit():
    before, expected = threadpool_info(), pca.fit(X, 3).components
    with ThreadPoolExecutor(4) as pool:
        for model in pool.map(lambda _: pca.fit(X, 3), range(8)):
            assert_allclose(model.components, expected, atol=1e-13)
    assert threadpool_info() == before


def test_fit_afterwards_other_threads_can_limit_blas():
    def read_lowered_limits():
        with threadpool_limits(1, "blas"):
            return get_blas_limits()

    pca.fit(X, 3)
    assert run_in_thread(read_lowered_limits) == {1}


def test_fit_inside_callers_limit_keeps_it():
    with threadpool_limits(3, "blas"):
        pca.fit(X, 3)
        run_in_thread(lambda: pca.fit(X, 3))
        assert get_blas_limits() == {3}
    with threadpool_limits(1, "blas"), limit_blas_threads() as thread_count:
        assert thread_count == 1


def test_fit_interrupted_pass_restores_blas_limit():
    def interrupt_pass(finished_count, block_count):
        assert 0 < finished_count <= block_count
        raise KeyboardInterrupt

    before = threadpool_info()
    with progress_callback.set(interrupt_pass), pytest.raises(KeyboardInterrupt):
        pca.fit(X, 3)
    assert threadpool_info() == before


class ThreadLocalBlas(threading.local):
    """As MKL, and OpenBLAS on OpenMP."""

    filepath, num_threads = "libmkl_rt", 8

    def set_num_threads(self, num_threads):
        self.num_threads = num_threads


def test_limit_blas_threads_per_thread_library_is_limited_in_each_thread():
    library = ThreadLocalBlas()

    def read_limits():
        with limit_blas_threads([library]) as thread_count:
            inside = library.num_threads
        return thread_count, inside, library.num_threads

    with limit_blas_threads([library]):
        assert run_in_thread(read_limits) == (8, 1, 8)
        assert read_limits() == (8, 1, 1)
    assert library.num_threads == 8


def test_limit_blas_threads_no_known_library_uses_all_cores():
    with limit_blas_threads([]) as thread_count:
        assert thread_count == os.process_cpu_count()


@pytest.mark.parametrize("count", [1, 2, 3, 4, 9, 10, 26, 27, 28, 100])
def test_reduce_tree_any_count_keeps_order_and_logarithmic_depth(count):
    leaves = (([index], 0) for index in range(count))
    items, depth = reduce_tree(lambda a, b: (a[0] + b[0], max(a[1], b[1]) + 1), leaves, fan_in=3)
    assert items == list(range(count))
    assert depth <= 2 * np.ceil(np.log(count) / np.log(3) - 1e-9)
