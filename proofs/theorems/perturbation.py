"""How far a perturbation moves eigenvalues, singular values and eigenvectors."""

from proofs.notation import (
    block_diagonal,
    equals,
    identity,
    inverse,
    named,
    norm2,
    null_vector,
    number,
    orthonormal,
    sizes,
    variable,
)
from proofs.tactics.derivation import Proof, eq, ge, gt, nonnegative, theorem
from proofs.theorems import symbols
from proofs.theorems.minimax import (
    A,
    courant_fischer,
    courant_fischer_singular_values,
    squared_singular_values_descend,
)
from proofs.theorems.norms import eta, triangle_inequality
from proofs.theorems.partitions import (
    FIRST_EIGENPAIRS,
    FIRST_SVD,
    SECOND_EIGENPAIRS,
    SECOND_REMAINDER,
    SECOND_SVD,
    Lambda,
    M,
    P,
    Q,
    S,
    T,
    U,
    V,
    assume_sorted_eigenpairs,
    assume_sorted_svd,
    bind_blocks,
    partition_columns,
)
from proofs.theorems.projection import variance_is_kept_plus_lost
from proofs.theorems.symbols import Y, d, j, n

B, sigma, tau = variable("B", d, d), S.at, T.at
_SWAPPED_SVDS = bind_blocks(FIRST_SVD + SECOND_SVD, SECOND_SVD + FIRST_SVD)


@theorem
def shifted_order_bounds_eigenvalues(p: Proof) -> None:
    """If A ⪯ B + ηI, then each eigenvalue λ of A is at most η above the eigenvalue μ of B that has
    the same index."""
    eigenpairs = assume_sorted_eigenpairs(p, A)
    assume_sorted_eigenpairs(p, B, SECOND_EIGENPAIRS)
    order = p.assume(B + eta * identity(d) >= A)
    L = named("L", V.leading)
    z = named("z", null_vector(Q.before.T @ L))
    x = named("x", L @ z)
    orthonormality = p.derive(orthonormal(L), eigenpairs.orthonormal_columns)
    unit, upper_bound, _ = p.use(
        courant_fischer, A=B, W=L, **bind_blocks(FIRST_EIGENPAIRS, SECOND_EIGENPAIRS)
    )
    lower_bound = p.use(courant_fischer, W=L)[2]
    p.show(
        M.at + eta,
        ge(x.T @ B @ x + eta, upper_bound),
        eq(x.T @ (B + eta * identity(d)) @ x, unit),
        ge(x.T @ A @ x, order.sandwiched(x.T)),
        ge(Lambda.at * (z.T @ z), lower_bound.sandwiched(z.T)),
        eq(Lambda.at * (x.T @ x), orthonormality),
        eq(Lambda.at, unit),
    )


@theorem
def eigenvalues_are_monotone(p: Proof) -> None:
    """If A ⪯ B, then each eigenvalue λ of A is at most the μ of B with the same index."""
    assume_sorted_eigenpairs(p, A)
    assume_sorted_eigenpairs(p, B, SECOND_EIGENPAIRS)
    p.assume(B >= A)
    p.conclude(M.at >= Lambda.at, p.use(shifted_order_bounds_eigenvalues, eta=number(0)), "η = 0")


@theorem
def weyl_eigenvalues(p: Proof) -> None:
    """A symmetric perturbation E with ‖E‖₂ ≤ η moves each eigenvalue, from λ to μ, by at most η."""
    E = variable("E", d, d)
    assume_sorted_eigenpairs(p, A)
    assume_sorted_eigenpairs(p, A + E, SECOND_EIGENPAIRS)
    p.assume(eta * identity(d) >= E)
    p.assume(-(eta * identity(d)) <= E)
    swapped = bind_blocks(
        FIRST_EIGENPAIRS + SECOND_EIGENPAIRS, SECOND_EIGENPAIRS + FIRST_EIGENPAIRS
    )
    upper_bound = p.use(shifted_order_bounds_eigenvalues, A=A + E, B=A, **swapped)
    p.conclude(Lambda.at + eta >= M.at, upper_bound)
    p.conclude(M.at >= Lambda.at - eta, p.use(shifted_order_bounds_eigenvalues, B=A + E))


