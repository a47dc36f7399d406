"""Searches for a combination of reasons that sums to a claim, for the kernel to check. Untrusted.

Each equation becomes a rule that replaces its leading monomial by the others. A claim follows when
the rules reduce the difference of its sides to zero.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import islice

from proofs.kernel import (
    UNIT,
    Claim,
    Letter,
    Monomial,
    Refused,
    Term,
    Theorem,
    Word,
    collect_coefficients,
    format_shape,
    rules,
    transpose_word,
)
from proofs.printing import text
from proofs.tactics.equations import (
    Alphabet,
    Equation,
    Polynomial,
    apply_to_sides,
    embed_block,
    is_size_factor,
    split_blocks,
    split_equation,
)
from proofs.tactics.inequalities import INEQUALITIES, combine_inequalities

Multiples = list[tuple[Fraction, Equation]]

# Alternative rewrites tried per line of a derivation. Small, so that a reader can verify a line.
_MAX_ALTERNATIVES_PER_STEP = 60


def subtract_multiset(scalars: tuple[Word, ...], subtrahend: tuple[Word, ...]) -> tuple[Word, ...]:
    """The difference of two multisets."""
    remaining = list(scalars)
    for factor_word in subtrahend:
        if factor_word in remaining:
            remaining.remove(factor_word)
    return tuple(remaining)


def _list_letters(monomial: Monomial) -> list[Letter]:
    scalars, word = monomial
    return [
        *word,
        *(
            letter
            for factor_word in scalars
            if not is_size_factor(factor_word)
            for letter in factor_word
        ),
    ]


def match_instances(
    equation: Equation, pattern: Monomial, target: Monomial, rows: str, cols: str
) -> Iterator[Equation]:
    """The multiples of an equation in which its monomial `pattern` becomes `target`."""
    (pattern_scalars, pattern_word), (scalars, word) = pattern, target
    remaining = subtract_multiset(scalars, pattern_scalars) if pattern_scalars else scalars
    if len(remaining) + len(pattern_scalars) != len(scalars):
        return
    if equation.rows == equation.cols == UNIT:
        yield equation.multiply_trace(remaining, word, rows, cols)
        return
    length = len(pattern_word)
    for i in range(len(word) - length + 1):
        if (
            word[i : i + length] == pattern_word
            and (word[i].rows if word[i:] else cols) == equation.rows
        ):
            yield equation.multiply_by(remaining, word[:i], word[i + length :])
    for factor_word in dict.fromkeys(remaining):
        for oriented_word in (factor_word, transpose_word(factor_word)):
            for i, letter in enumerate(oriented_word):
                if (
                    letter.rows == equation.rows
                    and (rotated := oriented_word[i:] + oriented_word[:i])[:length] == pattern_word
                ):
                    extended = equation.multiply_by((), right=rotated[length:])
                    yield extended.multiply_trace(
                        subtract_multiset(remaining, (factor_word,)), word, rows, cols
                    )


class Rewriter:
    """The state of one attempt to derive a claim from some reasons."""

    def __init__(self, claim: Claim, reasons: Sequence[Theorem]) -> None:
        self.claim = claim
        self.alphabet = Alphabet([claim, *(reason.claim for reason in reasons)])
        # An inequality is used once, unchanged. Equations are used wherever they match.
        self.inequalities = [reason for reason in reasons if reason.claim.relation != "="]
        differences = (-reason.claim.difference for reason in self.inequalities)
        self.goal = split_blocks(Term("sum", (claim.difference, *differences)))
        self.multiples: dict[tuple[int, int], Multiples] = {block: [] for block in self.goal}
        self.equations = [
            equation
            for reason in reasons
            if reason.claim.relation == "="
            for equation in split_equation(reason, self.alphabet)
        ]
        self._weights: dict[tuple[str, tuple[int, int]], int] = {}
        for equation in self.equations:
            self._weigh_definition(equation)
        self.order_key = cache(self._compute_order_key)
        self.rules: dict[Equation, Monomial] = {}
        self._visited: set[tuple[Monomial, str, str]] = set()
        self._frontier: deque[tuple[Monomial, str, str]] = deque()
        for block, polynomial in self.goal.items():
            self._enqueue_monomials(polynomial, *self.get_block_atoms(block))

    def get_block_atoms(self, block: tuple[int, int]) -> tuple[str, str]:
        rows, cols = self.claim.left.shape
        return rows[block[0]], cols[block[1]]

    def get_weight(self, monomial: Monomial) -> int:
        return sum(
            self._weights.get(letter[:2], 1 if letter.rows == letter.cols == UNIT else 3)
            for letter in _list_letters(monomial)
        )

    def _compute_order_key(
        self, monomial: Monomial
    ) -> tuple[int, int, int, Word, tuple[Word, ...]]:
        scalars, word = monomial
        return self.get_weight(monomial), len(scalars), len(word), word, scalars

    def _weigh_definition(self, equation: Equation) -> None:
        """If the equation defines a letter, as Y = USVᵀ does, raise its weight to eliminate it."""
        names = [
            letter[:2] for monomial in equation.polynomial for letter in _list_letters(monomial)
        ]
        for scalars, word in equation.polynomial:
            if not scalars and len(word) == 1 and word[0].symbol != "ones":
                name = word[0].symbol, word[0].block
                if names.count(name) == 1:
                    if name not in self._weights:
                        self._weights[name] = 1 + max(map(self.get_weight, equation.polynomial))
                    return

    def _find_reducer(self, monomial: Monomial, rows: str, cols: str) -> Equation | None:
        for rule, leading in self.rules.items():
            for instance in match_instances(rule, leading, monomial, rows, cols):
                # Inside a trace, which has no first letter, a rule can increase the order.
                if max(instance.polynomial, key=self.order_key, default=None) == monomial:
                    return instance
        return None

    def _reduce_polynomial(
        self, polynomial: Polynomial, rows: str, cols: str
    ) -> tuple[Multiples, Polynomial]:
        multiples: Multiples = []
        remainder: Polynomial = {}
        polynomial = dict(polynomial)
        while polynomial:
            self.check_deadline()
            monomial = max(polynomial, key=self.order_key)
            if instance := self._find_reducer(monomial, rows, cols):
                factor = polynomial[monomial] / instance.polynomial[monomial]
                multiples.append((factor, instance))
                subtrahend = ((other, -factor * c) for other, c in instance.polynomial.items())
                polynomial = collect_coefficients([*polynomial.items(), *subtrahend])
            else:
                remainder[monomial] = polynomial.pop(monomial)
        return multiples, remainder

    def reduce_term(self, term: Term) -> dict[tuple[tuple[int, int], Monomial], Fraction]:
        """The coefficients of a term of the claim's shape, rewritten with the current rules."""
        return {
            (block, monomial): coefficient
            for block, polynomial in split_blocks(term).items()
            for monomial, coefficient in self._reduce_polynomial(
                polynomial, *self.get_block_atoms(block)
            )[1].items()
        }

    def check_deadline(self) -> None:
        """Called before each rewrite, so that a subclass can stop a long search."""

    def add_equation(self, equation: Equation) -> list[Equation]:
        """Reduce an equation, add any remainder as a rule, and return the new rules."""
        new_rules, pending = [], [equation]
        while pending:
            equation = pending.pop()
            rule = equation.subtract_multiples(
                *self._reduce_polynomial(equation.polynomial, equation.rows, equation.cols)
            )
            if not rule.polynomial:
                continue
            leading = max(rule.polynomial, key=self.order_key)
            for old_rule, old_leading in list(self.rules.items()):
                matches = match_instances(rule, leading, old_leading, old_rule.rows, old_rule.cols)
                if any(
                    max(i.polynomial, key=self.order_key, default=None) == old_leading
                    for i in matches
                ):
                    del self.rules[old_rule]
                    pending.append(old_rule)
            self.rules[rule] = leading
            new_rules.append(rule)
        return new_rules

    def _enqueue_monomials(self, polynomial: Polynomial, rows: str, cols: str) -> None:
        for monomial in polynomial:
            if (monomial, rows, cols) not in self._visited:
                self._visited.add((monomial, rows, cols))
                self._frontier.append((monomial, rows, cols))

    def _generate_alternatives(self) -> Iterator[Equation]:
        """Other instances of the equations near the goal, since the rules may not be confluent."""
        while self._frontier:
            target, rows, cols = self._frontier.popleft()
            for equation in dict.fromkeys([*self.equations, *self.rules]):
                max_weight = max(map(self.get_weight, equation.polynomial))
                for pattern in equation.polynomial:
                    if self.get_weight(pattern) == max_weight > 0:
                        for instance in match_instances(equation, pattern, target, rows, cols):
                            self._enqueue_monomials(instance.polynomial, rows, cols)
                            yield instance

    def generate_candidates(self) -> Iterator[Equation]:
        """Consequences of the reasons to add as rules, in order."""
        return islice(self._generate_alternatives(), _MAX_ALTERNATIVES_PER_STEP)

    def search_proof(self) -> Theorem | None:
        for equation in self.equations:
            self.add_equation(equation)
        if self._reduce_goal() or any(
            self.add_equation(e) and self._reduce_goal() for e in self.generate_candidates()
        ):
            return self._build_theorem()
        return None

    def _reduce_goal(self) -> bool:
        """Rewrite the goal with the current rules, and return whether it is zero."""
        for block, polynomial in self.goal.items():
            multiples, self.goal[block] = self._reduce_polynomial(
                polynomial, *self.get_block_atoms(block)
            )
            self.multiples[block] += multiples
            self._enqueue_monomials(self.goal[block], *self.get_block_atoms(block))
        return not any(self.goal.values())

    def _build_theorem(self) -> Theorem:
        rows, cols = self.claim.left.shape
        premises = [
            apply_to_sides(
                partial(embed_block, rows=rows, cols=cols, i=i, j=j),
                equation.prove_multiple(factor),
            )
            for (i, j), multiples in self.multiples.items()
            for factor, equation in multiples
        ]
        return rules.add(self.claim, *self.inequalities, *premises)

    def format_remainder(self) -> str:
        rows, cols = self.claim.left.shape
        return "; ".join(
            text(self.alphabet.build_polynomial(polynomial, rows[i], cols[j]))
            + (f" in block ({i + 1}, {j + 1})" if rows[1:] or cols[1:] else "")
            for (i, j), polynomial in self.goal.items()
            if polynomial
        )


