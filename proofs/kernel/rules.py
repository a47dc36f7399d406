"""The rules of inference. Nothing else constructs a `Theorem`.

The examples use these terms:

>>> from proofs.kernel import equals, identity, variable
>>> n = ("n",)
>>> A, B = variable("A", n, n), variable("B", n, n)
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from proofs.kernel import terms
from proofs.kernel.axioms import AXIOMS
from proofs.kernel.normal import normalize_term
from proofs.kernel.terms import Claim, Size, Term

__all__ = [
    "add",
    "assume",
    "axiom",
    "congruence",
    "discharge",
    "instantiate",
    "positive",
    "sandwich",
    "scale",
    "square",
    "trace",
]


class Refused(ValueError):
    """A step does not follow from its reasons."""


@dataclass(frozen=True, init=False, eq=False, repr=False, slots=True)
class Theorem:
    """The claim holds for all sizes and all real values that satisfy the hypotheses."""

    claim: Claim
    hypotheses: frozenset[Claim]
    axioms: frozenset[str]
    rule: str
    premises: tuple[Theorem, ...]

    def __new__(cls, *args: object, **kwargs: object) -> Theorem:
        raise TypeError("only the kernel's rules can construct a Theorem")


def _make_theorem(
    rule: str,
    claim: Claim,
    premises: tuple[Theorem, ...] = (),
    hypotheses: frozenset[Claim] | None = None,
    axioms: frozenset[str] = frozenset(),
) -> Theorem:
    if type(claim) is not Claim or any(type(premise) is not Theorem for premise in premises):
        raise TypeError(f"{rule} requires instances of Claim and Theorem")
    if hypotheses is None:
        hypotheses = frozenset().union(*(premise.hypotheses for premise in premises))
    axioms = axioms.union(*(premise.axioms for premise in premises))
    theorem = object.__new__(Theorem)
    values = claim, hypotheses, axioms, rule, premises
    for name, value in zip(Theorem.__match_args__, values, strict=True):
        object.__setattr__(theorem, name, value)
    return theorem


def _require_relation(theorem: Theorem, *relations: str) -> Claim:
    if theorem.claim.relation not in relations:
        raise Refused(
            f"this rule requires the relation {relations[0]!r}, not {theorem.claim.relation!r}"
        )
    return theorem.claim


def assume(claim: Claim) -> Theorem:
    """A claim follows from itself.

    >>> theorem = assume(A >= B)
    >>> theorem.claim == (A >= B), theorem.hypotheses == {A >= B}
    (True, True)
    """
    return _make_theorem("assume", claim, hypotheses=frozenset([claim]))


def axiom(name: str) -> tuple[Theorem, ...]:
    """The conclusions of an axiom, each under its hypotheses.

    >>> (theorem,) = axiom("inverse")
    >>> theorem.claim == equals(B @ A, identity(n))
    True
    >>> theorem.hypotheses == {equals(A @ B, identity(n))}
    True
    """
    _, hypotheses, statement = AXIOMS[name]
    return tuple(
        _make_theorem("axiom", claim, (), frozenset(hypotheses), frozenset([name]))
        for claim in statement
    )


def add(claim: Claim, *premises: Theorem) -> Theorem:
    """A claim holds if, in normal form, it is the sum of the premises (of none: 0 = 0).

    >>> add(A > 0, assume(A >= B), assume(B > 0)).hypotheses == {A >= B, B > 0}
    True
    >>> add(equals(A @ B, B @ A))
    Traceback (most recent call last):
    proofs.kernel.rules.Refused: the premises do not sum to the claim
    """
    premise_relations = {premise.claim.relation for premise in premises} - {"="}
    allowed_relations = {">=", ">"} if claim.relation in (">=", ">") else {claim.relation}
    if invalid_relations := premise_relations - allowed_relations:
        raise Refused(f"{claim.relation!r} does not follow from {min(invalid_relations)!r}")
    if claim.relation == ">" and ">" not in premise_relations:
        raise Refused("a strict inequality needs a strict reason")
    if normalize_term(Term("sum", (-claim.difference, *(p.claim.difference for p in premises)))):
        raise Refused("the premises do not sum to the claim")
    return _make_theorem("add", claim, premises)


def congruence(equation: Theorem, context: Term, hole: Term) -> Theorem:
    """a = b gives f(a) = f(b), where f(x) is `context` with x for the variable `hole`.

    >>> hole = variable("hole", n, n)
    >>> congruence(assume(equals(A, B)), hole.T, hole).claim == equals(A.T, B.T)
    True
    """
    claim = _require_relation(equation, "=")
    left, right = (context.substitute({hole: side}, {}) for side in (claim.left, claim.right))
    return _make_theorem("congruence", Claim("=", left, right), (equation,))


def square(b: Term) -> Theorem:
    """BᵀB ⪰ 0.

    >>> square(B).claim == (B.T @ B >= 0)
    True
    """
    return _make_theorem("square", b.T @ b >= 0)


def positive(value: int | Fraction, size: Size) -> Theorem:
    """cI ≻ 0 for a rational constant c > 0. At size 1, c > 0.

    >>> positive(2, n).claim == (2 * identity(n) > 0)
    True
    """
    constant = terms.number(value)
    if Fraction(constant.label) <= 0:
        raise Refused(f"value must be positive; got {value}")
    return _make_theorem("positive", constant * terms.identity(size) > 0)


def scale(factor: Theorem, inequality: Theorem) -> Theorem:
    """A scalar t ≥ 0 and a ⪰ c give ta ⪰ tc. Strict if both are.

    >>> t = variable("t")
    >>> theorem = scale(assume(t >= 0), assume(A > B))
    >>> theorem.claim == ((t - 0) * A >= (t - 0) * B)
    True
    """
    t, claim = (_require_relation(premise, ">=", ">") for premise in (factor, inequality))
    left, right = (Term("scale", (t.difference, side)) for side in (claim.left, claim.right))
    relation = ">" if t.relation == claim.relation == ">" else ">="
    return _make_theorem("scale", Claim(relation, left, right), (factor, inequality))


def sandwich(inequality: Theorem, b: Term) -> Theorem:
    """a ⪰ c gives BaBᵀ ⪰ BcBᵀ. Never strict: B may be zero.

    >>> sandwich(assume(A >= identity(n)), B).claim == (B @ A @ B.T >= B @ identity(n) @ B.T)
    True
    """
    claim = _require_relation(inequality, ">=")
    return _make_theorem("sandwich", b @ claim.left @ b.T >= b @ claim.right @ b.T, (inequality,))


def trace(inequality: Theorem) -> Theorem:
    """a ⪰ c gives tr a ≥ tr c. Never strict: the size may be zero.

    >>> trace(assume(A >= B)).claim == (terms.trace(A) >= terms.trace(B))
    True
    """
    claim = _require_relation(inequality, ">=")
    return _make_theorem(
        "trace", terms.trace(claim.left) >= terms.trace(claim.right), (inequality,)
    )


def instantiate(
    theorem: Theorem, values: Mapping[Term, Term], sizes: Mapping[str, Size]
) -> Theorem:
    """Replace variables and sizes, in the claim and in its hypotheses alike.

    >>> theorem = instantiate(assume(A >= 0), {A: A + B}, {})
    >>> theorem.claim == (A + B >= 0), theorem.hypotheses == {A + B >= 0}
    (True, True)
    """
    values, sizes = dict(values), dict(sizes)
    hypotheses = frozenset(claim.substitute(values, sizes) for claim in theorem.hypotheses)
    return _make_theorem(
        "instantiate", theorem.claim.substitute(values, sizes), (theorem,), hypotheses
    )


def discharge(theorem: Theorem, proof: Theorem) -> Theorem:
    """Replace a hypothesis by the hypotheses of its proof.

    >>> discharge(trace(assume(B.T @ B >= 0)), square(B)).hypotheses
    frozenset()
    """
    hypotheses = theorem.hypotheses - {proof.claim} | proof.hypotheses
    return _make_theorem("discharge", theorem.claim, (theorem, proof), hypotheses)
