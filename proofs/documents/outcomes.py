"""Judges one relation under the facts of a scope, and guards against false alarms."""

from dataclasses import dataclass

from proofs.claims.decision import Decision, decide_claim
from proofs.claims.expressions import (
    Expression,
    Relation,
    UnsupportedError,
    list_names,
)
from proofs.claims.formatting import format_relation
from proofs.claims.judge import Effort
from proofs.claims.shapes import IllShapedError
from proofs.documents.report import Status
from proofs.documents.scope import MAX_FACT_COUNT, Scope

EFFORT = Effort(
    instance_step_count=150_000, proof_step_count=100_000, test_count=10, is_minimal=True
)


@dataclass(frozen=True)
class Outcome:
    status: Status
    message: str = ""
    assumptions: tuple[str, ...] = ()
    decision: Decision | None = None
    is_declared: bool = False

    @property
    def is_accepted(self) -> bool:
        return self.status in ("proved", "tested")


def _describe_shape_error(
    error: IllShapedError, claim: Relation, facts: list[Relation], scope: Scope
) -> Outcome:
    if not error.is_declared:
        return Outcome("unknown", f"declare the shapes; as inferred, {error}")
    if names := scope.ambiguous_names & set(list_names(claim, *facts)):
        return Outcome("unknown", f"{min(names)} was given several shapes; with the last, {error}")
    return Outcome("ill-shaped", str(error))


def judge_relation(
    claim: Relation,
    scope: Scope,
    neighbors: tuple[Expression, ...] = (),
    extra: tuple[Relation, ...] = (),
    effort: Effort = EFFORT,
) -> Outcome:
    """The status under the facts in force and `extra`. "refuted" still needs `conditions`."""
    facts = scope.select_facts(list_names(claim), extra)
    if len(facts) > MAX_FACT_COUNT:
        return Outcome("unknown", f"more than {MAX_FACT_COUNT} assumptions are about this step")
    if unsatisfied := next(filter(scope.unsatisfied.__contains__, facts), None):
        return Outcome(
            "unknown", f"no exact instance of the given {format_relation(unsatisfied)} was found"
        )
    try:
        decision = decide_claim(claim, facts, scope.make_context(*neighbors), effort)
    except UnsupportedError as error:
        return Outcome("unsupported", str(error))
    except IllShapedError as error:
        return _describe_shape_error(error, claim, facts, scope)
    status, assumptions = decision.judgement.status, tuple(decision.list_assumptions())
    if decision.is_accepted and (collapses := decision.reading.collapses):
        message = f"the sides have equal shapes only if {' and '.join(collapses)}"
        return Outcome("conditional", message, (*assumptions, *collapses), decision)
    return Outcome(
        status,
        decision.format_counterexample() or decision.judgement.message,
        assumptions,
        decision,
    )
