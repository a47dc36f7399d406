import tracemalloc
from importlib import import_module

import numpy as np
import pytest
import scipy.sparse
import zarr
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_limits

import pca
from tests.io.markers import needs_hdf5


@pytest.fixture(scope="module")
def tall_matrix():
    return np.random.default_rng(0).random((600_000, 16)) * np.arange(1, 17) + 1e6


def measure_peak_bytes(call):
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_map_read_only_is_not_copied(tall_matrix, tmp_path):
    np.save(tmp_path / "tall.npy", tall_matrix)
    mapped = np.load(tmp_path / "tall.npy", mmap_mode="r")
    with threadpool_limits(2):
        model, peak = measure_peak_bytes(lambda: pca.fit(mapped, 3, scale=True))
        assert peak < tall_matrix.nbytes / 8
        assert_array_equal(model.components, pca.fit(tall_matrix, 3, scale=True).components)


@pytest.mark.parametrize("shape", [(300_000, 16), (16, 300_000)], ids=str)
@pytest.mark.parametrize("file_format", ["zarr", pytest.param("hdf5", marks=needs_hdf5)])
def test_chunked_array_matches_dense(tall_matrix, shape, file_format, tmp_path):
    X = tall_matrix[:300_000]
    X = X if shape[1] == 16 else X.T - X.T.mean(axis=1)[:, None]
    expected, chunks = pca.fit(X, 3), (shape[0] // 3, shape[1] // 3)
    if file_format == "hdf5":
        stored = import_module("h5py").File.in_memory().create_dataset("x", data=X)
    else:
        stored = zarr.create_array(tmp_path / "x.zarr", data=X, chunks=chunks, compressors=None)
    model = pca.fit(stored, 3)
    assert_allclose(model.singular_values, expected.singular_values, rtol=1e-12)
    assert_allclose(model.transform(stored), expected.transform(X), atol=1e-7)


def test_sparse_large_matrix_is_not_densified():
    rng = np.random.default_rng(0)
    S = scipy.sparse.random_array((40_000, 20_000), density=2e-4, rng=rng).tocsr()
    S = S @ scipy.sparse.diags_array(1 / np.arange(1, 20_001))
    before = S.copy()
    model, peak = measure_peak_bytes(lambda: pca.fit(S, variance=0.9))
    assert peak < 150e6  # dense, it would be 6.4 GB
    variances = model.transform(S).var(axis=0, ddof=1)
    assert_allclose(variances, model.explained_variance, rtol=1e-9)
    total = (S.power(2).sum() - 40_000 * (S.mean(axis=0) ** 2).sum()) / 39_999
    assert variances[:-1].sum() < 0.9 * total <= variances.sum()
    assert (before != S).nnz == 0
