"""The `CenteredOperator` protocol: every implementation agrees with the explicit matrix."""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose

from pca._linalg.orthogonal import generate_probes
from pca._operators.dense import CenteredOperator, DeferredCenteringOperator
from pca._operators.sparse import SparseOperator
from pca._operators.standardization import Standardization
from pca._sources.dispatch import open_source
from tests.generators import create_decaying
from tests.reference import assert_contract, compute_reference
from tests.solvers.runner import fit_with, solve_with

RNG = np.random.default_rng(0)
X = RNG.random((60, 20)) * (RNG.random((60, 20)) < 0.4)
MEAN, SCALE, SQRT_WEIGHTS = X.mean(axis=0), RNG.random(20) + 0.5, RNG.random(60) + 0.5
WEIGHTED = Standardization(MEAN, None, SCALE, SQRT_WEIGHTS)
OPERATORS = {
    "dense": CenteredOperator(open_source(X), WEIGHTED),
    "deferred": DeferredCenteringOperator(open_source(X), Standardization(MEAN, None, SCALE)),
    "sparse": SparseOperator(
        open_source(scipy.sparse.csr_array(X)), WEIGHTED.move_shift(MEAN * (np.arange(20) < 3))
    ),
}


@pytest.fixture(params=[(name, T) for name in OPERATORS for T in (False, True)], ids=str)
def case(request):
    """An operator, its explicit matrix, and three orthonormal vectors."""
    name, is_transposed = request.param
    Y = (X - MEAN) / SCALE * (1 if name == "deferred" else SQRT_WEIGHTS[:, None])
    operator, Y = (OPERATORS[name].T, Y.T) if is_transposed else (OPERATORS[name], Y)
    return operator, Y, generate_probes(3, Y.shape[1])


def test_operator_products_match_explicit_matrix(case):
    operator, Y, V = case
    assert operator.shape == Y.shape == operator.T.shape[::-1]
    assert_allclose(operator.matmat(V), V @ Y.T, atol=1e-13)
    assert_allclose(operator.apply_normal(V), V @ Y.T @ Y, atol=1e-13)


def test_operator_gram_matches_explicit_matrix(case):
    operator, Y, V = case
    R, Z = Y - Y @ V.T @ V, Y @ V.T
    assert_allclose(operator.compute_gram(), Y.T @ Y, atol=1e-13)
    assert_allclose(operator.compute_gram(V), R.T @ R, atol=1e-13)
    score_gram, cross_terms = operator.compute_score_gram(V, with_cross_terms=True)
    assert_allclose(np.hstack([score_gram, cross_terms]), Z.T @ np.hstack([Z, Y]), atol=1e-13)


@pytest.mark.parametrize("name", OPERATORS)
def test_operator_residual_matches_explicit_matrix(name):
    operator, V, probes = OPERATORS[name], generate_probes(3, 20), generate_probes(2, 20)
    Y = operator.standardization.apply(X)
    R = Y - Y @ V.T @ V
    residual_sum, images = operator.compute_residual(V, probes, 1e-9)
    assert residual_sum == pytest.approx((R**2).sum(), rel=1e-12)
    assert_allclose(images, probes @ R.T @ R, atol=1e-13)


def test_sparse_residual_one_large_column_is_measured_alone():
    """Measuring every column entry by entry would cost as much as making the matrix dense."""
    measured = []

    class RecordingOperator(SparseOperator):
        def matmat(self, vectors):
            measured.extend(vectors)
            return super().matmat(vectors)

    data = create_decaying(150, 100)
    data[:, 7] *= 1e8
    model = fit_with("krylov", sparse := scipy.sparse.csr_array(data), 3)
    assert_contract(model, compute_reference(data))
    operator = RecordingOperator(open_source(sparse), Standardization(np.zeros(100), model.mean))
    operator.compute_residual(model.components, generate_probes(8, 100), 1e-9)
    assert len(measured) == 1


@pytest.mark.parametrize("order", "CF")
def test_uncentered_operator_small_mean_copies_no_block(order):
    data = np.asarray(create_decaying(200_000, 24) + 1e-3, order=order)
    tracemalloc.start()
    model, _ = solve_with("fast-gram", data, 3)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 8 * 2**18 / 2  # half of one block
    assert_allclose(model.singular_values, [1, 1 / 2, 1 / 3], rtol=1e-9)
