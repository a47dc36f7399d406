"""The normal form: each block of a term as a polynomial in non-commuting letters.

Terms with the same shape and normal form are equal for all sizes and all values.
"""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from proofs.kernel.terms import UNIT, Term


class Letter(NamedTuple):
    """One block of a variable or of a function's value, between two size atoms."""

    symbol: str
    block: tuple[int, int]
    transposed: bool
    rows: str
    cols: str


Word = tuple[Letter, ...]  # A product. The empty word is an identity matrix.
Monomial = tuple[tuple[Word, ...], Word]  # The traces of some words, sorted, times a word.
BlockMonomial = tuple[int, int, Monomial]  # A monomial in the block at some row and column.


def collect_coefficients[Key](items: Iterable[tuple[Key, Fraction]]) -> dict[Key, Fraction]:
    totals: dict[Key, Fraction] = {}
    for key, coefficient in items:
        totals[key] = totals[key] + coefficient if key in totals else coefficient
    return {key: coefficient for key, coefficient in totals.items() if coefficient}


def transpose_word(word: Word) -> Word:
    return tuple(Letter(s, b, not t, cols, rows) for s, b, t, rows, cols in reversed(word))


def make_ones_word(atom: str) -> Word:
    return () if atom == UNIT else (Letter("ones", (0, 0), False, atom, UNIT),)


def make_monomial(scalars: tuple[Word, ...], word: Word) -> Monomial:
    """Factor each 1 × 1 subword out of the word: it commutes, and equals its transpose."""
    prefix: Word = ()
    subword: Word = ()
    for letter in word:
        subword += (letter,)
        if letter.cols == UNIT:
            if subword[0].rows == UNIT:
                scalars += (min(subword, transpose_word(subword)),)
            else:
                prefix += subword
            subword = ()
    return tuple(sorted(scalars)), prefix + subword


def normalize_trace(word: Word, atom: str) -> tuple[Word, ...]:
    """The scalar factors of the trace of an atom × atom word."""
    word = word or transpose_word(make_ones_word(atom)) + make_ones_word(atom)  # tr I = 1ᵀ1
    if not word:
        return ()
    min_rotation = min(
        w[i:] + w[:i] for w in (word, transpose_word(word)) for i in range(len(word))
    )
    for i, letter in enumerate(min_rotation):
        if letter.rows == UNIT:
            return make_monomial((), min_rotation[i:] + min_rotation[:i])[0]
    return (min_rotation,)


def make_symbol(term: Term) -> str:
    """Name a variable or a function application. Equal arguments give equal symbols."""
    args = [(arg.shape, sorted(normalize_term(arg).items())) for arg in term.args]
    return repr((term.op, term.label, term.shape, args))


@lru_cache(maxsize=1 << 14)
def normalize_term(term: Term) -> Mapping[BlockMonomial, Fraction]:
    return MappingProxyType(collect_coefficients(_expand_term(term)))


def _expand_term(term: Term) -> Iterator[tuple[BlockMonomial, Fraction]]:
    rows, cols = term.shape
    args = [normalize_term(arg).items() for arg in term.args]
    match term.op:
        case "zero":
            pass
        case "number":
            yield (0, 0, ((), ())), Fraction(term.label)
        case "identity":
            for i in range(len(rows)):
                yield (i, i, ((), ())), Fraction(1)
        case "ones":
            for i, atom in enumerate(rows):
                yield (i, 0, ((), make_ones_word(atom))), Fraction(1)
        case "sum" | "named":
            for arg in args:
                yield from arg
        case "product":
            for (i, left_column, (s, u)), a in args[0]:
                for (right_row, j, (t, v)), b in args[1]:
                    if left_column == right_row:
                        yield (i, j, make_monomial(s + t, u + v)), a * b
        case "scale":
            for (_, _, (s, _)), a in args[0]:
                for (i, j, (t, v)), b in args[1]:
                    yield (i, j, make_monomial(s + t, v)), a * b
        case "transpose":
            for (i, j, (s, u)), a in args[0]:
                yield (j, i, (s, transpose_word(u))), a
        case "trace":
            for (i, j, (s, u)), a in args[0]:
                if i == j:
                    yield (
                        (0, 0, make_monomial(s + normalize_trace(u, term.args[0].shape[0][i]), ())),
                        a,
                    )
        case "beside" | "above":
            block_row_count, block_column_count = map(len, term.args[0].shape)
            row_offset, column_offset = (
                (0, block_column_count) if term.op == "beside" else (block_row_count, 0)
            )
            yield from args[0]
            for (i, j, entry), a in args[1]:
                yield (i + row_offset, j + column_offset, entry), a
        case _:
            name = make_symbol(term)
            for i, row in enumerate(rows):
                for j, col in enumerate(cols):
                    letter = Letter(name, (i, j), False, row, col)
                    yield (i, j, make_monomial((), (letter,))), Fraction(1)
