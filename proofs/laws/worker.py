"""The audit's child process: it alone runs the target, and reports in lines of JSON."""

import json
import os
import random
import sys
from dataclasses import asdict
from typing import Any, Protocol

import numpy as np

from proofs.laws.assertions import LoadError, Violation, describe_exception
from proofs.laws.detection import detect_interface
from proofs.laws.diagnosis import diagnose
from proofs.laws.interfaces import UnknownInterfaceError
from proofs.laws.loading import load_target
from proofs.laws.outcome import Outcome
from proofs.laws.search import get_default_accuracy, run
from proofs.laws.tolerance import TOLERANCE_CLASSES


class MessageSender(Protocol):
    def __call__(self, **message: Any) -> None: ...


def run_audit(
    send_message: MessageSender,
    target: str,
    laws: list[str],
    accuracy: str | None,
    examples: int,
    seed: int,
) -> None:
    """Every message restarts the parent's timeout."""
    sys.argv[:] = [target]
    random.seed(seed)  # For a target that uses the global generators.
    np.random.seed(seed % 2**32)
    try:
        implementation = load_target(target)
    except (Exception, SystemExit) as error:
        problem = str(error) if isinstance(error, LoadError) else describe_exception(error)
        return send_message(report={"error": problem})
    send_message(status="loaded")
    try:
        interface = detect_interface(implementation)
    except UnknownInterfaceError as error:
        return send_message(report={"error": str(error), "needs_adapter": True})
    except Violation as violation:
        return send_message(outcome=asdict(Outcome(laws[0], "failed", 1, violation.details)))
    tolerance_class = TOLERANCE_CLASSES[accuracy] if accuracy else get_default_accuracy(interface)
    send_message(
        report={
            "interface": interface.name,
            "accuracy": tolerance_class.name,
            "recognized": interface.recognized,
            "unchecked": interface.unchecked,
        }
    )
    has_failure = False
    for law in laws:
        outcome = run(
            law,
            interface,
            accuracy=tolerance_class,
            examples=examples,
            seed=seed,
            watch=lambda case: send_message(case=asdict(case)),
        )
        send_message(outcome=asdict(outcome))
        failure = outcome.blocked_by or outcome
        has_failure |= failure.status == "failed" and failure.law in laws
    if has_failure and (
        diagnosis := diagnose(interface, lambda: send_message(status="diagnosing"))
    ):
        send_message(diagnosis=asdict(diagnosis))


def main() -> None:
    # Whatever the target prints, even from C, must not reach the message stream.
    message_stream = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def send_message(**message: Any) -> None:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        print(json.dumps(message), file=message_stream, flush=True)

    run_audit(send_message, **json.loads(sys.argv[1]))
    send_message()  # An empty message ends the stream.


if __name__ == "__main__":
    main()
