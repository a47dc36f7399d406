from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofs.claims.expressions import Expression, UnsupportedError, make_number, make_symbol
from proofs.claims.formatting import format_expression
from proofs.claims.latex_input import parse_latex
from proofs.claims.tokens import Macro, tokenize_latex

LEAVES = st.sampled_from(
    [*map(make_symbol, ["A", "x", "β̂", "𝐗", "σ_i", "x_{ij}", "w^*"]), *map(make_number, (2, 17))]
) | st.just(Expression("identity"))


def extend_trees(trees):
    def build(op, min_size, max_size, label=""):
        args = st.lists(trees, min_size=min_size, max_size=max_size)
        return args.map(lambda items: Expression(op, tuple(items), label))

    exponents = st.sampled_from([make_number(2), make_number(5), -make_number(1)])
    return st.one_of(
        *(build(op, 2, 3) for op in ("sum", "product")),
        *(build(op, 1, 1) for op in ("negate", "transpose", "trace", "det", "sqrt", "abs")),
        *(build(op, 2, 2) for op in ("divide", "dot", "inner", "kronecker", "hadamard")),
        build("norm", 1, 1, "F"),
        st.builds(lambda *args: Expression("power", args), trees, exponents),
    )


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.recursive(LEAVES, extend_trees, max_leaves=8))
def test_parse_latex_formatted_tree_round_trips(tree):
    assert parse_latex(format_expression(tree)) == tree


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"A^T B^\top C^{\intercal} D' E^{\mathsf{T}}", "Aᵀ Bᵀ Cᵀ Dᵀ Eᵀ"),
        (r"(ABC{)}^T", "(A B C)ᵀ"),
        (r"A^{-T}", "(A⁻¹)ᵀ"),
        (r"\sigma^2_i x_i^T", "σ_i² x_iᵀ"),
        (r"\hat{\boldsymbol{\beta}}^{\text{ridge}}", "𝛃̂^{ridge}"),
        (r"\frac12 \left\lVert x \right\rVert^2_2", "(1 / 2) ‖x‖_2²"),
        (r"||x|| \, ||y||", "‖x‖ ‖y‖"),
        (r"uu^T/u^Tu", "u uᵀ / (uᵀ u)"),
        (r"\operatorname{tr}(A - B)^T(A - B)", "tr((A − B)ᵀ (A − B))"),
        (r"\det A \det B", "det(A) det(B)"),
        (r"\sum_i x_i y_i / \sum_i x_i^2", "(∑_{i} x_i y_i) / (∑_{i} x_i²)"),
        (r"\underbrace{U^TU}_{=I} \boxed{x} \tag{1}", "Uᵀ U x"),
        (r"\begin{bmatrix} A & 0 \\ 0 & 1 \end{bmatrix}_{:,2}", "[A, 0; 0, 1]_{:,2}"),
        (r"\frac{\partial}{\partial w} w^Tw", "∇_{w} wᵀ w"),
    ],
)
def test_parse_latex_notation_is_read_as_expected(source, expected):
    assert format_expression(parse_latex(source)) == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("(" * 200 + "x" + ")" * 200, "nesting"),
        (r"\frac{" * 200 + "x" + "}{2}" * 200, "nesting"),
        ("x" + "^T" * 500, "levels"),
        ("1" * 100, "the number"),
        ("x+" * 20_000, "tokens"),
        (r"a/bc", "ambiguous"),
        (r"\int f", r"\\int"),
    ],
)
def test_parse_latex_beyond_limit_raises(source, message):
    with pytest.raises(UnsupportedError, match=message):
        parse_latex(source)


def test_tokenize_latex_recursive_macro_raises():
    with pytest.raises(UnsupportedError, match="expands"):
        tokenize_latex(r"\a", {r"\a": Macro(0, r"\a\a")})


FRAGMENTS = (
    r"A x 1 0 I ( ) { } [ ] ^ _ T ' + - / , = & \\ | \| . \frac \sqrt \sum \nabla \partial \hat "
    r"\mathbf tr \det diag \begin{bmatrix} \end{bmatrix} \langle \rangle \times \cdot \otimes i n "
    r"\text{if} \underbrace \le \in \mathbb{R} : ² é \quad"
)
FORMULAS = st.lists(st.sampled_from(FRAGMENTS.split()), max_size=14).map(" ".join)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(FORMULAS | st.text(max_size=20))
def test_parse_latex_arbitrary_input_raises_only_unsupported(source):
    with suppress(UnsupportedError):
        assert format_expression(parse_latex(source))
