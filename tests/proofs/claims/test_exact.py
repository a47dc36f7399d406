from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from proofs.claims.budget import Budget
from proofs.claims.exact import Instance
from proofs.claims.instances import generate_instances
from proofs.claims.latex_input import parse_relations
from proofs.claims.problems import Context, read_problem
from proofs.claims.surds import compute_reciprocal, compute_square_root

TERMS = st.lists(st.tuples(st.integers(-5, 5), st.integers(1, 30)), min_size=1, max_size=3)


def read_latex_problem(claim, given=""):
    shapes = {}
    hypotheses = parse_relations(given, shapes)
    return read_problem(*parse_relations(claim, shapes), hypotheses, Context(shapes)).problem


@settings(derandomize=True, deadline=None)
@given(TERMS)
def test_surd_sign_and_reciprocal_agree_with_sympy(terms):
    value = sum(c * compute_square_root(radicand) for c, radicand in terms)
    expected = sum(c * sympy.sqrt(radicand) for c, radicand in terms)
    assert (value < 0, value == 0) == (bool(expected < 0), expected == 0)
    assert value == 0 or value * compute_reciprocal(value) == 1


@pytest.mark.parametrize(
    "function",
    [
        r"\operatorname{tr}(W^T A W B)",
        r"\|A W - B\|_F^2",
        r"\operatorname{tr}(A W^{-1})",
        r"\det(A W)",
        r"\operatorname{tr}(W^3) \operatorname{tr}(W \odot A)",
        r"\sum_{i=1}^n ((AW)_{ii})^2",
        r"\frac{x^T W x}{x^T W^T W x}",
    ],
)
def test_compute_gradient_matches_central_difference(function):
    problem = read_latex_problem(
        rf"\nabla_W ({function}) = ({function}) W", r"A, B, W \in \mathbb{R}^{n \times n}"
    )
    scalar, step = problem.claim.right.args[0], Fraction(1, 10**12)
    for instance in islice(generate_instances(problem, Budget(10**7)), 2):
        W = instance.values["W"] + 20 * np.eye(len(instance.values["W"]), dtype=int)
        direction = np.arange(W.size).reshape(W.shape).astype(object) ** 2
        below, at, above = (
            Instance(instance.sizes, instance.values | {"W": W + h * direction}, {}, Budget(10**7))
            for h in (-step, 0, step)
        )
        difference = (above.evaluate(scalar) - below.evaluate(scalar)).item() / (2 * step)
        assert abs(difference - (at.evaluate(problem.claim.left) * direction).sum()) < 1e-12


def test_generate_instances_every_instance_satisfies_hypotheses():
    problem = read_latex_problem("A = A^T", r"A = U S V^T, U^T U = I, V^T V = I, S \succeq 0")
    instances = list(islice(generate_instances(problem, Budget(10**7)), 10))
    assert len(instances) == 10
    for U, S, V in ((i.values["U"], i.values["S"], i.values["V"]) for i in instances):
        assert sympy.Matrix(U.T @ U) == sympy.Matrix(V.T @ V) == sympy.eye(len(S))
        assert sympy.Matrix(S).is_positive_semidefinite
