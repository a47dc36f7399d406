"""Courant–Fischer: the (k + 1)-th eigenvalue or singular value as an optimum over subspaces."""

from proofs.notation import (
    ONE,
    above,
    beside,
    block_diagonal,
    descending,
    diagonal,
    equals,
    identity,
    largest,
    named,
    norm2,
    null_vector,
    orthonormal,
    trace,
    variable,
    zero,
)
from proofs.tactics.derivation import Proof, eq, ge, nonnegative, semidefinite, theorem
from proofs.theorems import partitions
from proofs.theorems.partitions import (
    Lambda,
    S,
    V,
    assume_sorted_eigenpairs,
    assume_sorted_svd,
)
from proofs.theorems.svd import (
    norm_is_sum_of_squared_singular_values,
    scatter_is_diagonalised_by_svd,
)
from proofs.theorems.symbols import Y, assume_svd, d, j, k, n

A, C = variable("A", d, d), variable("C", d, k)


@theorem
def courant_fischer(p: Proof) -> None:
    """The (k + 1)-th eigenvalue λ is a max–min. Every subspace of dimension k + 1, with the basis
    W, has a unit vector x with xᵀAx ≤ λ. In that of the leading eigenvectors, none is below λ."""
    W, value = variable("W", d, k + ONE), Lambda.at
    eigenpairs = assume_sorted_eigenpairs(p, A)
    orthonormality = p.assume(orthonormal(W))
    order = p.axiom("order", S1=Lambda.before, a=value, S2=Lambda.after)
    z = named("z", null_vector(V.before.T @ W))
    x, L = named("x", W @ z), named("L", V.leading)
    orthogonal, unit_coefficients = p.axiom("null", M=V.before.T @ W)
    unit = p.show(x.T @ x, eq(z.T @ z, orthonormality), eq(1, unit_coefficients))
    p.show(
        value,
        eq(value * (x.T @ x), unit),
        eq(value * (x.T @ V.whole @ V.whole.T @ x), eigenpairs.orthonormal_rows),
        eq(value * norm2(V.at.T @ x) + value * norm2(V.after.T @ x), orthogonal),
        ge(
            value * norm2(V.at.T @ x) + x.T @ V.after @ Lambda.after @ V.after.T @ x,
            order[1].sandwiched(x.T @ V.after),
        ),
        eq(x.T @ V.whole @ Lambda.whole @ V.whole.T @ x, orthogonal),
        eq(x.T @ A @ x, eigenpairs.factors),
    )
    p.show(
        L.T @ A @ L,
        eq(L.T @ V.whole @ Lambda.whole @ V.whole.T @ L, eigenpairs.factors),
        eq(block_diagonal(Lambda.before, value), eigenpairs.orthonormal_columns),
        ge(value * identity(k + ONE), order[0].sandwiched(above(identity(k), zero(ONE, k)))),
    )


@theorem
def squared_singular_values_descend(p: Proof) -> None:
    """The square of a singular value is at most the squares before it and at least those after."""
    sigma = S.at
    p.assume(diagonal(S.whole))
    p.assume(descending(S.whole))
    nonnegative_values = p.assume(S.whole >= 0)
    leading, trailing = block_diagonal(S.before, sigma), block_diagonal(sigma, S.after)
    alpha, beta = named("alpha", largest(trailing)), named("beta", largest(S.after))
    cut_before = p.axiom("cut", S1=S.before, S2=trailing)
    cut_after = p.axiom("cut", S1=leading, S2=S.after)
    upper = p.derive(
        alpha**2 >= sigma**2, cut_before[1].sandwiched(beside(identity(ONE), zero(ONE, j)))
    )
    lower = p.derive(
        sigma**2 >= beta**2, cut_after[0].sandwiched(beside(zero(ONE, k), identity(ONE)))
    )
    p.show(
        S.before**2, ge(alpha**2 * identity(k), cut_before[0]), ge(sigma**2 * identity(k), upper)
    )
    p.show(sigma**2 * identity(j), ge(beta**2 * identity(j), lower), ge(S.after**2, cut_after[1]))
    selector = beside(beside(zero(ONE, k), identity(ONE)), zero(ONE, j))
    p.conclude(sigma >= 0, nonnegative_values.sandwiched(selector))


