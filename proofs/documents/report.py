"""The verdicts on a document, as data, as text and as JSON."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, get_args

type Status = Literal[
    "proved", "tested", "assumed", "conditional", "refuted", "ill-shaped", "unknown", "unsupported"
]


@dataclass(frozen=True)
class CheckedStep:
    """One relation in a document, and its verdict.

    Attributes
    ----------
    file : str
    line : int
        The line of the relation sign, from 1. In a notebook, it counts within the cell.
    cell : int or None
        The notebook cell, from 1.
    latex : str
        The step as it was written.
    reading : str
        The step as it was understood, or "" if it was not parsed.
    status : str
        proved, tested, assumed, conditional, refuted, ill-shaped, unknown or unsupported.
    assumptions : tuple of str
        The hypotheses and side conditions that the status depends on.
    message : str
        The counterexample, the conflicting sizes, the missing assumption or the construct.
    is_declared : bool
        Whether an assumed step is a definition or a stated hypothesis.
    """

    file: str
    line: int
    cell: int | None
    latex: str
    reading: str
    status: Status
    assumptions: tuple[str, ...] = ()
    message: str = ""
    is_declared: bool = False

    def is_failure(self, strict: bool) -> bool:
        if strict:
            return not (self.status == "proved" or self.is_declared)
        return self.status in ("refuted", "ill-shaped")

    def __str__(self) -> str:
        cell = f"cell {self.cell}:" if self.cell else ""
        lines = [
            f"{self.file}:{cell}{self.line}: {self.status}: {self.reading or self.latex}",
            self.message,
        ]
        lines.append(f"assuming {'; '.join(self.assumptions)}" if self.assumptions else "")
        # A document's control characters must not reach a terminal.
        return "\n    ".join(
            "".join(c if c.isprintable() else "\ufffd" for c in line) for line in lines if line
        )


@dataclass(frozen=True)
class DocumentReport:
    """The result of `check_document`. It is true in an ``if`` when `ok` is, and prints as text.

    Attributes
    ----------
    steps : tuple of CheckedStep
    strict : bool
        Whether every step must be proved or declared.
    """

    steps: tuple[CheckedStep, ...]
    strict: bool = False

    @property
    def failures(self) -> tuple[CheckedStep, ...]:
        """The refuted and ill-shaped steps or, if `strict`, all that are not proved or declared."""
        return tuple(step for step in self.steps if step.is_failure(self.strict))

    @property
    def ok(self) -> bool:
        """Whether no step fails. If `strict`, there must also be a step."""
        return not self.failures and bool(self.steps or not self.strict)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        counts = Counter(step.status for step in self.steps)
        summary = ", ".join(f"{counts[status]} {status}" for status in get_args(Status.__value__))
        total = f"{len(self.steps)} step{'s' * (len(self.steps) != 1)}"
        return "\n".join(
            [
                *map(str, self.steps),
                f"{total}: {summary}"
                if self.steps
                else "No steps were found, so nothing was checked.",
            ]
        )

    def to_dict(self) -> dict[str, object]:
        """What ``--json`` prints."""
        keys = ("file", "cell", "line", "latex", "reading", "status", "assumptions", "message")
        steps = [
            {key: getattr(s, key) for key in keys if key != "cell" or s.cell} for s in self.steps
        ]
        return {"ok": self.ok, "steps": steps}
