import numpy as np
import pytest

from proofs import THEOREMS, Valuation
from proofs.notation import count, descending, diagonal, equals, named, sizes, variable

(n,) = sizes("n")
A, B = variable("A", n, n), variable("B", n, n)
ERROR_THEOREM = THEOREMS["error_is_sum_of_discarded_squares"]


def test_valuation_svd_satisfies_statement():
    Y = np.random.default_rng(0).normal(size=(7, 4))
    _, s, Vt = np.linalg.svd(Y)
    (claim,) = ERROR_THEOREM.statement
    correct = Valuation(ERROR_THEOREM.claims, {"Y": Y, "V1": Vt[:1].T, "S2": np.diag(s[1:])})
    incorrect = Valuation(ERROR_THEOREM.claims, {"Y": Y, "V1": Vt[1:2].T, "S2": np.diag(s[1:])})
    assert correct.value(claim.left).item() == pytest.approx(np.sum(s[1:] ** 2))
    assert correct.holds(claim, 1e-14)
    assert incorrect.violation(claim) == pytest.approx(s[0] ** 2 - s[1] ** 2)
    assert not incorrect.holds(claim, 1e-14)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_magnitude_cancelling_terms_is_their_sum(scale):
    valuation = Valuation([equals(A, B)], {"A": 3 * scale, "B": 3 * scale})
    assert valuation.violation(equals(A, B)) == 0
    assert valuation.magnitude(A - B) / scale == pytest.approx(6)


@pytest.mark.parametrize(
    ("claim", "value", "violation"),
    [
        (A >= 0, [[1, 2], [2, 1]], 1),
        (A >= 0, [[9, 1], [0, 9]], np.sqrt(2)),
        (A >= 0, [[1, 1], [1, 2]], 0),
        (diagonal(A), [[1, 3], [4, 1]], 5),
        (descending(A), [[1, 0], [0, 3]], 2),
        (equals(A, A), [[np.nan]], np.inf),
    ],
)
def test_violation_each_relation_matches_expected(claim, value, violation):
    valuation = Valuation([claim], {"A": value})
    assert valuation.violation(claim) == pytest.approx(violation)
    assert valuation.holds(claim, 1e-14) == (violation == 0)


def test_holds_strict_claim_at_equality_is_false():
    valuation = Valuation([A > 0], {"A": np.diag([1, 0])})
    assert valuation.holds(A >= 0, 0)
    assert not valuation.holds(A > 0, 1e-14)


def test_valuation_abbreviation_value_overrides_definition():
    claim = equals(named("N", A @ B), A)
    assert Valuation([claim], {"N": 5, "A": 2}).violation(claim) == 3


def test_valuation_uint8_does_not_overflow():
    valuation = Valuation([equals(A, B)], {"A": np.uint8(1), "B": np.uint8(3)})
    assert valuation.value(A - B).item() == -2


@pytest.mark.parametrize(
    ("values", "term", "message"),
    [
        ({"A": np.eye(2), "B": np.eye(3)}, A, r"B must be n × n = \(2, 2\)"),
        ({"A": np.eye(2)}, B, "no value was given for B"),
        ({}, count(n), "the size n is unknown"),
        ({"A": 1j}, A, "A must be a real"),
    ],
)
def test_valuation_invalid_value_raises(values, term, message):
    with pytest.raises(ValueError, match=message):
        Valuation([equals(A, B)], values).value(term)
