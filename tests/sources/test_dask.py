import os
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import pca
from tests.reference import assert_contract, compute_reference, create_planted

X = create_planted(100, 40, np.logspace(0, -9, 40)) + 3


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as c,
    ):
        yield c


@pytest.mark.parametrize("chunks", [(50, 20), (7, 40), (100, 13), ((0, 99, 1), (1, 39))], ids=str)
def test_dask_any_chunking_meets_contract(client, chunks):
    assert_contract(pca.fit(da.from_array(X, chunks)), compute_reference(X))
    assert_contract(pca.fit(da.from_array(X.T, chunks[::-1]), 5), compute_reference(X.T))


@pytest.mark.filterwarnings("ignore:Sending large graph")
def test_dask_wide_array_needs_no_square_matrix(client):
    wide = create_planted(6, 400_000, [5, 4, 3, 2, 1])
    model = pca.fit(da.from_array(wide, (3, 100_000)), 2)
    assert_allclose(model.singular_values, [5, 4])


def test_dask_unknown_chunk_sizes_meets_contract(client):
    data = da.from_array(X, (30, 40))
    assert_contract(pca.fit(data[data[:, 0] > 3], 4), compute_reference(X[X[:, 0] > 3]))


def test_dask_transform_is_lazy(client):
    model, data = pca.fit(X, 3), da.from_array(X, (30, 25))
    for method in (model.transform, model.reconstruct):
        assert_allclose(method(data).compute(), method(X), atol=1e-14)
    assert_allclose(model.inverse_transform(model.transform(data)).compute(), model.reconstruct(X))
    assert model.verify(data).ok
    assert_allclose(model.outliers(data).t2, model.outliers(X).t2)
    broken = data.map_blocks(lambda block: 1 / 0, meta=X[:0])
    assert model.transform(broken).shape == (100, 3)


def test_dask_lost_worker_changes_no_result(client, tmp_path):
    marker = str(tmp_path / "lost")

    def exit_once(block, block_id):
        if block_id[0] == 6 and not os.path.exists(marker):
            Path(marker).touch()
            os._exit(1)
        return block

    data = da.from_array(np.tile(X, (100, 1)), (1000, 40))
    model = pca.fit(data.map_blocks(exit_once, meta=X[:0]), 3)
    assert os.path.exists(marker)
    assert_array_equal(model.components, pca.fit(data, 3).components)
