"""The result of auditing one target, and its formats: text, JSON, and a table row."""

import csv
import io
import textwrap
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from proofs.laws.diagnosis import Diagnosis
from proofs.laws.outcome import Outcome, format_details
from proofs.laws.registry import LAWS

ADAPTER_TEMPLATE = """\
Write an adapter like this one, and audit adapter.py:fit instead.

    def fit(X, k):  # X is a NumPy array with n rows (samples) and d columns (features).
        result = ...  # Call your code here.
        return {  # Scores or components are required. Delete the lines that do not apply.
            "scores": ...,  # n × k
            "components": ...,  # k × d
            "variances": ...,  # k
            "mean": ...,  # d
            "reconstruction": ...,  # n × d
        }"""
_LINE_WIDTH = 100
_MAX_LISTED_NAMES = 4
_MAX_DETAIL_LINES = 14
_COLUMNS = ("target", "status", "passed", "failed", "diagnosis", "message")


@dataclass
class Report:
    """`error` is set if the target could not be loaded or recognized. Then no law has run."""

    target: str
    error: str | None = None
    needs_adapter: bool = False
    interface: str = "unknown interface"
    accuracy: str = "no standard"
    recognized: dict[str, str] = field(default_factory=dict)
    unchecked: list[str] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    diagnosis: Diagnosis | None = None

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == "failed"]

    @property
    def exit_status(self) -> int:
        return 2 if self.error else int(bool(self.failures))


def format_text(report: Report, verbose: bool) -> str:
    """What was recognized, one diagnosis or failure, and the counts. `verbose` adds every law."""
    if report.error:
        message = f"Cannot audit {report.target}: {report.error}"
        return f"{message}\n\n{ADAPTER_TEMPLATE}" if report.needs_adapter else message
    lines = [f"{report.target}: {report.interface}, held to {report.accuracy}"]
    if report.recognized:
        meanings = (f"{label} = {meaning}" for label, meaning in report.recognized.items())
        lines.append(_wrap_text("Recognised: " + "; ".join(meanings)))
    if report.unchecked:
        lines.append(_wrap_text(f"Not checked: {_format_names(report.unchecked, verbose)}"))
    lines.append("")
    if diagnosis := report.diagnosis:
        lines.append(_wrap_text(f"{diagnosis.code}: {diagnosis.message}"))
        lines += [*format_details(diagnosis.details), ""]
    if verbose:
        lines += [*map(str, report.outcomes), ""]
    elif report.failures:
        if not diagnosis:
            lines += [*_format_failure(report.failures[0]), ""]
        names = _format_names([failure.law for failure in report.failures], verbose)
        lines.append(_wrap_text(f"Failed: {names}"))
    else:
        lines += [_wrap_text(f"Note: {note}") for note in _list_notes(report)]
    counts = Counter(outcome.status for outcome in report.outcomes)
    summary = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    return "\n".join([*lines, f"{summary}." + " --verbose shows each law." * (not verbose)])


def serialize_report(report: Report) -> dict[str, Any]:
    diagnosis = report.diagnosis
    record = {
        "target": report.target,
        "ok": report.exit_status == 0,
        "diagnosis": diagnosis and {"code": diagnosis.code, "message": diagnosis.message},
    }
    if report.error:
        template = {"adapter": ADAPTER_TEMPLATE} if report.needs_adapter else {}
        return record | {"error": report.error} | template
    return record | {
        "evidence": diagnosis and diagnosis.details,
        "interface": report.interface,
        "accuracy": report.accuracy,
        "recognized": report.recognized,
        "unchecked": report.unchecked,
        "laws": [
            {
                "law": outcome.law,
                "status": outcome.status,
                "examples": outcome.examples,
                "details": outcome.details,
                "theorems": LAWS[outcome.law].theorems,
            }
            for outcome in report.outcomes
        ],
    }


def format_table(reports: list[Report]) -> str:
    """Aligned columns. A diagnosis is shown by its code, and anything else by its message."""
    rows: list[tuple[str, ...]] = [_COLUMNS[:-1]]
    for *values, code, message in map(_make_row, reports):
        rows.append((*values, code or textwrap.shorten(message, _LINE_WIDTH, placeholder=" …")))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)


def format_csv(reports: list[Report]) -> str:
    """An apostrophe precedes text that a spreadsheet would evaluate as a formula."""
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(
        [f"'{value}" if value.startswith(("=", "+", "-", "@")) else value for value in row]
        for row in [_COLUMNS, *map(_make_row, reports)]
    )
    return stream.getvalue().removesuffix("\n")


def _make_row(report: Report) -> tuple[str, ...]:
    counts = Counter(outcome.status for outcome in report.outcomes)
    code, message = "", report.error or "; ".join(_list_notes(report))
    if report.diagnosis:
        code, message = report.diagnosis.code, report.diagnosis.message
    elif report.failures:
        message = f"{report.failures[0].law}: {report.failures[0].details['problem']}"
    status = ("passed", "failed", "error")[report.exit_status]
    values = report.target, status, str(counts["passed"]), str(counts["failed"]), code, message
    # A file name or an exception may contain line breaks and terminal escapes.
    return tuple("".join(c if c.isprintable() else " " for c in value).strip() for value in values)


def _list_notes(report: Report) -> list[str]:
    """The remarks on laws that passed, and the reasons why selected laws were blocked."""
    return [
        outcome.details["reason"]
        if outcome.status == "passed"
        else f"{outcome.law}: {outcome.details['reason']}"
        for outcome in report.outcomes
        if outcome.blocked_by or (outcome.status == "passed" and outcome.details)
    ]


def _format_failure(failure: Outcome) -> list[str]:
    """Each value on one line. The input is omitted if it is long, since it must stay complete."""
    details = {
        heading: text if heading == "input" else textwrap.shorten(text, 2 * _LINE_WIDTH)
        for heading, text in failure.details.items()
    }
    if len(format_details(details)) > _MAX_DETAIL_LINES:
        details["input"] = f"see --verbose --law {failure.law}"
    return [f"{'FAILED':16}{failure.law}", *format_details(details)]


def _format_names(names: list[str], verbose: bool) -> str:
    if verbose or len(names) <= _MAX_LISTED_NAMES:
        return ", ".join(names)
    return f"{', '.join(names[:_MAX_LISTED_NAMES])} and {len(names) - _MAX_LISTED_NAMES} more"


def _wrap_text(text: str) -> str:
    return textwrap.fill(text, _LINE_WIDTH, subsequent_indent="    ")
