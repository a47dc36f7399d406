"""Matrices with a drawn spectrum, so that the right answer is known, and the one tolerance."""

from typing import NamedTuple

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

from tests.reference import create_planted

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)

#: The contract's 1e-9 for σ is 2e-9 for σ². Comparing two fits doubles that.
TOLERANCE = 4e-9

seeds = st.integers(0, 2**32 - 1)


class Planted(NamedTuple):
    X: np.ndarray
    singular_values: np.ndarray  # of the centred X, before rounding
    k: int


@st.composite
def planted_matrices(draw, min_rows=3, full_rank=False):
    """Tall or wide, with ties, a mean of up to 100, and σ from 0.01 to 10 or exactly 0."""
    width = draw(st.integers(2, 12))
    row_count = draw(st.integers(max(min_rows, (width + 1) * full_rank), 40))
    max_rank = min(row_count - 1, width)
    values = st.floats(0.01, 10) | st.sampled_from([1.0, 2.0])
    spectrum = draw(st.lists(values, min_size=max_rank if full_rank else 1, max_size=max_rank))
    spectrum = np.sort(spectrum)[::-1]
    X = create_planted(row_count, width, spectrum, draw(seeds)) + draw(st.floats(-100, 100))
    return Planted(X, spectrum, draw(st.integers(1, len(spectrum))))


def draw_row_splits(data, X):
    """X as consecutive batches, some of which may be empty."""
    return np.split(X, sorted(data.draw(st.lists(st.integers(0, len(X)), max_size=5))))


def assert_close(actual, expected, norm):
    """Equal within the tolerance, relative to the norm of the whole problem."""
    np.testing.assert_allclose(actual, expected, rtol=0, atol=TOLERANCE * norm)


def compute_scatter(model):
    """YᵀY of a model with all components. Unlike them, it is unique at ties."""
    return model.components.T * model.singular_values**2 @ model.components


def assert_same_pca(actual, expected):
    norm = expected.singular_values[0] ** 2
    assert actual.n_samples == expected.n_samples
    assert_close(compute_scatter(actual), compute_scatter(expected), norm)
    assert_close(actual.mean, expected.mean, np.abs(expected.mean).max() + 1)
