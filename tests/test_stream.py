import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pca
from pca._sources.batches import rebatch
from pca._stream import _sum_or_factor
from tests.reference import (
    assert_contract,
    compute_reference,
    create_cloud,
    create_planted,
)
from tests.solvers.runner import fit_stream


@pytest.fixture(scope="module")
def tall_matrix():
    return np.random.default_rng(0).random((600_000, 16)) * np.arange(1, 17) + 1e6


def test_stream_late_direction_is_found():
    batches = [[[3, 0], [-3, 0]]] + 50 * [[[0, 1], [0, -1]]]
    model = pca.fit(iter(batches), 1)
    assert_allclose(model.components, [[0, 1]], atol=1e-15)
    assert_allclose(model.explained_variance, [100 / 101])


@pytest.mark.parametrize("first", [0, 1, 2])
def test_stream_short_first_batch_meets_contract(first):
    assert_contract(
        pca.fit(iter(np.split(create_cloud(), [first])), 3), compute_reference(create_cloud())
    )


def test_stream_any_batching_is_bit_identical(tall_matrix):
    first, second = (pca.fit(iter(np.array_split(tall_matrix, parts)), 3) for parts in (1, 77))
    assert_array_equal(first.components, second.components)
    assert_allclose(first.singular_values, pca.fit(tall_matrix, 3).singular_values, rtol=1e-12)


def test_stream_reused_buffer_meets_contract():
    def generate_batches():
        buffer = np.empty((100, 3))
        for part in np.split(create_cloud(), 10):
            buffer[:] = part
            yield buffer

    assert_contract(pca.fit(generate_batches()), compute_reference(create_cloud()))


@pytest.mark.parametrize("k", [1, 4, None])
@pytest.mark.parametrize(
    "X",
    [
        create_planted(8000, 8, np.logspace(0, -14, 8)),
        create_planted(8000, 8, np.logspace(4, 3, 8)) + 1e12,
        np.vstack([create_planted(300, 8, np.ones(8)), create_planted(700, 8, [1e9])]),
        np.vstack([create_planted(300, 8, [1e9]), create_planted(700, 8, np.ones(8))]),
        np.vstack([create_planted(500, 8, np.ones(8)), create_planted(500, 8, np.ones(8)) + 1e200]),
        create_planted(1000, 8, np.ones(8)) * 1e-170,
    ],
    ids=["graded", "offset", "large rows last", "large rows first", "mean jumps", "tiny"],
)
def test_stream_many_batches_meets_contract(X, k):
    for options in ({}, {"center": False}, {"scale": True}):
        assert_contract(fit_stream([X], k, **options), compute_reference(X, **options))


@pytest.mark.parametrize(("k", "part_count"), [(1, 1), (5, 20)])
def test_stream_gram_sum_is_used_only_where_accurate(k, part_count):
    batches = rebatch(iter([create_planted(1000, 8, np.logspace(0, -7, 8))]), None, k, 50)
    assert len(list(_sum_or_factor(batches, k))) == part_count


def test_stream_late_missing_value_is_located():
    X = create_cloud()
    X[777, 2] = np.nan
    with pytest.raises(ValueError, match="row 777, column 2"):
        fit_stream(np.split(X, 4))


def test_stream_zero_weight_batches_meets_contract():
    weights = (np.arange(1000) // 200 % 2).astype(float)
    X = create_cloud() + 1e12 * weights[:, None]
    assert_contract(fit_stream([X], 2, weights=weights), compute_reference(X, weights=weights))
