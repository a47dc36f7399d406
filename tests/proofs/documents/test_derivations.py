"""Whole documents: planted slips, a corrected homework, and files that other people wrote."""

from collections import Counter
from pathlib import Path

import pytest

from proofs import check_document
from tests.proofs.documents.corpus import read_derivations

DERIVATIONS = pytest.mark.parametrize("derivation", read_derivations(), ids=lambda d: d.name)
OTHER_FILES = ["least_squares.ipynb", "regression_solutions.tex", "ridge_post.md", "svd_lecture.md"]


@DERIVATIONS
def test_check_document_correct_derivation_has_no_alarm(derivation, check_text):
    statuses = {step.status for step in check_text(derivation.correct_text, derivation.name).steps}
    assert statuses <= {"proved", "tested", "assumed"}
    assert statuses != {"assumed"}


@DERIVATIONS
def test_check_document_planted_slip_is_first_failure(derivation, check_text):
    report = check_text(derivation.slipped_text, derivation.name)
    assert report.failures[0].line == derivation.slip_line


def test_check_document_corrected_homework_passes_strict():
    report = check_document(Path(__file__).with_name("corrected_homework.md"), strict=True)
    assert report.ok, str(report)
    assert sum(step.status == "proved" for step in report.steps) >= 18


def test_check_document_homework_names_conflicting_sizes(data_file):
    failures = check_document(data_file("derivations/svd_homework.md")).failures
    messages = {(step.line, step.message) for step in failures}
    assert (46, "Σᵀ is n × m, but Σ is m × n") in messages
    assert (50, "a power needs a square matrix, but Σ is m × n") in messages
    assert {step.line for step in failures} == {46, 48, 50, 52, 60, 62}


def test_check_document_other_files_have_no_alarm_and_are_mostly_decided(data_file):
    reports = [check_document(data_file(f"derivations/{name}")) for name in OTHER_FILES]
    counts = Counter(step.status for report in reports for step in report.steps)
    accepted_count = counts["proved"] + counts["tested"]
    assert all(reports)
    assert "a definition; every instance" not in "".join(map(str, reports))
    assert accepted_count >= 0.8 * (accepted_count + counts["conditional"] + counts["unknown"])


def test_check_document_given_rectangle_exposes_inverse(data_file, check_text):
    lines = data_file("derivations/regression_solutions.tex").read_text("utf-8").split("\n")
    lines[60] += r" % given: X \in \mathbb{R}^{N \times p}"
    failure = check_text("\n".join(lines), "solutions.tex").failures[0]
    assert (failure.line, failure.status) == (62, "ill-shaped")
    assert "X is N × p" in failure.message
