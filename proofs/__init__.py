"""The mathematics of PCA, proved for all sizes. Terms are written with `proofs.notation`."""

from proofs.claims.verdicts import Verdict, verify
from proofs.documents.checker import check_document
from proofs.documents.files import DocumentError
from proofs.documents.report import CheckedStep, DocumentReport
from proofs.evaluation import Valuation
from proofs.kernel import AXIOMS, Claim, Refused, ShapeError, Term, Theorem
from proofs.printing import latex, text
from proofs.tactics.derivation import (
    Derivation,
    Fact,
    Proof,
    Proposition,
    Step,
    eq,
    ge,
    gt,
    le,
    lt,
    nonnegative,
    semidefinite,
    theorem,
)
from proofs.tactics.display import derivation_latex, proposition_text, reason_latex, reason_text
from proofs.tactics.expansion import second_check
from proofs.theorems import THEOREMS
from proofs.theorems.example import worked_example

__all__ = [
    "AXIOMS",
    "THEOREMS",
    "CheckedStep",
    "Claim",
    "Derivation",
    "DocumentError",
    "DocumentReport",
    "Fact",
    "Proof",
    "Proposition",
    "Refused",
    "ShapeError",
    "Step",
    "Term",
    "Theorem",
    "Valuation",
    "Verdict",
    "check_document",
    "derivation_latex",
    "eq",
    "ge",
    "gt",
    "latex",
    "le",
    "lt",
    "nonnegative",
    "proposition_text",
    "reason_latex",
    "reason_text",
    "second_check",
    "semidefinite",
    "text",
    "theorem",
    "verify",
    "worked_example",
]
