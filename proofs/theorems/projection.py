"""Projection onto any k orthonormal directions, and reconstruction."""

from proofs.notation import (
    count,
    equals,
    identity,
    named,
    norm2,
    orthonormal,
    trace,
    variable,
    zero,
)
from proofs.tactics.derivation import Proof, eq, ge, nonnegative, theorem
from proofs.theorems.symbols import W, X, Y, Z, build_squared_error, centered, d, k, mu, n, ones_n


@theorem
def reconstruction_is_orthogonal_projection(p: Proof) -> None:
    """With orthonormal components, reconstructing twice changes nothing more, and what is lost is
    orthogonal to every component."""
    orthonormality = p.assume(orthonormal(W))
    P = named("P", W @ W.T)
    p.show(P @ P, eq(W @ (W.T @ W) @ W.T, "write out P"), eq(P, orthonormality))
    p.show(P.T, eq(P, "a transpose reverses a product"))
    p.show(
        (Y - Y @ P) @ W,
        eq(Y @ W - Y @ W @ (W.T @ W), "expand"),
        eq(0, orthonormality),
    )


@theorem
def full_basis_is_lossless(p: Proof) -> None:
    """With a component for every dimension, reconstruction returns the data."""
    p.show(
        ones_n @ mu.T + centered @ W @ W.T,
        eq(ones_n @ mu.T + centered, p.assume(equals(W @ W.T, identity(d)))),
        eq(X, "write out Y"),
    )


@theorem
def projection_gives_best_codes(p: Proof) -> None:
    """Codes other than the scores YW add their squared distance from them to the error."""
    orthonormality = p.assume(orthonormal(W))
    E, F = named("E", Y - Y @ W @ W.T), named("F", Y @ W - Z)
    p.show(
        norm2(Y - Z @ W.T),
        eq(norm2(E + F @ W.T), "add and subtract the projection"),
        eq(norm2(E) + 2 * trace(F.T @ (E @ W)) + trace(F @ (W.T @ W) @ F.T), "expand"),
        eq(
            norm2(E) + trace(F @ (W.T @ W) @ F.T),
            p.use(reconstruction_is_orthogonal_projection)[2],
        ),
        eq(build_squared_error(Y, W) + norm2(Y @ W - Z), orthonormality),
    )


@theorem
def variance_is_kept_plus_lost(p: Proof) -> None:
    """Pythagoras: the squared norm of the data is that of the scores plus the squared error."""
    p.assume(orthonormal(W))
    p.show(
        norm2(Y),
        eq(
            norm2(Y @ W) + build_squared_error(Y, W),
            p.use(projection_gives_best_codes, Z=zero(n, k)),
            "Z = 0",
        ),
    )


@theorem
def orthonormal_columns_fit_in_the_space(p: Proof) -> None:
    """There are at most d orthonormal vectors in d dimensions."""
    orthonormality = p.assume(orthonormal(W))
    complement = identity(d) - W @ W.T
    p.show(
        count(d),
        eq(norm2(W) + norm2(complement), p.use(variance_is_kept_plus_lost, Y=identity(d))),
        ge(norm2(W), nonnegative(complement)),
        eq(count(k), orthonormality),
    )


@theorem
def rotation_keeps_reconstruction_and_variance(p: Proof) -> None:
    """An orthogonal rotation R of the components W and of their scores Z, such as varimax, keeps
    the reconstruction, the total variance of the scores and the sum of the squared loadings."""
    R = variable("R", k, k)
    p.assume(orthonormal(R))
    orthonormal_rows = p.axiom("inverse", A=R.T, B=R)
    p.show(
        (Z @ R) @ (W @ R).T,
        eq(Z @ (R @ R.T) @ W.T, "a transpose reverses a product"),
        eq(Z @ W.T, orthonormal_rows),
    )
    for factor in (Z, W):
        p.show(
            norm2(factor @ R),
            eq(trace(factor @ (R @ R.T) @ factor.T), "the trace is cyclic"),
            eq(norm2(factor), orthonormal_rows),
        )
