"""Search for an input that violates a law, and shrink it."""

from collections.abc import Callable
from typing import Any

from hypothesis.strategies import SearchStrategy

from proofs.laws.assertions import NotApplicable, Violation, describe_exception
from proofs.laws.detection import detect_interface
from proofs.laws.interfaces import Interface
from proofs.laws.law import Law
from proofs.laws.outcome import Outcome, format_inputs
from proofs.laws.planted import DEFAULT_CASES, Case
from proofs.laws.registry import get_law
from proofs.laws.sampling import sample_cases, shrink_case
from proofs.laws.tolerance import BackwardStable, Contract, Tolerance
from proofs.laws.trial import Trial

DEFAULT_EXAMPLE_COUNT = 100


def get_default_accuracy(interface: Interface) -> type[Tolerance]:
    """`Contract` for the `pca` package, and `BackwardStable` for any other module."""
    return Contract if interface.module.startswith("pca.") else BackwardStable


def validate_example_count(examples: int) -> int:
    if examples < 1:
        raise ValueError(f"examples must be 1 or more, not {examples}.")
    return examples


def run(
    law: str,
    implementation: Any,
    *,
    accuracy: type[Tolerance] | None = None,
    examples: int = DEFAULT_EXAMPLE_COUNT,
    seed: int = 0,
    cases: SearchStrategy[Case] = DEFAULT_CASES,
    shrink: bool = True,
    watch: Callable[[Case], object] = lambda case: None,
) -> Outcome:
    """Run one law in this process. An exception from the implementation is a failure.

    :param law: A name in `LAWS`.
    :param accuracy: `BackwardStable` or `Contract`; by default the latter only for `pca` itself.
    :param seed: With `cases` and `examples`, it determines the inputs.
    :param cases: What to draw; see `proofs.laws.cases`.
    :param watch: A callback that receives each case before it runs.
    """
    selected_law, examples = get_law(law), validate_example_count(examples)
    try:
        interface = detect_interface(implementation)
    except Violation as violation:
        return Outcome(law, "failed", 1, violation.details)
    tolerance_class = accuracy or get_default_accuracy(interface)

    def check_case(case: Case) -> Outcome:
        watch(case)
        return _check_law(selected_law, Trial(interface, tolerance_class, case))

    blocked, notes = None, {}
    for count, case in enumerate(sample_cases(cases, examples, f"{law} {seed}"), 1):
        outcome = check_case(case)
        if outcome.status == "failed":
            if shrink:
                outcome = _shrink_failure(case, outcome, check_case)
            return Outcome(law, "failed", count, outcome.details)
        if outcome.blocked_by:
            blocked = blocked or outcome
        elif outcome.status == "not applicable":
            return blocked or outcome
        else:
            notes.update(outcome.details)
    return blocked or Outcome(law, "passed", examples, notes)


def assert_holds(law: str, implementation: Any, **options: Any) -> None:
    """For a test suite: raise AssertionError if the law, or one that it builds on, fails.

    The options are those of `run`.
    """
    __tracebackhide__ = True
    outcome = run(law, implementation, **options)
    outcome = outcome.blocked_by or outcome
    if outcome.status == "failed":
        raise AssertionError(f"\n{outcome}")


def _check_law(law: Law, trial: Trial) -> Outcome:
    """Run `law` on one trial. A wrong value is attributed to a prerequisite that fails too."""
    try:
        law.test(trial)
    except NotApplicable as reason:
        return Outcome(law.name, "not applicable", details={"reason": str(reason)})
    except Violation as violation:
        for prerequisite in law.prerequisites:
            baseline = Trial(trial.interface, trial.tolerance_class, trial.case)
            outcome = _check_law(prerequisite, baseline.replace_input(*trial.baseline_input))
            if outcome.status == "failed":
                details = {"reason": f"it builds on {prerequisite.name}, which fails"}
                return Outcome(law.name, "not applicable", details=details, blocked_by=outcome)
        failure = violation.details
    except (Exception, SystemExit) as error:
        failure = {"problem": describe_exception(error)}
    else:
        notes = {"reason": "; ".join(trial.notes)} if trial.notes else {}
        return Outcome(law.name, "passed", 1, notes)
    code = format_inputs(trial.inputs, trial.case)
    return Outcome(law.name, "failed", 1, {"law": law.summary, **failure, "input": code})


def _shrink_failure(case: Case, failure: Outcome, check_case: Callable[[Case], Outcome]) -> Outcome:
    """The failure on the simplest case found. A wrong value never shrinks to an exception."""
    failures = {case: failure}

    def is_failing(candidate: Case) -> bool:
        outcome = failures[candidate] = check_case(candidate)
        return outcome.status == "failed" and outcome.details.keys() == failure.details.keys()

    return failures[shrink_case(case, is_failing)]
