"""Terms, which are real matrices of symbolic size, and claims about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

# A size is a sum of atoms, in order: ("k", "j") is k rows and then j more. Any atom may be zero,
# except UNIT, which is one. A scalar is a 1 × 1 matrix.
Size = tuple[str, ...]
Shape = tuple[Size, Size]
UNIT = "1"
ONE: Size = (UNIT,)
SCALAR: Shape = (ONE, ONE)
_SQUARE_FUNCTIONS = ("inverse", "abs", "sign", "sort", "eigenvectors", "sqrt", "pinv")
type Operand = Term | int | Fraction


class ShapeError(ValueError):
    """The operands of a term or a claim have incompatible shapes."""


def format_shape(shape: Shape) -> str:
    return " × ".join("+".join(size) or "0" for size in shape)


@dataclass(frozen=True)
class Term:
    """An immutable expression tree. A leaf stores its shape; other nodes infer theirs."""

    op: str
    args: tuple[Term, ...] = ()
    label: str = ""
    shape: Shape = SCALAR
    _hash: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if type(self.args) is not tuple or any(type(arg) is not Term for arg in self.args):
            raise TypeError(f"the args of a {self.op} must be a tuple of terms")
        object.__setattr__(self, "shape", self._infer_shape())
        object.__setattr__(self, "_hash", hash((self.op, self.args, self.label, self.shape)))

    def _infer_shape(self) -> Shape:
        rows, cols = self.shape
        if type(rows) is not tuple or type(cols) is not tuple:
            raise TypeError(f'a size is a tuple of names, such as ("n",); got {self.shape}')
        shapes = [arg.shape for arg in self.args]
        match self.op, shapes:
            case "variable" | "zero", []:
                return self.shape
            case "identity", []:
                return rows, rows
            case "ones", []:
                return rows, ONE
            case "number", []:
                return SCALAR
            case "sum", [first, *others] if all(shape == first for shape in others):
                return first
            case "product", [(a, b), (c, d)] if b == c:
                return a, d
            case "scale", [factor, shape] if factor == SCALAR:
                return shape
            case "transpose", [(a, b)]:
                return b, a
            case "trace", [(a, b)] if a == b:
                return SCALAR
            case "beside", [(a, b), (c, d)] if a == c:
                return a, b + d
            case "above", [(a, b), (c, d)] if b == d:
                return a + c, b
            case op, [(a, b)] if op in _SQUARE_FUNCTIONS and a == b:
                return a, a
            case "null", [(_, b)]:
                return b, ONE
            case "largest", [_]:
                return SCALAR
            case "named" | "basis" | "extension", [shape]:
                return shape
        raise ShapeError(f"cannot form the {self.op} of {' and '.join(map(format_shape, shapes))}")

    def __hash__(self) -> int:
        return self._hash

    @property
    def T(self) -> Term:
        return Term("transpose", (self,))

    def __add__(self, other: Operand) -> Term:
        return Term("sum", (self, _coerce_term(self, other)))

    def __radd__(self, other: Operand) -> Term:
        return _coerce_term(self, other) + self

    def __rsub__(self, other: Operand) -> Term:
        return _coerce_term(self, other) - self

    def __neg__(self) -> Term:
        return number(-1) * self

    def __sub__(self, other: Operand) -> Term:
        return self + -_coerce_term(self, other)

    def __matmul__(self, other: Term) -> Term:
        return Term("product", (self, other))

    def __mul__(self, other: Operand) -> Term:
        if not isinstance(other, Term):
            return number(other) * self
        return Term("scale", (self, other) if self.shape == SCALAR else (other, self))

    def __rmul__(self, factor: int | Fraction) -> Term:
        return number(factor) * self

    def __pow__(self, exponent: int) -> Term:
        if exponent < 1:
            raise ValueError(f"exponent must be a positive integer; got {exponent}")
        return self if exponent == 1 else self ** (exponent - 1) @ self

    def __truediv__(self, divisor: Operand) -> Term:
        return (inverse(divisor) if isinstance(divisor, Term) else 1 / Fraction(divisor)) * self

    def __rtruediv__(self, dividend: int | Fraction) -> Term:
        return number(dividend) / self

    def __ge__(self, other: Operand) -> Claim:
        return Claim(">=", self, _coerce_term(self, other))

    def __gt__(self, other: Operand) -> Claim:
        return Claim(">", self, _coerce_term(self, other))

    def __le__(self, other: Operand) -> Claim:
        return _coerce_term(self, other) >= self

    def __lt__(self, other: Operand) -> Claim:
        return _coerce_term(self, other) > self

    def substitute(self, terms: Mapping[Term, Term], sizes: Mapping[str, Size]) -> Term:
        """Replace variables and size atoms simultaneously."""
        if UNIT in sizes:
            raise ShapeError("the size 1 cannot be replaced")
        rows, cols = (sum((sizes.get(a, (a,)) for a in size), ()) for size in self.shape)
        if self.op == "variable" and self in terms:
            if terms[self].shape != (rows, cols):
                expected, actual = format_shape((rows, cols)), format_shape(terms[self].shape)
                raise ShapeError(f"{self.label} is {expected}, but its replacement is {actual}")
            return terms[self]
        args = tuple(arg.substitute(terms, sizes) for arg in self.args)
        if self.op == "named" and args != self.args:
            return args[0]  # The abbreviation referred to the term before substitution.
        return Term(self.op, args, self.label, (rows, cols))


@dataclass(frozen=True)
class Claim:
    """Asserts that left − right is one of these:

    zero ("="); symmetric and positive semidefinite (">=") or definite (">"); zero off its
    diagonal ("diagonal"); never increasing along its diagonal ("descending").
    """

    relation: str
    left: Term
    right: Term

    def __post_init__(self) -> None:
        if self.relation not in ("=", ">=", ">", "diagonal", "descending"):
            raise ValueError(f"unknown relation {self.relation!r}")
        rows, cols = Term("sum", (self.left, self.right)).shape
        if self.relation != "=" and rows != cols:
            raise ShapeError(f"{self.relation!r} needs a square, not {format_shape((rows, cols))}")

    def __bool__(self) -> bool:
        raise TypeError("a claim has no truth value until it is proved or evaluated")

    @property
    def difference(self) -> Term:
        return self.left - self.right

    def substitute(self, terms: Mapping[Term, Term], sizes: Mapping[str, Size]) -> Claim:
        left, right = self.left.substitute(terms, sizes), self.right.substitute(terms, sizes)
        return Claim(self.relation, left, right)


def _coerce_term(term: Term, other: Operand) -> Term:
    if isinstance(other, Term):
        return other
    return zero(*term.shape) if other == 0 else number(other)


def variable(name: str, rows: Size = ONE, cols: Size = ONE) -> Term:
    return Term("variable", label=name, shape=(rows, cols))


def number(value: int | Fraction) -> Term:
    return Term("number", label=str(Fraction(value)))


def zero(rows: Size = ONE, cols: Size = ONE) -> Term:
    return Term("zero", shape=(rows, cols))


def identity(size: Size) -> Term:
    return Term("identity", shape=(size, size))


def trace(term: Term) -> Term:
    return Term("trace", (term,))


def count(size: Size) -> Term:
    """A size as a scalar."""
    return trace(identity(size))


def inverse(term: Term) -> Term:
    """The inverse if there is one; otherwise an unspecified matrix."""
    return Term("inverse", (term,))


def beside(left: Term, right: Term) -> Term:
    return Term("beside", (left, right))


def above(top: Term, bottom: Term) -> Term:
    return Term("above", (top, bottom))


def block_diagonal(a: Term, b: Term) -> Term:
    return above(beside(a, zero(a.shape[0], b.shape[1])), beside(zero(b.shape[0], a.shape[1]), b))


def equals(left: Term, right: Operand) -> Claim:
    return Claim("=", left, _coerce_term(left, right))


def diagonal(term: Term) -> Claim:
    return Claim("diagonal", term, zero(*term.shape))


def descending(term: Term) -> Claim:
    return Claim("descending", term, zero(*term.shape))


def orthonormal(term: Term) -> Claim:
    """The columns are orthonormal."""
    return equals(term.T @ term, identity(term.shape[1]))
