"""One Python thread per core, each with single-threaded BLAS.

threadpoolctl's limit is per thread for MKL and for OpenBLAS on OpenMP, so every thread sets its
own. It is per process for other OpenBLAS builds, where only the thread that set it can change it,
so the thread that lowers a limit is the one that restores it.
"""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_original_limits: dict[tuple[str, int], int] = {}  # by library path and the thread that lowered it


@cache
def _find_blas(is_scipy_loaded: bool) -> Any:
    """The search takes milliseconds, so it is repeated only when SciPy has loaded its own BLAS."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def limit_blas_threads(libraries: Sequence[Any] | None = None) -> Iterator[int]:
    """Limit BLAS to one thread, and yield the number of threads that the caller may use instead."""
    blas = _find_blas("scipy.linalg" in sys.modules)
    limits, lowered, thread_id = [], [], threading.get_ident()
    # A limiter of no libraries restores nothing, but releases control of OpenBLAS when it exits.
    release_control = blas.select(user_api=[]).limit().__enter__().__exit__
    try:
        with _lock:
            for library in blas.lib_controllers if libraries is None else libraries:
                if (limit := library.num_threads) > 1:
                    library.set_num_threads(1)
                    if library.num_threads == 1:  # or else another thread controls it
                        _original_limits[library.filepath, thread_id] = limit
                        lowered.append(library)
                originals = [
                    n for (path, _), n in _original_limits.items() if path == library.filepath
                ]
                limits.append(limit if limit > 1 else min(originals, default=1))
        # threadpoolctl does not detect Apple's Accelerate.
        yield min(limits, default=os.process_cpu_count() or 1)
    finally:
        with _lock:
            for library in lowered:
                library.set_num_threads(_original_limits.pop((library.filepath, thread_id)))
            release_control(None, None, None)


@cache
def get_thread_pool(process_id: int, thread_count: int) -> Any:
    """Starting threads costs as much as a small pass. A forked process needs its own pool."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(thread_count - 1, thread_name_prefix="pca")
