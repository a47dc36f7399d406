import pytest

from proofs import (
    THEOREMS,
    Proof,
    Refused,
    derivation_latex,
    eq,
    ge,
    gt,
    latex,
    nonnegative,
    reason_text,
    second_check,
    text,
    theorem,
)
from proofs.kernel import rules
from proofs.notation import (
    beside,
    count,
    equals,
    identity,
    inverse,
    named,
    norm2,
    ones,
    orthonormal,
    sizes,
    trace,
    variable,
)

n, k = sizes("n k")
A, B, W = variable("A", n, n), variable("B", n, n), variable("W", n, k)
mu = variable("mu_A", n)


def test_show_false_step_reports_line_and_remainder():
    with pytest.raises(Refused) as error_info:
        Proof("binomial").show(
            (A + B) @ (A + B),
            eq(A @ (A + B) + B @ (A + B)),
            eq(A @ A + 2 * A @ B + B @ B),
        )
    location, remainder = str(error_info.value).splitlines()
    assert location.startswith("binomial, derivation 1, line 2:")
    assert remainder == "left over: B A − A B"


def test_show_shape_mismatch_raises():
    with pytest.raises(Refused, match=r"invalid, derivation 1, line 1: cannot compare Wᵀ with W"):
        Proof("invalid").show(W.T, eq(W))


def test_show_orthonormal_rows_from_columns_raises():
    p = Proof("invalid")
    with pytest.raises(Refused, match="left over: W Wᵀ − I"):
        p.show(W @ W.T, eq(identity(n), p.assume(orthonormal(W))))


def test_gt_non_strict_reason_raises():
    with pytest.raises(Refused, match="strict reason"):
        Proof("invalid").show(norm2(A), gt(0, nonnegative(A)))


def test_use_unknown_hypothesis_raises():
    with pytest.raises(Refused, match="needs Wᵀ W = I, which is not known here"):
        Proof("missing_hypothesis").use(THEOREMS["variance_is_kept_plus_lost"], W=W, Y=A)


def test_proof_unknown_variable_or_axiom_raises():
    with pytest.raises(ValueError, match="has no variable Q"):
        Proof("typo").use(THEOREMS["variance_is_kept_plus_lost"], Q=W)
    with pytest.raises(ValueError, match="no axiom 'choice'"):
        Proof("typo").axiom("choice")


def test_proposition_unused_reasons_are_omitted():
    @theorem
    def unused_reasons(p):
        p.assume(orthonormal(W))
        p.use(THEOREMS["variance_is_kept_plus_lost"], W=W, Y=A)
        p.show(norm2(A), eq(norm2(B), p.assume(equals(A, B))), ge(0, nonnegative(B)))

    assert unused_reasons.statement == (norm2(A) >= 0,)
    assert (unused_reasons.hypotheses, unused_reasons.lemmas, unused_reasons.axioms) == (
        (equals(A, B),),
        (),
        (),
    )


def test_proposition_without_conclusion_raises():
    with pytest.raises(Refused, match="shows nothing"):
        _ = theorem(lambda p: None).statement


def test_second_check_unsound_kernel_raises(monkeypatch):
    @theorem
    def matrices_commute(p):
        p.show(A @ B, eq(B @ A))

    monkeypatch.setattr(rules, "normalize_term", lambda term: {})
    monkeypatch.setattr("proofs.tactics.rewriting.split_blocks", lambda term: {})
    assert matrices_commute.statement == (equals(A @ B, B @ A),)
    with pytest.raises(Refused, match="commute: sympy finds"):
        second_check(matrices_commute)


@pytest.mark.parametrize(
    ("item", "expected_text", "expected_latex"),
    [
        (A - (B - A), "A − (B − A)", "A - (B - A)"),
        (A @ (B @ A) @ -B, "A (B A) (−B)", "A (B A) (-B)"),
        ((A @ B).T, "(A B)ᵀ", r"(A B)^{\top}"),
        (A.T @ A.T, "(Aᵀ)²", r"(A^{\top})^{2}"),
        (inverse(A + B), "(A + B)⁻¹", "(A + B)^{-1}"),
        (2 * (3 * A), "2·3 A", r"2 \cdot 3\, A"),
        (count(n + k) * A, "(n + k) A", r"(n + k)\, A"),
        (A / (count(n) - 1), "(1/(n − 1)) A", r"\frac{1}{n - 1}\, A"),
        (trace(A) / count(n), "(tr(A)/n)", r"\frac{\operatorname{tr}(A)}{n}"),
        (norm2(named("Y", A - B)) > 0, "‖Y‖² > 0", r"\lVert Y \rVert_F^{2} > 0"),
        (ones(n) @ mu.T >= 0, "𝟏 μ_Aᵀ ⪰ 0", r"\mathbf{1} \mu_{A}^{\top} \succeq 0"),
        (beside(A, W), "[A, W]", r"\begin{bmatrix} A & W \end{bmatrix}"),
    ],
)
def test_printer_term_matches_expected(item, expected_text, expected_latex):
    assert (text(item), latex(item)) == (expected_text, expected_latex)


def test_reason_text_axiom_uses_step_abbreviations():
    reasons = [reason_text(step) for step in THEOREMS["absorbing_signs_gives_svd"].steps]
    assert "|Λ| D = Λ (sign axiom)" in reasons
    assert "Pᵀ P = I (sort axiom)" in reasons


def test_derivation_latex_chain_has_one_row_per_step():
    p = Proof("norm")
    p.show(norm2(W), eq(trace(identity(k)), p.assume(orthonormal(W))), eq(count(k), "count"))
    assert derivation_latex(p.derivations[0]).splitlines() == [
        r"\begin{aligned}",
        r"& \lVert W \rVert_F^{2} \\",
        r"& = k && W^{\top} W = I \\",
        r"& = k && \text{count}",
        r"\end{aligned}",
    ]
