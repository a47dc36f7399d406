import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pca


def test_svd_from_eigh_signed_and_zero_eigenvalues_gives_svd():
    Q = np.linalg.qr(np.random.default_rng(0).normal(size=(4, 4))).Q
    U, s, Vt = pca.svd_from_eigh([1, -2, 0, 3], Q)
    assert_array_equal(s, [3, 2, 1, 0])
    assert_allclose(U * s @ Vt, Q * [1, -2, 0, 3] @ Q.T, atol=1e-14)
    assert_allclose(Vt @ Vt.T, np.eye(4), atol=1e-14)


def test_squared_error_extreme_values_does_not_overflow():
    assert pca.squared_error(np.uint8([[0, 200]]), np.uint8([[255, 0]])) == 255**2 + 200**2
    assert pca.rmse([[3e200, 4e200]] * 2, [[0, 0]] * 2) == pytest.approx(5e200)
