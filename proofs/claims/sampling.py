"""Random small matrices with exact entries, generic or structured."""

from collections.abc import Iterator
from itertools import combinations, islice
from random import Random

import numpy as np

from proofs.claims.exact import invert_matrix, make_eye
from proofs.evaluation import Array


class Sampler:
    """Structured matrices often share a basis, so that they commute or are orthogonal."""

    def __init__(self, random: Random, shares_basis: bool) -> None:
        self._random = random
        self._bases: dict[int, Array] = {}
        self._shares_basis = shares_basis
        if random.random() < 0.5:  # Centered orthonormal columns are rational first at size 4.
            hadamard = np.kron([[1, 1], [1, -1]], [[1, 1], [1, -1]]).astype(object)
            self._bases[4] = 2 * invert_matrix(hadamard)

    def draw_generic(
        self, rows: int, cols: int, entries: tuple[int, ...] = (-3, -2, -1, 1, 2, 3, 4)
    ) -> Array:
        return np.array(self._random.choices(entries, k=rows * cols), object).reshape(rows, cols)

    def _draw_orthogonal(self, size: int) -> Array:
        if not (self._shares_basis and size in self._bases):
            eye, upper = make_eye(size), np.triu(self.draw_generic(size, size, (-2, -1, 1, 2)), 1)
            self._bases[size] = 2 * invert_matrix(eye + upper - upper.T) - eye  # Cayley transform
        order = self._random.sample(range(size), size)
        return np.asarray(self._bases[size][:, order] * self.draw_generic(1, size, (-1, 1)))

    def draw_orthonormal(self, rows: int, cols: int) -> Array:
        return self._draw_orthogonal(max(rows, cols))[:rows, :cols]

    def draw_aligned(self, rows: int, cols: int) -> Array:
        """A matrix whose singular vectors are the shared bases, or a multiple of one of them."""
        rank = min(rows, cols)
        left = self._draw_orthogonal(rows)[:, :rank]
        right = left if rows == cols else self._draw_orthogonal(cols)[:, :rank]
        return np.asarray((left * self.draw_generic(1, rank, (1, 2, 3, 4))) @ right.T)

    def generate_structured(self, rows: int, cols: int) -> Iterator[Array]:
        """One matrix of each kind that hypotheses often require, the least special first."""
        if rows == cols == 1:
            for value in self._random.sample(range(-9, 10), 19):
                yield np.array([[value]], object)
            for denominator in (2, 3, 10, -2):
                yield invert_matrix(np.array([[denominator]], object))
            return
        if rows == cols:
            factor = self.draw_generic(rows, self._random.choice([rows - 1, rows, rows]))
            yield factor @ factor.T
        yield self.draw_generic(rows, cols, (1, 2, 3, 4, 5))
        basis = self._draw_orthogonal(max(rows, cols))
        if rows == cols:
            upper = np.triu(self.draw_generic(rows, rows), 1)
            shear = upper + make_eye(rows)
            zeros_and_ones = [0, 1, *self._random.choices((0, 1), k=rows - 2)]
            spectra = [np.array([self._random.sample(zeros_and_ones, rows)], object)]
            spectra += [self.draw_generic(1, rows, e) for e in ((-1, 1), (-1, 0, 1, 2))]
            if self._random.random() < 0.7:
                yield basis
                yield from ((shear * spectrum) @ invert_matrix(shear) for spectrum in spectra)
                yield from (upper, upper * np.outer(spectra[0], 1 - spectra[0]))
            yield from ((basis * spectrum) @ basis.T for spectrum in spectra)
        yield basis[:rows, :cols]
        if rows > cols:  # Some columns of the shared basis complement those drawn before.
            for indices in islice(combinations(range(rows), cols), 1, 10):
                yield basis[:, list(indices)]
        yield self.draw_aligned(rows, cols)
        yield self.draw_generic(rows, 1) @ self.draw_generic(1, cols)
        yield self.draw_generic(rows, cols, (-1, 0, 0, 1))
        yield make_eye(max(rows, cols))[:rows, :cols]
        yield np.zeros((rows, cols), object)
