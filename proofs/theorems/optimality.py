"""Optimality of PCA: Ky Fan and Eckart–Young."""

from proofs.notation import (
    basis,
    count,
    descending,
    identity,
    largest,
    named,
    norm2,
    orthonormal,
    trace,
    variable,
)
from proofs.tactics.derivation import Proof, eq, ge, nonnegative, theorem
from proofs.theorems.centering import centred_columns_sum_to_zero
from proofs.theorems.projection import (
    orthonormal_columns_fit_in_the_space,
    projection_gives_best_codes,
    variance_is_kept_plus_lost,
)
from proofs.theorems.reconstruction_error import error_is_sum_of_discarded_squares
from proofs.theorems.svd import scatter_is_diagonalised_by_svd, scores_are_scaled_left_vectors
from proofs.theorems.symbols import (
    S1,
    S2,
    U1,
    V1,
    V2,
    S,
    V,
    W,
    X,
    Y,
    Z,
    assume_svd,
    b,
    build_squared_error,
    centered,
    d,
    k,
    make_mean_claim,
    mu,
    n,
    ones_n,
)


@theorem
def mean_is_optimal_offset(p: Proof) -> None:
    """Whatever the directions, no offset and no codes do better than the mean and the scores."""
    p.assume(make_mean_claim(mu, X))
    p.assume(orthonormal(W))
    Y, B = centered, named("B", X - ones_n @ b.T)
    R = named("R", identity(d) - W @ W.T)
    e = named("e", R @ (mu - b))
    p.show(
        norm2(X - ones_n @ b.T - Z @ W.T),
        eq(norm2(B @ R) + norm2(B @ W - Z), p.use(projection_gives_best_codes, Y=B)),
        ge(norm2(B @ R), nonnegative(B @ W - Z)),
        eq(norm2(Y @ R + ones_n @ e.T), "add and subtract the mean"),
        eq(norm2(Y @ R) + 2 * (ones_n.T @ Y @ R @ e) + norm2(ones_n @ e.T), "expand"),
        eq(norm2(Y @ R) + norm2(ones_n @ e.T), p.use(centred_columns_sum_to_zero)),
        ge(build_squared_error(Y, W), nonnegative(ones_n @ e.T)),
    )


@theorem
def optimal_offset_is_not_unique(p: Proof) -> None:
    """Shifting the offset along the components keeps the error, if the codes compensate."""
    a = variable("a", k)
    offset, codes = named("b", mu + W @ a), named("Z", centered @ W - ones_n @ a.T)
    offset_shift = ones_n @ a.T @ W.T
    p.show(
        X - ones_n @ offset.T - codes @ W.T,
        eq(centered - offset_shift - centered @ W @ W.T + offset_shift, "write out b and Z"),
        eq(centered - centered @ W @ W.T, "cancel"),
    )


@theorem
def kept_variance_is_sum_of_kept_squares(p: Proof) -> None:
    """The squared norm of the scores is the sum of the kept σ²."""
    svd = assume_svd(p)
    p.show(
        norm2(Y @ V1),
        eq(norm2(U1 @ S1), p.use(scores_are_scaled_left_vectors)),
        eq(trace(S1.T @ (U1.T @ U1) @ S1), "the definition of the norm"),
        eq(norm2(S1), svd.left_orthonormal),
        eq(trace(S1 @ S1), svd.symmetric),
    )


@theorem
def top_components_keep_most_variance(p: Proof) -> None:
    """Ky Fan: no k orthonormal directions keep more variance than the first k components."""
    svd = assume_svd(p)
    p.assume(descending(S))
    p.assume(S >= 0)
    orthonormality = p.assume(orthonormal(W))
    # K, H: W against the kept and the discarded components. G, N: the residuals of V₁ and W.
    K, H = named("K", W.T @ V1), named("H", W.T @ V2)
    G, N = named("G", V1 - W @ K), named("N", W - V @ V.T @ W)
    tau = named("tau", largest(S2))
    kept_variance, separation = trace(K @ (S1 @ S1) @ K.T), p.axiom("cut")
    residual_gram = p.have(
        G.T @ G,
        eq(V1.T @ V1 - 2 * K.T @ K + K.T @ (W.T @ W) @ K, "expand"),
        eq(V1.T @ V1 - K.T @ K, orthonormality),
        eq(identity(k) - K.T @ K, svd.right_orthonormal),
    )
    residual_norms = p.have(
        norm2(G),
        eq(count(k) - norm2(K), residual_gram),
        eq(norm2(W.T) - norm2(K), orthonormality),
        eq(norm2(W.T @ V) + norm2(N) - norm2(K), p.use(variance_is_kept_plus_lost, Y=W.T, W=V)),
        eq(norm2(H) + norm2(N), "multiply the blocks"),
    )
    p.show(
        norm2(Y @ V1),
        eq(trace(S1 @ S1), p.use(kept_variance_is_sum_of_kept_squares)),
        eq(trace(S1 @ S1 @ (K.T @ K + G.T @ G)), residual_gram),
        eq(kept_variance + trace(G @ (S1 @ S1) @ G.T), "the trace is cyclic"),
        ge(kept_variance + tau * tau * norm2(G), separation[0].sandwiched(G).traced()),
        eq(kept_variance + tau * tau * norm2(H) + norm2(tau * N), residual_norms),
        ge(kept_variance + tau * tau * norm2(H), nonnegative(tau * N)),
        ge(kept_variance + trace(H @ (S2 @ S2) @ H.T), separation[1].sandwiched(H).traced()),
        eq(trace(W.T @ V @ (S @ S) @ V.T @ W), "gather the blocks"),
        eq(norm2(Y @ W), p.use(scatter_is_diagonalised_by_svd)),
    )


@theorem
def no_affine_model_has_smaller_error(p: Proof) -> None:
    """Eckart–Young: no offset plus a matrix of rank at most k is closer to the data than PCA's
    reconstruction, whose squared error is the sum of the discarded σ²."""
    Y, L, R = centered, variable("L", n, k), variable("R", d, k)
    p.assume(make_mean_claim(mu, X))
    assume_svd(p, Y)
    p.assume(descending(S))
    p.assume(S >= 0)
    p.use(orthonormal_columns_fit_in_the_space, W=V1)
    Q, qr = named("Q", basis(R)), p.axiom("qr")
    codes = named("Z", L @ R.T @ Q)
    competitor_error = norm2(X - ones_n @ b.T - L @ R.T)
    lower_bound = p.show(
        competitor_error,
        eq(norm2(X - ones_n @ b.T - codes @ Q.T), qr[1]),
        ge(build_squared_error(Y, Q), p.use(mean_is_optimal_offset, W=Q, Z=codes)),
        eq(norm2(Y) - norm2(Y @ Q), p.use(variance_is_kept_plus_lost, Y=Y, W=Q)),
        ge(norm2(Y) - norm2(Y @ V1), p.use(top_components_keep_most_variance, Y=Y, W=Q)),
        eq(build_squared_error(Y, V1), p.use(variance_is_kept_plus_lost, Y=Y, W=V1)),
    )
    p.show(
        competitor_error,
        ge(build_squared_error(Y, V1), lower_bound),
        eq(trace(S2 @ S2), p.use(error_is_sum_of_discarded_squares, Y=Y)),
    )
