"""`python -m proofs audit`: its options, what it prints, and its exit status."""

import glob
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from json import dumps
from typing import Annotated, Literal

from cyclopts import App, Parameter

from proofs.laws.audit import audit_target
from proofs.laws.registry import LAWS, get_law
from proofs.laws.report import Report, format_csv, format_table, format_text, serialize_report
from proofs.laws.search import validate_example_count

#: For each law. tests/laws/test_detection.py finds every known fault with this many.
AUDIT_EXAMPLE_COUNT = 30

Flag = Annotated[bool, Parameter(negative=())]

app = App(
    name="audit",
    version_flags=(),
    help_epilogue="The exit status is 0 if all laws hold, 1 if one fails, and 2 if the only "
    "target cannot be loaded or recognised. Among several targets, that counts as a failure.",
)


@app.default
def audit_targets(
    target: str,
    /,
    *other_targets: str,
    verbose: Flag = False,
    json: Flag = False,
    csv: Flag = False,
    law: Annotated[tuple[str, ...], Parameter(negative=(), show_default=False)] = (),
    examples: int = AUDIT_EXAMPLE_COUNT,
    seed: int = 0,
    accuracy: Literal["backward", "contract"] | None = None,
    timeout: float = 15,
) -> int:
    """Test implementations of PCA against the laws.

    Parameters
    ----------
    target
        A function or class, as `module:name`, `file.py:name` or `file.ipynb:name`. The file may
        be a quoted pattern, such as `"answers/*.py:pca"`.
    other_targets
        More targets. Several are reported in one table.
    verbose
        Print every law, with the details of each failure.
    json
        Print only JSON.
    csv
        Print only the table, as CSV.
    law
        Run only this law. May be repeated.
    examples
        The number of inputs for each law.
    seed
        Determines the inputs.
    accuracy
        Backward stability, or the accuracy contract. By default only `pca` is held to the latter.
    timeout
        Seconds that one example may take.
    """
    targets = [match for pattern in (target, *other_targets) for match in _expand_pattern(pattern)]
    is_batch = targets != [target]
    try:
        laws = [get_law(name).name for name in dict.fromkeys(law or LAWS)]
        validate_example_count(examples)
        if not 0 < timeout < 1e6:
            raise ValueError(f"timeout must be between 0 and a million seconds, not {timeout}.")
        if json and csv:
            raise ValueError("--json and --csv cannot be combined.")
    except ValueError as error:
        if json:
            print(dumps(serialize_report(Report(target, str(error))), indent=2))
        else:
            print(error, file=sys.stderr)
        return 2

    audit = partial(
        audit_target, laws=laws, timeout=timeout, accuracy=accuracy, examples=examples, seed=seed
    )
    with ThreadPoolExecutor(os.process_cpu_count()) as executor:
        reports = list(executor.map(audit, targets))

    if json:
        records = list(map(serialize_report, reports))
        print(dumps(records if is_batch else records[0], indent=2))
    elif csv:
        print(format_csv(reports))
    elif is_batch:
        details = [format_text(report, verbose) for report in reports if verbose]
        print(*details, format_table(reports), sep="\n\n")
    else:
        print(format_text(reports[0], verbose), file=sys.stderr if reports[0].error else None)
    return (
        int(any(report.exit_status for report in reports)) if is_batch else reports[0].exit_status
    )


def _expand_pattern(target: str) -> list[str]:
    """The shell cannot expand `*.py:name`. A pattern with no match is kept, and fails to load."""
    location, _, name = target.rpartition(":")
    paths = [] if os.path.exists(location) else sorted(glob.glob(location, recursive=True))
    return [f"{path}:{name}" for path in paths] or [target]
