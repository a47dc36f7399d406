"""The `BlockSource` protocol: every storage type yields the same rows, in the same order."""

import dask.array
import dask.dataframe
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import zarr
from numpy.testing import assert_array_equal

from pca._sources.dispatch import open_source

X = np.random.default_rng(0).integers(0, 9, (6000, 100)).astype(np.float32)  # several blocks
CONVERTERS = {
    "array": np.asarray,
    "columns": pl.DataFrame,
    "sparse": scipy.sparse.csc_array,
    "zarr": lambda X: zarr.array(X, chunks=(1000, 30)),
    "dask": lambda X: dask.array.from_array(X, (2500, 60)),
    "dask-sparse": lambda X: dask.array.from_array(X, (2500, 100)).map_blocks(
        scipy.sparse.csr_array
    ),
    "dask-frame": lambda X: dask.dataframe.from_pandas(pd.DataFrame(X), npartitions=3),
}


@pytest.fixture(params=[(name, T) for name in CONVERTERS for T in (False, True)], ids=str)
def case(request):
    name, is_transposed = request.param
    source = open_source(CONVERTERS[name](X))
    return (source.T, X.T) if is_transposed else (source, X)


def test_source_reduce_blocks_visits_rows_in_order(case):
    source, expected = case
    assert (source.shape, source.dtype) == (expected.shape, expected.dtype)
    blocks, indices = source.reduce_blocks(
        lambda block, rows: ([block.copy()], list(range(rows.start, rows.stop))), len(expected) // 7
    )
    assert len(blocks) > 2
    assert_array_equal(np.vstack(blocks), expected)
    assert indices == list(range(len(expected)))


def test_source_map_blocks_writes_every_row(case):
    source, expected = case

    def write_summary(block, rows, out):
        out[:] = np.column_stack([block.sum(axis=1), np.arange(rows.start, rows.stop)])

    result = np.asarray(source.map_blocks(write_summary, 2))
    assert_array_equal(result.T, [expected.sum(axis=1), np.arange(len(expected))])


def test_source_sample_rows_returns_stored_rows(case):
    source, expected = case
    sample = source.sample_rows(10)
    assert 10 <= len(sample) <= 20
    assert {row.tobytes() for row in sample} <= {row.tobytes() for row in expected}
