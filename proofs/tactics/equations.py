"""Equations as polynomials, each with a lazily built kernel proof. Untrusted."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce

from proofs.kernel import (
    UNIT,
    Letter,
    Monomial,
    Theorem,
    Word,
    collect_coefficients,
    make_monomial,
    make_symbol,
    normalize_term,
    normalize_trace,
    rules,
)
from proofs.notation import (
    OPAQUE_OPS,
    Claim,
    Size,
    Term,
    above,
    count,
    equals,
    identity,
    list_subterms,
    ones,
    trace,
    variable,
    zero,
)

Polynomial = dict[Monomial, Fraction]


def apply_to_sides(function: Callable[[Term], Term], equation: Theorem) -> Theorem:
    """Apply `function` to both sides of an equation."""
    hole = variable("□", *equation.claim.left.shape)
    return rules.congruence(equation, function(hole), hole)


def split_blocks(term: Term) -> dict[tuple[int, int], Polynomial]:
    """The blocks of a term whose normal form is not zero."""
    blocks: dict[tuple[int, int], Polynomial] = {}
    for (i, j, monomial), coefficient in normalize_term(term).items():
        blocks.setdefault((i, j), {})[monomial] = coefficient
    return blocks


def _make_selector(size: Size, index: int) -> Term:
    atom = (size[index],)
    selector_blocks = (
        identity(atom) if i == index else zero((a,), atom) for i, a in enumerate(size)
    )
    return reduce(above, selector_blocks)


def extract_block(term: Term, i: int, j: int) -> Term:
    rows, cols = term.shape
    term = _make_selector(rows, i).T @ term if rows[1:] else term
    return term @ _make_selector(cols, j) if cols[1:] else term


def embed_block(term: Term, rows: Size, cols: Size, i: int, j: int) -> Term:
    """The rows × cols matrix with `term` as block (i, j) and zeros elsewhere."""
    term = _make_selector(rows, i) @ term if rows[1:] else term
    return term @ _make_selector(cols, j).T if cols[1:] else term


def is_size_factor(trace_word: Word) -> bool:
    return all(letter.symbol == "ones" for letter in trace_word)


class Alphabet:
    """Turns polynomials in the letters of some claims back into terms."""

    def __init__(self, claims: Iterable[Claim]) -> None:
        self._terms = {
            make_symbol(term): term for term in list_subterms(claims) if term.op in OPAQUE_OPS
        }

    def _build_letter(self, letter: Letter) -> Term:
        if letter.symbol == "ones":
            term = ones((letter.cols if letter.transposed else letter.rows,))
        else:
            term = extract_block(self._terms[letter.symbol], *letter.block)
        return term.T if letter.transposed else term

    def build_word(self, word: Word, atom: str) -> Term:
        return reduce(Term.__matmul__, map(self._build_letter, word)) if word else identity((atom,))

    def _build_scalar(self, trace_word: Word) -> Term:
        if is_size_factor(trace_word):
            return count((trace_word[0].cols,))
        product = self.build_word(trace_word, UNIT)
        return product if trace_word[0].rows == UNIT else trace(product)

    def scale_term(self, scalars: tuple[Word, ...], term: Term) -> Term:
        for trace_word in scalars:
            term = self._build_scalar(trace_word) * term
        return term

    def build_polynomial(self, polynomial: Polynomial, rows: str, cols: str) -> Term:
        terms = []
        for (scalars, word), coefficient in sorted(polynomial.items(), key=lambda m: m[1] < 0):
            if scalars and rows == cols == UNIT:
                term = self.scale_term(scalars[1:], self._build_scalar(scalars[0]))
            else:
                term = self.scale_term(scalars, self.build_word(word, rows))
            term = term if abs(coefficient) == 1 else abs(coefficient) * term
            terms.append(term if coefficient > 0 else -term)
        return Term("sum", tuple(terms)) if terms else zero((rows,), (cols,))


@dataclass(eq=False)
class Equation:
    """polynomial = 0, for one rows × cols block. Most are never needed, so proofs are lazy."""

    polynomial: Polynomial
    rows: str
    cols: str
    alphabet: Alphabet
    build_proof: Callable[[], Theorem]

    @cached_property
    def theorem(self) -> Theorem:
        return self.build_proof()

    def multiply_by(self, scalars: tuple[Word, ...], left: Word = (), right: Word = ()) -> Equation:
        """Multiply by scalars, and by a word on either side."""

        def apply_context(hole: Term) -> Term:
            hole = self.alphabet.build_word(left, self.rows) @ hole if left else hole
            hole = hole @ self.alphabet.build_word(right, self.cols) if right else hole
            return self.alphabet.scale_term(scalars, hole)

        return self._map_monomials(
            lambda s, word: make_monomial(s + scalars, left + word + right),
            apply_context,
            left[0].rows if left else self.rows,
            right[-1].cols if right else self.cols,
        )

    def multiply_trace(
        self, scalars: tuple[Word, ...], word: Word, rows: str, cols: str
    ) -> Equation:
        """Take the trace, and multiply it by scalars and a rows × cols word."""
        return self._map_monomials(
            lambda s, inner: make_monomial(s + scalars + normalize_trace(inner, self.rows), word),
            lambda x: self.alphabet.scale_term(
                scalars, trace(x) * self.alphabet.build_word(word, rows)
            ),
            rows,
            cols,
        )

    def _map_monomials(
        self,
        map_monomial: Callable[[tuple[Word, ...], Word], Monomial],
        apply_context: Callable[[Term], Term],
        rows: str,
        cols: str,
    ) -> Equation:
        polynomial = collect_coefficients(
            (map_monomial(*monomial), c) for monomial, c in self.polynomial.items()
        )
        return Equation(
            polynomial,
            rows,
            cols,
            self.alphabet,
            lambda: apply_to_sides(apply_context, self.theorem),
        )

    def prove_multiple(self, factor: Fraction) -> Theorem:
        return self.theorem if factor == 1 else apply_to_sides(lambda x: factor * x, self.theorem)

    def subtract_multiples(
        self, multiples: list[tuple[Fraction, Equation]], remainder: Polynomial
    ) -> Equation:
        """The remainder after subtracting multiples of other equations."""

        def build_proof() -> Theorem:
            claim = equals(self.alphabet.build_polynomial(remainder, self.rows, self.cols), 0)
            return rules.add(
                claim, self.theorem, *(other.prove_multiple(-c) for c, other in multiples)
            )

        return (
            Equation(remainder, self.rows, self.cols, self.alphabet, build_proof)
            if multiples
            else self
        )


def split_equation(theorem: Theorem, alphabet: Alphabet) -> Iterator[Equation]:
    """The blocks of an equation and of its transpose."""
    for oriented in (theorem, apply_to_sides(lambda x: x.T, theorem)):
        rows, cols = oriented.claim.left.shape
        for (i, j), polynomial in split_blocks(oriented.claim.difference).items():

            def build_proof(oriented: Theorem = oriented, i: int = i, j: int = j) -> Theorem:
                return apply_to_sides(lambda x: extract_block(x, i, j), oriented)

            yield Equation(polynomial, rows[i], cols[j], alphabet, build_proof)
