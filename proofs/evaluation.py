"""Evaluation of terms, given arrays for their variables. Shares no code with the normal form."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from proofs.kernel import UNIT, format_shape
from proofs.notation import Claim, Size, Term, list_subterms

Array = NDArray[Any]


class Interpreter:
    """Evaluates terms to 2-D arrays. The default entries are exact Python objects."""

    def __init__(self, values: Mapping[str, Array], sizes: Mapping[str, int]) -> None:
        self.values = values
        self.sizes = {**sizes, UNIT: 1}
        self._cache: dict[Term, Array] = {}

    def get_length(self, size: Size) -> int:
        if unknown_atoms := [atom for atom in size if atom not in self.sizes]:
            raise ValueError(
                f"the size {unknown_atoms[0]} is unknown: give it, or an array that has it"
            )
        return sum(self.sizes[atom] for atom in size)

    def get_shape(self, term: Term) -> tuple[int, int]:
        return self.get_length(term.shape[0]), self.get_length(term.shape[1])

    def value(self, term: Term) -> Array:
        if term not in self._cache:
            self._cache[term] = self._compute_value(term)
        return self._cache[term]

    def make_constant(self, integers: Array, factor: Fraction = Fraction(1)) -> Array:
        """An array of integers, times a fraction, in this interpreter's number type."""
        return np.multiply(integers.astype(object), factor)

    def _compute_value(self, term: Term) -> Array:
        if term.op in ("variable", "named") and term.label in self.values:
            return self.values[term.label]
        match term.op:
            case "zero":
                return self.make_constant(np.zeros(self.get_shape(term), int))
            case "ones":
                return self.make_constant(np.ones(self.get_shape(term), int))
            case "identity":
                return self.make_constant(np.eye(self.get_shape(term)[0], dtype=int))
            case "number":
                return self.make_constant(np.ones((1, 1), int), Fraction(term.label))
            case "trace" if term.args[0].op == "identity":  # Avoids allocating an n × n array.
                return self.make_constant(np.array([[self.get_shape(term.args[0])[0]]]))
            case "sum":
                return reduce(np.add, map(self.value, term.args))
            case "product":
                return np.asarray(self.value(term.args[0]) @ self.value(term.args[1]))
            case "scale":
                return np.asarray(self.value(term.args[0]) * self.value(term.args[1]))
            case "transpose":
                return self.value(term.args[0]).T
            case "trace":
                return np.asarray(self.value(term.args[0]).diagonal()[None].sum(1, keepdims=True))
            case "beside":
                return np.hstack([self.value(arg) for arg in term.args])
            case "above":
                return np.vstack([self.value(arg) for arg in term.args])
            case "named":
                return self.value(term.args[0])
        return self.evaluate_opaque(term)

    def evaluate_opaque(self, term: Term) -> Array:
        """A variable that was given no value, or one of the axioms' functions."""
        if term.op == "variable":
            raise ValueError(f"no value was given for {term.label}")
        a = self.value(term.args[0])
        match term.op:
            case "abs":
                return np.asarray(np.abs(a))
            case "sign":
                return self.make_constant(np.diag(np.where(a.diagonal() < 0, -1, 1)))
            case "sort":
                order = np.argsort(-a.diagonal(), kind="stable")
                return self.make_constant(np.eye(len(a), dtype=int)[:, order])
            case "largest":
                return np.array([[a.max(initial=0)]], a.dtype)
        raise ValueError(f"{type(self).__name__} cannot compute the {term.op} of a matrix")