def _rewrite_claim(claim: Claim, reasons: Sequence[Theorem]) -> Theorem:
    for reason in reasons:
        shape = reason.claim.left.shape
        if reason.claim.relation != "=" and shape != claim.left.shape:
            raise Refused(
                f"the reason {text(reason.claim)} is {format_shape(shape)}, "
                f"but the step is {format_shape(claim.left.shape)}"
            )
    rewriter = Rewriter(claim, reasons)
    if theorem := rewriter.search_proof():
        return theorem
    raise Refused(f"left over: {rewriter.format_remainder()}")


def _combine_reasons(claim: Claim, reasons: Sequence[Theorem]) -> Theorem | None:
    """Prove an inequality from multiples and products of the reasons, modulo their equations."""
    equations = [reason for reason in reasons if reason.claim.relation == "="]
    rewriter = Rewriter(claim, equations)
    for equation in rewriter.equations:
        rewriter.add_equation(equation)
    inequalities = [reason for reason in reasons if reason.claim.relation in INEQUALITIES]
    multiples = combine_inequalities(claim, inequalities, rewriter.reduce_term)
    return None if multiples is None else Rewriter(claim, equations + multiples).search_proof()


def justify_claim(claim: Claim, reasons: Sequence[Theorem]) -> Theorem:
    """Prove a claim that follows directly from the reasons, or raise with the remainder."""
    try:
        return _rewrite_claim(claim, reasons)
    except Refused:
        if claim.relation in INEQUALITIES and (theorem := _combine_reasons(claim, reasons)):
            return theorem
        raise
