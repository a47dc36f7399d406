"""Reverse-mode differentiation of typed expressions.

The rules are those of Giles, "Collected matrix derivative results for forward and reverse mode
algorithmic differentiation" (2008).
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from proofs.claims.expressions import (
    Expression,
    UnsupportedError,
    list_names,
    make_identity,
    make_inverse,
    make_number,
    make_sum,
    make_trace,
)


def _propagate(node: Expression, adjoint: Expression, variable: Expression) -> Iterator[Expression]:
    """The summands of the gradient of tr(adjointᵀ node), with `adjoint` held constant."""
    if variable.label not in list_names(node):
        return
    match node:
        case Expression("symbol"):
            yield adjoint
            return
        case Expression("summation", (body, *bounds)):
            gradient = make_sum(_propagate(body, adjoint, variable), variable.shape)
            yield replace(node, args=(gradient, *bounds), shape=variable.shape)
            return
        case Expression("sum"):
            adjoints = [adjoint] * len(node.args)
        case Expression("negate"):
            adjoints = [-adjoint]
        case Expression("transpose"):
            adjoints = [adjoint.T]
        case Expression("product", (a, b)):
            adjoints = [adjoint @ b.T, a.T @ adjoint]
        case Expression("scale", (a, b)):
            adjoints = [make_trace(adjoint.T @ b), a * adjoint]
        case Expression("hadamard", (a, b)):
            adjoints = [replace(node, args=(adjoint, other)) for other in (b, a)]
        case Expression("trace", (a,)):
            adjoints = [adjoint * make_identity(a.shape[0])]
        case Expression("inverse"):
            adjoints = [-(node.T @ adjoint @ node.T)]
        case Expression("det", (a,)):
            adjoints = [adjoint * (node * make_inverse(a).T)]
        case Expression("sqrt"):
            adjoints = [make_number(Fraction(1, 2)) * (make_inverse(node) * adjoint)]
        case Expression("power", (a, Expression("number", label=exponent))):
            lower_power = replace(node, args=(a, make_number(int(exponent) - 1)))
            yield from _propagate(a if exponent == "1" else a @ lower_power, adjoint, variable)
            return
        case _:
            raise UnsupportedError(f"the derivative of the operation {node.op!r}")
    for arg, arg_adjoint in zip(node.args, adjoints, strict=True):
        yield from _propagate(arg, arg_adjoint, variable)


def compute_gradient(scalar: Expression, variable: Expression) -> Expression:
    """The gradient of `scalar`, with the shape of the symbol `variable`."""
    return make_sum(_propagate(scalar, make_number(1), variable), variable.shape)