class Valuation(Interpreter):
    """Evaluates the terms of some claims in float64.

    `values` maps names to arrays: a number is 1 × 1 and a vector is a column. A value for an
    abbreviation overrides its definition. Sizes are inferred from the arrays; give any others
    in `sizes`. A variable needs a value only when a term that contains it is evaluated.
    """

    def __init__(
        self,
        claims: Iterable[Claim],
        values: Mapping[str, ArrayLike],
        sizes: Mapping[str, int] | None = None,
    ) -> None:
        super().__init__(
            {name: _convert_to_matrix(name, v) for name, v in values.items()}, sizes or {}
        )
        assigned_terms = [
            t for t in list_subterms(claims) if t.op in ("variable", "named") and t.label in values
        ]
        for term in assigned_terms:
            for size, length in zip(term.shape, self.values[term.label].shape, strict=True):
                if len(size) == 1:
                    self.sizes.setdefault(size[0], length)
        for term in assigned_terms:
            has_known_shape = all(atom in self.sizes for size in term.shape for atom in size)
            if has_known_shape and (actual := self.values[term.label].shape) != self.get_shape(
                term
            ):
                expected = f"{format_shape(term.shape)} = {self.get_shape(term)}"
                raise ValueError(f"{term.label} must be {expected}, but its value is {actual}")
        self._magnitudes = _MagnitudeInterpreter(self)

    def make_constant(self, integers: Array, factor: Fraction = Fraction(1)) -> Array:
        return integers * float(factor)

    def evaluate_opaque(self, term: Term) -> Array:
        match term.op:
            case "inverse" | "pinv":
                return np.linalg.pinv(self.value(term.args[0]), rtol=0)
            case "basis":
                return np.linalg.qr(self.value(term.args[0])).Q
            case "eigenvectors":
                return np.linalg.eigh(self.value(term.args[0])).eigenvectors[:, ::-1]
            case "sqrt":
                return np.diag(np.sqrt(self.value(term.args[0]).diagonal().clip(min=0)))
            case "extension":  # The orthonormal polar factor keeps columns that are orthonormal.
                U, _, Vt = np.linalg.svd(self.value(term.args[0]), full_matrices=False)
                return np.asarray(U @ Vt)
            case "null":
                return np.linalg.qr(self.value(term.args[0]).T, mode="complete").Q[:, -1:]
        return super().evaluate_opaque(term)

    def magnitude(self, item: Term | Claim) -> float:
        """The norm that a term, or a claim's difference, would have if nothing in it cancelled.

        Rounding errors in evaluating it are about ε times this, times the length of its sums.
        """
        term = item if isinstance(item, Term) else item.difference
        return _compute_norm(self._magnitudes.value(term))

    def margin(self, claim: Claim) -> float:
        """The smallest eigenvalue of the symmetric part of left − right."""
        difference = self.value(claim.difference)
        return float(np.linalg.eigvalsh(difference / 2 + difference.T / 2).min(initial=np.inf))

    def violation(self, claim: Claim) -> float:
        """How far a claim is from true: 0 if it holds, and infinite if it is not finite."""
        difference = self.value(claim.difference)
        if not np.isfinite(difference).all():
            return np.inf
        match claim.relation:
            case "=":
                return _compute_norm(difference)
            case "diagonal":
                return _compute_norm(difference - np.diag(difference.diagonal()))
            case "descending":
                return float(np.diff(difference.diagonal()).max(initial=0))
        return max(_compute_norm(difference - difference.T), -self.margin(claim))

    def holds(self, claim: Claim, tolerance: float) -> bool:
        """Whether the violation is within tolerance × magnitude. Strict claims need a margin."""
        violation = self.violation(claim)
        if violation == np.inf or violation > tolerance * self.magnitude(claim):
            return False
        return claim.relation != ">" or self.margin(claim) > 0


class _MagnitudeInterpreter(Interpreter):
    """The same arithmetic on absolute values."""

    def __init__(self, signed: Valuation) -> None:
        super().__init__({name: np.abs(a) for name, a in signed.values.items()}, signed.sizes)
        self._signed = signed

    def make_constant(self, integers: Array, factor: Fraction = Fraction(1)) -> Array:
        return self._signed.make_constant(integers, abs(factor))

    def evaluate_opaque(self, term: Term) -> Array:
        return np.asarray(np.abs(self._signed.value(term)))


def _convert_to_matrix(name: str, value: ArrayLike) -> Array:
    array = np.asarray(value)
    if array.ndim > 2 or array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be a real number, vector or matrix")
    array = array.astype(np.float64)
    return array if array.ndim == 2 else array.reshape(array.size, 1)


def _compute_norm(array: Array) -> float:
    """The Frobenius norm, free of overflow and underflow in the squares."""
    return float(np.hypot.reduce(array.ravel(), initial=0.0))
