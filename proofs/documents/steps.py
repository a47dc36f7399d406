"""From statements to steps, each a relation between two adjacent sides."""

import re
from dataclasses import dataclass, replace

from proofs.claims.expressions import list_names
from proofs.claims.relations import RELATION_SIGNS
from proofs.documents.statements import Role, Side, Statement


@dataclass(frozen=True)
class Step:
    """`earlier` holds the sides before `left`. `is_repetition` marks a repeated left side."""

    statement: Statement
    left: Side
    sign: str
    right: Side
    line: int
    earlier: tuple[Side, ...]
    is_last: bool
    is_repetition: bool = False

    @property
    def is_lone(self) -> bool:
        return self.is_last and not self.earlier

    def list_earlier_names(self) -> set[str]:
        """The symbols of the chain up to and including `left`."""
        return {name for side in (*self.earlier, self.left) for name in side.list_names()}


def _is_index_range(statement: Statement) -> bool:
    """As in "i = 1, …, n" and "i ≠ j", or "m << n"."""
    texts = ["".join(side.texts) for side in statement.sides]
    is_range = statement.signs == ["="] and re.search(
        r",\s*\\[lc]?dots|\.\.\.", statement.formula.source
    )
    is_order = "" in texts[1:-1] and "=" not in statement.signs
    return (
        is_order or not {"i", "j"}.isdisjoint(texts) or bool(is_range and texts[0] in tuple("klmt"))
    )


class StepBuilder:
    """Remembers the previous display, which the next one may continue."""

    def __init__(self) -> None:
        self._sides: list[Side] = []
        self._is_equation = True

    def _is_repetition(self, statement: Statement) -> bool:
        first, second = statement.sides[:2]
        is_new_value = statement.get_symbol() and second.tree and not list_names(second.tree)
        return bool(
            self._is_equation
            and self._sides[1:]
            and first.texts == self._sides[0].texts
            and statement.role in (Role.ASSERTED, Role.CITED)
            and statement.signs[0] != ":="
            and not is_new_value
            and self._sides[-1].tree
            and self._sides[-1].texts != ("0",)
        )

    def build_steps(self, statement: Statement) -> list[Step]:
        if _is_index_range(statement) or statement.signs == ["∈"]:
            return []
        sides, is_repetition = statement.sides, False
        is_continuation = bool(statement.signs and self._sides and not sides[0].texts)
        if statement.signs and statement.formula.is_display and not is_continuation:
            is_repetition = self._is_repetition(statement)
        start = 0
        if is_continuation or is_repetition:
            sides = [*self._sides[-50:], *sides[1:]]
            start = len(sides) - len(statement.sides)
            sides[0] = self._sides[0]
        is_comment = statement.prefix.strip() not in ("", "⇒") and statement.role != Role.ASSERTED
        if statement.formula.is_display and not is_comment:
            self._is_equation = set(statement.signs) <= {"=", ":="} and (
                self._is_equation or not start
            )
            self._sides = sides
        steps = [
            Step(
                statement,
                sides[i],
                sign,
                sides[i + 1],
                line,
                tuple(sides[max(0, i - 50) : i]),
                i + 2 == len(sides),
            )
            for i, (sign, line) in enumerate(
                zip(statement.signs, statement.lines, strict=True), start
            )
        ]
        if is_repetition:
            steps[0] = replace(steps[0], is_repetition=True)
        steps = [step for step in steps if step.sign != "!=" or step.right.texts == ("0",)]
        return [step for step in steps if step.sign in RELATION_SIGNS]
