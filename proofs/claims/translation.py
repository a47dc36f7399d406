"""From typed expressions to kernel terms.

A subexpression that the kernel cannot express becomes a new variable. A theorem about every value
of that variable holds for the subexpression too.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce

from proofs import notation
from proofs.claims.expressions import Expression, Problem, Relation
from proofs.claims.formatting import format_expression
from proofs.claims.sizes import SCALAR, Size, make_size
from proofs.kernel import UNIT, ShapeError
from proofs.notation import Claim, Term, count, equals, invertible, number, variable

_MAX_COFACTOR_SIZE = 4


def _expand_determinant(rows: list[list[Term]]) -> Term:
    if len(rows) == 1:
        return rows[0][0]
    minors = ([row[:j] + row[j + 1 :] for row in rows[1:]] for j in range(len(rows)))
    terms = (
        number((-1) ** j) * (rows[0][j] * _expand_determinant(m)) for j, m in enumerate(minors)
    )
    return Term("sum", tuple(terms))


def _make_basis_vector(index: int, size: int) -> Term:
    return reduce(notation.above, (number(int(i == index)) for i in range(size)))


class Translation:
    """Translates the relations of one problem.

    With `expands_constants`, a size such as 3 is three blocks of size 1, so that the kernel sees
    entries. `implied_claims` collects what holds by the meaning of the notation.
    """

    def __init__(self, problem: Problem, expands_constants: bool) -> None:
        self.implied_claims: dict[Claim, None] = {}
        self._expands_constants = expands_constants
        self._terms: dict[Expression, Term] = {}
        self._labels: set[str] = {node.label for node in problem.list_nodes("symbol")}
        # Kernel sizes have no subtraction: for m − r, write m as r plus a new name.
        self._replacements: dict[str, Size] = {}
        for size in dict.fromkeys(size for node in problem.walk() for size in node.shape):
            size = size.substitute(self._replacements)
            positive_names = [name for name, c in size.terms if c == 1]
            if positive_names and min(size.constant, *(c for _, c in size.terms)) < 0:
                name = positive_names[0]
                self._replacements[name] = make_size(f"({size})") - size + make_size(name)
        # Kernel sizes are ordered: each size follows its first partition into blocks.
        self._partitions: dict[Size, notation.Size] = {}
        for node in problem.walk():
            if node.op in ("above", "beside"):
                axis = node.op == "beside"
                atoms = sum((self._translate_size(arg.shape[axis]) for arg in node.args), ())
                self._partitions.setdefault(node.shape[axis], atoms)

    def _translate_size(self, size: Size) -> notation.Size:
        if size in self._partitions:
            return self._partitions[size]
        size = size.substitute(self._replacements)
        if min([size.constant, *(c for _, c in size.terms)]) < 0:
            raise ShapeError(f"the size {size} has a negative term")
        atoms = tuple(name for name, c in size.terms for _ in range(c))
        is_expanded = self._expands_constants or size.constant < 2
        atoms += (UNIT,) * size.constant if is_expanded else (str(size.constant),)
        for atom in atoms:
            if atom.isdigit() and atom != UNIT:
                self.implied_claims[equals(count((atom,)), number(int(atom)))] = None
        return atoms

    def translate_expression(self, node: Expression) -> Term:
        if node not in self._terms:
            self._terms[node] = self._build_term(node)
        return self._terms[node]

    def _make_opaque(self, node: Expression) -> Term:
        label = format_expression(node)
        while label in self._labels:
            label += "′"
        self._labels.add(label)
        return variable(label, *map(self._translate_size, node.shape))

    def _build_term(self, node: Expression) -> Term:
        rows, cols = map(self._translate_size, node.shape)
        args = map(self.translate_expression, node.args)
        match node:
            case Expression("symbol"):
                return variable(node.label, rows, cols)
            case Expression("number"):
                return number(Fraction(node.label))
            case Expression("zero" | "identity" | "ones"):
                return Term(node.op, shape=(rows, cols))
            case Expression("negate"):
                return -next(args)
            case Expression("sum" | "product" | "scale" | "transpose" | "trace" | "inverse"):
                return Term(node.op, tuple(args))
            case Expression("beside" | "above"):
                return reduce(lambda a, b: Term(node.op, (a, b)), args)
            case Expression("power", (_, Expression("number", label=exponent))):
                return reduce(Term.__matmul__, [next(args)] * int(exponent))
            case Expression("basis", (Expression("number", label=index),)) if set(rows) == {UNIT}:
                return _make_basis_vector(int(index) - 1, len(rows))
            case Expression("sqrt" | "abs"):
                root, operand = self._make_opaque(node), next(args)
                square = operand if node.op == "sqrt" else operand * operand
                self.implied_claims |= dict.fromkeys([equals(root * root, square), root >= 0])
                return root
            case Expression("det"):
                matrix = next(args)
                size = len(matrix.shape[0])
                if set(matrix.shape[0]) == {UNIT} and size <= _MAX_COFACTOR_SIZE:
                    basis = [_make_basis_vector(i, size) for i in range(size)]
                    return _expand_determinant([[u.T @ matrix @ v for v in basis] for u in basis])
        return self._make_opaque(node)

    def translate_relation(self, relation: Relation) -> Claim:
        """The kernel's form of an equation or an inequality."""
        sides = map(self.translate_expression, (relation.left, relation.right))
        return Claim(relation.op, *sides)

    def generate_consequences(self, relation: Relation) -> Iterator[Claim]:
        """Kernel claims that the hypothesis `relation` implies."""
        left = self.translate_expression(relation.left)
        is_square = relation.left.shape[0] == relation.left.shape[1]
        if relation.op in ("=", ">=", ">"):
            yield (claim := self.translate_relation(relation))
            if relation.op != "=":
                yield equals(claim.difference.T, claim.difference)
            if relation.op == ">":
                yield invertible(left if relation.right.op == "zero" else claim.difference)
        elif relation.op == "invertible":
            yield invertible(left)
        elif relation.op == "diagonal" and is_square:
            yield equals(left.T, left)
            if set(left.shape[0]) == {UNIT}:
                basis = [
                    _make_basis_vector(i, len(left.shape[0])) for i in range(len(left.shape[0]))
                ]
                yield from (equals(u.T @ left @ v, 0) for u in basis for v in basis if u != v)
        elif relation.op == "!=":
            is_zero = relation.right.op == "zero"
            difference = left if is_zero else left - self.translate_expression(relation.right)
            if relation.left.shape == SCALAR:
                yield invertible(difference)
            yield notation.norm2(difference) > 0
