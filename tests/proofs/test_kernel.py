import ast
import copy
import dataclasses
import doctest
import pickle
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import proofs
from proofs import AXIOMS, Claim, Refused, ShapeError, Term, Theorem
from proofs.kernel import normalize_term, rules
from proofs.notation import (
    ONE,
    above,
    beside,
    count,
    descending,
    diagonal,
    equals,
    find_terms,
    identity,
    inverse,
    named,
    number,
    sizes,
    trace,
    variable,
)

m, n = sizes("m n")
A, B, R = variable("A", n, n), variable("B", n, n), variable("R", m, n)
REFLEXIVITY = rules.add(equals(A, A))
FAKE_THEOREM = SimpleNamespace(claim=equals(A, B), hypotheses=frozenset(), axioms=frozenset())


@pytest.mark.parametrize(
    "tamper_with_kernel",
    [
        lambda: Theorem(equals(A, B), frozenset(), frozenset(), "add", ()),
        lambda: dataclasses.replace(REFLEXIVITY, claim=equals(A, B)),
        lambda: copy.copy(REFLEXIVITY),
        lambda: pickle.loads(pickle.dumps(REFLEXIVITY)),
        lambda: setattr(REFLEXIVITY, "claim", equals(A, B)),
        lambda: setattr(REFLEXIVITY.claim, "right", B),
        lambda: setattr(A, "label", "B"),
        lambda: rules.add(equals(A, B), FAKE_THEOREM),
        lambda: rules.instantiate(FAKE_THEOREM, {}, {}),
        lambda: rules.discharge(rules.assume(equals(A, B)), FAKE_THEOREM),
        lambda: rules.add(SimpleNamespace(relation="=", left=A, right=B, difference=A - A)),
        lambda: Term("sum", [A, B]),
        lambda: normalize_term(A).clear(),
        lambda: AXIOMS.update(extra=AXIOMS["qr"]),
    ],
)
def test_theorem_construction_or_mutation_raises(tamper_with_kernel):
    with pytest.raises((TypeError, AttributeError)):
        tamper_with_kernel()


def test_kernel_imports_are_stdlib_and_constructor_is_private():
    package = Path(proofs.__file__).parent
    for path in package.rglob("*.py"):
        source = path.read_text("utf-8")
        imported = set()
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.ImportFrom):
                imported.add(node.module)
            elif isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
        if path.parent.name == "kernel":
            external_modules = {name for name in imported if not name.startswith("proofs.kernel")}
            assert {name.partition(".")[0] for name in external_modules} <= sys.stdlib_module_names
        else:
            assert "_make_theorem(" not in source
            assert "__new__" not in source
            assert not any(name.startswith("proofs.kernel.") for name in imported)
            assert "pca" not in {name.partition(".")[0] for name in imported}


def test_rules_each_has_passing_doctest():
    module_test, *rule_tests = doctest.DocTestFinder().find(rules)
    runner = doctest.DocTestRunner()
    runner.run(module_test, clear_globs=False)
    for rule_test in rule_tests:
        rule_test.globs = dict(module_test.globs)
        runner.run(rule_test)
    tested = {test.name.rpartition(".")[2] for test in rule_tests if test.examples}
    assert tested == set(rules.__all__)
    assert runner.failures == 0


@pytest.mark.parametrize(
    "build_term",
    [
        lambda: R + R.T,
        lambda: R @ R,
        lambda: A * A,
        lambda: trace(R),
        lambda: inverse(R),
        lambda: beside(A, R),
        lambda: above(A, R.T),
        lambda: equals(R, R.T),
        lambda: R >= 0,
        lambda: diagonal(R),
        lambda: A - 1,
        lambda: rules.instantiate(REFLEXIVITY, {A: R}, {}),
        lambda: rules.instantiate(REFLEXIVITY, {}, {"1": n}),
        lambda: rules.congruence(REFLEXIVITY, R, R),
        lambda: rules.scale(rules.assume(A >= 0), rules.assume(B >= 0)),
        lambda: R**2,
    ],
)
def test_term_shape_mismatch_raises(build_term):
    with pytest.raises(ShapeError):
        build_term()


