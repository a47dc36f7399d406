"""From sympy expressions to syntax trees. sympy does not check symbolic shapes; inference does."""

from functools import reduce
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from proofs.claims.expressions import (
    Expression,
    Relation,
    UnsupportedError,
    make_number,
    make_relation,
    make_symbol,
)
from proofs.claims.parser import make_index, read_size
from proofs.claims.sizes import SCALAR, Shape

_OPS = {
    sympy.Transpose: "transpose",
    sympy.Adjoint: "transpose",
    sympy.Trace: "trace",
    sympy.Determinant: "det",
    sympy.Abs: "abs",
    sympy.HadamardProduct: "hadamard",
    sympy.KroneckerProduct: "kronecker",
    sympy.Add: "sum",
    sympy.Mul: "product",
}
_SIGNS = {
    "is_positive": ">",
    "is_negative": "<",
    "is_nonnegative": ">=",
    "is_nonpositive": "<=",
    "is_nonzero": "!=",
}


def _make_matrix(rows: list[list[Expression]]) -> Expression:
    return Expression("matrix", tuple(Expression("row", tuple(row)) for row in rows))


class SympyReader:
    """Converts expressions, and records the sympy symbol and the shape of each name."""

    def __init__(self) -> None:
        self.symbols: dict[str, sympy.Basic] = {}
        self.shapes: dict[str, Shape] = {}
        self._indices: set[sympy.Basic] = set()

    def list_sign_hypotheses(self) -> list[Relation]:
        """The relations to 0 that assumptions such as positive=True state."""
        hypotheses = []
        for name, symbol in self.symbols.items():
            signs = [
                sign
                for key, sign in _SIGNS.items()
                if not symbol.is_Matrix and getattr(symbol, key)
            ]
            hypotheses += [
                make_relation(sign, make_symbol(name), make_number(0)) for sign in signs[:1]
            ]
        return hypotheses

    def read_expression(self, value: object) -> Expression:
        try:
            return self._convert(sympy.sympify(value, strict=True))
        except sympy.SympifyError:
            raise ValueError(f"{value!r} is not a sympy expression or an exact number") from None

    def _read_symbol(self, symbol: Any) -> Expression:
        name = str(symbol.name)
        if self.symbols.setdefault(name, symbol) != symbol:
            raise ValueError(f"two different symbols are both called {name}: rename one")
        if name.isdigit() or not name or set(name) & set("?·"):
            raise ValueError(f"the symbol name {name!r} is reserved for sizes: rename it")
        rows, cols = map(read_size, self._read_sizes(symbol)) if symbol.is_Matrix else SCALAR
        self.shapes[name] = rows, cols
        return make_symbol(name)

    def _read_sizes(self, matrix: Any) -> tuple[Expression, ...]:
        return tuple(map(self.read_expression, matrix.shape))

    def _read_index(self, index: Any) -> Expression:
        """sympy counts from 0. The bounds of a sum are shifted to match."""
        if index in self._indices or (index.is_Integer and index >= 0):
            return (
                make_index(str(index + 1))
                if index.is_Integer
                else Expression("index", label=index.name)
            )
        raise UnsupportedError(f"the index {index}")

    def _read_summation(self, e: Any) -> Expression:
        saved_indices, self._indices = self._indices, self._indices | set(e.variables)
        result = self._convert(e.function)
        for index, lower, upper in e.limits:
            bounds = self._convert(lower + 1), self._convert(upper + 1)
            result = Expression("summation", (result, *bounds), index.name)
        self._indices = saved_indices
        return result

    def _convert(self, e: Any) -> Expression:
        match e:
            case sympy.Symbol() if e in self._indices:
                return Expression("sum", (make_symbol(e.name), -make_number(1)))
            case sympy.MatrixSymbol():
                return self._read_symbol(e)
            case sympy.Symbol() if e.is_commutative and e.is_real is not False:
                return self._read_symbol(e)
            case sympy.Rational() if e.is_Integer:
                return make_number(int(e)) if e >= 0 else -make_number(int(-e))
            case sympy.Rational():
                return Expression("divide", (self.read_expression(e.p), make_number(int(e.q))))
            case sympy.Float():
                raise ValueError(f"the float {e} is not exact: use sympy.Rational")
            case sympy.Identity():
                return Expression("identity", self._read_sizes(e)[:1])
            case sympy.ZeroMatrix():
                return Expression("zero", self._read_sizes(e))
            case sympy.OneMatrix():
                return Expression("ones", self._read_sizes(e))
            case sympy.BlockMatrix() | sympy.MatrixBase():
                rows = (e.blocks if isinstance(e, sympy.BlockMatrix) else e).tolist()
                return _make_matrix([list(map(self._convert, row)) for row in rows])
            case sympy.DiagMatrix():
                vector = self._convert(e.args[0])
                return Expression("diag", (vector if e.args[0].cols == 1 else vector.T,))
            case sympy.DiagonalMatrix() if e.rows == e.cols:
                eye = Expression("identity", self._read_sizes(e)[:1])
                return Expression("hadamard", (self._convert(e.arg), eye))
            case MatrixElement():
                return Expression(
                    "entry", (self._convert(e.parent), *map(self._read_index, e.indices))
                )
            case sympy.MatrixSlice():
                return self._read_slice(e)
            case sympy.Sum():
                return self._read_summation(e)
            case sympy.Derivative() if e.derivative_count == 1:
                return Expression(
                    "gradient", (self._convert(e.expr), self._convert(e.variables[0])), "∇"
                )
            case sympy.MatPow() | sympy.Pow():
                return Expression("power", (self._convert(e.base), self._convert(e.exp)))
        for kind, op in _OPS.items():
            if isinstance(e, kind):
                args = tuple(map(self._convert, e.args))
                if op in ("hadamard", "kronecker"):
                    return reduce(lambda a, b: Expression(op, (a, b)), args)
                if op == "product" and e.args[0] == -1:
                    return -(args[1] if len(args) == 2 else Expression(op, args[1:]))
                return (
                    args[0] if op in ("sum", "product") and len(args) == 1 else Expression(op, args)
                )
        raise UnsupportedError(str(e))

    def _read_slice(self, e: Any) -> Expression:
        indices = []
        for (start, stop, step), size in zip((e.rowslice, e.colslice), e.parent.shape, strict=True):
            if step != 1 or (stop - start != 1 and (start, stop) != (0, size)):
                raise UnsupportedError(f"{e}, a slice of several rows or columns,")
            indices.append(self._read_index(start) if stop - start == 1 else make_index(":"))
        return Expression("entry", (self._convert(e.parent), *indices))
