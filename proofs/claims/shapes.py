"""Shape inference: from a syntax tree to a typed tree, by unification of sizes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from proofs.claims.conventions import SCALAR_LETTERS, is_offset_name
from proofs.claims.expressions import (
    Expression,
    Relation,
    UnsupportedError,
    get_letter,
    has_op,
    join_blocks,
    make_identity,
    make_inverse,
    make_number,
    make_ones,
    make_sum,
    make_trace,
)
from proofs.claims.formatting import format_expression
from proofs.claims.gradients import compute_gradient
from proofs.claims.parser import read_size
from proofs.claims.sizes import ONE, SCALAR, Kind, Shape, Size, Unifier, format_shape, is_inferred

MAX_EXPONENT = 64


class IllShapedError(ValueError):
    """Two sizes cannot agree. `is_declared` is false if either of them was only inferred."""

    def __init__(self, message: str, is_declared: bool) -> None:
        super().__init__(message)
        self.is_declared = is_declared


def _list_partition(node: Expression, axis: int) -> list[Size]:
    """The sizes of the blocks along one axis."""
    match node.op:
        case "above" | "beside" if (node.op == "beside") == axis:
            return [arg.shape[axis] for arg in node.args]
        case "transpose":
            return _list_partition(node.args[0], 1 - axis)
        case "product":
            return _list_partition(node.args[axis], axis)
        case "above" | "beside" | "scale" | "sum" | "negate" | "inverse":
            return _list_partition(node.args[-1], axis)
    return [node.shape[axis]]


def _get_constant(node: Expression) -> Fraction | None:
    match node:
        case Expression("number"):
            return Fraction(node.label)
        case Expression("negate", (operand,)) if (value := _get_constant(operand)) is not None:
            return -value
        case Expression("divide", (a, b)) if (p := _get_constant(a)) and (q := _get_constant(b)):
            return p / q
    return None


class ShapeInference:
    """Types the expressions of one problem.

    `get_shape` gives the shape of a symbol at its first occurrence. `ambiguities` collects the
    notation that was read in one of several possible ways.
    """

    def __init__(
        self, unifier: Unifier, get_shape: Callable[[str], Shape], sizes: Mapping[str, Size]
    ) -> None:
        self.unifier = unifier
        self.shapes: dict[str, Shape] = {}
        self.ambiguities: list[str] = []
        self.sample_sizes: list[Size] = []  # Of each vector of ones and each unbounded sum.
        self._get_shape = get_shape
        self._sizes = sizes
        self._index_ranges: dict[str, Size] = {}

    def resolve_shape(self, shape: Shape) -> Shape:
        return self.unifier.resolve(shape[0]), self.unifier.resolve(shape[1])

    def resolve_sizes(self, node: Expression) -> Expression:
        args = tuple(map(self.resolve_sizes, node.args))
        return Expression(node.op, args, node.label, self.resolve_shape(node.shape))

    def _is_scalar(self, node: Expression) -> bool:
        return self.resolve_shape(node.shape) == SCALAR

    def _may_be_scalar(self, node: Expression) -> bool:
        return all(self.unifier.is_one(s) or self.unifier.is_undetermined(s) for s in node.shape)

    def _describe(self, source: Expression, node: Expression) -> str:
        return f"{format_expression(source)} is {format_shape(self.resolve_shape(node.shape))}"

    def _require(self, first: Size, second: Size, describe: Callable[[], str]) -> None:
        if not self.unifier.unify(first, second):
            names = self.unifier.resolve(first - second).names
            raise IllShapedError(describe(), not any(map(is_inferred, names)))

    def _require_axes(
        self, a: Expression, a_axis: int, b: Expression, b_axis: int, describe: Callable[[], str]
    ) -> None:
        """Unify two axes, block by block if their partitions are conformable."""
        first, second = _list_partition(a, a_axis), _list_partition(b, b_axis)
        if len(first) != len(second) or not self.unifier.unify_all(zip(first, second, strict=True)):
            for size in (s for sizes in (first, second) if sizes[1:] for s in sizes):
                if self.unifier.is_undetermined(size):
                    self.unifier.unify(size, ONE)
            self._require(a.shape[a_axis], b.shape[b_axis], describe)

    def require_equal(self, sources: Sequence[Expression], nodes: Sequence[Expression]) -> None:
        for source, node in zip(sources[1:], nodes[1:], strict=True):

            def describe(source: Expression = source, node: Expression = node) -> str:
                return f"{self._describe(sources[0], nodes[0])}, but {self._describe(source, node)}"

            for axis in (0, 1):
                self._require_axes(nodes[0], axis, node, axis, describe)

    def _require_summands(self, sources: Sequence[Expression], terms: Sequence[Expression]) -> None:
        try:
            self.require_equal(sources, terms)
        except IllShapedError:
            # X − μ and Xw + b are customary, with the mean or the bias repeated along an axis.
            last = sources[-1].args[0] if sources[-1].op == "negate" else sources[-1]
            if (
                last.op == "symbol"
                and is_offset_name(last.label)
                and ONE in self.resolve_shape(terms[-1].shape)
            ):
                raise UnsupportedError(f"broadcasting of {last.label}") from None
            raise

    def _infer_square(self, source: Expression, purpose: str) -> Expression:
        node = self.infer(source)
        message = f"{purpose} needs a square matrix, but "
        self._require_axes(node, 0, node, 1, lambda: message + self._describe(source, node))
        return node

    def _infer_scalar(self, source: Expression, purpose: str) -> Expression:
        node = self.infer(source)
        if not (self._may_be_scalar(node) and self.unifier.unify_all((s, ONE) for s in node.shape)):
            raise UnsupportedError(f"{purpose} a matrix or a vector")
        return node

    def infer_sides(self, relation: Relation) -> Relation:
        """Type both sides. `unify_sides` then makes their shapes equal."""
        if relation.op == "invertible":
            return Relation(relation.op, self._infer_square(relation.left, "an inverse"))
        if relation.op in ("diagonal", "nonnegative", "square", "usually square"):
            return Relation(relation.op, self.infer(relation.left))
        return relation.map_sides(self.infer)

    def unify_sides(self, source: Relation, typed: Relation) -> None:
        if source.op in ("=", "!=", ">=", ">"):
            self.require_equal((source.left, source.right), (typed.left, typed.right))
        if source.op in (">=", ">") and not self.unifier.unify(*typed.left.shape):
            raise UnsupportedError("an entrywise inequality")

    def infer(self, node: Expression) -> Expression:
        args = node.args
        match node.op:
            case "symbol" if node.label in self._index_ranges:
                return Expression("index", label=node.label)
            case "symbol" if node.label in self._sizes:
                return make_trace(make_identity(self._sizes[node.label]))
            case "symbol":
                if node.label not in self.shapes:
                    self.shapes[node.label] = self._get_shape(node.label)
                return replace(node, shape=self.shapes[node.label])
            case "number" if node.label != "0":
                return make_number(Fraction(node.label))
            case "number" | "zero" | "identity" | "ones":
                return self._infer_constant(node)
            case "sum":
                terms = [self.infer(arg) for arg in args]
                self._require_summands(args, terms)
                return make_sum(terms, terms[0].shape)
            case "negate":
                return -self.infer(args[0])
            case "transpose":
                return self.infer(args[0]).T
            case "product" | "dot":
                return self._infer_product(node)
            case "divide":
                return make_inverse(self._infer_scalar(args[1], "division by")) * self.infer(
                    args[0]
                )
            case "power":
                return self._infer_power(*args)
            case "sqrt" | "abs":
                purpose = "the square root of" if node.op == "sqrt" else "|…| around"
                return Expression(node.op, (self._infer_scalar(args[0], purpose),))
            case "norm":
                return Expression("sqrt", (self._infer_squared_norm(node),))
            case "trace" | "det":
                purpose = "a trace" if node.op == "trace" else "a determinant"
                return Expression(node.op, (self._infer_square(args[0], purpose),))
            case "inner" | "hadamard":
                a, b = map(self.infer, args)
                self.require_equal(args, (a, b))
                is_inner = node.op == "inner"
                return (
                    make_trace(a.T @ b) if is_inner else replace(node, args=(a, b), shape=a.shape)
                )
            case "kronecker":
                a, b = map(self.infer, args)
                rows, cols = map(self.unifier.multiply_sizes, a.shape, b.shape, strict=True)
                return Expression(node.op, (a, b), shape=(rows, cols))
            case "diag":
                return self._infer_diagonal(args)
            case "matrix":
                return self._infer_blocks([row.args for row in args])
            case "entry":
                return self._infer_entry(args[0], args[1:])
            case "summation":
                return self._infer_summation(node)
            case "gradient":
                return self._infer_gradient(node)
        raise UnsupportedError(f"the function {node.label}" if node.op == "call" else node.op)

    def _infer_constant(self, node: Expression) -> Expression:
        sizes = [read_size(arg) for arg in node.args]
        if node.op == "identity":
            if sizes[1:] and sizes[0] != sizes[1]:
                raise UnsupportedError("a rectangular identity matrix")
            return make_identity(sizes[0] if sizes else self.unifier.create_size(Kind.MATRIX))
        if node.op == "ones":
            if not sizes:
                sizes.append(self.unifier.create_size(Kind.MATRIX))
                self.sample_sizes += sizes
            return make_ones(sizes[0]) @ make_ones(sizes[1]).T if sizes[1:] else make_ones(sizes[0])
        while len(sizes) < 2:
            sizes.append(self.unifier.create_size(Kind.UNDETERMINED))
        return Expression("zero", shape=(sizes[0], sizes[1]))

    def _infer_squared_norm(self, node: Expression) -> Expression:
        operand = self.infer(node.args[0])
        if node.label != "F" and not any(map(self.unifier.is_one, operand.shape)):
            if node.label == "2":
                raise UnsupportedError("the spectral norm of a matrix")
            self.ambiguities.append("‖…‖ of a matrix was read as the Frobenius norm")
        return make_trace(operand.T @ operand)

    def _infer_power(self, source: Expression, exponent_source: Expression) -> Expression:
        exponent = _get_constant(exponent_source)
        if exponent is None:
            power = self._infer_scalar(exponent_source, "an exponent that is")
            if has_op(power, "symbol") or not has_op(power, "identity", "index"):
                raise UnsupportedError(f"the exponent {format_expression(exponent_source)}")
            base = self._infer_square(source, "a power")
            return Expression("power", (base, power), shape=base.shape)
        if abs(exponent) > MAX_EXPONENT or exponent.denominator > 2:
            raise UnsupportedError(f"the exponent {exponent}: the largest power is {MAX_EXPONENT}")
        if exponent.denominator == 2:
            base = self.infer(Expression("sqrt", (source,)))
        elif source.op == "norm" and exponent % 2 == 0:
            base, exponent = self._infer_squared_norm(source), exponent / 2
        else:
            base = self.infer(source)
            is_vector = ONE in self.resolve_shape(base.shape) and not self._may_be_scalar(base)
            if exponent == 2 and is_vector:
                raise UnsupportedError("the square of a vector")
            message = f"{'an inverse' if exponent < 0 else 'a power'} needs a square matrix, but "
            self._require_axes(base, 0, base, 1, lambda: message + self._describe(source, base))
        base = make_inverse(base) if exponent < 0 else base
        if (count := abs(exponent.numerator)) < 2:
            return base if count else make_identity(base.shape[0])
        return Expression("power", (base, make_number(count)), shape=base.shape)

    def _infer_product(self, node: Expression) -> Expression:
        """Juxtaposition multiplies matrices, and scales by each 1 × 1 factor or subproduct."""
        is_one = self.unifier.is_one
        sources = list(node.args)
        if sources[-1] == make_number(1) and sources[-2].op == "transpose":
            sources[-1] = Expression("ones")
        factors = [make_number(0) if s.label == "0" else self.infer(s) for s in sources]
        are_columns = all(is_one(f.shape[1]) and not self._may_be_scalar(f) for f in factors)
        if node.op == "dot" and are_columns:
            self.require_equal(sources, factors)
            return factors[0].T @ factors[1]
        scalars: list[Expression] = []
        stack: list[tuple[Expression, Expression]] = []  # Open subproducts, and their sources.
        for index, (source, factor) in enumerate(zip(sources, factors, strict=True)):
            expects_column = bool(stack) and not is_one(stack[-1][1].shape[1])
            if self._may_be_scalar(factor):
                later = [other for other in factors[index + 1 :] if not self._is_scalar(other)]
                is_scalar_letter = (
                    source.op == "symbol" and get_letter(source.label) in SCALAR_LETTERS
                )
                if expects_column:
                    is_column = not later or is_one(later[0].shape[0])
                    is_column &= not is_scalar_letter or is_one(stack[-1][1].shape[0])
                else:
                    is_column = not later and not stack
                if not is_column:
                    self.unifier.unify_all((size, ONE) for size in factor.shape)
            stack.append((source, factor))
            if self._is_scalar(factor):
                scalars.append(stack.pop()[1])
            elif stack[1:] and not (expects_column and is_one(factor.shape[0])):
                self._multiply_last(stack)
                if self._is_scalar(stack[-1][1]):
                    scalars.append(stack.pop()[1])
        while stack[1:]:
            self._multiply_last(stack)
        product = stack[0][1] if stack else scalars.pop()
        return reduce(lambda result, scalar: scalar * result, reversed(scalars), product)

    def _multiply_last(self, stack: list[tuple[Expression, Expression]]) -> None:
        (b_source, b), (a_source, a) = stack.pop(), stack.pop()

        def describe() -> str:
            return (
                f"cannot multiply: {self._describe(a_source, a)} and {self._describe(b_source, b)}"
            )

        self._require_axes(a, 1, b, 0, describe)
        sources = a_source.args if a_source.op == "product" else (a_source,)
        stack.append((Expression("product", (*sources, b_source)), a @ b))

    def _infer_blocks(self, sources: Sequence[Sequence[Expression]]) -> Expression:
        grid = [[self.infer(source) for source in row] for row in sources]
        cells = [cell for row in grid for cell in row]
        if len(grid) > 1 and len(grid[0]) > 1 and all(map(self._may_be_scalar, cells)):
            self.unifier.unify_all((size, ONE) for cell in cells for size in cell.shape)
        for i, row in enumerate(grid):
            for j, cell in enumerate(row):
                for axis, (k, m) in enumerate(((i, 0), (0, j))):
                    message = (
                        f"the blocks do not align: {self._describe(sources[k][m], grid[k][m])} and "
                        + self._describe(sources[i][j], cell)
                    )
                    self._require(grid[k][m].shape[axis], cell.shape[axis], message.__str__)
        return join_blocks("above", (join_blocks("beside", row) for row in grid))

    def _infer_diagonal(self, args: Sequence[Expression]) -> Expression:
        if args[1:]:
            zero = make_number(0)
            return self._infer_blocks(
                [[arg if i == j else zero for j in range(len(args))] for i, arg in enumerate(args)]
            )
        operand = self.infer(args[0])
        rows, cols = operand.shape
        if not self.unifier.is_one(cols) or self._may_be_scalar(operand):
            raise UnsupportedError("diag of a matrix or of a general entry")
        factors = (operand @ make_ones(rows).T, make_identity(rows))
        return Expression("hadamard", factors, shape=(rows, rows))

    def _infer_entry(self, source: Expression, indices: Sequence[Expression]) -> Expression:
        node = self.infer(source)
        if len(indices) == 1:
            node = node.T if self.unifier.is_one(node.shape[0]) else node
            if not self.unifier.is_one(node.shape[1]):
                raise UnsupportedError("a single index on a matrix")
        for axis, index in enumerate(indices):
            if index.op == "colon":
                continue
            size = node.shape[axis]
            if self.unifier.is_undetermined(size):
                self.unifier.unify(size, self.unifier.create_size(Kind.MATRIX))
            if not self.unifier.unify(self._index_ranges.get(index.label, size), size):
                self.ambiguities.append(f"the index {index.label} covers only part of its axis")
            basis = Expression("basis", (index,), shape=(size, ONE))
            node = node @ basis if axis else basis.T @ node
        return node

    def _infer_summation(self, node: Expression) -> Expression:
        body_source, *bounds = node.args
        if bounds:
            lower, upper = map(self.infer, bounds)
            size = read_size(bounds[1])
        else:
            size = self.unifier.create_size(Kind.MATRIX)
            self.sample_sizes.append(size)
            lower, upper = make_number(1), make_trace(make_identity(size))
        if any(name in self._index_ranges for name in size.names):
            raise UnsupportedError("a summation bound that depends on another index")
        saved_ranges, self._index_ranges = (
            self._index_ranges,
            self._index_ranges | {node.label: size},
        )
        body = self.infer(body_source)
        self._index_ranges = saved_ranges
        return Expression("summation", (body, lower, upper), node.label, body.shape)

    def _infer_gradient(self, node: Expression) -> Expression:
        """The denominator layout, or its transpose if the label is "∂ᵀ"."""
        if len(node.args) < 2:
            raise UnsupportedError("a gradient whose variable is not named")
        function, variable = map(self.infer, node.args)
        if variable.op == "transpose":
            variable, node = variable.args[0], replace(node, label="∂ᵀ")
        if variable.op != "symbol":
            raise UnsupportedError(f"a derivative by {format_expression(node.args[1])}")
        rows, cols = function.shape
        if self._may_be_scalar(function):
            self.unifier.unify_all((size, ONE) for size in function.shape)
            gradient = compute_gradient(function, variable)
        elif self.unifier.is_one(cols) and self.unifier.is_one(variable.shape[1]):
            basis = Expression("basis", (Expression("index", label="∂"),), shape=(rows, ONE))
            term = compute_gradient(basis.T @ function, variable) @ basis.T
            bounds = make_number(1), make_trace(make_identity(rows))
            gradient = Expression("summation", (term, *bounds), "∂", term.shape)
        else:
            raise UnsupportedError("the derivative of a matrix")
        return gradient.T if node.label == "∂ᵀ" else gradient
