"""The mean, and the scatter about it."""

from proofs.notation import Term, above, count, named, ones, sizes, variable
from proofs.tactics.derivation import Proof, eq, theorem
from proofs.theorems.symbols import X, b, centered, d, make_mean_claim, mu, n, ones_n


def _build_scatter(data: Term, about: Term) -> Term:
    shifted = data - ones(data.shape[0]) @ about.T
    return shifted.T @ shifted


@theorem
def centred_columns_sum_to_zero(p: Proof) -> None:
    """Once the mean is subtracted, every column sums to zero."""
    p.show(
        ones_n.T @ centered,
        eq(ones_n.T @ X - ones_n.T @ ones_n @ mu.T, "write out Y"),
        eq(ones_n.T @ X - count(n) * mu.T, "n ones add up to n"),
        eq(0, p.assume(make_mean_claim(mu, X))),
    )


@theorem
def shift_adds_to_scatter(p: Proof) -> None:
    """The scatter about any point is the scatter about the mean, plus a rank-one term."""
    p.assume(make_mean_claim(mu, X))
    Y, delta = centered, named("delta", mu - b)
    shift = count(n) * delta @ delta.T
    p.show(
        _build_scatter(X, b),
        eq((Y + ones_n @ delta.T).T @ (Y + ones_n @ delta.T), "add and subtract the mean"),
        eq(Y.T @ Y + delta @ (ones_n.T @ Y) + (ones_n.T @ Y).T @ delta.T + shift, "expand"),
        eq(Y.T @ Y + shift, p.use(centred_columns_sum_to_zero)),
    )


@theorem
def scatters_of_batches_merge(p: Proof) -> None:
    """The scatter of two batches together follows from the size, mean and scatter of each."""
    rows_a, rows_b = sizes("n_A n_B")
    Xa, mu_a, na = variable("X_A", rows_a, d), variable("mu_A", d), count(rows_a)
    Xb, mu_b, nb = variable("X_B", rows_b, d), variable("mu_B", d), count(rows_b)
    stacked, N = named("X", above(Xa, Xb)), named("N", na + nb)
    Sa, Sb = named("S_A", _build_scatter(Xa, mu_a)), named("S_B", _build_scatter(Xb, mu_b))
    S, delta = named("S", _build_scatter(stacked, mu)), named("delta", mu_a - mu_b)
    ea, eb = named("e_A", mu_a - mu), named("e_B", mu_b - mu)
    means = p.assume(make_mean_claim(mu_a, Xa)), p.assume(make_mean_claim(mu_b, Xb))
    weighted_deviation = na * ea + nb * eb
    zero_deviation = p.have(
        weighted_deviation,
        eq(na * mu_a + nb * mu_b - N * mu, "expand"),
        eq(Xa.T @ ones(rows_a) + Xb.T @ ones(rows_b) - N * mu, *means),
        eq(0, p.assume(make_mean_claim(mu, stacked))),
    )
    shifted_scatter_a = Sa + na * ea @ ea.T
    split = p.have(
        S,
        eq(_build_scatter(Xa, mu) + _build_scatter(Xb, mu), "multiply the blocks"),
        eq(
            shifted_scatter_a + _build_scatter(Xb, mu),
            p.use(shift_adds_to_scatter, X=Xa, mu=mu_a, b=mu),
        ),
        eq(
            shifted_scatter_a + Sb + nb * eb @ eb.T,
            p.use(shift_adds_to_scatter, X=Xb, mu=mu_b, b=mu),
        ),
    )
    merged = N * (Sa + Sb) + na * nb * delta @ delta.T
    p.show(
        N * S,
        eq(N * (Sa + Sb) + N * (na * ea @ ea.T + nb * eb @ eb.T), split),
        eq(merged + weighted_deviation @ weighted_deviation.T, "complete the square"),
        eq(merged, zero_deviation),
    )
