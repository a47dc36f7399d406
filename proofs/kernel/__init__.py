"""The trusted code. It imports only the standard library, and `__all__` is its whole interface.

Read it in this order: `terms` (the syntax), `normal` (which terms are identically equal), `axioms`
(what is accepted without proof) and `rules` (the only constructors of a `Theorem`).
"""

from proofs.kernel import rules
from proofs.kernel.axioms import AXIOMS
from proofs.kernel.normal import (
    Letter,
    Monomial,
    Word,
    collect_coefficients,
    make_monomial,
    make_symbol,
    normalize_term,
    normalize_trace,
    transpose_word,
)
from proofs.kernel.rules import Refused, Theorem
from proofs.kernel.terms import (
    ONE,
    SCALAR,
    UNIT,
    Claim,
    Shape,
    ShapeError,
    Size,
    Term,
    above,
    beside,
    block_diagonal,
    count,
    descending,
    diagonal,
    equals,
    format_shape,
    identity,
    inverse,
    number,
    orthonormal,
    trace,
    variable,
    zero,
)

__all__ = [
    "AXIOMS",
    "ONE",
    "SCALAR",
    "UNIT",
    "Claim",
    "Letter",
    "Monomial",
    "Refused",
    "Shape",
    "ShapeError",
    "Size",
    "Term",
    "Theorem",
    "Word",
    "above",
    "beside",
    "block_diagonal",
    "collect_coefficients",
    "count",
    "descending",
    "diagonal",
    "equals",
    "format_shape",
    "identity",
    "inverse",
    "make_monomial",
    "make_symbol",
    "normalize_term",
    "normalize_trace",
    "number",
    "orthonormal",
    "rules",
    "trace",
    "transpose_word",
    "variable",
    "zero",
]
