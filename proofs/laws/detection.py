"""Choose the adapter for a target: an exercise by its names, anything else by probing."""

import inspect
import sys
from functools import partial
from typing import Any

import numpy as np

from proofs.laws.assertions import Violation, describe_exception
from proofs.laws.calling import Caller, unwrap_partial
from proofs.laws.interfaces import DigitsExercise, FacesExercise, Interface, UnknownInterfaceError
from proofs.laws.outcome import format_compact_inputs
from proofs.laws.probe import RECOGNITION_PROBE as PROBE
from proofs.laws.probed import ProbedInterface

PROBE_INPUT = format_compact_inputs(PROBE.X, PROBE.k)


def detect_interface(target: Any) -> Interface:
    """Raises `UnknownInterfaceError`, or `Violation` if the target fails on the probe."""
    if isinstance(target, Interface):
        return target
    unwrapped = unwrap_partial(target)
    name = getattr(unwrapped, "__name__", type(target).__name__)
    if not callable(target):
        raise UnknownInterfaceError(f"{name} has no known interface: name a function or a class")
    if inspect.isclass(unwrapped) and hasattr(unwrapped, "get_reduced"):
        return DigitsExercise(target)
    if name == "svd_from_eigh":
        return Interface(target)
    if name == "get_principle_components" and Caller(target).signature.positional == ("data",):
        return FacesExercise(target)

    callers = [Caller(target)]
    if pandas := sys.modules.get("pandas"):  # The target may be written for data frames.
        callers.append(Caller(target, partial(pandas.DataFrame, copy=False)))
    errors = []
    for caller in callers:
        try:
            result = caller.call(PROBE.X.copy(), PROBE.k)
        except (Exception, SystemExit) as error:
            errors.append(error)
        else:
            return ProbedInterface(caller, result)
    problem = describe_exception(errors[0])
    # These errors mean that the target takes other arguments, or another type of data.
    if isinstance(errors[0], TypeError) or isinstance(getattr(errors[0], "obj", None), np.ndarray):
        raise UnknownInterfaceError(f"for a NumPy array X and k = {PROBE.k}, {problem}")
    raise Violation(problem, input=PROBE_INPUT)
