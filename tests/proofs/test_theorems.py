import re
from pathlib import Path

import numpy as np
import pytest
from math_core import LatexToMathML
from sympy import diag

from proofs import (
    AXIOMS,
    THEOREMS,
    derivation_latex,
    latex,
    second_check,
    text,
    worked_example,
)
from proofs.notation import find_terms
from tests.proofs.valuations import TOLERANCE, make_valuation, parametrize_theorems

# A change to this file is a change to what the project claims: review it as such.
SNAPSHOTS = {
    block.partition("\n")[0]: block
    for block in Path(__file__).with_name("statements.txt").read_text("utf-8").strip().split("\n\n")
}


def format_snapshot(name, hypotheses, statement, axioms=()):
    claims = [*hypotheses, *statement]
    variables = sorted(find_terms("variable", claims), key=lambda term: term.label)
    shapes = (f"{text(v)}: {'×'.join('+'.join(size) for size in v.shape)}" for v in variables)
    return "\n".join(
        [
            name,
            f"  for {', '.join(shapes)}",
            *(f"  let {text(term)} = {text(term.args[0])}" for term in find_terms("named", claims)),
            *(f"  if {text(claim)}" for claim in hypotheses),
            *(f"  then {text(claim)}" for claim in statement),
            *(f"  axiom {axiom}" for axiom in axioms),
        ]
    )


@parametrize_theorems
def test_theorem_statement_matches_snapshot(proposition):
    p = proposition
    assert format_snapshot(p.name, p.hypotheses, p.statement, p.axioms) == SNAPSHOTS[p.name]


@pytest.mark.parametrize("name", AXIOMS)
def test_axiom_statement_matches_snapshot(name):
    assert format_snapshot(name, AXIOMS[name].hypotheses, AXIOMS[name].statement) == SNAPSHOTS[name]


def test_snapshots_are_complete_and_axioms_are_used():
    assert SNAPSHOTS.keys() == THEOREMS.keys() | AXIOMS.keys()
    assert {name for p in THEOREMS.values() for name in p.axioms} == AXIOMS.keys()


@parametrize_theorems
def test_theorem_steps_hold_in_sympy_and_float64(proposition):
    second_check(proposition)
    valuation = make_valuation(proposition)
    assert [
        text(s.claim) for s in proposition.steps if not valuation.holds(s.claim, TOLERANCE)
    ] == []


@parametrize_theorems
@pytest.mark.parametrize("seed", range(2))
def test_theorem_hypotheses_have_nondegenerate_model(proposition, seed):
    valuation = make_valuation(proposition, seed)
    assert [
        text(claim) for claim in proposition.claims if not valuation.holds(claim, TOLERANCE)
    ] == []
    assert all(size > 1 for atom, size in valuation.sizes.items() if atom != "1")
    zeros = {name for name, value in valuation.values.items() if not np.any(value)}
    is_beyond_rank = proposition.name == "zero_singular_value_leaves_error"
    assert zeros == ({"sigma"} if is_beyond_rank else set())


@parametrize_theorems
def test_theorem_labels_are_unique(proposition):
    claims = [*proposition.claims, *(step.claim for step in proposition.steps)]
    names = [term.label for op in ("variable", "named") for term in find_terms(op, claims)]
    assert len(names) == len(set(names))


@parametrize_theorems
def test_theorem_has_summary_and_valid_latex(proposition):
    assert proposition.summary.endswith(".")
    converter = LatexToMathML()
    sources = [latex(claim) for claim in proposition.claims + proposition.definitions]
    for source in sources + [derivation_latex(d) for d in proposition.derivations]:
        mathml = converter.convert_with_local_state(source, displaystyle=True)
        assert not re.search(r"\\|merror", mathml)


def test_theorem_order_is_topological():
    order = list(THEOREMS)
    for position, proposition in enumerate(THEOREMS.values()):
        assert set(proposition.lemmas) <= set(order[:position])


def test_affine_eckart_young_lemmas_include_mean_and_ky_fan():
    lemmas = THEOREMS["no_affine_model_has_smaller_error"].lemmas
    assert {"mean_is_optimal_offset", "top_components_keep_most_variance"} <= set(lemmas)
    assert "projection_gives_best_codes" not in lemmas  # It is used only through the first.


def test_worked_example_negative_eigenvalue_negates_row():
    example = worked_example()
    assert example.Sigma == diag(3, 2, 1)
    assert example.U == example.Q
    assert example.Vt == diag(1, -1, 1) * example.Q.T


def test_worked_example_unsorted_zero_eigenvalue_keeps_vector():
    example = worked_example((1, 0, -4))
    assert example.Sigma == diag(4, 1, 0)
    assert example.Vt == diag(-1, 1, 1) * example.Q[:, [2, 0, 1]].T
