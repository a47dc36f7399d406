from fractions import Fraction

import numpy as np
import pytest

from pca._linalg.rounding import (
    Rounded,
    accumulate_bounds,
    compute_gamma,
    multiply_panels,
    rescale_bounds,
    sqrt_bounds,
    square_bounds,
    widen_bounds,
)
from pca._sources.dispatch import open_source
from tests.properties.exact import convert_exactly


@pytest.mark.parametrize("length", [0, 1, 16, 17, 160, 1001])
def test_multiply_panels_repeated_values_stay_within_depth(length):
    A, B = np.full((2, length), 0.1), np.full((length, 3), 0.7)
    product, exact = multiply_panels(A, B, 16), Fraction(0.1) * Fraction(0.7) * length
    assert np.all(
        abs(convert_exactly(product.value) - exact) <= compute_gamma(product.depth) * exact
    )
    assert min(length, 16) + np.log2(max(length / 16, 1)) <= product.depth <= 16 + 32 + 3


class TreeHeight:
    """Records the tree of additions, as nested pairs."""

    def __init__(self, *children):
        self.children = children

    def __add__(self, other):
        return TreeHeight(self, other)

    def measure_height(self):
        return max((child.measure_height() + 1 for child in self.children), default=0)


@pytest.mark.parametrize("is_dask", [False, True])
def test_rounded_depth_equals_height_of_reduction_tree(is_dask):
    X = np.zeros((2**17, 8))
    if is_dask:
        X = pytest.importorskip("dask.array").from_array(X, (5000, 8))
    total, tree = open_source(X).reduce_blocks(
        lambda *_: (Rounded(np.ones(1), 7), TreeHeight()), 100
    )
    assert total.value[0] > 1000
    assert total.depth == 7 + tree.measure_height()


def test_interval_operations_contain_exact_results():
    values = 10 ** np.random.default_rng(0).uniform(-170, 2, 500)
    points, exact = np.column_stack([values, values]), convert_exactly(values)

    def assert_contains(bounds, expected):
        assert np.all((bounds[:, 0] <= expected) & (expected <= bounds[:, 1]))

    assert_contains(convert_exactly(square_bounds(points)), exact * exact)
    assert_contains(convert_exactly(sqrt_bounds(points)) ** 2, exact)
    assert_contains(convert_exactly(accumulate_bounds(points))[1:], exact.cumsum())
    assert_contains(convert_exactly(rescale_bounds(points, -1000)), exact / 2**1000)
    for factor in 1 - Fraction(1e-17), 1 + Fraction(1e-17):
        assert_contains(convert_exactly(widen_bounds(points, 1e-17)), exact * factor)
    assert rescale_bounds(np.array([2.0, 3.0]), 1023).tolist() == [np.finfo(float).max, np.inf]