@theorem
def courant_fischer_singular_values(p: Proof) -> None:
    """The (k + 1)-th singular value σ is a min–max. Any k constraints Cᵀx = 0 leave a unit vector
    with ‖Yx‖ ≥ σ. Without its first k components, Y has a spectral norm of at most σ."""
    sigma, U = S.at, partitions.U
    svd = assume_sorted_svd(p, Y)
    order = p.use(squared_singular_values_descend)
    scatter = p.use(
        scatter_is_diagonalised_by_svd,
        U1=U.leading,
        S1=block_diagonal(S.before, sigma),
        V1=V.leading,
    )
    L = named("L", V.leading)
    z = named("z", null_vector(C.T @ L))
    x = named("x", L @ z)
    orthogonal, unit_coefficients = p.axiom("null", M=C.T @ L)
    leading_bound = p.have(
        L.T @ (Y.T @ Y) @ L,
        eq(L.T @ V.whole @ S.whole**2 @ V.whole.T @ L, scatter),
        eq(block_diagonal(S.before**2, sigma**2), svd.right_orthonormal),
        ge(sigma**2 * identity(k + ONE), order[0].sandwiched(above(identity(k), zero(ONE, k)))),
    )
    p.conclude(equals(C.T @ x, 0), orthogonal)
    p.show(x.T @ x, eq(z.T @ z, svd.right_orthonormal), eq(1, unit_coefficients))
    p.show(
        norm2(Y @ x),
        ge(sigma**2 * (z.T @ z), leading_bound.sandwiched(z.T)),
        eq(sigma**2, unit_coefficients),
    )
    D, H = named("D", Y - Y @ V.before @ V.before.T), named("H", V.trailing)
    complement, deflation = identity(d) - H @ H.T, identity(d) - V.before @ V.before.T
    projection_bound = p.have(
        identity(d),
        eq(H @ H.T + complement.T @ complement, svd.right_orthonormal),
        ge(H @ H.T, semidefinite(complement)),
    )
    p.show(
        sigma**2 * identity(d),
        ge(sigma**2 * H @ H.T, projection_bound.sandwiched(sigma * identity(d))),
        ge(H @ block_diagonal(sigma**2, S.after**2) @ H.T, order[1].sandwiched(V.after)),
        eq(deflation @ V.whole @ S.whole**2 @ V.whole.T @ deflation, svd.right_orthonormal),
        eq(D.T @ D, scatter),
    )


@theorem
def frobenius_norm_bounds_spectral_norm(p: Proof) -> None:
    """The spectral norm of Y is at most its largest singular value σ, and so at most its Frobenius
    norm."""
    U, sigma = partitions.U, S.at
    factors = (
        named("U", U.trailing),
        named("S", block_diagonal(sigma, S.after)),
        named("V", V.trailing),
    )
    svd = assume_svd(p, Y, *factors)
    p.assume(descending(factors[1]))
    p.assume(factors[1] >= 0)
    empty = {"U1": zero(n, ()), "S1": zero((), ()), "V1": zero(d, ()), "C": zero(d, ())}
    minimax = p.use(courant_fischer_singular_values, **empty)
    spectral_bound = p.conclude(sigma**2 * identity(d) >= Y.T @ Y, minimax[3], "k = 0")
    frobenius_bound = p.have(
        norm2(Y),
        eq(
            sigma**2 + trace(S.after**2),
            p.use(norm_is_sum_of_squared_singular_values, U1=U.at, S1=sigma, V1=V.at),
        ),
        eq(sigma**2 + norm2(S.after), svd.symmetric),
        ge(sigma**2, nonnegative(S.after)),
    )
    p.show(
        norm2(Y) * identity(d),
        ge(sigma**2 * identity(d), frobenius_bound),
        ge(Y.T @ Y, spectral_bound),
    )
