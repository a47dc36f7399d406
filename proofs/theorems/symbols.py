"""The variables that the theorems share. Rows are observations: n of them, with d features."""

from typing import NamedTuple

from proofs.notation import (
    Claim,
    Term,
    beside,
    block_diagonal,
    count,
    diagonal,
    equals,
    named,
    norm2,
    ones,
    orthonormal,
    sizes,
    variable,
)
from proofs.tactics.derivation import Fact, Proof

n, d, k, j = sizes("n d k j")
ones_n = ones(n)

X, mu = variable("X", n, d), variable("mu", d)
centered = named("Y", X - ones_n @ mu.T)

# Most theorems hold for any matrix Y. In PCA it is the centred data.
Y = variable("Y", n, d)

# Any k directions, any codes along them, and any offset.
W, Z, b = variable("W", d, k), variable("Z", n, k), variable("b", d)

# A thin SVD, partitioned after k: j singular values are discarded.
U1, S1, V1 = variable("U1", n, k), variable("S1", k, k), variable("V1", d, k)
U2, S2, V2 = variable("U2", n, j), variable("S2", j, j), variable("V2", d, j)
U, S, V = (
    named("U", beside(U1, U2)),
    named("S", block_diagonal(S1, S2)),
    named("V", beside(V1, V2)),
)


def make_mean_claim(mean: Term, data: Term) -> Claim:
    """Stated without division, so that it needs no case for empty data."""
    rows = data.shape[0]
    return equals(data.T @ ones(rows), count(rows) * mean)


def build_squared_error(data: Term, directions: Term) -> Term:
    """The squared error of keeping only some directions."""
    return norm2(data - data @ directions @ directions.T)


def build_covariance(data: Term) -> Term:
    """The covariance of columns that are already centred."""
    return data.T @ data / (count(n) - 1)


class SVD(NamedTuple):
    factors: Fact
    left_orthonormal: Fact
    right_orthonormal: Fact
    symmetric: Fact


def assume_svd(p: Proof, data: Term = Y, u: Term = U, s: Term = S, v: Term = V) -> SVD:
    """Assume an SVD, except the order and signs of its values, which few theorems need."""
    factors = p.assume(equals(data, u @ s @ v.T))
    left, right = p.assume(orthonormal(u)), p.assume(orthonormal(v))
    p.assume(diagonal(s))
    return SVD(factors, left, right, p.axiom("diagonal", Lambda=s))
