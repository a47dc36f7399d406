"""The search for a proof: Buchberger's completion, in letters that do not commute. Untrusted.

Where two rules overlap, the two results are equal, which may be a new rule. This need not end.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import count
from math import prod

from proofs.claims.budget import Budget, BudgetExhaustedError
from proofs.kernel import UNIT, Monomial, Theorem, rules, transpose_word
from proofs.notation import OPAQUE_OPS, Claim, Term, list_subterms
from proofs.tactics.equations import Equation
from proofs.tactics.rewriting import Rewriter, justify_claim, match_instances, subtract_multiset

# Expanding a term cannot be interrupted, so one with more letters than this is not tried.
_MAX_LETTER_COUNT = 20_000
# A rewrite matches each rule against a monomial, which costs several arithmetic operations.
_STEPS_PER_RULE = 8


def is_too_large(claims: list[Claim]) -> bool:
    """Whether a normal form could exceed _MAX_LETTER_COUNT letters."""
    monomial_counts: dict[Term, int] = {}
    word_lengths: dict[Term, int] = {}
    for term in list_subterms(claims):
        if term.op in OPAQUE_OPS or not term.args:
            monomial_counts[term], word_lengths[term] = max(1, prod(map(len, term.shape))), 1
        elif term.op in ("product", "scale"):
            # Only blocks with equal inner indices are multiplied.
            inner_count = len(term.args[0].shape[1]) or 1
            monomial_counts[term] = -(-prod(monomial_counts[a] for a in term.args) // inner_count)
            word_lengths[term] = sum(word_lengths[arg] for arg in term.args)
        else:
            monomial_counts[term] = sum(monomial_counts[arg] for arg in term.args)
            word_lengths[term] = max(word_lengths[arg] for arg in term.args)
        if monomial_counts[term] * word_lengths[term] > _MAX_LETTER_COUNT:
            return True
    return False


def _reverse_product(equation: Theorem) -> Iterator[Theorem]:
    """AB = I gives BA = I when both are square."""
    claim = equation.claim
    if claim.relation != "=":
        return
    for side, other in ((claim.left, claim.right), (claim.right, claim.left)):
        if side.op == "product" and other.op == "identity" and side.args[0].shape == other.shape:
            (axiom,) = rules.axiom("inverse")
            b, a = axiom.claim.left.args
            values = dict(zip((a, b), side.args, strict=True))
            theorem = rules.instantiate(axiom, values, {"n": other.shape[0]})
            (hypothesis,) = theorem.hypotheses
            yield rules.discharge(theorem, justify_claim(hypothesis, [equation]))


def _generate_overlaps(
    rule: Equation, leading: Monomial, other: Equation, other_leading: Monomial
) -> Iterator[Equation]:
    """The least multiples of a rule whose leading monomial also contains the other rule's."""
    (scalars, word), (other_scalars, other_word) = leading, other_leading
    missing = subtract_multiset(other_scalars, scalars)
    if len(missing) < len(other_scalars):
        if rule.rows == rule.cols == UNIT:
            yield rule.multiply_trace(missing, other_word, other.rows, other.cols)
        else:
            yield rule.multiply_by(missing)
    subwords = [(other_word, missing)] + [
        (oriented_word, subtract_multiset(subtract_multiset(other_scalars, (trace_word,)), scalars))
        for trace_word in other_scalars
        if trace_word[0].rows == UNIT
        for oriented_word in (trace_word, transpose_word(trace_word))
    ]
    for subword, extra in subwords:
        for overlap_length in range(1, min(len(word), len(subword)) + 1):
            if word[-overlap_length:] == subword[:overlap_length]:
                yield rule.multiply_by(extra, right=subword[overlap_length:])
            if word[:overlap_length] == subword[-overlap_length:]:
                yield rule.multiply_by(extra, left=subword[:-overlap_length])


class _Completion(Rewriter):
    def __init__(self, claim: Claim, reasons: Sequence[Theorem], budget: Budget) -> None:
        super().__init__(claim, reasons)
        self._budget = budget
        self._queue: list[tuple[int, int, Equation]] = []
        self._insertion_order = count()
        self._has_scalars = any(scalars for goal in self.goal.values() for scalars, _ in goal)

    def check_deadline(self) -> None:
        self._budget.consume(_STEPS_PER_RULE * (2 + len(self.rules)))

    def _generate_consequences(self, rule: Equation, leading: Monomial) -> Iterator[Equation]:
        for other, other_leading in self.rules.items():
            yield from _generate_overlaps(rule, leading, other, other_leading)
            yield from _generate_overlaps(other, other_leading, rule, leading)
        if self._has_scalars:  # Overlaps of words say too little about traces.
            if rule.rows == rule.cols != UNIT:
                yield rule.multiply_trace((), (), UNIT, UNIT)
            for block_index, goal in self.goal.items():
                for pattern in filter(self.get_weight, rule.polynomial):
                    for target in goal:
                        yield from match_instances(
                            rule, pattern, target, *self.get_block_atoms(block_index)
                        )

    def add_equation(self, equation: Equation) -> list[Equation]:
        new_rules = super().add_equation(equation)
        for rule in filter(self.rules.__contains__, new_rules):
            for candidate in self._generate_consequences(rule, self.rules[rule]):
                self.check_deadline()
                if candidate.polynomial:
                    weight = max(map(self.get_weight, candidate.polynomial))
                    heapq.heappush(self._queue, (weight, next(self._insertion_order), candidate))
        return new_rules

    def generate_candidates(self) -> Iterator[Equation]:
        """The consequence of least weight, and each other way to rewrite its leading monomial."""
        yield from super().generate_candidates()
        while self._queue:
            *_, candidate = heapq.heappop(self._queue)
            yield candidate
            target = max(candidate.polynomial, key=self.order_key)
            for rule, leading in list(self.rules.items()):
                yield from match_instances(rule, leading, target, candidate.rows, candidate.cols)


def search_completion(claim: Claim, reasons: Sequence[Theorem], budget: Budget) -> Theorem | None:
    """A theorem that derives `claim` from `reasons`, if one is found within `budget`."""
    reversed_products = [theorem for reason in reasons for theorem in _reverse_product(reason)]
    try:
        return _Completion(claim, [*reasons, *reversed_products], budget).search_proof()
    except BudgetExhaustedError, RecursionError:
        return None
