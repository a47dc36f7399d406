"""Audit one target in a child process, so that it may print, plot, exit or hang."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from proofs.laws.detection import PROBE_INPUT
from proofs.laws.diagnosis import Diagnosis
from proofs.laws.outcome import Outcome, format_inputs
from proofs.laws.planted import Case
from proofs.laws.registry import LAWS
from proofs.laws.report import Report

#: Seconds for starting Python and importing the target, besides the timeout for one example.
_STARTUP_TIMEOUT = 15


class _WorkerError(Exception):
    """The child exited or timed out."""


def audit_target(target: str, laws: Sequence[str], timeout: float, **options: Any) -> Report:
    """Run `laws` on `target`. `options` go to the worker, whose messages fill in the report."""
    report, outcomes = Report(target), dict[str, Outcome]()
    is_loaded, current_case = False, None
    with _start_worker({"target": target, "laws": laws, **options}) as worker:
        try:
            while message := worker.receive_message(timeout + _STARTUP_TIMEOUT * (not is_loaded)):
                is_loaded = True
                match message:
                    case {"report": fields}:
                        vars(report).update(fields)
                    case {"case": fields}:
                        current_case = Case(**fields)
                    case {"outcome": fields}:
                        blocked_by = fields["blocked_by"] and Outcome(**fields["blocked_by"])
                        outcomes[fields["law"]] = Outcome(**fields | {"blocked_by": blocked_by})
                    case {"diagnosis": fields}:
                        report.diagnosis = Diagnosis(**fields)
        except _WorkerError as error:
            if not is_loaded:
                report.error = f"{error} while it was imported"
            elif law := next((name for name in laws if name not in outcomes), None):
                outcomes[law] = _describe_worker_error(law, error, current_case)
    # A prerequisite may have failed only on an input that another law drew.
    for outcome in list(outcomes.values()):
        failure = outcome.blocked_by
        if failure and failure.law in outcomes and outcomes[failure.law].status != "failed":
            outcomes[failure.law] = failure
    if not report.error:
        report.outcomes = [outcomes.get(name) or Outcome(name, "not run") for name in laws]
    return report


def _describe_worker_error(law: str, error: _WorkerError, case: Case | None) -> Outcome:
    code = format_inputs({"X": case.data, "k": case.k}, case) if case else PROBE_INPUT
    return Outcome(
        law, "failed", 1, {"law": LAWS[law].summary, "problem": str(error), "input": code}
    )


class _Worker:
    """Reads the child's messages on a thread, so that waiting for one can time out."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process, self._lines = process, SimpleQueue[bytes]()
        Thread(target=self._read_lines, daemon=True).start()

    def _read_lines(self) -> None:
        assert self._process.stdout
        with self._process.stdout as stream:
            for line in stream:
                self._lines.put(line)
        self._lines.put(b"")

    def receive_message(self, timeout: float) -> Any:
        try:
            while not (line := self._lines.get(timeout=timeout)).startswith(b"{"):
                if not line:
                    raise _WorkerError(f"it exited with status {self._process.wait(timeout)}")
        except Empty, subprocess.TimeoutExpired:
            raise _WorkerError(f"it timed out after {timeout:g} s") from None
        return json.loads(line)


@contextmanager
def _start_worker(request: dict[str, Any]) -> Iterator[_Worker]:
    with TemporaryDirectory() as temporary_directory:
        environment = {
            "MPLBACKEND": "agg",
            "HYPOTHESIS_STORAGE_DIRECTORY": temporary_directory,
            # The inputs are small, and on a busy machine BLAS threads wait on each other.
            "OPENBLAS_NUM_THREADS": "1",
        }
        process = subprocess.Popen(
            [sys.executable, "-B", "-X", "utf8", "-m", "proofs.laws.worker", json.dumps(request)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | environment,
        )
        try:
            yield _Worker(process)
        finally:
            process.kill()
            process.wait()