@theorem
def singular_value_bounds_orthogonal_vector(p: Proof) -> None:
    """Y stretches a vector that is orthogonal to its first k components by at most the (k + 1)-th
    singular value σ."""
    x = variable("x", d)
    assume_sorted_svd(p, Y)
    orthogonal = p.assume(equals(V.before.T @ x, 0))
    p.show(
        sigma**2 * norm2(x),
        ge(
            norm2((Y - Y @ V.before @ V.before.T) @ x),
            p.use(courant_fischer_singular_values)[3].sandwiched(x.T),
        ),
        eq(norm2(Y @ x), orthogonal),
    )


@theorem
def perturbation_norm_bounds_singular_values(p: Proof) -> None:
    """Each singular value τ of Y + E is at most ‖E‖₂ above the σ of Y with the same index."""
    E = variable("E", n, d)
    assume_sorted_svd(p, Y)
    assume_sorted_svd(p, Y + E, SECOND_SVD)
    norm_bound, nonnegative_eta = p.assume(eta**2 * identity(d) >= E.T @ E), p.assume(eta >= 0)
    x = named("x", Q.leading @ null_vector(V.before.T @ Q.leading))
    _, unit, lower_bound, _ = p.use(
        courant_fischer_singular_values, Y=Y + E, C=V.before, **bind_blocks(FIRST_SVD, SECOND_SVD)
    )
    p.derive(sigma**2 >= norm2(Y @ x), p.use(singular_value_bounds_orthogonal_vector, x=x), unit)
    p.derive(eta**2 >= norm2(E @ x), norm_bound.sandwiched(x.T), unit)
    p.derive(sigma + eta >= 0, p.use(squared_singular_values_descend)[2], nonnegative_eta)
    triangle = p.use(triangle_inequality, a=Y @ x, b=E @ x, alpha=sigma, beta=eta)
    p.have((sigma + eta) ** 2, ge(norm2((Y + E) @ x), triangle), ge(tau**2, lower_bound))
    p.conclude(sigma + eta >= tau, p.axiom("monotone", a=tau, b=sigma + eta))


@theorem
def weyl_singular_values(p: Proof) -> None:
    """A perturbation E with ‖E‖₂ ≤ η moves each singular value, from σ to τ, by at most η."""
    E = variable("E", n, d)
    assume_sorted_svd(p, Y)
    assume_sorted_svd(p, Y + E, SECOND_SVD)
    p.assume(eta**2 * identity(d) >= E.T @ E)
    p.assume(eta >= 0)
    p.conclude(sigma + eta >= tau, p.use(perturbation_norm_bounds_singular_values))
    p.conclude(
        tau >= sigma - eta,
        p.use(perturbation_norm_bounds_singular_values, Y=Y + E, E=-E, **_SWAPPED_SVDS),
        "Y = (Y + E) − E",
    )


@theorem
def factor_norm_bounds_singular_values(p: Proof) -> None:
    """Each singular value τ of YW is at most ‖W‖₂ times the σ of Y with the same index. The bound
    on ‖W‖₂² is α/β, stated without division. W may be rectangular."""
    (m,) = sizes("m")
    W, alpha, beta = variable("W", d, m), variable("alpha"), variable("beta")
    Q = partition_columns("Q", m, SECOND_REMAINDER)
    assume_sorted_svd(p, Y)
    assume_sorted_svd(p, Y @ W, (P, T, Q))
    norm_bound = p.assume(alpha * identity(m) >= beta * W.T @ W)
    nonnegative_beta = p.assume(beta >= 0)
    C = W.T @ V.before
    x = named("x", Q.leading @ null_vector(C.T @ Q.leading))
    _, unit, lower_bound, _ = p.use(
        courant_fischer_singular_values, Y=Y @ W, C=C, **bind_blocks(FIRST_SVD, (P, T, Q))
    )
    upper_bound = p.use(singular_value_bounds_orthogonal_vector, x=W @ x)
    p.show(
        alpha * sigma**2,
        eq(alpha * sigma**2 * (x.T @ x), unit),
        ge(beta * sigma**2 * norm2(W @ x), norm_bound.sandwiched(sigma * x.T)),
        ge(beta * norm2(Y @ W @ x), upper_bound, nonnegative_beta),
        ge(beta * tau**2, lower_bound, nonnegative_beta),
    )


