"""Data with a planted answer: a drawn spectrum between drawn orthogonal factors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from hypothesis import strategies as st

from proofs.laws.assertions import Array

Shapes = st.SearchStrategy[tuple[int, int]]

#: Singular values by index i of m. The first is the simplest.
SPECTRA: dict[str, Callable[[Array, int], Array]] = {
    "decaying": lambda i, m: 1 / (1 + i),
    "zeros": lambda i, m: (2 * i < m) / (1 + i),
    "ties": lambda i, m: 1 / (1 + i // 2),
    "flat": lambda i, m: np.ones(m),
    "close": lambda i, m: 1 - i / (100 * m),
    "plateau": lambda i, m: np.where(3 * i < m, 1, 1e-5),
    "graded": lambda i, m: 10 ** (-5 * i / m),
    "steep": lambda i, m: 10 ** (-16 * i / m),
}
FACTORS = ("random", "axes", "trend", "outlier")
OFFSETS = {"float64": (0, 10, 1e9, 1e12, 1e6, 1e3, 1), "float32": (0, 10, 1e5, 1e3, 1)}


#: Building a strategy takes longer than drawing from it.
_get_integers = cache(st.integers)


def orthonormalize(columns: Array) -> Array:
    return np.linalg.qr(columns).Q


@dataclass(frozen=True)
class Case:
    """The parameters that generate `data`, and the component count `k`.

    The first axis has a standard deviation of about 10, and each column's mean is about as large
    as `offset`. Then `whole` rounds to integers, and all is multiplied by 2^`scale`.
    """

    rows: int
    columns: int
    k: int
    spectrum: str = "decaying"
    factors: str = "random"
    offset: float = 0
    scale: int = 0
    whole: bool = False
    dtype: str = "float64"
    seed: int = 0

    def make_rng(self, stream_name: str) -> np.random.Generator:
        return np.random.default_rng([self.seed, *stream_name.encode()])

    @cached_property
    def singular_values(self) -> Array:
        rank = min(self.rows - 1, self.columns)
        max_value = 10 * np.sqrt(self.rows) * 2.0**self.scale
        return np.asarray(max_value * SPECTRA[self.spectrum](np.arange(rank), rank))

    @cached_property
    def components(self) -> Array:
        rng, rank = self.make_rng("components"), len(self.singular_values)
        if self.factors == "axes":  # Then features differ in size, and some may be constant.
            return np.eye(self.columns)[rng.permutation(self.columns)[:rank]]
        return orthonormalize(rng.normal(size=(self.columns, rank))).T

    @cached_property
    def data(self) -> Array:
        """The matrix, read-only."""
        rng, scale_factor = self.make_rng("data"), 2.0**self.scale
        left_factor = rng.normal(size=(self.rows, 1 + len(self.singular_values)))
        left_factor[:, 0] = 1  # The other columns become orthogonal to this one, and so centred.
        if self.factors == "trend":
            left_factor[:, 1].sort()
        elif self.factors == "outlier":
            left_factor[-1, 1] += self.rows
        centered = (
            orthonormalize(left_factor)[:, 1:] * self.singular_values / scale_factor
        ) @ self.components
        shifted = centered + self.offset * rng.normal(size=self.columns)
        data: Array = ((np.round(shifted) if self.whole else shifted) * scale_factor).astype(
            self.dtype
        )
        data.flags.writeable = False
        return data


def between(rows: tuple[int, int], columns: tuple[int, int]) -> Shapes:
    """Shapes whose rows and columns lie in these closed ranges."""
    return st.tuples(st.integers(*rows), st.integers(*columns))


def cases(
    shapes: Shapes,
    *,
    dtypes: Sequence[str] = ("float64", "float64", "float64", "float32"),
    spectra: Sequence[str] = tuple(SPECTRA),
    most_components: int | None = None,
) -> st.SearchStrategy[Case]:
    """Cases of these shapes, each at least 2 × 1, and of these types and spectra."""

    @st.composite
    def draw_case(draw: st.DrawFn) -> Case:
        def draw_element[T](elements: Sequence[T]) -> T:
            return elements[draw(_get_integers(0, len(elements) - 1))]

        rows, columns = draw(shapes)
        dtype = draw_element(dtypes)
        exponent = np.finfo(dtype).nmant * 3 // 4
        return Case(
            rows,
            columns,
            k=draw(_get_integers(1, min(rows, columns, most_components or rows))),
            spectrum=draw_element(spectra),
            factors=draw_element(FACTORS),
            offset=draw_element(OFFSETS[dtype]),
            scale=draw_element([0, -exponent // 2, -exponent, exponent]),
            whole=draw(_get_integers(0, 4)) == 0,
            dtype=dtype,
            seed=draw(_get_integers(0, 2**16)),
        )

    return draw_case()


#: Libraries change solver by aspect ratio, and at several hundred or a thousand rows.
_SHAPES = st.one_of(
    between((2, 8), (2, 8)),
    between((4, 30), (3, 12)),
    between((20, 200), (2, 8)),
    between((2, 25), (9, 120)),
    between((250, 600), (16, 25)),
    between((501, 520), (53, 60)),
    between((1001, 1300), (2, 6)),
)


def _avoid_lapack_clusters(case: Case) -> Case:
    """Past 25 singular values LAPACK's SVD divides and conquers. Some builds then fail, or lose
    orthogonality, on a cluster of tiny values, which is no fault of their callers."""
    return replace(case, spectrum="decaying") if min(case.rows, case.columns) > 25 else case


DEFAULT_CASES = cases(_SHAPES).map(_avoid_lapack_clusters)
