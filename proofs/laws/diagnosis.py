"""Name the mistake behind a failed audit, with the smallest input that shows it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from proofs.laws.assertions import Array
from proofs.laws.interfaces import Interface
from proofs.laws.mistakes import MISTAKES, Evidence, Mistake
from proofs.laws.observation import Observation, get_or_none
from proofs.laws.outcome import format_compact_inputs
from proofs.laws.probe import Probe

#: A mistake is identified on these: with k = 3 and d = 5, no two mistakes coincide. There are
#: several because `eig` is often sorted by chance. The last is tall enough for a Gram solver.
_IDENTIFYING_PROBES = [*(Probe(11, 5, 3, seed) for seed in range(8)), Probe(50, 5, 3)]
#: Then it is shown on the first of these that it explains.
_SMALL_PROBES = [
    Probe(n, d, k, seed)
    for n, d in ((3, 2), (4, 3), (5, 4), (20, 2))
    for k in range(1, d + 1)
    for seed in range(4)
]


@dataclass(frozen=True)
class Diagnosis:
    """`details` maps headings to text: the input as code, the wrong output, and a link."""

    code: str
    message: str
    details: dict[str, str]


def diagnose(interface: Interface, on_progress: Callable[[], object]) -> Diagnosis | None:
    """The first known mistake that explains the target's output, or None."""

    @cache
    def observe_probe(probe: Probe) -> Observation:
        return Observation(interface, probe)

    def find_evidence(mistake: Mistake, probes: list[Probe]) -> tuple[Probe, Evidence] | None:
        for probe in probes:
            on_progress()
            if evidence := get_or_none(partial(mistake.match, observe_probe(probe))):
                return probe, evidence
        return None

    for mistake in MISTAKES:
        if match := find_evidence(mistake, _IDENTIFYING_PROBES):
            probe, evidence = find_evidence(mistake, _SMALL_PROBES) or match
            details = {
                "input": format_compact_inputs(
                    probe.X, evidence.k or probe.k, evidence.input_suffix
                ),
                "output": evidence.output_name,
                "expected": _format_values(evidence.expected),
                "actual": _format_values(evidence.actual),
                "book": mistake.link,
            }
            return Diagnosis(mistake.code, mistake.message, details)
    return None


def _format_values(values: Array) -> str:
    """One line, with 4 significant digits, abbreviated past 12 elements."""
    text = np.array2string(
        np.asarray(values),
        separator=", ",
        threshold=12,
        edgeitems=2,
        formatter={"all": "{:.4g}".format},
    )
    return " ".join(text.split())
