"""Exact evaluation of typed expressions and relations on one instance."""

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce

import numpy as np

from proofs.claims.budget import Budget
from proofs.claims.expressions import Expression, Relation
from proofs.claims.surds import (
    Number,
    Surd,
    UndefinedError,
    compute_reciprocal,
    compute_square_root,
    count_bits,
)
from proofs.evaluation import Array

# Powers are the only operation whose result can grow faster than the expression's node count.
_MAX_BIT_COUNT = 4096
_MAX_ELEMENT_COUNT = 4096


def make_scalar(value: Number) -> Array:
    return np.array([[value]], object)


def make_eye(size: int) -> Array:
    return np.eye(size, dtype=int).astype(object)


def compute_echelon_form(array: Array) -> tuple[Array, list[int], Number]:
    """The reduced row echelon form, its pivot columns, and the signed product of the pivots."""
    rows: list[list[Number]] = array.tolist()
    pivots: list[int] = []
    product: Number = 1
    for column in range(array.shape[1]):
        rank = len(pivots)
        index = next((i for i in range(rank, len(rows)) if rows[i][column]), None)
        if index is None:
            continue
        rows[rank], rows[index] = rows[index], rows[rank]
        product = product * rows[rank][column] * (1 if index == rank else -1)
        reciprocal = compute_reciprocal(rows[rank][column])
        pivot_row = [x * reciprocal if x else 0 for x in rows[rank]]
        rows = [
            [x - row[column] * y if y else x for x, y in zip(row, pivot_row, strict=True)]
            if row[column] and i != rank
            else row
            for i, row in enumerate(rows)
        ]
        rows[rank] = pivot_row
        pivots.append(column)
    return np.array(rows, object).reshape(array.shape), pivots, product


def invert_matrix(array: Array) -> Array:
    size = len(array)
    reduced, pivots, _ = compute_echelon_form(np.hstack([array, make_eye(size)]))
    if pivots != list(range(size)):
        raise UndefinedError("the matrix is singular")
    return reduced[:, size:]


def _compute_determinant(array: Array) -> Number:
    _, pivots, product = compute_echelon_form(array)
    return product if len(pivots) == len(array) else 0


def _is_semidefinite(array: Array, is_strict: bool) -> bool:
    """Symmetric Gaussian elimination: no pivot is negative, and a zero pivot has a zero row."""
    if not np.array_equal(array, array.T):
        return False
    while len(array):
        pivot, row = array[0, 0], array[:1, 1:]
        if pivot < 0 or (not pivot and (is_strict or any(row.flat))):
            return False
        reciprocal = make_scalar(compute_reciprocal(pivot) if pivot else 0)
        array = array[1:, 1:] - row.T @ reciprocal @ row
    return True


