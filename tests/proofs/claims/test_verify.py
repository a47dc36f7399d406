import pytest
import sympy
from sympy import (
    Derivative,
    Determinant,
    DiagMatrix,
    Eq,
    HadamardProduct,
    Identity,
    KroneckerProduct,
    Matrix,
    MatrixSymbol,
    OneMatrix,
    Sum,
    Symbol,
    Trace,
)

from proofs import Theorem, text, verify
from proofs.claims import judge
from tests.proofs.claims.sample_claims import (
    FALSE,
    ORTHONORMAL,
    TRUE,
    A,
    B,
    Iq,
    Ir,
    W,
    X,
    Y,
    p,
    positive,
    q,
    t,
    u,
    v,
)

G2, Q3, TALL = MatrixSymbol("G", 2, 2), MatrixSymbol("Q", 3, 3), MatrixSymbol("T", 5, 3)
SPECTRUM, SIGNS = sympy.diag(3, -2, 1), sympy.diag(1, -1, 1)
i = Symbol("i", integer=True)


def reverse_hypotheses(given):
    return [(right, left) for left, right in reversed(given)]


def evaluate_with_sympy(expression, values):
    """Evaluate by sympy alone, substituting values from the leaves up."""
    expression = sympy.sympify(expression)
    if expression in values:
        return values[expression]
    if not expression.args:
        return expression
    result = expression.func(*(evaluate_with_sympy(arg, values) for arg in expression.args)).doit()
    return result.as_explicit() if isinstance(result, sympy.MatrixExpr) else result


def are_equal(left, right, values):
    left, right = evaluate_with_sympy(left, values), evaluate_with_sympy(right, values)
    return left.is_zero_matrix if left.is_Matrix and right == 0 else left == right


@pytest.mark.parametrize("name", TRUE)
def test_verify_true_claim_in_either_order_is_proved(name):
    lhs, rhs, given = TRUE[name]
    for claim in ((lhs, rhs, given), (rhs, lhs, reverse_hypotheses(given))):
        verdict = verify(*claim)
        assert verdict.status == "proved"
        assert type(verdict.theorem) is Theorem
        assert verdict.counterexample is None


@pytest.mark.parametrize("name", FALSE)
def test_verify_false_claim_has_counterexample_that_sympy_confirms(name):
    lhs, rhs, given = FALSE[name]
    for hypotheses in (given, reverse_hypotheses(given)):
        verdict = verify(lhs, rhs, hypotheses)
        assert verdict.status == "refuted"
        assert not verdict
        assert all(are_equal(*pair, verdict.counterexample) for pair in given)
        assert not are_equal(lhs, rhs, verdict.counterexample)


@pytest.mark.parametrize("name", FALSE)
def test_search_proof_false_claim_finds_none(name, monkeypatch):
    problems = []
    monkeypatch.setattr(
        "proofs.claims.decision.judge_problem",
        lambda problem, *_: problems.append(problem) or judge.Judgement("unknown", problem),
    )
    verify(*FALSE[name])
    assert judge.search_proof(problems[0], 20_000) is None


def test_verify_unused_hypothesis_is_not_listed():
    verdict = verify(Trace(W * W.T), W.cols, [*ORTHONORMAL, (A, B)])
    assert text(verdict.theorem.claim) == "tr(W Wᵀ) = r"
    assert [text(claim) for claim in verdict.theorem.hypotheses] == ["Wᵀ W = I"]
    assert verdict.assumptions == ("Wᵀ W = I_{r}",)


def test_verify_inverse_is_listed_as_side_condition():
    verdict = verify(A.I * B, Iq, [(A, B)])
    assert {text(claim) for claim in verdict.theorem.hypotheses} == {"A = B", "A A⁻¹ = I"}
    assert verdict.assumptions == ("A = B", "A is invertible")


@pytest.mark.parametrize(
    "claim",
    [
        ((Iq - OneMatrix(q, q) / q).I, A),
        ((TALL.T * TALL).I * TALL.T, TALL.T * (TALL * TALL.T).I),
        ((X.T * X).I * X.T, X.T * (X * X.T).I),
        ("(uu^T)^{-1} uu^T", "I"),
        (A.I * B, B * A.I, [(A * A, 0)]),
        (A, B, [(A, Iq), (A, 2 * Iq)]),
        (A, B, [(u.T * u, -1)]),
    ],
)
def test_verify_without_instance_of_conditions_is_unknown(claim):
    assert verify(*claim, seconds=0.3).status == "unknown"


def test_verify_invertible_argument_permits_cancellation():
    assert verify(B, 0, [(A * B, 0)]).status == "refuted"
    assert verify(B, 0, [(A * B, 0)], invertible=[A]).status == "proved"


