"""Existence of the SVD, from the spectral theorem."""

from proofs.notation import (
    count,
    descending,
    diagonal,
    eigenvectors,
    equals,
    extension,
    named,
    orthonormal,
    pinv,
    sqrt,
    variable,
)
from proofs.tactics.derivation import Proof, eq, semidefinite, theorem
from proofs.theorems.symbols import d, n


@theorem
def orthogonal_columns_are_scaled_orthonormal(p: Proof) -> None:
    """Orthogonal columns, in descending order of length, are orthonormal columns times their
    lengths. Some lengths may be zero."""
    B = variable("B", n, d)
    p.assume(count(n) >= count(d))
    p.assume(diagonal(B.T @ B))
    p.assume(descending(B.T @ B))
    S = named("S", sqrt(B.T @ B))
    G = pinv(S)
    R = named("R", B @ G)
    U, N = named("U", extension(R)), named("N", B - R @ S)
    p.derive(B.T @ B >= 0, semidefinite(B))
    root = p.axiom("root", Lambda=B.T @ B)
    symmetric, commutes, cancels, indicator = p.axiom("reciprocal", Lambda=S)
    p.have(
        N.T @ N,
        eq((S - S @ G @ S).T @ (S - S @ G @ S), root[0], p.axiom("diagonal", Lambda=S)),
        eq(0, cancels),
    )
    restores = p.derive(equals(R @ S, B), p.axiom("norm", R=N))
    gram = p.have(
        R.T @ R,
        eq(G.T @ S @ S @ G, root[0]),
        eq(G @ (S @ G @ S), symmetric, commutes),
        eq(G @ S, cancels),
    )
    p.derive(diagonal(R.T @ R), indicator, gram)
    p.have(R @ (R.T @ R), eq(R @ G @ S, gram), eq(R @ S @ G, commutes), eq(R, restores))
    extended = p.axiom("extension", R=R)
    p.show(
        B,
        eq(R @ S, restores),
        eq(U @ (R.T @ R) @ S, extended[1]),
        eq(U @ G @ S @ S, gram),
        eq(U @ (S @ G @ S), commutes),
        eq(U @ S, cancels),
    )
    p.conclude(orthonormal(U), extended[0])
    p.conclude(diagonal(S), root[1])
    p.conclude(descending(S), root[2])
    p.conclude(S >= 0, root[3])


@theorem
def svd_exists(p: Proof) -> None:
    """Every real matrix has an SVD, whatever its rank. A wide matrix is the transpose of a tall
    one, so the second conclusion covers it."""
    A = variable("A", n, d)
    p.assume(count(n) >= count(d))
    V = named("V", eigenvectors(A.T @ A))
    B = named("B", A @ V)
    S = named("S", sqrt(B.T @ B))
    U = named("U", extension(B @ pinv(S)))
    spectral = p.axiom("spectral", A=A.T @ A)
    columns = p.use(orthogonal_columns_are_scaled_orthonormal, B=B)
    factors = p.show(A, eq(B @ V.T, p.axiom("inverse", A=V.T, B=V)), eq(U @ S @ V.T, columns[0]))
    p.show(A.T, eq(V @ S.T @ U.T, factors), eq(V @ S @ U.T, p.axiom("diagonal", Lambda=S)))
    p.conclude(orthonormal(U), columns[1])
    p.conclude(orthonormal(V), spectral[0])
    p.conclude(diagonal(S), columns[2])
    p.conclude(descending(S), columns[3])
    p.conclude(S >= 0, columns[4])
