"""Inequalities of norms. ‖E‖₂ ≤ η is written as η²I ⪰ EᵀE with η ≥ 0."""

from proofs.notation import equals, identity, inverse, norm2, variable
from proofs.tactics.derivation import Proof, eq, ge, nonnegative, semidefinite, theorem
from proofs.theorems.symbols import d, n

a, b = variable("a", n), variable("b", n)
eta = variable("eta")


@theorem
def cauchy_schwarz(p: Proof) -> None:
    """The inner product of two vectors is at most the product of their lengths."""
    wedge = a @ b.T - b @ a.T
    p.show(
        norm2(a) * norm2(b),
        eq((a.T @ b) ** 2 + norm2(wedge) / 2, "Lagrange's identity"),
        ge((a.T @ b) ** 2, nonnegative(wedge)),
    )


@theorem
def triangle_inequality(p: Proof) -> None:
    """Vectors of lengths at most α and β have a sum of length at most α + β."""
    alpha, beta = variable("alpha"), variable("beta")
    a_bound, b_bound = p.assume(alpha**2 >= norm2(a)), p.assume(beta**2 >= norm2(b))
    p.derive(alpha * beta >= 0, p.assume(alpha >= 0), p.assume(beta >= 0))
    p.have(
        (alpha * beta) ** 2,
        ge(norm2(a) * beta**2, a_bound.sandwiched(beta)),
        ge(norm2(a) * norm2(b), b_bound, nonnegative(a)),
        ge((a.T @ b) ** 2, p.use(cauchy_schwarz)),
    )
    p.show(
        (alpha + beta) ** 2,
        ge(norm2(a) + 2 * alpha * beta + norm2(b), a_bound, b_bound),
        ge(norm2(a) + 2 * (a.T @ b) + norm2(b), p.axiom("monotone", a=a.T @ b, b=alpha * beta)),
        eq(norm2(a + b), "expand"),
    )


@theorem
def spectral_norm_bounds_symmetric_matrix(p: Proof) -> None:
    """A symmetric matrix of spectral norm at most η lies between −ηI and ηI."""
    E, bound = variable("E", d, d), eta * identity(d)
    symmetric = p.assume(equals(E.T, E))
    norm_bound = p.assume(eta**2 * identity(d) >= E.T @ E)
    positive = p.assume(eta > 0)
    reciprocal = p.axiom("definite", A=eta)
    factor = p.have(
        inverse(eta),
        eq(inverse(eta) ** 2 * eta, reciprocal),
        ge(0, positive.sandwiched(inverse(eta))),
    )
    for left, right in ((bound, E), (E, -bound)):
        difference = left - right
        product = p.have(
            2 * eta * difference,
            eq(difference.T @ difference + eta**2 * identity(d) - E.T @ E, symmetric),
            ge(0, semidefinite(difference), norm_bound),
        )
        p.conclude(left >= right, product, factor, reciprocal)
