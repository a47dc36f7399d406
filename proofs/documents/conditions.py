"""Reviews a refutation: one further assumption, or a condition not understood, may explain it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from proofs.claims.expressions import (
    Expression,
    Relation,
    get_letter,
    has_op,
    list_names,
    make_symbol,
)
from proofs.claims.formatting import format_relation
from proofs.claims.indices import get_stem
from proofs.claims.judge import Effort
from proofs.claims.sizes import ONE, SCALAR, Shape
from proofs.documents.outcomes import Outcome, judge_relation
from proofs.documents.properties import MATRIX_PROPERTIES, VECTOR_PROPERTIES
from proofs.documents.scope import Fact, Scope

_TRIAL_EFFORT = Effort(60_000, 10_000, test_count=8, is_minimal=True)
_MAX_TRIAL_COUNT = 12
# The letters for which each assumption is standard.
_STANDARD_LETTERS = {
    "orthonormal columns": "QUVW",
    "orthogonal": "QUVWPRO",
    "diagonal": "DSΣΛ",
    "idempotent": "PH",
    "orthogonal projection": "PH",
}


def _generate_standard_assumptions(
    name: str, shape: Shape, claim: Relation
) -> Iterator[tuple[str, list[Relation]]]:
    symbol, letter = make_symbol(name), get_letter(name)
    if shape == SCALAR and (claim.op != "=" or has_op(claim, "sqrt", "abs", "norm")):
        yield f"{name} is positive", VECTOR_PROPERTIES["positive"](symbol)
    elif shape != SCALAR and shape[1] == ONE and letter in "uvwq":
        yield f"{name} is a unit vector", VECTOR_PROPERTIES["unit vector"](symbol)
    elif ONE not in shape:
        words = [word for word, letters in _STANDARD_LETTERS.items() if letter in letters]
        if shape[0] == shape[1] and letter not in "XYUVQ":  # Those name data and bases.
            words = ["symmetric", *words, "positive semidefinite"]
        for word in words:
            verb = "has" if "columns" in word else "is an" if "projection" in word else "is"
            yield f"{name} {verb} {word}", MATRIX_PROPERTIES[word](symbol)


def _find_factorization(claim: Relation, scope: Scope, neighbors: tuple[Expression, ...]) -> str:
    """The usual properties of the factors in UΣVᵀ or QΛQᵀ, if none is stated and `claim` holds."""
    facts = scope.select_facts(list_names(claim))
    stated_names = list_names(*(fact for fact in facts if not fact.get_definition()))
    words = {
        name: "orthogonal" if name in "UVQ" else "diagonal"
        for name in list_names(claim, *facts)
        if name in tuple("UVQΣΛ") and name not in stated_names
    }
    extra = tuple(r for n, word in words.items() for r in MATRIX_PROPERTIES[word](make_symbol(n)))
    if len(set(words.values())) > 1 and judge_relation(claim, scope, neighbors, extra).is_accepted:
        return " and ".join(f"{name} is {word}" for name, word in words.items())
    return ""


def _restore_facts(scope: Scope, facts: list[Fact]) -> Scope:
    """The scope with retired `facts`, in place of any newer definitions of their symbols."""
    names = [name for fact in facts for name in fact.names if fact.defines(name)]
    kept = [fact for fact in scope.facts if not any(map(fact.defines, names))]
    return replace(scope, facts=kept + facts)


def _find_condition(
    claim: Relation, shapes: dict[str, Shape], scope: Scope, neighbors: tuple[Expression, ...]
) -> str:
    """An earlier assumption, or a standard one, under which `claim` holds."""
    retired = [fact for fact in scope.retired if not fact.names.isdisjoint(shapes)]
    groups = [[fact] for fact in retired[: -_MAX_TRIAL_COUNT // 2 : -1]] + [retired] * (
        len(retired) > 1
    )
    for group in groups:
        if judge_relation(
            claim, _restore_facts(scope, group), neighbors, (), _TRIAL_EFFORT
        ).is_accepted:
            return " and ".join(format_relation(fact.relation) for fact in group)
    assumptions = (
        assumption
        for name, shape in shapes.items()
        if not scope.get_definition(name)
        for assumption in _generate_standard_assumptions(name, shape, claim)
    )
    for text, relations in islice(assumptions, _MAX_TRIAL_COUNT):
        if judge_relation(claim, scope, neighbors, tuple(relations), _TRIAL_EFFORT).is_accepted:
            return text
    return _find_factorization(claim, scope, neighbors)


def review_refutation(
    claim: Relation, outcome: Outcome, scope: Scope, neighbors: tuple[Expression, ...], doubt: str
) -> Outcome:
    """`outcome`, or "conditional" or "unknown" in place of "refuted". `doubt` is about the step."""
    decision = outcome.decision
    if outcome.status != "refuted" or decision is None:
        return outcome
    symbols = decision.judgement.problem.list_nodes("symbol")
    shapes = {symbol.label: symbol.shape for symbol in symbols}
    is_strict_bound = claim.op == ">" and shapes
    if is_strict_bound and judge_relation(replace(claim, op=">="), scope, neighbors).is_accepted:
        condition = "equality is excluded, as by nonzero vectors or full rank"
    else:
        # If only this step makes a matrix square, its symmetry would be a second assumption.
        specializations = decision.reading.specializations
        candidates = {n: s for n, s in shapes.items() if f"{n} is square" not in specializations}
        condition = _find_condition(claim, candidates, scope, neighbors)
    if condition:
        message = f"true if {condition}; otherwise, {outcome.message}"
        return Outcome("conditional", message, (*outcome.assumptions, condition))
    names = {*shapes, *list_names(claim)}
    stems = {get_stem(name) for name in names if "_" in name}
    doubts = [
        text
        for name, text in scope.doubts.items()
        if name in names or ("_" in name and get_stem(name) in stems)
    ]
    if reason := doubt or next(iter(doubts + decision.ambiguities), ""):
        return replace(outcome, status="unknown", message=f"false as read, but {reason}")
    return outcome
