"""`python -m proofs`."""

import io
import json
import sys
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from proofs.documents.checker import check_document
from proofs.documents.files import DocumentError
from proofs.documents.report import CheckedStep, DocumentReport
from proofs.kernel import Refused, ShapeError
from proofs.tactics.display import proposition_text
from proofs.tactics.expansion import second_check
from proofs.theorems import THEOREMS
from proofs.theorems.example import worked_example

app = App(name="python -m proofs", help="Check the mathematics of PCA.", version_flags=())
# Registered by import path, so that checking the theorems does not import hypothesis.
app.command(
    "proofs.laws.command:app",
    name="audit",
    help="Test an implementation of PCA against the laws.",
)


@app.default
def check_theorems() -> int:
    """Check every theorem with the kernel and with sympy, and list its axioms."""
    failure_count = 0
    width = max(map(len, THEOREMS))
    for name, proposition in THEOREMS.items():
        try:
            second_check(proposition)
            print(f"ok      {name:{width}}  {', '.join(proposition.axioms) or 'no axioms'}")
        except (Refused, ShapeError) as error:
            print(f"FAILED  {name}\n{error}")
            failure_count += 1
    print(f"{len(THEOREMS) - failure_count} of {len(THEOREMS)} theorems hold.")
    try:
        print(f"Λ = diag(3, −2, 1) gives Σ = diag{tuple(worked_example().Sigma.diagonal())}.")
    except Refused as error:
        print(f"FAILED  the worked example\n{error}")
        failure_count += 1
    return 1 if failure_count else 0


@app.command(name="check")
def check_files(
    files: list[Path],
    /,
    *,
    strict: Annotated[bool, Parameter(negative=())] = False,
    as_json: Annotated[bool, Parameter(name="--json", negative=())] = False,
) -> int:
    """Judge each step of the derivations in Markdown, LaTeX or notebook files.

    The exit status is 1 if a step is refuted or ill-shaped, and 2 if a file cannot be read.

    Parameters
    ----------
    files
        Files with the suffix .md, .tex or .ipynb.
    strict
        Also fail unless every step is proved, a definition or a declared hypothesis.
    as_json
        Print the report as JSON.
    """
    steps: list[CheckedStep] = []
    exit_status = 0
    for file in files:
        try:
            report = check_document(file, strict=strict)
        except DocumentError as error:
            print(error, file=sys.stderr)
            exit_status = 2
            continue
        if not report.steps and len(files) > 1:
            print(f"{file}: no steps were found", file=sys.stderr)
        steps += report.steps
        exit_status = max(exit_status, int(not report.ok))
    report = DocumentReport(tuple(steps), strict)
    if not (steps or as_json) and exit_status == 2:
        return exit_status
    print(json.dumps(report.to_dict() | {"ok": not exit_status}, indent=2) if as_json else report)
    return exit_status


@app.command(name="show")
def show_theorem(name: str, /) -> int:
    """Print the statement and the derivation of one theorem.

    Parameters
    ----------
    name
        A name from the list that `python -m proofs` prints.
    """
    if name not in THEOREMS:
        matches = [known for known in THEOREMS if name in known] or get_close_matches(
            name, THEOREMS
        )
        hint = (
            f"Did you mean {' or '.join(matches)}?" if matches else "`python -m proofs` lists them."
        )
        print(f"There is no theorem {name!r}. {hint}", file=sys.stderr)
        return 2
    try:
        print(proposition_text(THEOREMS[name]))
    except (Refused, ShapeError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


def run_program() -> None:
    """Run the command line. Characters that a stream's encoding lacks are written as escapes."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # stderr has this error handler by default.
        sys.stdout.reconfigure(errors="backslashreplace")
    app()
