"""The three theorems at the centre of `proofs`, as properties of `pca`."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import pca
from tests.properties.strategies import assert_close, planted_matrices, seeded, seeds


@seeded
@given(planted_matrices())
def test_svd_singular_vectors_are_eigenvectors_of_both_gram_matrices(planted):
    model = pca.fit(planted.X, planted.k)
    Y, V, sigma = planted.X - model.mean, model.components.T, model.singular_values
    U = Y @ V / sigma
    assert_close(sigma, planted.singular_values[: planted.k], sigma[0])
    assert_close(Y.T @ Y @ V, V * sigma**2, sigma[0] ** 2)
    assert_close(Y @ Y.T @ U, U * sigma**2, sigma[0] ** 2)


@seeded
@given(st.lists(st.floats(-10, 10) | st.just(0.0), min_size=1, max_size=8), seeds)
def test_svd_from_eigh_absorbs_signs(eigenvalues, seed):
    size = len(eigenvalues)
    Q = np.linalg.qr(np.random.default_rng(seed).normal(size=(size, size))).Q
    U, sigma, Vt = pca.svd_from_eigh(eigenvalues, Q)
    assert sigma.tolist() == sorted(map(abs, eigenvalues), reverse=True)
    assert_close(U * sigma @ Vt, Q * eigenvalues @ Q.T, 10)
    assert_close([U.T @ U, Vt @ Vt.T], [np.eye(size)] * 2, 1)


@seeded
@given(planted_matrices())
def test_reconstruction_error_is_sum_of_discarded_squares(planted):
    X, sigma, k = planted
    model, expected = pca.fit(X, k), (sigma[k:] ** 2).sum()
    assert_close(pca.squared_error(X, model.reconstruct(X)), expected, sigma[0] ** 2)
    assert_close(model.squared_error(), expected, sigma[0] ** 2)
