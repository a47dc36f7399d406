"""The expression type that sympy input, LaTeX input, the evaluator and the prover share.

A parser returns syntax trees, whose shapes are placeholders. Shape inference returns typed trees,
which use the operations that `proofs.claims.exact` evaluates.
"""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from proofs.claims.sizes import ONE, SCALAR, Shape, Size, sum_sizes

# These bound every recursive traversal, whatever macros and definitions expand to.
MAX_NODE_COUNT = 5000
MAX_DEPTH = 100


class UnsupportedError(ValueError):
    """The input is outside the supported notation, or exceeds a limit."""


@dataclass(frozen=True)
class Expression:
    """An immutable tree. `label` is a symbol's name, a number's value or an operator's variant."""

    op: str
    args: tuple[Expression, ...] = ()
    label: str = ""
    shape: Shape = SCALAR
    node_count: int = field(init=False, repr=False, compare=False)
    depth: int = field(init=False, repr=False, compare=False)
    _hash: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "node_count", 1 + sum(arg.node_count for arg in self.args))
        object.__setattr__(self, "depth", 1 + max((arg.depth for arg in self.args), default=0))
        object.__setattr__(self, "_hash", hash((self.op, self.args, self.label, self.shape)))
        if self.node_count > MAX_NODE_COUNT or self.depth > MAX_DEPTH:
            raise UnsupportedError(
                f"an expression of more than {MAX_NODE_COUNT} nodes or {MAX_DEPTH} levels"
            )

    def __hash__(self) -> int:
        return self._hash

    @property
    def T(self) -> Expression:
        return Expression("transpose", (self,), shape=self.shape[::-1])

    def __matmul__(self, other: Expression) -> Expression:
        return Expression("product", (self, other), shape=(self.shape[0], other.shape[1]))

    def __mul__(self, other: Expression) -> Expression:
        """`self` is the scalar."""
        return Expression("scale", (self, other), shape=other.shape)

    def __neg__(self) -> Expression:
        return Expression("negate", (self,), shape=self.shape)

    def walk(self) -> Iterator[Expression]:
        """Every subexpression, innermost first."""
        for arg in self.args:
            yield from arg.walk()
        yield self

    def map_args(self, function: Callable[[Expression], Expression]) -> Expression:
        return replace(self, args=tuple(map(function, self.args))) if self.args else self

    def substitute(self, values: Mapping[str, Expression]) -> Expression:
        """Replace symbols by name, simultaneously."""
        if self.op == "symbol":
            return values.get(self.label, self)
        return self.map_args(lambda arg: arg.substitute(values))


@dataclass(frozen=True)
class Relation:
    """A claim or a hypothesis.

    `op` is =, !=, >=, > (the last two in the Loewner order), or a property of `left` alone:
    invertible, diagonal, nonnegative (entrywise), square, or usually square. The last two apply
    if the other hypotheses permit, and a claim that needs another shape overrides the last.
    """

    op: str
    left: Expression
    right: Expression = Expression("number", label="0")

    def walk(self) -> Iterator[Expression]:
        yield from self.left.walk()
        yield from self.right.walk()

    def map_sides(self, function: Callable[[Expression], Expression]) -> Relation:
        return Relation(self.op, function(self.left), function(self.right))

    def get_definition(self) -> tuple[str, Expression] | None:
        """The name and the value, if one side is a symbol that the other side lacks."""
        if self.op == "=":
            for side, other in ((self.left, self.right), (self.right, self.left)):
                if side.op == "symbol" and side.label not in list_names(other):
                    return side.label, other
        return None


@dataclass(frozen=True)
class Problem:
    """A typed claim and its typed hypotheses. Without a claim, the hypotheses are in question."""

    claim: Relation | None
    hypotheses: tuple[Relation, ...]

    def walk(self) -> Iterator[Expression]:
        for relation in filter(None, (self.claim, *self.hypotheses)):
            yield from relation.walk()

    def list_nodes(self, op: str) -> list[Expression]:
        return list(dict.fromkeys(node for node in self.walk() if node.op == op))

    def list_inverted(self) -> list[Expression]:
        """The operands of inverses and the divisors, except for those in sums over an index."""
        operands = (node.args[0] for node in self.list_nodes("inverse"))
        return [operand for operand in operands if not has_op(operand, "index")]


def make_relation(op: str, left: Expression, right: Expression) -> Relation:
    """A relation, with the sides of <= and < exchanged."""
    if op in ("<=", "<"):
        return Relation(op.replace("<", ">"), right, left)
    return Relation(op, left, right)


def make_symbol(name: str) -> Expression:
    return Expression("symbol", label=name)


def make_number(value: int | Fraction) -> Expression:
    return Expression("number", label=str(value))


def make_identity(size: Size) -> Expression:
    return Expression("identity", shape=(size, size))


def make_ones(size: Size) -> Expression:
    return Expression("ones", shape=(size, ONE))


def make_trace(operand: Expression) -> Expression:
    return Expression("trace", (operand,))


def make_inverse(operand: Expression) -> Expression:
    return Expression("inverse", (operand,), shape=operand.shape)


def make_sum(terms: Iterable[Expression], shape: Shape) -> Expression:
    args = tuple(terms)
    return args[0] if len(args) == 1 else Expression("sum" if args else "zero", args, shape=shape)


def join_blocks(op: str, blocks: Iterable[Expression]) -> Expression:
    """Concatenate typed blocks. `op` is "beside" or "above"."""
    args = tuple(blocks)
    rows, cols = zip(*(block.shape for block in args), strict=True)
    shape = (rows[0], sum_sizes(cols)) if op == "beside" else (sum_sizes(rows), cols[0])
    return args[0] if len(args) == 1 else Expression(op, args, shape=shape)


def list_names(*items: Expression | Relation) -> list[str]:
    """The distinct symbol names, in order of occurrence."""
    nodes = (node for item in items for node in item.walk())
    return list(dict.fromkeys(node.label for node in nodes if node.op == "symbol"))


def has_op(item: Expression | Relation | Problem, *ops: str) -> bool:
    return any(node.op in ops for node in item.walk())


def get_letter(name: str) -> str:
    """The first letter of a name, without its font or accent."""
    return unicodedata.normalize("NFKD", name)[0]
