"""Refining, streams, Dask, files on disk, and growth with the number of rows."""

import os
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import dask
import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait
from sklearn.decomposition import PCA, IncrementalPCA

import pca
from tests.benchmarks.data import create_decaying, create_ill_conditioned
from tests.benchmarks.measurement import (
    compute_error_ratio,
    format_milliseconds,
    measure_peak_megabytes,
    print_header,
    print_row,
    time_calls,
)


def compare_calls(name, library, baseline_name, baseline, expected, rounds=7):
    time, other = time_calls(library, baseline, rounds=rounds)
    accuracy = f"{compute_error_ratio(library().singular_values, expected):.0e}"
    print_row(name, format_milliseconds(time), baseline_name, f"{other / time:.2f}×", accuracy)


def benchmark_stream(name, X, expected, k):
    batches = np.array_split(X, len(X) // 2000)

    def fit_incrementally():
        estimator = IncrementalPCA(k)
        for batch in batches:
            estimator.partial_fit(batch)

    compare_calls(
        name, lambda: pca.fit(iter(batches), k), "`IncrementalPCA`", fit_incrementally, expected
    )


def benchmark_cluster(X, expected):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        # A cluster sets OMP_NUM_THREADS=1 and the like here, which later processes would inherit.
        patch.dict(os.environ),
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as c,
    ):
        parts = np.array_split(X, 16)
        blocks = zip(c.scatter(parts), parts, strict=True)
        data = da.vstack([da.from_delayed(at, part.shape, X.dtype) for at, part in blocks])
        wait(data := data.persist())
        name = "Dask, 400,000 × 256, k = 20, two worker processes"

        def compute_dask_svd():
            return dask.compute(*da.linalg.svd(data - data.mean(axis=0))[1:])

        library = partial(pca.fit, data, 20)
        compare_calls(name, library, "`dask.array.linalg.svd`", compute_dask_svd, expected)


def benchmark_memory_map():
    part, (values, relative) = create_decaying(100_000, 256)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "large.npy"
        file = np.lib.format.open_memmap(path, "w+", shape=(20 * len(part), 256))
        file.reshape(20, *part.shape)[:] = part
        file.flush()
        X = np.load(path, mmap_mode="r")
        whole, tenth = partial(pca.fit, X, 20), partial(pca.fit, X[: len(X) // 10], 20)
        print_header("A memory map, k = 20", "pca", "Peak memory", "Error")
        for call, time, copies in zip(
            (tenth, whole), time_calls(tenth, whole), (2, 20), strict=True
        ):
            accuracy = compute_error_ratio(
                call().singular_values, (values * np.sqrt(copies), relative)
            )
            size = f"{copies * len(part):,} × 256, {copies * part.nbytes / 1e9:.1f} GB"
            print_row(
                size,
                format_milliseconds(time),
                f"{measure_peak_megabytes(call):.1f} MB",
                f"{accuracy:.0e}",
            )


def run():
    print_header("Task", "pca", "Baseline", "Speed-up", "Error")
    X, expected = create_ill_conditioned(100_000, 256)
    full = partial(PCA(svd_solver="full").fit, X)
    name = "condition 1e10, 100,000 × 256, all"
    compare_calls(f"Refining, {name}", partial(pca.fit, X), '`svd_solver="full"`', full, expected)
    benchmark_stream(f"Stream, {name}", X, expected, None)
    benchmark_stream("Stream, 100,000 × 256, k = 20", *create_decaying(100_000, 256), 20)
    X, expected = create_decaying(400_000, 256)
    name = "Tall, 400,000 × 256, k = 20"
    compare_calls(
        name, partial(pca.fit, X, 20), "bare `X.T @ X`", lambda: X.T @ X, expected, rounds=9
    )
    benchmark_cluster(X, expected)
    benchmark_memory_map()
