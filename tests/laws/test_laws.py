import numpy as np
import pytest

import pca
from proofs import THEOREMS
from proofs.laws import LAWS, Case, Contract, assert_holds, between, cases, run
from proofs.laws.instance import TheoremInstance
from proofs.laws.planted import FACTORS, SPECTRA
from proofs.laws.reference import Reference
from tests.laws.correct import CovariancePCA
from tests.laws.faulty import FAULTY


@pytest.mark.parametrize(
    "law", [law for law in LAWS.values() if law.theorems], ids=lambda x: x.name
)
def test_law_on_pca_evaluates_its_declared_theorems(law, monkeypatch):
    evaluated_theorems, original = set(), TheoremInstance.__init__

    def record_theorem(self, name, **values):
        evaluated_theorems.add(name)
        original(self, name, **values)

    monkeypatch.setattr(TheoremInstance, "__init__", record_theorem)
    assert_holds(law.name, pca.fit, examples=30, cases=cases(between((3, 6), (2, 6))))
    assert evaluated_theorems == set(law.theorems)


def test_registry_covers_all_theorems_about_a_fit():
    assert set(THEOREMS) - {name for law in LAWS.values() for name in law.theorems} == {
        "cauchy_schwarz",
        "each_singular_value_adds_a_rank_one_term",
        "orthonormal_columns_fit_in_the_space",
        "positive_diagonal_has_positive_square",
        "triangle_inequality",
    }


@pytest.mark.parametrize("factors", FACTORS)
@pytest.mark.parametrize("spectrum", SPECTRA)
def test_case_data_has_planted_spectrum(spectrum, factors):
    case = Case(9, 5, 1, spectrum, factors, offset=10, scale=-3)
    assert Reference(case.data).singular_values == pytest.approx(case.singular_values, abs=1e-13)


def test_reference_at_large_offset_centers_exactly():
    reference = Reference(np.array([[0.0], [0], [1]]) + 1e15)
    assert reference.Y.ravel() == pytest.approx([-1 / 3, -1 / 3, 2 / 3], rel=1e-15)


def test_contract_on_steep_spectrum_is_stricter_than_backward_stability():
    class Unrefined(CovariancePCA):
        ddof = 1

    graded = cases(between((20, 30), (4, 8)), dtypes=["float64"], spectra=["steep"])
    assert_holds("variances_are_accurate", Unrefined, cases=graded, examples=20)
    for implementation in (Unrefined, CovariancePCA):
        with pytest.raises(AssertionError, match="the variances are wrong"):
            assert_holds("variances_are_accurate", implementation, cases=graded, accuracy=Contract)


@pytest.mark.parametrize(
    ("name", "rows"), [("NoCentering", (2, 8)), ("DropsTheLastBatch", (257, 600))]
)
def test_run_on_failure_reports_shrunk_reproducible_input(name, rows):
    outcome, namespace = run("variances_are_accurate", FAULTY[name]), {}
    exec(outcome.details["input"], namespace)
    X, k = namespace["X"], namespace["k"]
    assert rows[0] <= len(X) <= rows[1]
    assert FAULTY[name](k).fit(X).explained_variance_ != pytest.approx(
        pca.fit(X, k).explained_variance
    )


def test_assert_holds_failing_prerequisite_raises():
    target = FAULTY["MeanNotAddedBack"]
    assert run("same_answer_twice", target, examples=10).status == "not applicable"
    with pytest.raises(AssertionError, match="reconstruction_is_the_projection"):
        assert_holds("same_answer_twice", target, examples=10)


def test_run_invalid_arguments_raise():
    with pytest.raises(ValueError, match="no law 'nonsense'"):
        run("nonsense", pca.fit)
    with pytest.raises(ValueError, match="examples must be 1 or more"):
        run("same_answer_twice", pca.fit, examples=0)
    with pytest.raises(TypeError, match="no known interface"):
        run("same_answer_twice", 3)
