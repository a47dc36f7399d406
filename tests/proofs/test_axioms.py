"""Each axiom in exact arithmetic and in float64, with ties, zeros, low rank and empty sizes."""

from itertools import combinations, pairwise, product

import numpy as np
import pytest
from sympy import GramSchmidt, Matrix, Rational, diag, eye, sqrt, zeros

from proofs import AXIOMS, Valuation, text
from proofs.evaluation import Interpreter
from proofs.notation import find_terms
from tests.proofs.valuations import TOLERANCE


def draw_integers(rng, rows, cols):
    return Matrix(rows, cols, rng.integers(-2, 3, rows * cols).tolist())


def draw_orthogonal(rng, size):
    """A rational orthogonal matrix: the Cayley transform of a skew-symmetric one."""
    skew = draw_integers(rng, size, size)
    skew -= skew.T
    return (eye(size) - skew) * (eye(size) + skew).inv()


def draw_descending(rng, size, minimum):
    return [Rational(value, 2) for value in sorted(rng.integers(minimum, 4, size).tolist())[::-1]]


def draw_diagonal(rng, p, q):
    return {"Lambda": diag(*draw_integers(rng, p + q, 1) / 3)}


def draw_nonnegative_diagonal(rng, p, q):
    return {"Lambda": diag(*draw_descending(rng, p + q, 0))}


def draw_descending_blocks(rng, p, q):
    values = draw_descending(rng, p + q, 0)
    return {"S1": diag(*values[:p]), "S2": diag(*values[p:])}


def draw_signed_blocks(rng, p, q):
    values = draw_descending(rng, p + 1 + q, -3)
    return {"S1": diag(*values[:p]), "a": diag(values[p]), "S2": diag(*values[p + 1 :])}


def draw_any_rank(rng, p, q):
    rank = int(rng.integers(0, p + 1))
    return {"R": draw_integers(rng, p + q, rank) * draw_integers(rng, rank, p)}


def draw_independent_columns(rng, p, q):
    tall = draw_orthogonal(rng, p + q)[:, :p] * diag(*draw_descending(rng, p, 1))
    tall *= draw_orthogonal(rng, p)
    return {"R": tall, "L": (tall.T * tall).inv() * tall.T}


def draw_inverse_pair(rng, p, q):
    pair = draw_independent_columns(rng, p + q, 0)
    return {"A": pair["L"], "B": pair["R"]}


def draw_definite(rng, p, q):
    tall = draw_independent_columns(rng, p, q)["R"]
    return {"A": tall.T * tall}


def draw_symmetric(rng, p, q):
    vectors = draw_orthogonal(rng, p + q)
    return {"A": vectors * draw_diagonal(rng, p, q)["Lambda"] * vectors.T}


def draw_unit_or_zero_columns(rng, p, q):
    return {"R": draw_orthogonal(rng, p + q)[:, :p] * diag(*rng.integers(0, 2, p).tolist())}


def draw_underdetermined(rng, p, q):
    return {"M": draw_integers(rng, p, q) * draw_integers(rng, q, p + 1)}


def draw_ordered_squares(rng, p, q):
    return {"a": diag(Rational(int(rng.integers(-p, p + 1)), 3)), "b": diag(Rational(p, 3))}


GENERATORS = {
    "diagonal": draw_diagonal,
    "sign": draw_diagonal,
    "sort": draw_diagonal,
    "cut": draw_descending_blocks,
    "order": draw_signed_blocks,
    "qr": draw_any_rank,
    "inverse": draw_inverse_pair,
    "definite": draw_definite,
    "independent": draw_independent_columns,
    "spectral": draw_symmetric,
    "root": draw_nonnegative_diagonal,
    "reciprocal": draw_diagonal,
    "extension": draw_unit_or_zero_columns,
    "norm": lambda rng, p, q: {"R": zeros(p, q)},
    "null": draw_underdetermined,
    "monotone": draw_ordered_squares,
}


def orthonormalize(vectors):
    return [vector / vector.norm() for vector in GramSchmidt(vectors)] if vectors else []


def stack_columns(columns, row_count):
    return Matrix.hstack(zeros(row_count, 0), *columns)


