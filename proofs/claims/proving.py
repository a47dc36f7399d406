"""The search for a kernel proof of a problem's claim. Untrusted: the kernel checks each result."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from proofs.claims.budget import Budget
from proofs.claims.completion import is_too_large, search_completion
from proofs.claims.expressions import Problem, Relation
from proofs.claims.translation import Translation
from proofs.kernel import SCALAR, ShapeError, Theorem, normalize_term, rules
from proofs.notation import Claim, Term, equals, find_terms, identity, invertible

_MAX_SUBSET_COUNT = 8


class KernelProof(NamedTuple):
    theorem: Theorem
    hypotheses: list[Relation]  # Those of the problem that the theorem uses.


def _list_factors(term: Term) -> list[Term]:
    return [f for arg in term.args for f in _list_factors(arg)] if term.op == "product" else [term]


def _is_same(a: Term, b: Term) -> bool:
    return a.shape == b.shape and normalize_term(a) == normalize_term(b)


def _prove_nonnegative(term: Term, inequalities: Sequence[Theorem]) -> Theorem | None:
    """An inequality whose difference is `term`, found from the structure of `term`."""
    for theorem in inequalities:
        if _is_same(theorem.claim.difference, term):
            return theorem
    if term.op == "identity":
        return rules.square(term)
    coefficients = normalize_term(term)
    if term.shape == SCALAR and len(coefficients) == 1:
        constant = coefficients.get((0, 0, ((), ())), 0)
        if constant > 0:
            return rules.positive(constant, term.shape[0])
    if term.op == "trace" and (inner := _prove_nonnegative(term.args[0], inequalities)):
        return rules.trace(rules.add(term.args[0] >= 0, inner))
    if term.op in ("sum", "scale"):
        parts = [p for arg in term.args if (p := _prove_nonnegative(arg, inequalities))]
        if len(parts) == len(term.args):
            return rules.scale(*parts) if term.op == "scale" else rules.add(term >= 0, *parts)
    if term.op == "product" and _is_same(term.args[0].T, term.args[1]):
        return rules.square(term.args[1])
    factors = _list_factors(term) if term.op != "scale" else list(term.args)
    if len(factors) > 1 and _is_same(factors[0].T, factors[-1]):
        middle = identity(factors[-1].shape[0])
        for factor in factors[1:-1]:
            middle = factor if middle.op == "identity" else middle @ factor
        if inner := _prove_nonnegative(middle, inequalities):
            return rules.sandwich(rules.add(middle >= 0, inner), factors[0])
    return None


def _list_summands(term: Term, is_negated: bool = False) -> Iterator[Term]:
    """The summands with a positive sign."""
    if term.op == "sum":
        for arg in term.args:
            yield from _list_summands(arg, is_negated)
    elif term.op == "scale" and term.args[0].label == "-1":
        yield from _list_summands(term.args[1], not is_negated)
    elif not is_negated:
        yield term


def _generate_strategies(claim: Claim, hypotheses: Sequence[Theorem]) -> Iterator[list[Theorem]]:
    """Sets of inequalities whose sum may be the inequality `claim`."""
    inequalities = [h for h in hypotheses if h.claim.relation != "="]
    summands = dict.fromkeys([claim.difference, *_list_summands(claim.difference)])
    candidates = [p for term in summands if (p := _prove_nonnegative(term, inequalities))]
    candidates += [h for h in inequalities if h.claim.left.shape == claim.left.shape]
    sizes = sorted(range(len(candidates) + 1), key=lambda size: min(size, len(candidates) - size))
    subsets = (list(subset) for size in sizes for subset in combinations(candidates, size))
    if claim.relation == ">":
        subsets = (s for s in islice(subsets, 1000) if any(p.claim.relation == ">" for p in s))
    return islice(subsets, _MAX_SUBSET_COUNT)


def _prove_by_norm(claim: Claim, equations: Sequence[Theorem], budget: Budget) -> Theorem | None:
    """Derive D = 0 from DᵀD = 0."""
    (axiom,) = rules.axiom("norm")
    difference, pattern = claim.difference, axiom.claim.left
    gram = search_completion(equals(difference.T @ difference, 0), equations, budget)
    if gram is None:
        return None
    sizes = {size[0]: value for size, value in zip(pattern.shape, difference.shape, strict=True)}
    return rules.add(
        claim, rules.discharge(rules.instantiate(axiom, {pattern: difference}, sizes), gram)
    )


def _prove_by_substitution(claim: Claim, equations: Sequence[Theorem]) -> Theorem | None:
    """Substitute each definition and compare normal forms."""
    difference, premises = claim.difference, []
    for equation in [*reversed(equations)] * 2:  # A definition may precede those that it uses.
        symbol = equation.claim.left
        if symbol in find_terms("variable", [equals(difference, 0)]):
            premises.append(rules.congruence(equation, difference, symbol))
            difference = premises[-1].claim.right
            if is_too_large([equals(difference, 0)]):
                return None
    return None if normalize_term(difference) else rules.add(claim, *premises)


def _prove_claim(claim: Claim, hypotheses: list[Claim], step_count: int) -> Theorem | None:
    if is_too_large([claim, *hypotheses]):
        return None
    if claim.relation != ">" and not normalize_term(claim.difference):
        return rules.add(claim)
    assumed = [rules.assume(hypothesis) for hypothesis in hypotheses]
    equations = [theorem for theorem in assumed if theorem.claim.relation == "="]
    if claim.relation != "=":
        attempts = (
            search_completion(claim, equations + subset, Budget(step_count // _MAX_SUBSET_COUNT))
            for subset in _generate_strategies(claim, assumed)
        )
        return next(filter(None, attempts), None)
    theorem = _prove_by_substitution(claim, equations) or search_completion(
        claim, equations, Budget(step_count)
    )
    if theorem or not equations or is_too_large([claim.difference.T @ claim.difference >= 0]):
        return theorem
    return _prove_by_norm(claim, equations, Budget(step_count // 4))


def search_proof(problem: Problem, step_count: int) -> KernelProof | None:
    """Prove the claim for all sizes or, failing that, entry by entry at its constant sizes."""
    if problem.claim is None or problem.claim.op not in ("=", ">=", ">"):
        return None
    has_constant_size = any(size.constant > 1 for node in problem.walk() for size in node.shape)
    for expands_constants in (False, True)[: 1 + has_constant_size]:
        try:
            translation = Translation(problem, expands_constants)
            claim = translation.translate_relation(problem.claim)
            sources = {
                consequence: hypothesis
                for hypothesis in problem.hypotheses[::-1]
                for consequence in translation.generate_consequences(hypothesis)
            }
        except ShapeError:  # The kernel cannot align two partitions of one size.
            continue
        hypotheses = [c for h in problem.hypotheses for c, source in sources.items() if source is h]
        # An instance shows that these exist, and the verdict lists them as side conditions.
        inverses = map(translation.translate_expression, problem.list_inverted())
        hypotheses += [*translation.implied_claims, *map(invertible, inverses)]
        if theorem := _prove_claim(claim, list(dict.fromkeys(hypotheses)), step_count):
            used = {sources.get(hypothesis) for hypothesis in theorem.hypotheses}
            return KernelProof(theorem, [h for h in problem.hypotheses if h in used])
    return None
