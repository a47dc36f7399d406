"""The covariance of the data and of the scores."""

from proofs.notation import (
    count,
    equals,
    identity,
    inverse,
    invertible,
    named,
    norm2,
    trace,
    variable,
)
from proofs.tactics.derivation import Proof, eq, theorem
from proofs.theorems.centering import centred_columns_sum_to_zero
from proofs.theorems.svd import (
    norm_is_sum_of_squared_singular_values,
    scatter_is_diagonalised_by_svd,
    scores_are_scaled_left_vectors,
)
from proofs.theorems.symbols import (
    S1,
    U1,
    V1,
    S,
    V,
    X,
    Y,
    assume_svd,
    build_covariance,
    centered,
    k,
    make_mean_claim,
    mu,
    n,
    ones_n,
)

dof = count(n) - 1  # Degrees of freedom.
C, Lambda = named("C", build_covariance(Y)), named("Lambda", S @ S / dof)


@theorem
def components_are_covariance_eigenvectors(p: Proof) -> None:
    """The right singular vectors of the centred data are eigenvectors of its covariance, with
    eigenvalues σ²/(n − 1)."""
    svd = assume_svd(p)
    p.show(
        C @ V,
        eq(Y.T @ Y @ V / dof, "write out C"),
        eq(V @ (S @ S) @ (V.T @ V) / dof, p.use(scatter_is_diagonalised_by_svd)),
        eq(V @ (S @ S) / dof, svd.right_orthonormal),
        eq(V @ Lambda, "the definition of Λ"),
    )


@theorem
def eigenvalues_sum_to_total_variance(p: Proof) -> None:
    """The variances along the components add up to the variances of the features."""
    assume_svd(p)
    p.show(
        trace(C),
        eq(norm2(Y) / dof, "write out C"),
        eq(trace(S @ S) / dof, p.use(norm_is_sum_of_squared_singular_values)),
        eq(trace(Lambda), "the definition of Λ"),
    )


@theorem
def scores_are_centred(p: Proof) -> None:
    """The scores of centred data have mean zero."""
    p.assume(make_mean_claim(mu, X))
    p.show(
        ones_n.T @ named("Z", centered @ V1),
        eq(ones_n.T @ centered @ V1, "write out Z"),
        eq(0, p.use(centred_columns_sum_to_zero)),
    )


@theorem
def scores_are_uncorrelated(p: Proof) -> None:
    """The covariance of the scores is diagonal, with the entries σ²/(n − 1)."""
    svd = assume_svd(p)
    p.show(
        build_covariance(named("Z", Y @ V1)),
        eq(build_covariance(U1 @ S1), p.use(scores_are_scaled_left_vectors)),
        eq(S1.T @ (U1.T @ U1) @ S1 / dof, "a transpose reverses a product"),
        eq(S1.T @ S1 / dof, svd.left_orthonormal),
        eq(S1 @ S1 / dof, svd.symmetric),
    )


@theorem
def whitened_scores_have_unit_covariance(p: Proof) -> None:
    """Divide each score by its standard deviation σ/√(n − 1), which must not be zero: the
    covariance is then the identity."""
    svd = assume_svd(p)
    c = variable("c")
    invertibility = p.assume(invertible(S1))
    square_root = p.assume(equals(c * c, dof))
    p.assume(dof > 0)
    whitened = named("Z", c * Y @ V1 @ inverse(S1))
    left_vectors = p.have(
        whitened,
        eq(c * U1 @ S1 @ inverse(S1), p.use(scores_are_scaled_left_vectors)),
        eq(c * U1, invertibility),
    )
    p.show(
        build_covariance(whitened),
        eq(c * c * U1.T @ U1 / dof, left_vectors),
        eq(c * c * identity(k) / dof, svd.left_orthonormal),
        eq(dof * identity(k) / dof, square_root),
        eq(identity(k), p.axiom("definite", A=dof)),
    )
