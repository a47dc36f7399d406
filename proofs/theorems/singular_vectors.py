"""Singular vectors are eigenvectors.

A is m × n of rank r. Its SVD has the r positive singular values S₁ in the corner of a rectangular
Σ. The numbers p and q of further columns are free: m − r and n − r give the full SVD.
"""

from proofs.notation import (
    Term,
    beside,
    block_diagonal,
    diagonal,
    equals,
    inverse,
    named,
    orthonormal,
    sizes,
    variable,
    zero,
)
from proofs.tactics.derivation import Fact, Proof, eq, gt, theorem

m, n, r, left_null_size, right_null_size = sizes("m n r p q")
A, S1 = variable("A", m, n), variable("S1", r, r)
U1, U2 = variable("U1", m, r), variable("U2", m, left_null_size)
V1, V2 = variable("V1", n, r), variable("V2", n, right_null_size)
U, V = named("U", beside(U1, U2)), named("V", beside(V1, V2))
Sigma = named("Sigma", block_diagonal(S1, zero(left_null_size, right_null_size)))


@theorem
def positive_diagonal_has_positive_square(p: Proof) -> None:
    """The squares of positive singular values are positive."""
    p.assume(diagonal(S1))
    p.assume(S1 > 0)
    p.axiom("definite", A=S1)
    p.show(
        S1 @ S1,
        eq(S1.T @ S1, p.axiom("diagonal", Lambda=S1)),
        gt(0, p.axiom("independent", L=inverse(S1), R=S1)),
    )


def _derive_eigenvectors(p: Proof, decomposition: Fact, vectors: Term, leading_block: Term) -> None:
    """The part of the proof that left and right singular vectors share."""
    gram, product = decomposition.claims[0].left, decomposition.claims[0].right
    range_vectors, null_vectors = vectors.args[0].args
    orthonormality = p.assume(orthonormal(vectors))
    p.assume(diagonal(S1))
    p.assume(S1 > 0)
    compact = p.have(
        gram,
        eq(product, decomposition),
        eq(range_vectors @ leading_block @ range_vectors.T, "multiply the blocks"),
        eq(range_vectors @ (S1 @ S1) @ range_vectors.T, p.axiom("diagonal", Lambda=S1)),
    )
    p.show(
        gram @ range_vectors,
        eq(range_vectors @ (S1 @ S1) @ (range_vectors.T @ range_vectors), compact),
        eq(range_vectors @ (S1 @ S1), orthonormality),
    )
    p.conclude(S1 @ S1 > 0, p.use(positive_diagonal_has_positive_square))
    p.show(
        gram @ null_vectors,
        eq(range_vectors @ (S1 @ S1) @ (range_vectors.T @ null_vectors), compact),
        eq(0, orthonormality),
    )


@theorem
def left_singular_vectors_are_eigenvectors(p: Proof) -> None:
    """The first r columns of U are eigenvectors of AAᵀ with the positive eigenvalues σ², and the
    others have eigenvalue 0."""
    svd = p.assume(equals(A, U @ Sigma @ V.T))
    decomposition = p.show(
        A @ A.T,
        eq(U @ Sigma @ V.T @ (U @ Sigma @ V.T).T, svd),
        eq(U @ Sigma @ (V.T @ V) @ Sigma.T @ U.T, "a transpose reverses a product"),
        eq(U @ (Sigma @ Sigma.T) @ U.T, p.assume(orthonormal(V))),
    )
    _derive_eigenvectors(p, decomposition, U, S1 @ S1.T)


@theorem
def right_singular_vectors_are_eigenvectors(p: Proof) -> None:
    """The first r columns of V are eigenvectors of AᵀA with the positive eigenvalues σ², and the
    others have eigenvalue 0."""
    svd = p.assume(equals(A, U @ Sigma @ V.T))
    decomposition = p.show(
        A.T @ A,
        eq((U @ Sigma @ V.T).T @ U @ Sigma @ V.T, svd),
        eq(V @ Sigma.T @ (U.T @ U) @ Sigma @ V.T, "a transpose reverses a product"),
        eq(V @ (Sigma.T @ Sigma) @ V.T, p.assume(orthonormal(U))),
    )
    _derive_eigenvectors(p, decomposition, V, S1.T @ S1)


@theorem
def compact_svd_loses_nothing(p: Proof) -> None:
    """The singular vectors past the rank can be dropped."""
    p.show(
        A,
        eq(U @ Sigma @ V.T, p.assume(equals(A, U @ Sigma @ V.T))),
        eq(beside(U1 @ S1, zero(m, right_null_size)) @ V.T, "multiply the blocks"),
        eq(U1 @ S1 @ V1.T, "multiply the blocks"),
    )
