import numpy as np
import pytest

from pca._linalg.enclosure import enclose_by_eigenpairs, enclose_by_factor

VALUES = np.array([1, 0.5, 0.5, 2.0**-10, 2.0**-20, 0])


def assert_contains(bounds):
    assert np.all((bounds[:, 0] <= VALUES) & (bounds[:, 1] >= VALUES))


@pytest.mark.parametrize("sign", [-1, 1])
def test_enclosures_worst_allowed_gram_error_contain_values(sign):
    gram = np.diag(VALUES**2)
    assert_contains(enclose_by_eigenpairs(gram + sign * 2.0**-30 * np.eye(6), 2.0**-30)[0])
    bounds = enclose_by_factor(gram + sign * 2.0**-40 * np.outer(VALUES, VALUES), 2.0**-40)
    assert_contains(bounds)
    assert np.ptp(bounds, axis=1).max() < 1e-10


@pytest.mark.parametrize("factor_index", [0, 1, 2])
@pytest.mark.parametrize("error", [1e-11, 0.3])
def test_enclosures_wrong_lapack_factors_contain_values(monkeypatch, factor_index, error):
    """At factor_index 0, a second factor compensates, so that the residual stays small."""

    def perturb_factors(decompose):
        def decompose_wrongly(matrix):
            factors = list(decompose(matrix))
            factors[factor_index % len(factors)] *= 1 + error
            if factor_index == 0 and len(factors) == 2:
                factors[1] /= np.sqrt(1 + error)
            elif factor_index == 0:
                factors[1] /= 1 + error
            return factors

        return decompose_wrongly

    for name in "eigh", "svd":
        monkeypatch.setattr(np.linalg, name, perturb_factors(getattr(np.linalg, name)))
    assert_contains(enclose_by_eigenpairs(np.diag(VALUES**2), 0)[0])
    assert_contains(enclose_by_factor(np.diag(VALUES**2), 0))