@theorem
def ostrowski(p: Proof) -> None:
    """If W is square and ‖WᵀW − I‖₂ ≤ η < 1, then each squared singular value τ² of YW is within a
    factor 1 ± η of the σ² of Y with the same index."""
    W = variable("W", d, d)
    svd = assume_sorted_svd(p, Y)
    assume_sorted_svd(p, Y @ W, SECOND_SVD)
    p.assume((1 + eta) * identity(d) >= W.T @ W)
    lower_bound = p.assume((1 - eta) * identity(d) <= W.T @ W)
    p.have(W.T @ W, ge((1 - eta) * identity(d), lower_bound), gt(0, p.assume(eta < 1)))
    p.conclude(
        (1 + eta) * sigma**2 >= tau**2,
        p.use(factor_norm_bounds_singular_values, W=W, alpha=1 + eta, beta=number(1)),
    )
    # The other direction is the same bound for Y = (YW)G, where G is the inverse of W.
    p.axiom("definite", A=W.T @ W)
    G = named("G", inverse(W.T @ W) @ W.T)
    right_inverse = p.axiom("inverse", A=G, B=W)
    p.have(
        identity(d),
        eq(G.T @ (W.T @ W) @ G, right_inverse),
        ge((1 - eta) * G.T @ G, lower_bound.sandwiched(G.T)),
    )
    p.have(Y @ W @ G, eq(Y, right_inverse), eq(U.whole @ S.whole @ V.whole.T, svd.factors))
    p.conclude(
        tau**2 >= (1 - eta) * sigma**2,
        p.use(
            factor_norm_bounds_singular_values,
            Y=Y @ W,
            W=G,
            alpha=number(1),
            beta=1 - eta,
            **_SWAPPED_SVDS,
        ),
    )


@theorem
def davis_kahan(p: Proof) -> None:
    """Let every eigenvalue in Λ₂ be at least δ from θ. Then the sine of the angle between a unit
    vector x and the span of the other eigenvectors V₁, which is ‖x − V₁V₁ᵀx‖, is at most the norm
    of the residual Ax − θx over δ. For one eigenvector, k is 1."""
    V, V1, V2 = symbols.V, symbols.V1, symbols.V2
    eigenvalues = named("Lambda", block_diagonal(Lambda.before, Lambda.after))
    x, theta, delta = variable("x", d), variable("theta"), variable("delta")
    factors = p.assume(equals(A, V @ eigenvalues @ V.T))
    columns, rows = p.assume(orthonormal(V)), p.assume(equals(V @ V.T, identity(d)))
    D = named("D", Lambda.after - theta * identity(j))
    eigengap = p.assume(delta**2 * identity(j) <= D.T @ D)
    r = named("r", A @ x - theta * x)
    projected_residual = p.have(
        V2.T @ r,
        eq(V2.T @ V @ eigenvalues @ V.T @ x - theta * V2.T @ x, factors),
        eq(D @ V2.T @ x, columns),
    )
    complement = p.derive(equals(identity(d) - V1 @ V1.T, V2 @ V2.T), rows)
    orthogonal_part = r - V2 @ V2.T @ r
    p.show(
        norm2(r),
        eq(
            norm2(V2.T @ r) + norm2(orthogonal_part), p.use(variance_is_kept_plus_lost, Y=r.T, W=V2)
        ),
        ge(norm2(V2.T @ r), nonnegative(orthogonal_part)),
        eq(norm2(D @ V2.T @ x), projected_residual),
        ge(delta**2 * norm2(V2.T @ x), eigengap.sandwiched(x.T @ V2)),
        eq(delta**2 * norm2(V2 @ V2.T @ x), columns),
        eq(delta**2 * norm2(x - V1 @ V1.T @ x), complement),
    )