class Instance:
    """Values for sizes and symbols. A symbol in `definitions` is computed from the others."""

    def __init__(
        self,
        sizes: Mapping[str, int],
        values: Mapping[str, Array],
        definitions: Mapping[str, Expression],
        budget: Budget,
        indices: Mapping[str, int] | None = None,
    ) -> None:
        self.sizes, self.values, self.definitions = sizes, values, definitions
        self.indices = indices or {}
        self._budget = budget
        self._cache: dict[Expression, Array] = {}

    def get_shape(self, node: Expression) -> tuple[int, int]:
        return node.shape[0].evaluate(self.sizes), node.shape[1].evaluate(self.sizes)

    def evaluate(self, node: Expression) -> Array:
        if (value := self._cache.get(node)) is None:
            value = self._cache[node] = self._compute_value(node)
            self._budget.consume(10 + value.size)
        return value

    def compute_residual(self, relation: Relation) -> Array:
        """An array that is zero exactly if an equation, or the property "diagonal", holds."""
        left = self.evaluate(relation.left)
        if relation.op == "diagonal":
            return np.asarray(left[np.eye(len(left), left.shape[1]) == 0])
        return np.asarray(left - self.evaluate(relation.right)).ravel()

    def satisfies(self, relation: Relation) -> bool:
        left = self.evaluate(relation.left)
        match relation.op:
            case "=" | "diagonal" | "!=":
                return any(self.compute_residual(relation)) == (relation.op == "!=")
            case "invertible":
                return bool(_compute_determinant(left))
            case "nonnegative":
                return not any(x < 0 for x in left.flat)
        return _is_semidefinite(left - self.evaluate(relation.right), relation.op == ">")

    def _evaluate_integer(self, node: Expression) -> int:
        value = self.evaluate(node)[0, 0]
        if isinstance(value, Surd) or value.denominator != 1:
            raise UndefinedError("an index or an exponent is not an integer")
        return int(value)

    def _multiply(self, a: Array, b: Array) -> Array:
        bit_count = count_bits(a[0, 0]) + count_bits(b[0, 0])
        self._budget.consume(a.size * b.shape[1] * (1 + bit_count // 256))
        product = np.asarray(a @ b)
        if count_bits(product[-1, -1]) > _MAX_BIT_COUNT:
            raise UndefinedError("the entries are too large")
        return product

    def _compute_power(self, base: Array, exponent: int) -> Array:
        if abs(exponent) * max(map(count_bits, base.flat)) > _MAX_BIT_COUNT:
            raise UndefinedError("the entries are too large")
        factors = [invert_matrix(base) if exponent < 0 else base] * abs(exponent)
        return reduce(self._multiply, factors, make_eye(len(base)))

    def _compute_summation(self, node: Expression) -> Array:
        body, *bounds = node.args
        lower, upper = map(self._evaluate_integer, bounds)
        if lower > upper:  # An empty sum would make any two summands equal.
            raise UndefinedError("the sum is empty")
        scopes = ({**self.indices, node.label: index} for index in range(lower, upper + 1))
        # Symbols do not depend on the index, so they are evaluated in the outer scope.
        values = {s.label: self.evaluate(s) for s in body.walk() if s.op == "symbol"}
        terms = (Instance(self.sizes, values, {}, self._budget, i).evaluate(body) for i in scopes)
        return reduce(np.add, terms)

    def _compute_value(self, node: Expression) -> Array:
        match node.op:
            case "symbol" if node.label in self.definitions:
                return self.evaluate(self.definitions[node.label])
            case "symbol":
                return self.values[node.label]
            case "index":
                return make_scalar(self.indices[node.label])
            case "number":
                number = Fraction(node.label)
                return make_scalar(number if number.denominator > 1 else int(number))
            case "zero" | "ones":
                return np.full(self.get_shape(node), int(node.op == "ones"), object)
            case "identity":
                return make_eye(self.get_shape(node)[0])
            case "basis":
                index, size = self._evaluate_integer(node.args[0]), self.get_shape(node)[0]
                if not 1 <= index <= size:
                    raise UndefinedError("the index is out of range")
                return make_eye(size)[:, index - 1 : index]
            case "summation":
                return self._compute_summation(node)
            case "power":
                return self._compute_power(
                    self.evaluate(node.args[0]), self._evaluate_integer(node.args[1])
                )
        a, *others = args = [self.evaluate(arg) for arg in node.args]
        match node.op:
            case "sum":
                return reduce(np.add, args)
            case "negate":
                return -a
            case "transpose":
                return a.T
            case "product":
                return self._multiply(*args)
            case "scale":
                return self._multiply(others[0].reshape(-1, 1), a).reshape(others[0].shape)
            case "hadamard":
                return np.asarray(a * others[0])
            case "kronecker" if a.size * others[0].size <= _MAX_ELEMENT_COUNT:
                return np.kron(*args)
            case "trace":
                return make_scalar(sum(a.diagonal()))
            case "beside":
                return np.hstack(args)
            case "above":
                return np.vstack(args)
            case "inverse" | "det":
                self._budget.consume(4 * len(a) ** 3 * (1 + count_bits(a[0, 0]) // 64))
                return (
                    make_scalar(_compute_determinant(a)) if node.op == "det" else invert_matrix(a)
                )
            case "sqrt":
                return make_scalar(compute_square_root(a[0, 0]))
            case "abs":
                return -a if a[0, 0] < 0 else a
        raise UndefinedError(f"the {node.op} is too large")
