"""The time to check a ten-page document, made of the test derivations."""

import tempfile
import time
from collections import Counter
from pathlib import Path

from proofs import check_document
from proofs.kernel import normalize_term
from tests.benchmarks.measurement import print_header, print_row
from tests.proofs.documents.corpus import read_derivations

PAGE_COUNT = 10
STEPS_PER_PAGE = 20  # A page of displayed equations with little prose.


def time_check(text, directory):
    path = Path(directory, "document.md")
    path.write_text(text, encoding="utf-8")
    normalize_term.cache_clear()
    start = time.perf_counter()
    report = check_document(path)
    return report, time.perf_counter() - start


def run():
    derivations = [d for d in read_derivations() if d.name.endswith(".md")]
    print_header("Document", "Steps", "Proved or tested", "Failures", "Time")
    with tempfile.TemporaryDirectory() as directory:
        for label, field in [("Correct", "correct_text"), ("With slips", "slipped_text")]:
            text = "".join(
                f"# Problem {index}\n\n{getattr(derivation, field)}\n"
                for index, derivation in enumerate(2 * derivations, 1)
            )
            report, seconds = time_check(text, directory)
            assert len(report.steps) >= PAGE_COUNT * STEPS_PER_PAGE
            counts = Counter(step.status for step in report.steps)
            accepted_count = counts["proved"] + counts["tested"]
            print_row(
                label, len(report.steps), accepted_count, len(report.failures), f"{seconds:.1f} s"
            )
