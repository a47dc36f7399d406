"""Identities that the solvers and the certificate use."""

from proofs.notation import (
    diagonal,
    equals,
    identity,
    inverse,
    named,
    norm2,
    orthonormal,
    trace,
    variable,
)
from proofs.tactics.derivation import Proof, eq, theorem
from proofs.theorems.symbols import S1, U1, Y, d, k


@theorem
def gram_eigenvectors_give_components(p: Proof) -> None:
    """Orthonormal eigenvectors of YYᵀ with nonzero eigenvalues σ² give orthonormal eigenvectors of
    YᵀY with the same eigenvalues. Wide data needs only the smaller matrix."""
    eigen_equation = p.assume(equals(Y @ Y.T @ U1, U1 @ (S1 @ S1)))
    orthonormality = p.assume(orthonormal(U1))
    p.assume(diagonal(S1))
    p.assume(S1 > 0)
    S1_inverse = inverse(S1)
    left_inverse, right_inverse = p.axiom("definite", A=S1), p.axiom("inverse", A=S1_inverse, B=S1)
    V1 = named("V1", Y.T @ U1 @ S1_inverse)
    scores = p.have(
        Y @ V1,
        eq(Y @ Y.T @ U1 @ S1_inverse, "write out V₁"),
        eq(U1 @ (S1 @ S1) @ S1_inverse, eigen_equation),
        eq(U1 @ S1, right_inverse),
    )
    p.show(
        Y.T @ Y @ V1,
        eq(Y.T @ U1 @ S1, scores),
        eq(Y.T @ U1 @ (S1_inverse @ S1) @ S1, left_inverse),
        eq(V1 @ (S1 @ S1), "the definition of V₁"),
    )
    p.show(
        V1.T @ V1,
        eq((Y @ V1).T @ U1 @ S1_inverse, "write out the second V₁"),
        eq(S1.T @ (U1.T @ U1) @ S1_inverse, scores),
        eq(S1.T @ S1_inverse, orthonormality),
        eq(S1 @ S1_inverse, p.axiom("diagonal", Lambda=S1)),
        eq(identity(k), right_inverse),
    )


@theorem
def residual_is_backward_error(p: Proof) -> None:
    """Approximate eigenpairs with residual R are exact eigenpairs of a nearby matrix. The change
    is symmetric, and its squared norm is 2‖R‖²."""
    C, Lambda = variable("C", d, d), variable("Lambda", k, k)
    V, R = variable("V", d, k), variable("R", d, k)
    residual = p.assume(equals(C @ V - V @ Lambda, R))
    orthonormality = p.assume(orthonormal(V))
    orthogonal = p.assume(equals(V.T @ R, 0))
    E = named("E", R @ V.T + V @ R.T)
    p.show(
        (C - E) @ V,
        eq(C @ V - R @ (V.T @ V) - V @ (V.T @ R).T, "expand"),
        eq(C @ V - R @ (V.T @ V), orthogonal),
        eq(C @ V - R, orthonormality),
        eq(V @ Lambda, residual),
    )
    p.show(E.T, eq(E, "a transpose reverses a product"))
    cross_product = V.T @ R
    p.show(
        norm2(E),
        eq(2 * trace(R @ (V.T @ V) @ R.T) + 2 * trace(cross_product @ cross_product), "expand"),
        eq(2 * trace(R @ (V.T @ V) @ R.T), orthogonal),
        eq(2 * norm2(R), orthonormality),
    )
