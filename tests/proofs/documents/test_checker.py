"""The status of the last step of small documents."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.proofs.claims.test_parser import FORMULAS

RECTANGLE = r"Let $A \in \mathbb{R}^{m \times n}$. "
SQUARES = r"<!-- given: A, B \in \mathbb{R}^{n \times n} -->" + "\n"


@pytest.mark.parametrize(
    "text",
    [
        "Let $Q$ be orthogonal. $QQ^T = I$",
        "Let $W$ have orthonormal columns. $W^TW = I$",
        "The columns of $W$ are orthonormal. $W^TW = I$",
        "For a symmetric matrix $S$, $S^TS = S^2$",
        "Let $D$ be a square diagonal matrix. $D^T = D$",
        "Suppose $M$ is invertible and $Mx = 0$. So $x = 0$",
        r"Let $S$ be positive semidefinite. $x^TSx \ge 0$",
        "Let $P$ be a projection. $P^3 = P$",
        "Let $e$ be the vector of ones in $R^n$. $e^Te = n$",
        r"Let $U\Sigma V^T$ be the SVD of $A$. $AV = U\Sigma$",
        r"The vectors $a$ and $b$ are orthogonal. $\|a+b\|^2 = \|a\|^2 + \|b\|^2$",
        RECTANGLE + "Suppose $A$ is symmetric. $(A^2)^T = A^2$",
        RECTANGLE + "Recall the rule $(AB)^{-1} = B^{-1}A^{-1}$",
        "Each input is a row vector $x$, and $h = xW + b$. $hV = xWV + bV$",
        r"$$\frac{\partial}{\partial x} a^Tx = a^T$$",
        r"Let $r = y - Xw$. $$\nabla_w r^Tr = -2X^Tr$$",
        r"The model is $y = Xw + \epsilon$. $$\nabla_w \|y - Xw\|^2 = 2X^T(Xw - y)$$",
        "$$(A + B)^T = A + B + B^T - B$$\n$$= A + B^T$$",
    ],
)
def test_check_document_true_step_is_proved(text, check_text):
    assert check_text(text).steps[-1].status == "proved"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$AB = BA$", "assumed"),
        (SQUARES + "$AB = BA$", "refuted"),
        (SQUARES + "Suppose $AB = BA$.", "assumed"),
        (SQUARES + "Since $A = A$, $AB = BA$.", "refuted"),
        ("# One\n" + SQUARES + "# Two\n$AB = BA$", "assumed"),
        ("$$(A+B)^2 = A^2 + AB + BA + B^2$$ $$(A+B)^2 = A^2 + 2AB + B^2$$", "refuted"),
        (r"$$\nabla_x x^TAx = 2Ax$$", "conditional"),
        ("$A$ is not symmetric. $x^TAy = y^TA^Tx = y^TAx$", "conditional"),
        ("Show that $M$ is symmetric. $M + M^T = M^T + M = 2M$", "conditional"),
        ("Let $Q$ be orthogonal. Now let $Q$ be any matrix. $Q^TQx = Q^T(Qx) = x$", "conditional"),
        ("If $B$ is symmetric, stop. In general, $B + B^T = B^T + B = 2B$", "conditional"),
        (r"$$\frac{\partial}{\partial x} x^TAx = Ax$$", "refuted"),
        ("$tr(AB) = tr(BA) = BA$", "conditional"),
        (RECTANGLE + "$A^T = A$", "ill-shaped"),
        ("# Problem 1\n" + RECTANGLE + "\n# Problem 2\n$A^2 = AA + 0$", "proved"),
        (r"Let $X$ be $5 \times 3$. $(X^TX)^{-1}X^T = X^T(XX^T)^{-1}$", "unknown"),
        ("<!-- given: A = I, A = 2I -->\n$$A^2 = 3A$$", "unknown"),
        ("$AB = BA = BA$. Hence $AB = BA$", "unknown"),
        (r"$\det(AB) = \det A \det B$", "tested"),
        (r"$\log(ab) = \log a + \log b$", "unsupported"),
        (r"$$(A + B = C$$", "unsupported"),
        (r"$$A = \frac{B", "unsupported"),
        ("<!-- given: whatever you like -->", "unsupported"),
    ],
)
def test_check_document_step_has_expected_status(text, expected, check_text):
    assert check_text(text).steps[-1].status == expected


@pytest.mark.parametrize(
    "text",
    [
        "Solve $x^2 - 5x + 6 = (x-2)(x-3) = 0$, so $x = 2$ or $x = 3$.",
        r"The data is centered. $$\sum_i (x_i - \bar x)^2 = \sum_i x_i^2 = x^Tx$$",
        "Since A and B commute, $$(A+B)^2 = A^2 + AB + BA + B^2 = A^2 + 2AB + B^2$$",
        "Let $w^*$ be the solution. $$X^T(Xw^* - y) = X^TXw^* - X^Ty = 0$$",
        "Because $x$ is in the null space of $A$, $$A(x + z) = Ax + Az = Az$$",
        "Let $A$ be Toeplitz. $$x^TAx = x^T(Ax) = x^Tx$$",
        r"$$X^Te = X^T(y - X\beta) = X^Ty - X^TX\beta$$",
        r"$$\hat y = wx + b = 2 \cdot 3 + 1 = 7$$",
        r"Let $X$ be $n \times d$ and $\mu \in \mathbb{R}^d$. $Y = X - \mu$",
        r"$1/3 = 0.33$ and $w = w - \eta X^T(Xw - y)$",
        "$$y = mx + c = 3x + 2$$ and $1,000 = 10^3$",
        r"$$u_1^TAu_2 = \lambda_2 u_1^Tu_2 = 0$$",
        r"In the case $m = 5 > n = 2$, we have $\sqrt{a^2} = \sqrt{aa} = a$.",
        r"$$z^TM^TMz = (Mz)^TMz = z^Tz \quad \text{($M$ is orthogonal)}$$",
    ],
)
def test_check_document_informal_text_has_no_alarm(text, check_text):
    report = check_text(text)
    assert report.steps
    assert report.ok, str(report)


@pytest.mark.parametrize(
    "text",
    [
        "Let $Q$ be symmetric and have orthogonal eigenvectors.",
        "Keep $Q$ with $x = x$, updated by orthogonal transformations.",
        "$Q$ is nearly orthogonal.",
        "$Q$ is diagonal or orthogonal.",
        "Let $Q$ have orthogonal columns.",
        "$Q$ is the sum of two orthogonal matrices.",
        "The Gram matrix of $Q$ is orthogonal.",
        "Prove that $Q$ is orthogonal.",
        "Is $Q$ orthogonal?",
        r"Let $Q \in \mathbb{R}^{n \times n}$ and $U$ be orthogonal.",
        "Let $Q = A^2$ and $U$ be orthogonal.",
    ],
)
def test_check_document_words_about_something_else_prove_nothing(text, check_text):
    assert check_text(text + " $Q^TQ = I$").steps[-1].status != "proved"


def test_check_document_wrong_step_does_not_affect_later_ones(check_text):
    report = check_text("$$(AB)^T\n= A^TB^T\n= (BA)^T\n= A^TB^T + I$$")
    assert [(step.line, step.status) for step in report.steps] == [
        (2, "refuted"),
        (3, "proved"),
        (4, "refuted"),
    ]


def test_check_document_implied_square_shape_is_listed(check_text):
    step = check_text(r"Let $A = U\Sigma V^T$ be the SVD of $A$. $\Sigma^T = \Sigma$").steps[-1]
    assert "Σ is square" in step.assumptions


@pytest.mark.parametrize(
    "text",
    [
        "$tr(A(A^TA)^{-1}A^T) = tr(I_n) = m$",
        "$tr(A(A^TA)^{-1}A^T) = tr(I_n) = 3$",
        "$tr(A(A^TA)^{-1}A^T) = m$",
        "$A(A^TA)^{-1}A^T = I$",
        "$m = tr(I_n)$",
        "$tr(A(A^TA)^{-1}A^T) - 1 = m - 1$",
        r"$\mathbf{1}_m^T\mathbf{1}_m = n$",
        r"$\det(2I_n) = 2^n \det(I_n) = 2$",
        "$A$ has orthonormal columns. $AA^T = I$",
    ],
)
def test_check_document_false_size_identity_is_refuted(text, check_text):
    assert check_text(RECTANGLE + text).steps[-1].status == "refuted"


def test_check_document_hypothesis_that_equates_sizes_names_them(check_text):
    report = check_text(RECTANGLE + "Suppose $AA^T = I$ and $A^TA = I$. Then $tr(I_m) = n$")
    assert "m = n" in report.steps[1].message
    assert report.ok, str(report)


def test_check_document_last_link_does_not_define_used_symbol(check_text):
    report = check_text("$(A+B)^T = B^T + A^T$. $(A^T)^T = A + 0 = B$")
    assert report.steps[-1].status == "unknown"


@pytest.mark.parametrize(
    "text", ["$3t+1 = t+5 = 7$", "$$2x + y = x - y = 3$$", "$$y = t^2 = t + 2$$"]
)
def test_check_document_chain_to_solve_has_no_alarm(text, check_text):
    assert check_text(text).ok


@pytest.mark.parametrize("text", ["$2(t+1) = 2t+1 = 7$", "$x^2 - 5x + 6 = (x-2)(x+3) = 0$"])
def test_check_document_wrong_rewriting_in_chain_to_solve_is_refuted(text, check_text):
    assert check_text(text).steps[0].status == "refuted"


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (r"$$@ \quad \text{(by (3))}$$", "unknown"),
        (r"$$@ \tag{by 3}$$", "unknown"),
        (r"By \eqref{eq:c}, $$@$$", "unknown"),
        ("From {eq}`c`, $$@$$", "unknown"),
        ("$$@$$ by part (a).", "unknown"),
        ("$$@$$ The last step uses Theorem 2.", "unknown"),
        (r"$$@ \qquad (3)$$", "refuted"),
        ("Part (a): $$@$$", "refuted"),
        ("$$@ \\\\\n= 2AB + 0 \\quad \\text{by (3)}$$", "refuted"),
    ],
)
def test_check_document_reference_makes_only_its_step_unknown(template, expected, check_text):
    report = check_text(template.replace("@", "BA + AB = AB + BA = 2AB"))
    assert report.steps[1].status == expected


def test_check_document_words_after_scalar_bound_do_not_describe_scalar(check_text):
    report = check_text(r"Let $\lambda > 0$ and $u$ be a unit vector. $\|\lambda u\|^2=\lambda^2$")
    assert report.steps[-1].status == "proved"


@pytest.mark.parametrize(
    "text",
    [
        "$x^2 = 4$, so $x = 2$.",
        "Suppose $Xw = y$. Hence $w = X^T(XX^T)^{-1}y$.",
        r"Let $P^2 = P$ and $Pv = \lambda v$. Hence $\lambda^2 = \lambda$.",
        r"Let $\hat y = X\hat\beta$ and $e = y - \hat y$. Hence $X^Te = 0$.",
        r"Let $e = y - X\hat\beta$. Hence $X^Ty = X^T(y - e)$.",
        "Let $z = Xw$ and minimize $L = (y-z)^T(y-z)$. Thus $z = X(X^TX)^{-1}X^Ty$.",
        r"Let $e = y - Xw$. $$\nabla_w e^Te = -2X^Te$$ Thus $X^TXw = X^Ty$.",
        "Let $X = QR$ with $Q^TQ = I$. We have $X^TXw = X^Ty$, so $Rw = Q^Ty$.",
        r"Let $A = U\Sigma V^T$. Hence $A^TA = V\Sigma^2V^T$.",
        RECTANGLE + "Suppose $A^TA = I$. In the full case, $AA^T = I$.",
        "$a + b = 4$, so $a = 3$.",
        "$Ax = Bx$, so $A = B$ because $x$ is arbitrary.",
    ],
)
def test_check_document_conclusion_with_unstated_premise_has_no_alarm(text, check_text):
    report = check_text(text)
    assert report.ok, str(report)


@settings(
    max_examples=150,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(FORMULAS, min_size=3, max_size=3))
def test_check_document_broken_latex_never_raises(check_text, formulas):
    report = check_text("Let ${}$ be symmetric.\n$$A {} = x {}$$".format(*formulas))
    assert str(report)
