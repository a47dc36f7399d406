"""Decides a claim that is given as syntax trees, trying each reading of ambiguous notation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from proofs.claims.exact import Instance
from proofs.claims.expressions import Expression, Relation, UnsupportedError, has_op
from proofs.claims.formatting import format_expression, format_relation
from proofs.claims.indices import find_related_names, generate_index_readings
from proofs.claims.judge import Effort, Judgement, judge_problem
from proofs.claims.problems import Context, Reading, read_problem
from proofs.claims.shapes import IllShapedError
from proofs.claims.sizes import MAX_SIZE, SCALAR
from proofs.evaluation import Array


@dataclass(frozen=True)
class Decision:
    """A judgement of one reading. A counterexample is inconclusive if there are `ambiguities`."""

    judgement: Judgement
    reading: Reading
    ambiguities: list[str]

    @property
    def is_accepted(self) -> bool:
        return self.judgement.status in ("proved", "tested")

    def list_assumptions(self) -> list[str]:
        """The hypotheses that the verdict depends on, then its side conditions."""
        problem, proof = self.judgement.problem, self.judgement.proof
        hypotheses = proof.hypotheses if proof else problem.hypotheses
        texts = [format_relation(self.reading.sources[h]) for h in hypotheses]
        for operand in replace(problem, hypotheses=tuple(hypotheses)).list_inverted():
            if has_op(operand, "symbol", "identity"):
                condition = "≠ 0" if operand.shape == SCALAR else "is invertible"
                texts.append(f"{format_expression(operand)} {condition}")
        return list(dict.fromkeys(texts + self.reading.specializations))

    def format_counterexample(self) -> str:
        instance, problem = self.judgement.instance, self.judgement.problem
        if instance is None or problem.claim is None:
            return ""
        sizes = [f"{name} = {value}" for name, value in instance.sizes.items() if name.isalpha()]
        sizes += [
            f"{value} in place of {name}"
            for name, value in instance.sizes.items()
            if name.isdigit()
        ]
        sizes += [
            f"{name} = {value}"
            for name, value in instance.indices.items()
            if name not in {node.label for node in problem.list_nodes("summation")}
        ]
        symbols = problem.list_nodes("symbol")
        values = [f"{s.label} = {_format_array(instance.evaluate(s))}" for s in symbols]
        sides = [
            _format_array(instance.evaluate(s)) for s in (problem.claim.left, problem.claim.right)
        ]
        prefix = f"with {', '.join(sizes + values)}, " if sizes or values else ""
        return f"{prefix}the sides are {sides[0]} and {sides[1]}"


def _format_array(array: Array) -> str:
    text = "; ".join(", ".join(map(str, row)) for row in array)
    return text if array.size == 1 else f"[{text}]"


def _transpose_derivatives(node: Expression) -> Expression:
    node = node.map_args(_transpose_derivatives)
    return replace(node, label="∂ᵀ") if node.op == "gradient" and node.label == "∂" else node


def _generate_decisions(
    claim: Relation,
    hypotheses: Sequence[Relation],
    context: Context,
    judge: Callable[[Reading], Judgement],
) -> Iterator[Decision | ValueError]:
    if context.is_literal:
        reading = read_problem(claim, hypotheses, context)
        yield Decision(judge(reading), reading, [])
        return
    has_indices = has_op(claim, "entry", "summation")
    for layout in dict.fromkeys([claim, claim.map_sides(_transpose_derivatives)]):
        for arguments in generate_index_readings(layout, hypotheses, context):
            try:
                reading = read_problem(*arguments)
            except (IllShapedError, UnsupportedError) as error:
                yield error
                continue
            ambiguities = reading.ambiguities + find_related_names(*arguments)
            if arguments[0] != layout and not has_indices:
                ambiguities.append("a subscript may be an index or part of a name")
            names = (
                name for node in reading.problem.walk() for s in node.shape for name in s.names
            )
            if any(map(str.isdigit, names)) and any(
                node.label.isdigit() and int(node.label) > MAX_SIZE
                for node in reading.problem.list_nodes("number")
            ):
                ambiguities.append(f"instances have at most {MAX_SIZE} rows and columns")
            yield Decision(judge(reading), reading, ambiguities)


def decide_claim(
    claim: Relation,
    hypotheses: Sequence[Relation],
    context: Context,
    effort: Effort,
    is_admissible: Callable[[Instance], bool] = lambda _: True,
) -> Decision:
    """The first reading that holds or, if there is none, the least doubtful one.

    Raises `IllShapedError` or `UnsupportedError` if no reading can be typed.
    """
    decisions, errors = [], []
    for result in _generate_decisions(
        claim, hypotheses, context, lambda r: judge_problem(r.problem, effort, is_admissible)
    ):
        if isinstance(result, ValueError):
            errors.append(result)
        elif result.is_accepted and not result.reading.collapses:
            return result
        else:
            decisions.append(result)
    if not decisions:
        raise errors[0]
    return min(
        decisions,
        key=lambda d: (
            bool(d.reading.collapses),
            d.judgement.status == "refuted",
            bool(d.ambiguities),
        ),
    )
