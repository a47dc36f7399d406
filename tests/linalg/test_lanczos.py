"""Lanczos on diagonal operators, where the answer is known."""

import numpy as np
import pytest

from pca._core.tolerances import FLOAT32, FLOAT64
from pca._linalg.lanczos import ConvergenceError, EigenRequest, Lanczos


class DiagonalOperator:
    def __init__(self, values):
        self.values, self.matvec_count = values, 0

    def __call__(self, vectors):
        self.matvec_count += len(vectors)
        return vectors * self.values

    def compute_eigenpairs(self, k, contract=FLOAT64, max_matvecs=1e5, max_tail_sum=None):
        lanczos = Lanczos(len(self.values), contract, max_matvecs)
        return lanczos.compute_eigenpairs(self, EigenRequest(k, self.values.sum(), 0, max_tail_sum))


@pytest.mark.parametrize("multiplicity", [9, 11, 20])
@pytest.mark.parametrize("bulk", [0.2, 0.4])
def test_lanczos_multiplicity_above_block_size_is_found(multiplicity, bulk):
    """Rounding error reveals the other copies eventually, but here the rest converges sooner."""
    values = np.r_[np.ones(multiplicity), np.linspace(0.95, 0.8, 14), np.linspace(bulk, 0, 1000)]
    pairs = DiagonalOperator(values).compute_eigenpairs(k := multiplicity + 1)
    np.testing.assert_allclose(pairs.values[:k], values[:k], rtol=1e-9)


@pytest.mark.parametrize("contract", [FLOAT64, FLOAT32])
@pytest.mark.parametrize("scale_factor", [1e-30, 1, 1e30])
@pytest.mark.parametrize("largest", [1, 3e4])
def test_lanczos_dominant_value_stops_within_contract(contract, scale_factor, largest):
    """Beside a dominant value, small residuals come long before accurate values."""
    expected = np.r_[largest, np.arange(1, 600) ** -0.2] * scale_factor
    values, vectors, converged_count, _ = DiagonalOperator(expected).compute_eigenpairs(5, contract)
    assert converged_count == 5
    np.testing.assert_allclose(values[:5], expected[:5], rtol=contract.relative)
    residuals = np.linalg.norm(vectors[:5] * expected - values[:5, None] * vectors[:5], axis=1)
    assert residuals.max() <= contract.residual * expected[0]


@pytest.mark.parametrize(("k", "max_matvecs", "limit"), [(1, 16, 16), (1, 200, 200), (20, 500, 99)])
def test_lanczos_flat_spectrum_raises_within_max_matvecs(k, max_matvecs, limit):
    operator = DiagonalOperator(np.linspace(1, 0.9, 2000))
    with pytest.raises(ConvergenceError):
        operator.compute_eigenpairs(k, max_matvecs=max_matvecs)
    assert operator.matvec_count <= limit


def test_lanczos_decaying_spectrum_takes_few_matvecs():
    operator = DiagonalOperator(np.arange(1, 2001) ** -1.4)
    assert operator.compute_eigenpairs(20).converged_count == 20
    assert operator.matvec_count <= 128


def validate_perturbed_pairs(values, error):
    perturbation = np.random.default_rng(0).normal(size=(300, 300)) * error / 30
    approximation = np.diag(values * 1.001) + perturbation + perturbation.T
    lanczos = Lanczos(300, FLOAT32, 1e5)
    pairs = lanczos.compute_eigenpairs(
        lambda vectors: vectors @ approximation, EigenRequest(5, values.sum())
    )
    return lanczos.validate_ritz_pairs(pairs, DiagonalOperator(values), values.sum())


def test_validate_ritz_pairs_accepts_only_small_perturbation():
    values = 1 / np.arange(1, 301)
    pairs = validate_perturbed_pairs(values, 1e-7)
    np.testing.assert_allclose(pairs.values[:5], values[:5], rtol=FLOAT32.relative)
    with pytest.raises(ConvergenceError):
        validate_perturbed_pairs(values, 1e-2)
