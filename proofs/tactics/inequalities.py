"""An inequality as a non-negative combination of others, by linear programming. Untrusted."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction

from sympy import Matrix
from sympy.solvers.simplex import linprog

from proofs.kernel import ONE, SCALAR, Claim, Size, Term, Theorem, rules

INEQUALITIES = (">=", ">")


def weaken_theorem(theorem: Theorem) -> Theorem:
    """a ≻ c gives a ⪰ c, and so does a = c. Any other theorem is returned unchanged."""
    claim = theorem.claim
    if claim.relation in (">", "="):
        return rules.add(claim.left >= claim.right, theorem)
    return theorem


def _list_generators(inequalities: Sequence[Theorem], size: Size) -> list[Theorem]:
    """The size × size inequalities and I ≻ 0, then their products with each scalar inequality."""
    linear = [t for t in inequalities if t.claim.left.shape == (size, size)]
    linear.append(rules.positive(1, size))
    factors = [t for t in inequalities if t.claim.left.shape == SCALAR]
    return linear + [rules.scale(factor, theorem) for factor in factors for theorem in linear]


def _solve_nonnegative(system: list[list[Fraction | int]]) -> list[Fraction] | None:
    """A solution x ≥ 0 of Ax = b, given the rows of [A, b], or None.

    sympy's `linprog` reports some feasible equality constraints as infeasible. With b ≥ 0, the
    relaxation Ax ≤ b is feasible at x = 0, and its largest sum of Ax attains Ax = b if any x does.
    """
    augmented = Matrix([row if row[-1] >= 0 else [-entry for entry in row] for row in system])
    A, b = augmented[:, :-1], augmented[:, -1]
    _, solution = linprog(-Matrix.ones(1, A.rows) * A, A, b)
    return [Fraction(entry) for entry in solution] if A * Matrix(solution) == b else None


def combine_inequalities[Key: Hashable](
    claim: Claim,
    inequalities: Sequence[Theorem],
    reduce_term: Callable[[Term], Mapping[Key, Fraction]],
) -> list[Theorem] | None:
    """Positive multiples of `inequalities`, their products and I ≻ 0 that sum to `claim`, or None.

    Terms are compared by the coefficients that `reduce_term`, a linear map, returns.
    """
    target = reduce_term(claim.difference)
    # One generator per distinct column, so that a product never replaces an equal reason.
    generators: dict[tuple[frozenset[tuple[Key, Fraction]], str], Theorem] = {}
    for theorem in _list_generators(inequalities, claim.left.shape[0]):
        coefficients = frozenset(reduce_term(theorem.claim.difference).items())
        generators.setdefault((coefficients, theorem.claim.relation), theorem)
    columns = [dict(coefficients) for coefficients, _ in generators]
    keys = sorted({key for column in columns for key in column}, key=repr)
    if not target.keys() <= set(keys):
        return None
    # Solve Σ weight·generator = (1 + excess)·claim. That leaves the scale free, so a strict claim
    # can require the strict generators' weights to sum to 1 + slack.
    system = [
        [*(column.get(key, 0) for column in columns), -target.get(key, 0), 0, target.get(key, 0)]
        for key in keys
    ]
    strictness = [int(relation == ">") for _, relation in generators]
    system.append([*strictness, 0, -1, int(claim.relation == ">")])
    if (solution := _solve_nonnegative(system)) is None:
        return None
    *weights, excess, _ = solution
    return [
        rules.scale(rules.positive(weight / (1 + excess), ONE), generator)
        for weight, generator in zip(weights, generators.values(), strict=True)
        if weight
    ]
