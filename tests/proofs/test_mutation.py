"""Mutation testing of every step of every proof. No false mutant may be accepted."""

from contextlib import suppress

from proofs import Claim, Refused, ShapeError, Term, text
from proofs.tactics.rewriting import justify_claim
from tests.proofs.valuations import (
    TOLERANCE,
    make_unconstrained_valuation,
    make_valuation,
    parametrize_theorems,
)


def mutate_term(term):
    if term.op != "zero":
        yield -term
    if term.shape[0] == term.shape[1]:
        yield term.T
    if term.op == "product" and term.args[0].shape == term.args[1].shape[::-1]:
        yield term.args[1] @ term.args[0]
    if term.op in ("sum", "product", "scale", "transpose"):
        yield from (arg for arg in term.args if arg.shape == term.shape)
    if term.op != "named":
        for i, arg in enumerate(term.args):
            for mutant in mutate_term(arg):
                with suppress(ShapeError):
                    yield Term(term.op, (*term.args[:i], mutant, *term.args[i + 1 :]))


def mutate_claim(claim):
    for side in dict.fromkeys(mutate_term(claim.left)):
        with suppress(ShapeError):
            yield Claim(claim.relation, side, claim.right)
    for side in dict.fromkeys(mutate_term(claim.right)):
        with suppress(ShapeError):
            yield Claim(claim.relation, claim.left, side)
    if claim.relation != "=":
        yield Claim(claim.relation, claim.right, claim.left)
        yield Claim("=", claim.left, claim.right)


def is_accepted(claim, reasons):
    try:
        justify_claim(claim, [theorem for fact in reasons for theorem in fact.theorems])
    except Refused:
        return False
    return True


@parametrize_theorems
def test_justify_claim_false_mutant_is_rejected(proposition):
    valuation = make_valuation(proposition)
    unconstrained = make_unconstrained_valuation(valuation, proposition)
    false_mutants = [
        (step, claim)
        for step in proposition.steps
        for claim in mutate_claim(step.claim)
        if not (valuation if step.reasons else unconstrained).holds(claim, TOLERANCE)
    ]
    assert len(false_mutants) >= len(proposition.steps)
    assert [text(claim) for step, claim in false_mutants if is_accepted(claim, step.reasons)] == []


@parametrize_theorems
def test_justify_claim_dropped_reason_is_rejected(proposition):
    for step in proposition.steps:
        assert is_accepted(step.claim, step.reasons)
        for dropped in step.reasons:
            others = [reason for reason in step.reasons if reason is not dropped]
            assert not is_accepted(step.claim, others), text(step.claim)
