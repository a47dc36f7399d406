"""First consequences of a thin SVD that is partitioned after k values."""

from proofs.notation import beside, block_diagonal, norm2, trace, variable
from proofs.tactics.derivation import Proof, eq, theorem
from proofs.theorems.symbols import S1, S2, U1, U2, V1, V2, S, U, V, Y, assume_svd, d, n

u, sigma, v = variable("u", n), variable("sigma"), variable("v", d)


@theorem
def svd_splits_into_kept_and_discarded(p: Proof) -> None:
    """A matrix is the sum of its first k rank-one terms and its remaining ones."""
    p.show(
        Y,
        eq(U @ S @ V.T, assume_svd(p).factors),
        eq(beside(U1 @ S1, U2 @ S2) @ V.T, "multiply the blocks"),
        eq(U1 @ S1 @ V1.T + U2 @ S2 @ V2.T, "multiply the blocks"),
    )


@theorem
def each_singular_value_adds_a_rank_one_term(p: Proof) -> None:
    """One more singular value, with its two vectors, adds the term σuvᵀ."""
    p.show(
        beside(U1, u) @ block_diagonal(S1, sigma) @ beside(V1, v).T,
        eq(beside(U1 @ S1, sigma * u) @ beside(V1, v).T, "multiply the blocks"),
        eq(U1 @ S1 @ V1.T + sigma * u @ v.T, "multiply the blocks"),
    )


@theorem
def scatter_is_diagonalised_by_svd(p: Proof) -> None:
    """The SVD of Y gives an eigendecomposition of YᵀY."""
    svd = assume_svd(p)
    p.show(
        Y.T @ Y,
        eq((U @ S @ V.T).T @ U @ S @ V.T, svd.factors),
        eq(V @ S.T @ (U.T @ U) @ S @ V.T, "a transpose reverses a product"),
        eq(V @ S.T @ S @ V.T, svd.left_orthonormal),
        eq(V @ (S @ S) @ V.T, svd.symmetric),
    )


@theorem
def norm_is_sum_of_squared_singular_values(p: Proof) -> None:
    """The squares of the entries and the squares of the singular values have the same sum."""
    svd = assume_svd(p)
    p.show(
        norm2(Y),
        eq(trace(V @ (S @ S) @ V.T), p.use(scatter_is_diagonalised_by_svd)),
        eq(trace(S @ S @ (V.T @ V)), "the trace is cyclic"),
        eq(trace(S @ S), svd.right_orthonormal),
    )


@theorem
def scores_are_scaled_left_vectors(p: Proof) -> None:
    """The scores are the first left singular vectors, each times its singular value."""
    svd = assume_svd(p)
    p.show(
        Y @ V1,
        eq((U1 @ S1 @ V1.T + U2 @ S2 @ V2.T) @ V1, p.use(svd_splits_into_kept_and_discarded)),
        eq(U1 @ S1 @ (V1.T @ V1) + U2 @ S2 @ (V2.T @ V1), "expand"),
        eq(U1 @ S1, svd.right_orthonormal),
    )
