"""Recognition and diagnosis of submissions, in this process."""

import re
from pathlib import Path

import numpy as np
import pytest

from proofs.laws import LAWS, run
from proofs.laws.detection import detect_interface
from proofs.laws.diagnosis import diagnose
from proofs.laws.mistakes import MISTAKES
from proofs.laws.report import Report, format_text
from tests.laws import faulty
from tests.laws.submissions.correct import CORRECT
from tests.laws.submissions.faulty import FAULTY

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def make_report(target, examples):
    interface = detect_interface(target)
    return Report(
        target.__name__,
        recognized=interface.recognized,
        unchecked=interface.unchecked,
        outcomes=[run(law, interface, examples=examples) for law in LAWS],
        diagnosis=diagnose(interface, lambda: None),
    )


@pytest.mark.parametrize("name", CORRECT)
def test_audit_correct_submission_passes(name, examples):
    report = make_report(CORRECT[name], examples)
    text = format_text(report, verbose=False)
    assert (report.failures, report.diagnosis) == ([], None), text
    assert not any(outcome.blocked_by for outcome in report.outcomes)
    assert sum(outcome.status == "passed" for outcome in report.outcomes) >= 15
    assert len(text.splitlines()) < 25


@pytest.mark.parametrize("name", FAULTY)
def test_audit_faulty_submission_gets_its_diagnosis(name):
    target, code = FAULTY[name]
    report = make_report(target, examples=5)
    assert report.failures
    assert report.diagnosis.code == code
    assert len(format_text(report, verbose=False).splitlines()) < 25


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("GrandMean", "wrong_mean_axis"),
        ("Standardizes", "standardized"),
        ("SkipsTheFirst", "first_component_skipped"),
        ("ComponentsScaledBySigma", "not_unit_length"),
        ("NeverDivides", "wrong_divisor"),
        ("RatiosOfKeptVariance", "ratio_of_kept_variance"),
        ("NewRowsCenteredOnBatchMean", "new_rows_recentered"),
        ("CentersInPlace", "input_modified"),
        ("Float32Accumulator", "low_precision"),
        ("KeepsTheIntegerType", "integer_overflow"),
        ("Median", None),
        ("RandomSigns", None),
        ("RescalesPixels", None),
        ("SignsFixedEntryByEntry", None),
    ],
)
def test_diagnose_faulty_estimator_gives_its_code_or_none(name, code):
    diagnosis = diagnose(detect_interface(faulty.FAULTY[name]), lambda: None)
    assert (diagnosis and diagnosis.code) == code


def test_diagnose_printed_input_reproduces_printed_output():
    target, namespace = faulty.FAULTY["MeanNotAddedBack"], {}
    details = diagnose(detect_interface(target), lambda: None).details
    exec(details["input"], namespace)
    model = target(namespace["k"]).fit(namespace["X"])
    reconstruction = model.inverse_transform(model.transform(namespace["X"]))
    assert reconstruction.shape == (3, 2)
    assert reconstruction == pytest.approx(np.array(eval(details["actual"])), rel=1e-3)


@pytest.mark.parametrize(
    ("name", "failed_laws"),
    [
        (
            "MeanNotAddedBack",
            {
                "error_is_sum_of_discarded_squares",
                "reconstruction_is_the_projection",
                "whitening_only_rescales",  # Its inverse also ignores the whitening.
            },
        ),
        ("CentersInPlace", {"input_is_left_untouched", "layout_is_irrelevant"}),
    ],
)
def test_run_single_fault_fails_only_laws_that_state_it(name, failed_laws):
    outcomes = [run(law, faulty.FAULTY[name], examples=30) for law in LAWS]
    assert {outcome.law for outcome in outcomes if outcome.status == "failed"} == failed_laws


def test_run_single_column_error_from_np_cov_passes_with_note():
    outcome = run("degenerate_data_are_handled", CORRECT["FromScratch"], examples=2)
    assert outcome.status == "passed"
    assert "one column" in outcome.details["reason"]


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake.code)
def test_mistake_link_targets_theorem_in_its_chapter(mistake):
    chapter = Path(__file__).parents[2] / "docs" / "book" / f"{mistake.chapter}.md"
    assert re.search(rf"^`+{{theorem}} {mistake.theorem}$", chapter.read_text("utf-8"), re.M)


@pytest.mark.parametrize(
    "make_variances",
    [
        lambda X, variances: X.var(axis=0),
        lambda X, variances: variances[::-1],
        lambda X, variances: variances * (len(X) - 1),
        lambda X, variances: np.sqrt(variances),
    ],
)
def test_recognition_wrong_value_under_a_meaningful_name_fails(make_variances):
    def fit(X, k):
        scores, _, variances = CORRECT["tuple_from_svd"](X, k)
        return {"scores": scores, "variances": make_variances(X, variances)}

    assert run("variances_are_accurate", fit, examples=5).status == "failed"
