"""sympy's check of every step, entry by entry, at small unequal sizes.

The kernel accepts a step when its normal form says that the premises sum to the claim. Here each
such sum is expanded again over matrices of distinct symbols, with no use of the normal form.
"""

from collections.abc import Iterable
from fractions import Fraction
from itertools import cycle, islice

import numpy as np
from sympy import QQ, ring

from proofs.evaluation import Array, Interpreter
from proofs.kernel import Refused, Theorem
from proofs.notation import OPAQUE_OPS, Term, list_size_atoms, list_subterms
from proofs.printing import text
from proofs.tactics.derivation import Proposition, walk_premises

# Sizes that are adjacent in a product differ, and the number k of components is never 1.
_SIZES = {"n": 3, "d": 4, "k": 2, "j": 1, "l": 1, "m": 4, "r": 2, "p": 2, "q": 1}


class _SymbolicInterpreter(Interpreter):
    """Gives each entry of each variable, and of each function's value, a symbol of its own."""

    def __init__(self, terms: list[Term]) -> None:
        other_atoms = [atom for atom in list_size_atoms(terms) if atom not in _SIZES]
        super().__init__({}, _SIZES | dict(zip(other_atoms, cycle((2, 3, 1)))))
        entry_count = sum(
            int(np.prod(self.get_shape(term))) for term in terms if term.op in OPAQUE_OPS
        )
        self._ring, *symbols = ring([f"x{i}" for i in range(entry_count)], QQ)
        self._unused_symbols = iter(symbols)
        self._symbol_arrays: dict[object, Array] = {}

    def _make_array(self, entries: Iterable[object], shape: tuple[int, ...]) -> Array:
        return np.fromiter(entries, object).reshape(shape)

    def make_constant(self, integers: Array, factor: Fraction = Fraction(1)) -> Array:
        scale = QQ(*factor.as_integer_ratio())
        return self._make_array((self._ring(int(i) * scale) for i in integers.flat), integers.shape)

    def evaluate_opaque(self, term: Term) -> Array:
        key = term.op, term.label, term.shape, *(tuple(self.value(a).flat) for a in term.args)
        if key not in self._symbol_arrays:
            rows, cols = self.get_shape(term)
            self._symbol_arrays[key] = self._make_array(
                islice(self._unused_symbols, rows * cols), (rows, cols)
            )
        return self._symbol_arrays[key]


def expand_sums(theorems: Iterable[Theorem]) -> None:
    """Raise `Refused` unless each of these inferences that is a sum is an identity."""
    sums = [theorem for theorem in theorems if theorem.rule == "add"]
    symbols = _SymbolicInterpreter(
        list_subterms(t.claim for inference in sums for t in (inference, *inference.premises))
    )
    for inference in sums:
        remainder = symbols.value(inference.claim.difference)
        for premise in inference.premises:
            remainder = remainder - symbols.value(premise.claim.difference)
        if any(remainder.flat):
            raise Refused(f"sympy finds that the premises do not sum to {text(inference.claim)}")


def second_check(proposition: Proposition) -> None:
    """Expand every step of a theorem. Its lemmas are checked separately."""
    own_theorems = (derivation.theorem for derivation in proposition.derivations)
    try:
        expand_sums(
            t for t in walk_premises(own_theorems, proposition.cited) if t not in proposition.cited
        )
    except Refused as error:
        raise Refused(f"{proposition.name}: {error}") from None
