"""From the eigendecomposition of a symmetric matrix to its SVD."""

from proofs.notation import (
    absolute,
    descending,
    diagonal,
    equals,
    identity,
    named,
    orthonormal,
    sign,
    sort,
    variable,
)
from proofs.tactics.derivation import Proof, eq, ge, theorem
from proofs.theorems.symbols import n

A, Q, Lambda = variable("A", n, n), variable("Q", n, n), variable("Lambda", n, n)
magnitudes = absolute(Lambda)
D, P = named("D", sign(Lambda)), named("P", sort(magnitudes))
U, Sigma, V = named("U", Q @ P), named("Sigma", P.T @ magnitudes @ P), named("V", Q @ D @ P)


@theorem
def absorbing_signs_gives_svd(p: Proof) -> None:
    """Move the signs of the eigenvalues into one copy of the eigenvectors, and sort again: the
    result is an SVD. Eigenvalues may be negative, zero or out of order."""
    eigen_equation = p.assume(equals(A, Q @ Lambda @ Q.T))
    orthonormality = p.assume(orthonormal(Q))
    p.assume(diagonal(Lambda))
    sign_axiom = p.axiom("sign")
    sort_axiom = p.axiom("sort", Lambda=magnitudes)
    p.show(
        U @ Sigma @ V.T,
        eq(Q @ (P @ P.T) @ magnitudes @ (P @ P.T) @ D.T @ Q.T, "write out the three factors"),
        eq(Q @ magnitudes @ D.T @ Q.T, p.axiom("inverse", A=P.T, B=P)),
        eq(Q @ magnitudes @ D @ Q.T, sign_axiom[1]),
        eq(Q @ Lambda @ Q.T, sign_axiom[0]),
        eq(A, eigen_equation),
    )
    p.show(
        U.T @ U,
        eq(P.T @ (Q.T @ Q) @ P, "write out U"),
        eq(P.T @ P, orthonormality),
        eq(identity(n), sort_axiom[0]),
    )
    p.show(
        V.T @ V,
        eq(P.T @ D.T @ (Q.T @ Q) @ D @ P, "write out V"),
        eq(P.T @ (D.T @ D) @ P, orthonormality),
        eq(P.T @ P, sign_axiom[2]),
        eq(identity(n), sort_axiom[0]),
    )
    p.conclude(diagonal(Sigma), sort_axiom[1])
    p.conclude(descending(Sigma), sort_axiom[2])
    p.conclude(Sigma >= 0, sign_axiom[3].sandwiched(P.T))


@theorem
def nonnegative_eigendecomposition_is_svd(p: Proof) -> None:
    """If the eigenvalues are sorted and none is negative, the eigendecomposition is an SVD as it
    stands, of a positive semidefinite matrix."""
    u, sigma, v = named("U", Q), named("Sigma", Lambda), named("V", Q)
    eigen_equation = p.assume(equals(A, Q @ Lambda @ Q.T))
    orthonormality = p.assume(orthonormal(Q))
    p.show(
        u @ sigma @ v.T, eq(Q @ Lambda @ Q.T, "write out the three factors"), eq(A, eigen_equation)
    )
    p.conclude(orthonormal(u), orthonormality)
    p.conclude(orthonormal(v), orthonormality)
    p.conclude(diagonal(sigma), p.assume(diagonal(Lambda)))
    p.conclude(descending(sigma), p.assume(descending(Lambda)))
    semidefiniteness = p.assume(Lambda >= 0)
    p.conclude(sigma >= 0, semidefiniteness)
    p.show(A, eq(Q @ Lambda @ Q.T, eigen_equation), ge(0, semidefiniteness.sandwiched(Q)))


@theorem
def semidefinite_has_no_negative_eigenvalue(p: Proof) -> None:
    """A positive semidefinite matrix has no negative eigenvalue. It may well have zero ones."""
    eigen_equation = p.assume(equals(A, Q @ Lambda @ Q.T))
    p.show(
        Lambda,
        eq(Q.T @ Q @ Lambda @ (Q.T @ Q), p.assume(orthonormal(Q))),
        eq(Q.T @ A @ Q, eigen_equation),
        ge(0, p.assume(A >= 0).sandwiched(Q.T)),
    )
