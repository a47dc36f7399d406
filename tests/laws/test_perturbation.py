"""Each perturbation law detects a fault by itself, which its prerequisites would report first."""

from dataclasses import replace

import pytest

from proofs.laws import LAWS, run
from tests.laws.faulty import FAULTY


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("scores_and_components_form_an_svd", "NoCentering"),
        ("truncation_is_the_nearest_low_rank_matrix", "GrandMean"),
        ("variances_are_minimax_values", "Ascending"),
        ("perturbations_move_variances_within_their_norm", "NeverDivides"),
        ("more_rows_never_lower_a_singular_value", "CentersAfterSquaring"),
        ("near_rotations_scale_variances_within_their_factor", "Standardizes"),
        ("angles_are_within_residual_over_eigengap", "Median"),
        ("rotated_components_give_the_same_reconstruction", "MeanNotAddedBack"),
    ],
)
def test_perturbation_law_without_prerequisites_detects_fault(name, fault, monkeypatch):
    law = replace(LAWS[name], prerequisites=())
    monkeypatch.setattr("proofs.laws.search.get_law", lambda name: law)
    outcome = run(name, FAULTY[fault], examples=30, shrink=False)
    assert outcome.status == "failed"
    assert outcome.details["theorem"] in law.theorems
