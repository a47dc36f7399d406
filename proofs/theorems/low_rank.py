"""Eckart–Young for any matrix. Every matrix of rank at most k is a product LRᵀ."""

from proofs.notation import (
    basis,
    descending,
    identity,
    named,
    norm2,
    null_vector,
    trace,
    variable,
)
from proofs.tactics.derivation import Proof, eq, ge, nonnegative, theorem
from proofs.theorems import partitions
from proofs.theorems.minimax import courant_fischer_singular_values
from proofs.theorems.norms import eta
from proofs.theorems.optimality import top_components_keep_most_variance
from proofs.theorems.projection import (
    orthonormal_columns_fit_in_the_space,
    projection_gives_best_codes,
    variance_is_kept_plus_lost,
)
from proofs.theorems.reconstruction_error import error_is_sum_of_discarded_squares
from proofs.theorems.svd import scores_are_scaled_left_vectors
from proofs.theorems.symbols import S1, S2, U1, V1, S, Y, assume_svd, build_squared_error, d, k, n

L, R = variable("L", n, k), variable("R", d, k)
truncated = named("Y_k", U1 @ S1 @ V1.T)


@theorem
def eckart_young_frobenius(p: Proof) -> None:
    """No matrix of rank at most k is closer to Y, in the Frobenius norm, than its truncated SVD,
    whose squared distance is the sum of the discarded σ²."""
    assume_svd(p)
    p.assume(descending(S))
    p.assume(S >= 0)
    p.use(orthonormal_columns_fit_in_the_space, W=V1)
    Q, qr = named("Q", basis(R)), p.axiom("qr")
    Z, scores = named("Z", L @ R.T @ Q), p.use(scores_are_scaled_left_vectors)
    p.show(
        norm2(Y - L @ R.T),
        eq(norm2(Y - Z @ Q.T), qr[1]),
        eq(
            build_squared_error(Y, Q) + norm2(Y @ Q - Z),
            p.use(projection_gives_best_codes, W=Q, Z=Z),
        ),
        ge(build_squared_error(Y, Q), nonnegative(Y @ Q - Z)),
        eq(norm2(Y) - norm2(Y @ Q), p.use(variance_is_kept_plus_lost, W=Q)),
        ge(norm2(Y) - norm2(Y @ V1), p.use(top_components_keep_most_variance, W=Q)),
        eq(build_squared_error(Y, V1), p.use(variance_is_kept_plus_lost, W=V1)),
        eq(norm2(Y - truncated), scores),
    )
    p.show(
        norm2(Y - truncated),
        eq(build_squared_error(Y, V1), scores),
        eq(trace(S2 @ S2), p.use(error_is_sum_of_discarded_squares)),
    )


@theorem
def eckart_young_spectral(p: Proof) -> None:
    """If a matrix of rank at most k is within η of Y in the spectral norm, then η is at least the
    (k + 1)-th singular value σ. The truncated SVD is within σ."""
    U, S, V = partitions.FIRST_SVD
    sigma, E = S.at, named("E", Y - L @ R.T)
    svd = partitions.assume_sorted_svd(p, Y)
    norm_bound = p.assume(eta**2 * identity(d) >= E.T @ E)
    p.assume(eta >= 0)
    orthogonal, unit, lower_bound, upper_bound = p.use(courant_fischer_singular_values, C=R)
    x = named("x", V.leading @ null_vector(R.T @ V.leading))
    p.have(
        eta**2,
        eq(eta**2 * (x.T @ x), unit),
        ge(norm2(E @ x), norm_bound.sandwiched(x.T)),
        eq(norm2(Y @ x), orthogonal),
        ge(sigma**2, lower_bound),
    )
    p.conclude(eta >= sigma, p.axiom("monotone", a=sigma, b=eta))
    scores = p.have(
        Y @ V1,
        eq(U.whole @ S.whole @ V.whole.T @ V1, svd.factors),
        eq(U1 @ S1, svd.right_orthonormal),
    )
    D = Y - Y @ V1 @ V1.T
    p.show(
        sigma**2 * identity(d),
        ge(D.T @ D, upper_bound),
        eq((Y - truncated).T @ (Y - truncated), scores),
    )
