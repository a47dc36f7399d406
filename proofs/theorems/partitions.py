"""Decompositions that are partitioned at one index, so that a theorem can name the i-th value.

The middle factor is diag(k larger values, one value, the smaller values), and i is k + 1.
"""

from typing import NamedTuple

from proofs.notation import (
    Size,
    Term,
    beside,
    block_diagonal,
    descending,
    diagonal,
    equals,
    identity,
    named,
    orthonormal,
    variable,
)
from proofs.tactics.derivation import Fact, Proof
from proofs.theorems.symbols import SVD, assume_svd, d, j, k, n


class Partition(NamedTuple):
    """A factor's first k columns or values, its next one, and the others."""

    before: Term
    at: Term
    after: Term
    whole: Term

    @property
    def leading(self) -> Term:
        """The first k + 1 columns."""
        return beside(self.before, self.at)

    @property
    def trailing(self) -> Term:
        """The columns after the first k."""
        return beside(self.at, self.after)


def partition_columns(name: str, rows: Size, remainder: Size) -> Partition:
    blocks = (
        variable(f"{name}1", rows, k),
        variable(name.lower(), rows),
        variable(f"{name}2", rows, remainder),
    )
    return Partition(*blocks, named(name, beside(beside(*blocks[:2]), blocks[2])))


def _partition_diagonal(name: str, value_name: str, remainder: Size) -> Partition:
    blocks = (
        variable(f"{name}1", k, k),
        variable(value_name),
        variable(f"{name}2", remainder, remainder),
    )
    return Partition(*blocks, named(name, block_diagonal(block_diagonal(*blocks[:2]), blocks[2])))


def bind_blocks(source: tuple[Partition, ...], target: tuple[Partition, ...]) -> dict[str, Term]:
    """The arguments of `Proof.use` that apply a theorem about `source` to `target`."""
    return {
        old.label: new
        for old_factor, new_factor in zip(source, target, strict=True)
        for old, new in zip(old_factor[:3], new_factor[:3], strict=True)
    }


SECOND_REMAINDER: Size = ("l",)  # Two thin SVDs may have different numbers of values.
U, S, V = (
    partition_columns("U", n, j),
    _partition_diagonal("S", "sigma", j),
    partition_columns("V", d, j),
)
P, T, Q = (
    partition_columns("P", n, SECOND_REMAINDER),
    _partition_diagonal("T", "tau", SECOND_REMAINDER),
    partition_columns("Q", d, SECOND_REMAINDER),
)
Lambda, M = (
    _partition_diagonal("Lambda", "lambda", j),
    _partition_diagonal("M", "mu", SECOND_REMAINDER),
)

# A theorem that compares two matrices gives the second one the second set of letters.
FIRST_SVD, SECOND_SVD = (U, S, V), (P, T, Q)
FIRST_EIGENPAIRS, SECOND_EIGENPAIRS = (Lambda, V), (M, Q)


def assume_sorted_svd(
    p: Proof, matrix: Term, factors: tuple[Partition, Partition, Partition] = FIRST_SVD
) -> SVD:
    """Assume a thin SVD with non-negative values in descending order."""
    u, s, v = (factor.whole for factor in factors)
    svd = assume_svd(p, matrix, u, s, v)
    p.assume(descending(s))
    p.assume(s >= 0)
    return svd


class Eigendecomposition(NamedTuple):
    factors: Fact
    orthonormal_columns: Fact
    orthonormal_rows: Fact


def assume_sorted_eigenpairs(
    p: Proof, matrix: Term, factors: tuple[Partition, Partition] = FIRST_EIGENPAIRS
) -> Eigendecomposition:
    """Assume a full eigendecomposition with eigenvalues in descending order."""
    values, vectors = (factor.whole for factor in factors)
    decomposition = Eigendecomposition(
        p.assume(equals(matrix, vectors @ values @ vectors.T)),
        p.assume(orthonormal(vectors)),
        p.assume(equals(vectors @ vectors.T, identity(d))),
    )
    p.assume(diagonal(values))
    p.assume(descending(values))
    return decomposition