def test_verify_sides_rewritten_by_sympy_are_reported():
    verdict = verify((A**2) ** sympy.S.Half, A)
    assert verdict.claim == "A = A"
    assert "already identical" in str(verdict)


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ((G2**2 - Trace(G2) * G2 + Determinant(G2) * Identity(2), 0), {}),
        ((X * u, 0, [(X.T * X * u, 0)]), {}),
        ((Q3 * SPECTRUM * Q3.T, Q3 * sympy.diag(3, 2, 1) * (Q3 * SIGNS).T), {}),
        ((Trace(G2), G2[0, 0] + G2[1, 1]), {}),
        ((Q3 * Matrix([0, 1, 0]), Q3[:, 1]), {}),
        ((A * A, A.T * A, [Eq(A.T, A)]), {}),
        ((Trace(X.T * X) >= 0,), {}),
        ((X.T * X + positive * Iq, X.T * X), {"relation": ">="}),
        ((Derivative(Trace(u.T * A * u), u), (A + A.T) * u), {}),
        ((r"(AB)^T = B^T A^T",), {}),
        ((r"A^{-1} A", "I"), {}),
        ((r"\|Qx\|^2 = \|x\|^2",), {"given": ["Q^T Q = I"]}),
        ((r"\nabla_w \|Xw - y\|^2 = 2 X^T (Xw - y)",), {}),
    ],
)
def test_verify_extended_notation_is_proved(arguments, options):
    assert verify(*arguments, **options).status == "proved"


@pytest.mark.parametrize(
    ("lhs", "rhs", "slip"),
    [
        (Determinant(A * B.T), Determinant(A) * Determinant(B), Determinant(A) + Determinant(B)),
        (Trace(KroneckerProduct(A, B)), Trace(A) * Trace(B), Trace(A * B)),
        (HadamardProduct(A, B).T, HadamardProduct(A.T, B.T), HadamardProduct(A, B)),
        (Sum(A[i, i], (i, 0, q - 1)), Trace(A), Trace(A.T * A)),
        (DiagMatrix(u) * v, DiagMatrix(v) * u, u),
        (r"\left\| \frac{x}{\|x\|} \right\|", "1", r"\|x\|"),
    ],
)
def test_verify_outside_kernel_is_tested_or_refuted(lhs, rhs, slip):
    assert verify(lhs, rhs, seconds=0.3).status in ("tested", "proved")
    assert verify(lhs, slip, seconds=0.3).status == "refuted"


def test_verify_identity_of_one_size_is_refuted_at_another():
    assert verify(Q3**2 - Trace(Q3) * Q3 + Determinant(Q3) * Identity(3), 0).status == "refuted"


def test_verify_counterexample_respects_symbol_assumptions():
    negative, even = Symbol("x", negative=True), Symbol("y", even=True)
    assert verify(negative, 2 * negative).counterexample[negative] < 0
    assert verify(even, 2 * even).counterexample[even] % 2 == 0


def test_verify_nonterminating_completion_stops_at_budget():
    verdict = verify(Determinant(A * B), Determinant(B * A), [(A * B * A, B * A * B)], seconds=0.2)
    assert verdict.status in ("tested", "unknown")


def test_verify_claim_too_large_to_expand_is_not_expanded():
    assert verify((A + B) ** 40, (A + B) ** 39 * A + (A + B) ** 39 * B).status == "tested"


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ((X.T, X), "Xᵀ is q × p, but X is p × q"),
        ((X * Y + X, X), "cannot multiply: X is p × q and Y is p × q"),
        ((A, 1), "A is q × q, but 1 is 1 × 1"),
        ((A, A, [(W * W.T, Ir)]), "W Wᵀ is q × q, but I_{r} is r × r"),
        ((A, B, [(A * A.I, Iq)]), r"arrived as I_{q} = I_{q}.*invertible=\[A\]"),
        ((A, B, [Eq(A * A.I, Iq)]), "arrived as True"),
        ((A**t, A), "not supported: the exponent t"),
        ((A**100, A), "the largest power"),
        ((sympy.I * A, A), "not supported: I"),
        ((sympy.exp(t), t), r"not supported: exp\(t\)"),
        ((0.5 * A, A), "use sympy.Rational"),
        ((object(), A), "is not a sympy expression"),
        ((A, A, [A]), "a hypothesis is a pair"),
        ((Trace(A), Trace(MatrixSymbol("A", p, p))), "both called A"),
        (("a = b = c",), "a claim is one relation"),
        ((r"\frac{a", "b"), "unclosed argument"),
    ],
)
def test_verify_invalid_input_raises_with_cause(claim, message):
    with pytest.raises(ValueError, match=message):
        verify(*claim)