@pytest.mark.parametrize(
    ("claim", "premises"),
    [
        (equals(A @ B, B @ A), []),
        (equals(count(n), number(1)), []),
        (equals(A @ inverse(A), identity(n)), []),
        (equals(count(n) / count(n), number(1)), []),
        (equals(inverse(A), inverse(B)), []),
        (A > A, []),
        (A > B, [A >= B]),
        (B >= A, [A >= B]),
        (equals(A, B), [A >= B]),
        (A >= 0, [diagonal(A)]),
        (descending(A), [diagonal(A)]),
        (diagonal(A), [A >= 0]),
    ],
)
def test_add_invalid_inference_raises(claim, premises):
    with pytest.raises(Refused):
        rules.add(claim, *map(rules.assume, premises))


def test_add_strict_premise_gives_strict_claim():
    theorem = rules.add(A > 0, rules.assume(A >= B), rules.assume(B > 0))
    assert theorem.hypotheses == {A >= B, B > 0}


@pytest.mark.parametrize(
    "apply_rule",
    [
        lambda: rules.trace(rules.assume(A > 0)),
        lambda: rules.sandwich(rules.assume(A > 0), R),
        lambda: rules.sandwich(rules.assume(diagonal(A)), R),
        lambda: rules.congruence(rules.assume(A >= B), -A, A),
        lambda: rules.scale(rules.assume(equals(trace(A), 1)), rules.assume(A >= B)),
        lambda: rules.scale(rules.assume(trace(A) >= 0), rules.assume(diagonal(A))),
    ],
)
def test_rule_wrong_relation_raises(apply_rule):
    with pytest.raises(Refused):
        apply_rule()


@pytest.mark.parametrize("value", [0, -1])
def test_positive_nonpositive_value_raises(value):
    with pytest.raises(Refused, match="must be positive"):
        rules.positive(value, n)


@pytest.mark.parametrize(
    ("factor", "inequality", "relation"),
    [
        (trace(A) > 0, A > B, ">"),
        (trace(A) >= 0, A > B, ">="),
        (trace(A) > 0, A >= B, ">="),
        (trace(A) >= 0, A >= B, ">="),
    ],
)
def test_scale_is_strict_only_if_both_premises_are(factor, inequality, relation):
    theorem = rules.scale(rules.assume(factor), rules.assume(inequality))
    assert (theorem.claim.relation, theorem.hypotheses) == (relation, {factor, inequality})


def test_instantiate_swap_applies_to_hypotheses():
    swapped = rules.instantiate(rules.assume(A >= B), {A: B, B: A}, {})
    assert swapped.claim == (B >= A)
    assert swapped.hypotheses == {B >= A}
    resized = rules.instantiate(rules.assume(A > 0), {}, {"n": m + ONE})
    assert resized.hypotheses == {variable("A", m + ONE, m + ONE) > 0}


def test_instantiate_changed_definition_drops_abbreviation():
    theorem = rules.add(equals(named("N", A + A), 2 * A))
    assert rules.instantiate(theorem, {A: B}, {}).claim.left == B + B


def test_discharge_removes_only_proved_hypothesis():
    theorem = rules.add(A >= 0, rules.assume(A >= B), rules.assume(B >= 0))
    proof = rules.add(B >= 0, rules.assume(B > 0))
    assert rules.discharge(theorem, proof).hypotheses == {A >= B, B > 0}
    assert rules.discharge(theorem, REFLEXIVITY).hypotheses == theorem.hypotheses


def test_axiom_witnesses_of_different_arguments_differ():
    factorization = rules.axiom("sign")[0]
    (matrix,) = find_terms("variable", [factorization.claim])
    product_a, product_b = (
        rules.instantiate(factorization, {matrix: x}, {}).claim.left for x in (A, B)
    )
    with pytest.raises(Refused):
        rules.add(equals(product_a.args[1], product_b.args[1]))


def test_claim_truth_value_or_unknown_relation_raises():
    with pytest.raises(TypeError, match="no truth value"):
        bool(A >= B)
    with pytest.raises(ValueError, match="unknown relation"):
        Claim("<", A, B)
