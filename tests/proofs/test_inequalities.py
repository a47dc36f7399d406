"""Inequalities as a new user writes them: each is one step."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog

from proofs import (
    Proof,
    Refused,
    Valuation,
    eq,
    ge,
    gt,
    le,
    lt,
    nonnegative,
    reason_text,
    semidefinite,
    text,
)
from proofs.notation import (
    basis,
    count,
    diagonal,
    equals,
    identity,
    norm2,
    number,
    orthonormal,
    sizes,
    trace,
    variable,
)
from proofs.tactics.derivation import walk_premises
from proofs.tactics.expansion import expand_sums

n, k = sizes("n k")
a, b, c = variable("a"), variable("b"), variable("c")
A, B, X = variable("A", n, n), variable("B", n, n), variable("X", n, k)


def prove_in_one_step(hypotheses, claim):
    p = Proof("example")
    (theorem,) = p.conclude(claim, *map(p.assume, hypotheses)).theorems
    return theorem


@pytest.mark.parametrize(
    ("hypotheses", "claim"),
    [
        ([a >= 0], 2 * a >= 0),
        ([a >= 0], a * 2 >= a),
        ([a >= 0], a / 2 >= 0),
        ([a >= 0], a + 1 > 0),
        ([a > 0], 3 * a > a),
        ([2 * a >= 0], a >= 0),
        ([a <= 0], -a >= 0),
        ([a < 0], 1 - a > 1),
        ([], number(2) >= 1),
        ([], number(2) > Fraction(1, 2)),
        ([], a + 1 > a),
        ([a >= b, b >= c], a >= c),
        ([a >= b], (a + b) / 2 >= b),
        ([a + b >= 2, a - b >= 0], a >= 1),
        ([a >= 0, b >= 0], a * b >= 0),
        ([a > 0, b > 0], a * b > 0),
        ([a <= 0, b <= 0], a * b >= 0),
        ([a >= b, c >= 0], a * c >= b * c),
        ([a >= 1], a**2 >= a),
        ([a >= 0, b >= 0], a >= 0),
        ([equals(a, 2 * b), b >= 1], a > 1),
        ([equals(a, 3)], a >= 0),
        ([A >= 0], 2 * A >= 0),
        ([A >= 0], A / 2 <= A),
        ([A >= 0], A + identity(n) > 0),
        ([A >= B, a >= 0], a * A >= B * a),
        ([a >= b], a * identity(n) >= b * identity(n)),
        ([], 2 * identity(n) >= identity(n)),
    ],
)
def test_conclude_true_inequality_is_one_step(hypotheses, claim):
    theorem = prove_in_one_step(hypotheses, claim)
    assert theorem.claim == claim
    assert theorem.hypotheses <= set(hypotheses)
    expand_sums(walk_premises([theorem]))


@pytest.mark.parametrize(
    ("hypotheses", "claim"),
    [
        ([a >= 0], -2 * a >= 0),
        ([a >= 0], 2 * a > 0),
        ([a >= 0], a >= 2 * a),
        ([], number(1) >= 2),
        ([], number(1) > 1),
        ([a >= 0], a * b >= 0),
        ([a > 0, b >= 0], a * b > 0),
        ([a >= b], a * c >= b * c),
        ([a >= b], a**2 >= b**2),
        ([A >= 0, B >= 0], A @ B >= 0),
        ([A >= B, a <= 0], a * A >= a * B),
        ([trace(A) >= 0], A >= 0),
        ([diagonal(A)], 2 * A >= 0),
        ([], count(n) > 0),
    ],
)
def test_conclude_false_inequality_raises(hypotheses, claim):
    with pytest.raises(Refused, match="example, derivation 1, line 1"):
        prove_in_one_step(hypotheses, claim)


def test_conclude_random_linear_system_agrees_with_scipy():
    rng, outcomes = np.random.default_rng(0), []
    for _ in range(100):
        rows, target = rng.integers(-2, 3, (4, 3)), rng.integers(-2, 3, 3)
        *hypotheses, claim = (
            x * a + y * b + z * c >= 0 for x, y, z in [*rows.tolist(), target.tolist()]
        )
        is_combination = linprog(np.zeros(4), A_eq=rows.T, b_eq=target).success
        try:
            outcomes.append(bool(prove_in_one_step(hypotheses, claim)))
        except Refused:
            outcomes.append(False)
        assert outcomes[-1] == is_combination
    assert 20 < sum(outcomes) < 80


@pytest.mark.parametrize(
    ("term", "expected"),
    [(a / 2, 2), (2 / a, 0.5), (a * 3, 12), (1 - a, -3), (1 + a, 5), (a**3, 64), (sum([a, a]), 8)],
)
def test_term_operator_with_number_has_expected_value(term, expected):
    assert Valuation([term >= 0], {"a": 4}).value(term).item() == expected


def test_term_reflected_comparison_swaps_sides():
    assert [text(claim) for claim in (a <= 0, a < b, A <= B)] == ["0 ≥ a", "b > a", "B ⪰ A"]


def test_show_numbers_need_no_constructor():
    (theorem,) = Proof("example").show(2, gt(1), ge(0)).theorems
    assert text(theorem.claim) == "2 > 0"


def test_conclude_python_boolean_raises_with_hint():
    with pytest.raises(TypeError, match=r"number\(2\) >= 1"):
        Proof("example").conclude(2 >= 1)


def test_show_ascending_chain_is_recorded_in_reverse():
    p = Proof("example")
    p.show(a, le(b, p.assume(a <= b)), eq(c, p.assume(equals(b, c))), lt(c + 1))
    (derivation,) = p.derivations
    assert [text(step.claim) for step in derivation.steps] == ["c + 1 > c", "c = b", "b ≥ a"]
    assert derivation.theorem.claim == (c + 1 > a)


def test_show_mixed_directions_raises():
    with pytest.raises(Refused, match="line 2: a chain cannot mix"):
        Proof("example").show(a, le(a + 1), ge(a))


def test_semidefinite_proves_gram_matrix():
    p = Proof("example")
    p.conclude(X.T @ X >= 0, semidefinite(X))
    p.conclude(X @ X.T / 2 + identity(n) > 0, semidefinite(X.T))
    p.conclude(a**2 + b**2 >= 2 * a * b, nonnegative(a - b))
    assert reason_text(p.derivations[0].steps[0]) == "a Gram matrix is semidefinite"


def test_basis_is_witness_of_qr_axiom():
    p = Proof("example")
    p.assume(count(n) >= count(k))
    (theorem,) = p.conclude(orthonormal(basis(X)), p.axiom("qr", R=X)[0]).theorems
    assert theorem.axioms == {"qr"}


@pytest.mark.parametrize("hypothesis", [A >= B, A > B, equals(A, B)])
def test_sandwiched_any_order_relation_is_weak_inequality(hypothesis):
    p = Proof("example")
    p.conclude(X.T @ A @ X >= X.T @ B @ X, p.assume(hypothesis).sandwiched(X.T))
    p.conclude(trace(A) >= trace(B), p.assume(hypothesis).traced())
    with pytest.raises(Refused, match="strict reason"):
        p.conclude(X.T @ A @ X > X.T @ B @ X, p.assume(hypothesis).sandwiched(X.T))


@pytest.mark.parametrize(
    ("hypothesis", "transform_fact", "message"),
    [
        (A >= 0, lambda fact: fact.sandwiched(X), "cannot sandwich A ⪰ 0: .* n × k and n × n"),
        (A >= 0, lambda fact: fact.sandwiched(X).traced(), "cannot sandwich A ⪰ 0"),
        (diagonal(A), lambda fact: fact.sandwiched(X.T), "cannot sandwich A is diagonal"),
        (diagonal(A), lambda fact: fact.traced(), "cannot take the trace of A is diagonal"),
        (A >= 0, lambda fact: fact.within(trace), "cannot apply a function to A ⪰ 0"),
        (A >= 0, lambda fact: fact, "(?s:.*)the reason A ⪰ 0 is n × n, but the step is 1 × 1"),
    ],
)
def test_show_invalid_reason_reports_line(hypothesis, transform_fact, message):
    p = Proof("example")
    reason = transform_fact(p.assume(hypothesis))
    with pytest.raises(Refused, match=f"example, derivation 1, line 2: {message}"):
        p.show(norm2(X) + trace(A), eq(trace(A) + norm2(X)), ge(norm2(X), reason))
