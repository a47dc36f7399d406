"""The theorems as property tests, for any implementation of PCA."""

from proofs.laws.law import Law
from proofs.laws.outcome import Outcome
from proofs.laws.planted import Case, between, cases
from proofs.laws.registry import LAWS
from proofs.laws.search import assert_holds, run
from proofs.laws.tolerance import BackwardStable, Contract

__all__ = [
    "LAWS",
    "BackwardStable",
    "Case",
    "Contract",
    "Law",
    "Outcome",
    "assert_holds",
    "between",
    "cases",
    "run",
]
