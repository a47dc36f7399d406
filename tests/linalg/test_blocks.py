import numpy as np
import pytest

from pca._linalg.blocks import as_blas_operand, multiply_blocked, multiply_thin


@pytest.mark.parametrize("shape", [(3001, 517), (517, 3001), (40, 4000), (40_000, 7)], ids=str)
@pytest.mark.parametrize("order", "CF")
def test_multiply_any_layout_equals_matmul(shape, order):
    rng = np.random.default_rng(0)
    V, matrix = (rng.integers(-9, 9, size).astype(float) for size in [(8, shape[0]), shape])
    assert np.array_equal(multiply_thin(V, np.asarray(matrix, order=order)), V @ matrix)
    assert np.array_equal(multiply_blocked(V.T, np.asarray(matrix, order=order)), V @ matrix)


def test_as_blas_operand_unreadable_layouts_are_copied():
    X = np.arange(48.0).reshape(8, 6)
    windows = np.lib.stride_tricks.sliding_window_view(X.ravel(), 5)
    blocks = [X, X[:, :3], X.T[:4], X[::2], X[:, ::2], X[::-1], windows, X.astype(">f8")]
    assert [as_blas_operand(b, X.dtype) is b for b in blocks] == [True] * 4 + [False] * 4
