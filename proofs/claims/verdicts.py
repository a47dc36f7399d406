"""`verify`, which decides a claim written in sympy or in LaTeX."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import isfinite
from typing import Literal

import sympy
from sympy.core.assumptions import check_assumptions

from proofs.claims.decision import Decision, decide_claim
from proofs.claims.exact import Instance
from proofs.claims.expressions import Expression, Relation, UnsupportedError, make_relation
from proofs.claims.formatting import format_relation
from proofs.claims.judge import Effort
from proofs.claims.latex_input import parse_latex, parse_relations
from proofs.claims.problems import Context
from proofs.claims.shapes import IllShapedError
from proofs.claims.sizes import MAX_SIZE, SCALAR
from proofs.claims.surds import Number, Surd
from proofs.claims.sympy_input import SympyReader
from proofs.kernel import Theorem

# The step budget of each search, per unit of the parameter `seconds`.
_STEPS_PER_SECOND = 400_000
_TEST_COUNT = 200
_SIGNS = ("=", ">=", ">", "<=", "<")


@dataclass(frozen=True)
class Verdict:
    """The result of `verify`. It is true in an ``if`` only when the claim is proved.

    Attributes
    ----------
    status : {"proved", "tested", "refuted", "unknown"}
    theorem : Theorem or None
        The kernel's theorem, if proved.
    counterexample : dict or None
        If refuted, an exact value for each symbol and size. The keys are the sympy symbols, or
        names for symbols that occur only in LaTeX.
    claim : str
        The claim as it was received.
    assumptions : tuple of str
        The hypotheses and side conditions that the status depends on.
    message : str
        The counterexample, the reason for "unknown", or a note that the sides were identical.
    """

    status: Literal["proved", "tested", "refuted", "unknown"]
    theorem: Theorem | None = None
    counterexample: dict[sympy.Basic | str, sympy.Basic] | None = None
    claim: str = ""
    assumptions: tuple[str, ...] = ()
    message: str = ""

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        assumptions = f"assuming {'; '.join(self.assumptions)}" if self.assumptions else ""
        return "\n  ".join(
            filter(None, [f"{self.status}: {self.claim}", assumptions, self.message])
        )


class _InputReader(SympyReader):
    def read_side(self, value: object) -> Expression:
        return parse_latex(value) if isinstance(value, str) else self.read_expression(value)

    def read_relations(self, item: object, sign: str = "=") -> list[Relation]:
        match item:
            case str():
                return parse_relations(item, self.shapes)
            case sympy.Rel():
                sign = "=" if item.rel_op == "==" else item.rel_op
                return [make_relation(sign, *map(self.read_expression, item.args))]
            case [left, right]:
                return [make_relation(sign, self.read_side(left), self.read_side(right))]
        if isinstance(item, bool | sympy.logic.boolalg.BooleanAtom):
            raise ValueError(f"a relation arrived as {item}: sympy or Python already evaluated it")
        raise ValueError(
            f"a hypothesis is a pair (left, right), an Eq or a LaTeX string; got {item}"
        )

    def read_hypotheses(self, item: object) -> list[Relation]:
        hypotheses = self.read_relations(item)
        for hypothesis in hypotheses:
            if hypothesis.left == hypothesis.right:
                raise ValueError(
                    f"a hypothesis arrived as {format_relation(hypothesis)}: sympy simplified it. "
                    "Pass invertible=[A] for an inverse, or write the hypothesis in LaTeX"
                )
        return hypotheses


def _convert_number(value: Number) -> sympy.Basic:
    terms = value.terms.items() if isinstance(value, Surd) else [(1, value)]
    return sympy.Add(*(sympy.Rational(c) * sympy.sqrt(radicand) for radicand, c in terms))


def _convert_instance(
    instance: Instance, symbols: Iterable[Expression], reader: SympyReader
) -> dict[sympy.Basic | str, sympy.Basic]:
    values = {
        name: sympy.Integer(size) for name, size in instance.sizes.items() if name[0].isalpha()
    }
    for symbol in symbols:
        array = instance.evaluate(symbol)
        matrix = sympy.ImmutableMatrix(*array.shape, list(map(_convert_number, array.flat)))
        is_matrix = symbol.shape != SCALAR or isinstance(
            reader.symbols.get(symbol.label), sympy.MatrixSymbol
        )
        values[symbol.label] = matrix if is_matrix else matrix[0, 0]
    return {reader.symbols.get(name, name): value for name, value in values.items()}


def _satisfies_symbol_assumptions(instance: Instance, reader: SympyReader) -> bool:
    """Check assumptions such as integer=True, which are not hypotheses."""
    for name, symbol in reader.symbols.items():
        if not symbol.is_Matrix:
            is_size = name in instance.sizes
            if is_size or name in instance.values or name in instance.definitions:
                value = (
                    instance.sizes[name]
                    if is_size
                    else instance.evaluate(Expression("symbol", label=name))[0, 0]
                )
                if not check_assumptions(_convert_number(value), symbol):
                    return False
    return True


def _make_verdict(claim: Relation, decision: Decision, reader: SympyReader) -> Verdict:
    judgement = decision.judgement
    assumptions = (*decision.list_assumptions(), *decision.reading.collapses)
    verdict = Verdict(
        judgement.status, None, None, format_relation(claim), assumptions, judgement.message
    )
    if judgement.proof:
        note = "the sides were already identical when they arrived" * (claim.left == claim.right)
        return replace(verdict, theorem=judgement.proof.theorem, message=note)
    if judgement.instance is None:
        return verdict
    ambiguities = list(decision.ambiguities)
    if any(map(str.isdigit, judgement.instance.sizes)):
        ambiguities.append(f"instances have at most {MAX_SIZE} rows and columns")
    if ambiguities:
        return replace(
            verdict, status="unknown", message=f"false on an instance, but {ambiguities[0]}"
        )
    values = _convert_instance(
        judgement.instance, decision.reading.problem.list_nodes("symbol"), reader
    )
    return replace(verdict, counterexample=values, message=decision.format_counterexample())


def verify(
    lhs: object,
    rhs: object = None,
    given: Iterable[object] = (),
    *,
    relation: str = "=",
    invertible: Iterable[object] = (),
    seconds: float = 1.5,
) -> Verdict:
    r"""Decide a claim for all sizes and all real values that satisfy the hypotheses.

    A claim with an inverse is about wherever that inverse exists, and is proved only if it exists
    somewhere.

    Parameters
    ----------
    lhs, rhs : sympy expression, number or LaTeX string
        The sides. Without `rhs`, `lhs` is the whole claim: a sympy relation or a LaTeX string.
    given : iterable
        Hypotheses: pairs (left, right), sympy relations, or LaTeX strings, which may also
        declare shapes.
    relation : {"=", ">=", ">", "<=", "<"}
        The relation between `lhs` and `rhs`. Matrices are compared in the Loewner order.
    invertible : iterable
        Matrices that are assumed to be invertible.
    seconds : float
        Scales the step budget of the searches. The clock is never read, so the verdict does not
        depend on the machine.

    Returns
    -------
    Verdict

    Raises
    ------
    ValueError
        If an expression is ill-shaped or unsupported, or a hypothesis arrives trivial.

    Examples
    --------
    >>> given = [r"W \in \mathbb{R}^{n \times k}", "W^T W = I"]
    >>> verify(r"\operatorname{tr}(W W^T) = k", given=given).status
    'proved'
    """
    if not (seconds > 0 and isfinite(seconds)):
        raise ValueError(f"seconds must be positive and finite; got {seconds}")
    if relation not in _SIGNS:
        raise ValueError(f"relation must be one of {', '.join(_SIGNS)}; got {relation!r}")
    step_count = int(seconds * _STEPS_PER_SECOND)
    reader = _InputReader()
    try:
        claims = reader.read_relations(lhs if rhs is None else (lhs, rhs), relation)
        if len(claims) != 1:
            raise ValueError(f"a claim is one relation; {lhs!r} has {len(claims)}")
        items = [given] if isinstance(given, str) else given
        hypotheses = [hypothesis for item in items for hypothesis in reader.read_hypotheses(item)]
        hypotheses += [Relation("invertible", reader.read_side(item)) for item in invertible]
        decision = decide_claim(
            claims[0],
            hypotheses + reader.list_sign_hypotheses(),
            Context(reader.shapes, is_literal=bool(reader.symbols)),
            Effort(step_count, step_count, _TEST_COUNT),
            lambda instance: _satisfies_symbol_assumptions(instance, reader),
        )
    except UnsupportedError as error:
        raise ValueError(f"not supported: {error}") from None
    except IllShapedError as error:
        raise ValueError(f"ill-shaped: {error}") from None
    return _make_verdict(claims[0], decision, reader)
