"""The passes that a storage type provides. Each counts its roundings.

A is the shifted data of a `ShiftMap`. M is the standardized data Y, or Yᵀ if Y is wide.
"""

from typing import NamedTuple, Protocol

from pca._analysis.certificate.shift import ShiftMap
from pca._core.types import Array
from pca._linalg.rounding import Rounded


class ColumnSums(NamedTuple):
    sums: Rounded  # √wᵀA
    squares: Rounded  # the diagonal of AᵀA
    is_nonzero: Array  # exactly, for each column of A
    gram: Array | None  # AᵀA, with the depth of the squares


class Standardizer(NamedTuple):
    """Y = (A − √w·offsetᵀ)·diag(multipliers)."""

    shift_map: ShiftMap
    offset: Array
    multipliers: Array


class ScoreProducts(NamedTuple):
    """Of the computed scores Z = M·vectorsᵀ."""

    gram: Rounded  # ZᵀZ
    images: Rounded  # ZᵀM, if requested
    depth: int  # of Z


class Passes(Protocol):
    def choose_shift(self, mean: Array) -> Array:
        """The first shift to try."""

    def sum_columns(self, shift_map: ShiftMap, with_gram: bool) -> ColumnSums:
        """The Gram matrix is formed if it is requested and the same pass can form it."""

    def find_exponents(self, shift_map: ShiftMap) -> Array:
        """The largest binary exponent in each column of √w (X − shift)."""

    def create_operator(self, standardizer: Standardizer) -> RoundedOperator: ...


class RoundedOperator(Protocol):
    """A product is off by at most γ(depth) times the product of its factors' Frobenius norms."""

    size: int  # M's column count, min(n, d)

    def compute_gram(self) -> Rounded:
        """MᵀM."""

    def multiply_scores(
        self, vectors: Array, panel_length: int, with_images: bool
    ) -> ScoreProducts:
        """``panel_length`` is a target for the depth of the scores."""

    def apply_normal(self, vectors: Array) -> Rounded:
        """MᵀMv for each row v. The depth is the sum of those of the two products."""

    def apply_scatter(self, vectors: Array) -> Rounded:
        """YᵀYv for each row v."""