def compute_witness(op, matrix):
    """The value of an axiom's function, in rationals and their square roots."""
    match op:
        case "inverse":
            return matrix.inv()
        case "sqrt":
            return matrix.applyfunc(sqrt)
        case "pinv":
            return matrix.applyfunc(lambda entry: entry and 1 / entry)
        case "null":
            return orthonormalize(matrix.nullspace())[0]
        case "eigenvectors":
            spaces = sorted(matrix.eigenvects(), key=lambda space: -space[0])
            columns = [vector for *_, space in spaces for vector in orthonormalize(space)]
        case "basis":
            columns = orthonormalize(matrix.columnspace() + matrix.T.nullspace())[: matrix.cols]
        case "extension":
            complement = iter(orthonormalize(matrix.T.nullspace()))
            columns = [matrix[:, i] for i in range(matrix.cols)]
            columns = [next(complement) if c.is_zero_matrix else c for c in columns]
    return stack_columns(columns, matrix.rows)


def convert_to_array(matrix):
    return np.array(matrix.flat(), object).reshape(matrix.shape)


def convert_to_matrix(array):
    return Matrix(*array.shape, list(array.flat)).expand()


class ExactValuation(Interpreter):
    def evaluate_opaque(self, term):
        if term.op in ("abs", "sign", "sort", "largest"):
            return super().evaluate_opaque(term)
        return convert_to_array(compute_witness(term.op, convert_to_matrix(self.value(*term.args))))

    def holds(self, claim):
        difference = convert_to_matrix(self.value(claim.difference))
        indices = range(difference.rows)
        match claim.relation:
            case "=":
                return difference == zeros(*difference.shape)
            case "diagonal":
                return difference.is_diagonal()
            case "descending":
                return all(a >= b for a, b in pairwise(difference[i, i] for i in indices))
        # Sylvester's criterion, with every principal minor.
        subsets = (list(subset) for size in indices for subset in combinations(indices, size + 1))
        minors = (difference[subset, subset].det() for subset in subsets)
        is_strict = claim.relation == ">"
        return difference == difference.T and all(m > 0 if is_strict else m >= 0 for m in minors)


def make_valuations(name, matrices):
    """The same values, in exact arithmetic and in float64."""
    claims = AXIOMS[name].hypotheses + AXIOMS[name].statement
    assert matrices.keys() == {term.label for term in find_terms("variable", claims)}
    values = {label: convert_to_array(matrix) for label, matrix in matrices.items()}
    rounded = Valuation(claims, {label: value.astype(float) for label, value in values.items()})
    return ExactValuation(values, rounded.sizes), rounded


@pytest.mark.parametrize("name", AXIOMS)
def test_axiom_random_values_holds(name):
    claims = AXIOMS[name].hypotheses + AXIOMS[name].statement
    rng = np.random.default_rng(0)
    for p, q, _ in product(range(4), range(3), range(3)):
        exact, rounded = make_valuations(name, GENERATORS[name](rng, p, q))
        assert [text(claim) for claim in claims if not exact.holds(claim)] == []
        assert [text(claim) for claim in claims if not rounded.holds(claim, TOLERANCE)] == []


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("diagonal", {"Lambda": [[1, 2], [0, 1]]}),
        ("sign", {"Lambda": [[1, -2], [-2, 1]]}),
        ("sort", {"Lambda": [[1, 2], [2, 1]]}),
        ("cut", {"S1": [1], "S2": [2]}),
        ("cut", {"S1": [1], "S2": [-2]}),
        ("order", {"S1": [1], "a": [2], "S2": [0]}),
        ("inverse", {"A": [1], "B": [2]}),
        ("independent", {"L": [1], "R": [0]}),
        ("spectral", {"A": [[2, 1], [0, 1]]}),
        ("root", {"Lambda": [[1, 0], [0, 4]]}),
        ("reciprocal", {"Lambda": [[1, 2], [0, 1]]}),
        ("extension", {"R": [2, 0]}),
        ("norm", {"R": [0, 1]}),
        ("monotone", {"a": [0], "b": [-1]}),
        ("monotone", {"a": [2], "b": [1]}),
    ],
)
def test_axiom_violated_hypothesis_fails(name, values):
    _, hypotheses, statement = AXIOMS[name]
    exact, rounded = make_valuations(name, {label: Matrix(v) for label, v in values.items()})
    for claims in (hypotheses, statement):
        assert not all(exact.holds(claim) for claim in claims)
        assert not all(rounded.holds(claim, TOLERANCE) for claim in claims)


def test_definite_axiom_singular_matrix_fails():
    _, (hypothesis,), (conclusion,) = AXIOMS["definite"]
    exact, rounded = make_valuations("definite", {"A": Matrix([0])})
    assert not exact.holds(hypothesis)
    assert not rounded.holds(conclusion, TOLERANCE)
