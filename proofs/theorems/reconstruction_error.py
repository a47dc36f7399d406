"""The reconstruction error of a truncated SVD."""

from proofs.notation import (
    Term,
    beside,
    block_diagonal,
    count,
    equals,
    inverse,
    named,
    norm2,
    sizes,
    trace,
    variable,
)
from proofs.tactics.derivation import Fact, Proof, eq, ge, gt, nonnegative, theorem
from proofs.theorems.svd import (
    norm_is_sum_of_squared_singular_values,
    scores_are_scaled_left_vectors,
    sigma,
    svd_splits_into_kept_and_discarded,
    u,
    v,
)
from proofs.theorems.symbols import (
    S1,
    S2,
    SVD,
    U1,
    U2,
    V1,
    V2,
    S,
    X,
    Y,
    assume_svd,
    build_squared_error,
    centered,
    d,
    mu,
    n,
    ones_n,
)


@theorem
def error_is_sum_of_discarded_squares(p: Proof) -> None:
    """The squared error of keeping k components is the sum of the discarded σ²."""
    svd = assume_svd(p)
    residual = p.have(
        Y - Y @ V1 @ V1.T,
        eq(Y - U1 @ S1 @ V1.T, p.use(scores_are_scaled_left_vectors)),
        eq(U2 @ S2 @ V2.T, p.use(svd_splits_into_kept_and_discarded)),
    )
    p.show(
        build_squared_error(Y, V1),
        eq(norm2(U2 @ S2 @ V2.T), residual),
        eq(trace(V2 @ S2.T @ (U2.T @ U2) @ S2 @ V2.T), "the definition of the norm"),
        eq(trace(V2 @ S2.T @ S2 @ V2.T), svd.left_orthonormal),
        eq(trace(S2.T @ S2 @ (V2.T @ V2)), "the trace is cyclic"),
        eq(norm2(S2), svd.right_orthonormal),
        eq(trace(S2 @ S2), svd.symmetric),
    )


@theorem
def mean_squared_error_is_discarded_squares_per_row(p: Proof) -> None:
    """The squared RMSE, taken per row, is the sum of the discarded σ² over n. They are the
    singular values of the centred data."""
    assume_svd(p, centered)
    reconstruction = ones_n @ mu.T + centered @ V1 @ V1.T
    p.show(
        norm2(X - reconstruction) / count(n),
        eq(build_squared_error(centered, V1) / count(n), "the definition of Y"),
        eq(trace(S2 @ S2) / count(n), p.use(error_is_sum_of_discarded_squares, Y=centered)),
    )


@theorem
def relative_error_is_share_of_variance_lost(p: Proof) -> None:
    """The squared error, relative to the squared norm, is the fraction of variance discarded."""
    assume_svd(p)
    total_variance = p.use(norm_is_sum_of_squared_singular_values)
    p.show(
        build_squared_error(Y, V1) / norm2(Y),
        eq(trace(S2 @ S2) / norm2(Y), p.use(error_is_sum_of_discarded_squares)),
        eq(trace(S2 @ S2) / trace(S @ S), total_variance.within(inverse)),
    )


# An SVD in three parts: kept, added, and still discarded.
(discarded_size,) = sizes("l")
U3, S3, V3 = (
    variable("U3", n, discarded_size),
    variable("S3", discarded_size, discarded_size),
    variable("V3", d, discarded_size),
)


def _assume_three_parts(p: Proof, left: Term, values: Term, right: Term) -> SVD:
    return assume_svd(
        p,
        Y,
        named("U", beside(beside(U1, left), U3)),
        named("S", block_diagonal(block_diagonal(S1, values), S3)),
        named("V", beside(beside(V1, right), V3)),
    )


@theorem
def more_components_never_raise_error(p: Proof) -> None:
    """Adding components lowers the squared error by the sum of their σ², so never raises it."""
    svd = _assume_three_parts(p, U2, S2, V2)
    discarded, extended_basis = block_diagonal(S2, S3), beside(V1, V2)
    lemma = error_is_sum_of_discarded_squares
    error_before = p.use(lemma, U2=beside(U2, U3), S2=discarded, V2=beside(V2, V3))
    error_after = p.use(
        lemma, U1=beside(U1, U2), S1=block_diagonal(S1, S2), V1=extended_basis, U2=U3, S2=S3, V2=V3
    )
    error_decrease = p.show(
        build_squared_error(Y, V1),
        eq(trace(discarded @ discarded), error_before),
        eq(trace(S3 @ S3) + trace(S2 @ S2), "multiply the blocks"),
        eq(build_squared_error(Y, extended_basis) + trace(S2 @ S2), error_after),
    )
    p.show(
        build_squared_error(Y, V1),
        eq(build_squared_error(Y, extended_basis) + trace(S2 @ S2), error_decrease),
        eq(build_squared_error(Y, extended_basis) + norm2(S2), svd.symmetric),
        ge(build_squared_error(Y, extended_basis), nonnegative(S2)),
    )


def _add_one_component(p: Proof) -> Fact:
    _assume_three_parts(p, u, sigma, v)
    return p.use(more_components_never_raise_error, U2=u, S2=sigma, V2=v)[0]


@theorem
def positive_singular_value_lowers_error(p: Proof) -> None:
    """One more component strictly lowers the error if its singular value is positive."""
    error_decrease = _add_one_component(p)
    p.assume(sigma > 0)
    p.axiom("definite", A=sigma)
    p.show(
        build_squared_error(Y, V1),
        eq(build_squared_error(Y, beside(V1, v)) + sigma * sigma, error_decrease),
        gt(
            build_squared_error(Y, beside(V1, v)), p.axiom("independent", L=inverse(sigma), R=sigma)
        ),
    )


@theorem
def zero_singular_value_leaves_error(p: Proof) -> None:
    """One more component changes nothing if its singular value is zero, as it is past the rank."""
    p.show(
        build_squared_error(Y, V1),
        eq(build_squared_error(Y, beside(V1, v)) + sigma * sigma, _add_one_component(p)),
        eq(build_squared_error(Y, beside(V1, v)), p.assume(equals(sigma, 0))),
    )
