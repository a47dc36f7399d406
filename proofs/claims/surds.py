"""Exact sums of square roots, so that norms can be compared without rounding."""

from collections import Counter
from fractions import Fraction
from functools import total_ordering
from math import gcd, isqrt

from sympy import factorint

# Bounds on the cost of factoring a radicand, and of a product of surds.
_MAX_RADICAND = 10**15
_MAX_TERM_COUNT = 64

type Number = int | Fraction | Surd


class UndefinedError(ArithmeticError):
    """An expression has no value on this instance, or none that can be computed exactly."""


def _list_terms(value: Number) -> list[tuple[int, Fraction]]:
    return list(value.terms.items()) if isinstance(value, Surd) else [(1, Fraction(value))]


def _collect_terms(items: list[tuple[int, Fraction]]) -> Number:
    terms: dict[int, Fraction] = {}
    for radicand, coefficient in items:
        terms[radicand] = terms.get(radicand, 0) + coefficient
    terms = {radicand: c for radicand, c in sorted(terms.items()) if c}
    if len(terms) > _MAX_TERM_COUNT:
        raise UndefinedError("too many square roots")
    return Surd(terms) if set(terms) - {1} else terms.get(1, 0)


@total_ordering
class Surd:
    """An irrational Σ c√r over square-free r. It is not 0: such roots are independent."""

    def __init__(self, terms: dict[int, Fraction]) -> None:
        self.terms = terms

    def __add__(self, other: Number) -> Number:
        return _collect_terms(_list_terms(self) + _list_terms(other))

    def __mul__(self, other: Number) -> Number:
        return _collect_terms(
            [
                (r * s // gcd(r, s) ** 2, a * b * gcd(r, s))
                for r, a in self.terms.items()
                for s, b in _list_terms(other)
            ]
        )

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Surd) and self.terms == other.terms

    def __lt__(self, other: Number) -> bool:
        difference = self - other
        if not isinstance(difference, Surd):
            return difference < 0
        terms, bit_count = difference.terms, 32
        while True:  # Each integer square root is less than 1 below the scaled true value.
            estimate = sum((c * isqrt(r << 2 * bit_count) for r, c in terms.items()), Fraction())
            if abs(estimate) > sum(abs(c) for c in terms.values()):
                return estimate < 0
            bit_count *= 2

    def __str__(self) -> str:
        terms = (
            f"{c}" if r == 1 else f"√{r}" if c == 1 else f"{c}·√{r}" for r, c in self.terms.items()
        )
        return " + ".join(terms).replace("+ -", "- ")


def compute_reciprocal(value: Number) -> Number:
    if not isinstance(value, Surd):
        if not value:
            raise UndefinedError("division by zero")
        return 1 / Fraction(value)
    divisor = max(value.terms)
    for radicand in value.terms:  # Refine to a divisor that divides or is coprime to each radicand.
        divisor = common if (common := gcd(divisor, radicand)) > 1 else divisor
    conjugate = Surd({r: c if r % divisor else -c for r, c in value.terms.items()})
    return conjugate * compute_reciprocal(value * conjugate)


def compute_square_root(value: Number) -> Number:
    if isinstance(value, Surd) or value < 0:
        raise UndefinedError("the radicand is negative or irrational")
    radicand = value.numerator * value.denominator
    if isqrt(radicand) ** 2 == radicand:
        return Fraction(isqrt(radicand), value.denominator)
    if max(value.numerator, value.denominator) > _MAX_RADICAND:
        raise UndefinedError("the radicand is too large to factor")
    coefficient, radicand = Fraction(1, value.denominator), 1
    exponents = Counter(factorint(value.numerator)) + Counter(factorint(value.denominator))
    for prime, exponent in exponents.items():
        coefficient *= int(prime) ** (exponent // 2)
        radicand *= int(prime) ** (exponent % 2)
    return Surd({radicand: coefficient})


def count_bits(value: Number) -> int:
    if isinstance(value, Surd):
        return sum(map(count_bits, value.terms.values()))
    return value.numerator.bit_length() + value.denominator.bit_length()
