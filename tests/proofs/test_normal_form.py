"""The normal form against exact values. Theorems alone would not notice a bug such as tr I = 1."""

from fractions import Fraction
from functools import reduce
from itertools import pairwise
from operator import matmul
from random import Random

import numpy as np
import pytest

from proofs.claims.exact import invert_matrix
from proofs.claims.sampling import Sampler
from proofs.claims.surds import UndefinedError
from proofs.evaluation import Interpreter
from proofs.kernel import normal as normal_form
from proofs.kernel import normalize_term
from proofs.notation import (
    ONE,
    above,
    beside,
    count,
    equals,
    find_terms,
    identity,
    inverse,
    named,
    number,
    ones,
    sizes,
    trace,
    variable,
    zero,
)
from proofs.tactics.equations import Alphabet, embed_block, split_blocks

a, b, c = sizes("a b c")
SIZES = [a, a, b, b, c, ONE, ONE, a + b, b + a, c + ONE, ()]


def draw_word(random, dimensions):
    """A long product of few letters, where order and transposes matter most."""
    factors = [
        draw_letter(random, cols, rows).T
        if random.random() < 0.5
        else draw_letter(random, rows, cols)
        for rows, cols in pairwise(dimensions)
    ]
    return reduce(matmul, factors)


def draw_letter(random, rows, cols):
    return variable(f"{random.choice('XY')}{rows}{cols}", rows, cols)


def draw_term(random, rows, cols, depth):
    def draw_subterm(rows, cols):
        return draw_term(random, rows, cols, depth - 1)

    inner = random.choice(SIZES)
    leaf = draw_letter(random, rows, cols)
    dimensions = random.choices([a, a, a, a, b, ONE], k=random.randint(2, 6))
    options = [lambda: leaf] * 4 + [lambda: ones(rows) @ ones(cols).T]
    options += [lambda: identity(rows), lambda: zero(rows, cols)] * (rows == cols)
    if rows == cols == ONE:
        options += [lambda: number(Fraction(random.randint(-3, 3), 2)), lambda: count(inner)]
    if depth:
        options = [lambda: draw_subterm(rows, inner) @ draw_subterm(inner, cols)] * 3 + [
            lambda: draw_subterm(rows, cols) + draw_subterm(rows, cols),
            lambda: draw_subterm(rows, cols) - draw_subterm(rows, cols),
            lambda: draw_subterm(ONE, ONE) * draw_subterm(rows, cols),
            lambda: trace(draw_subterm(inner, inner)) * draw_subterm(rows, cols),
            lambda: (
                trace(draw_word(random, [*dimensions, dimensions[0]])) * draw_subterm(rows, cols)
            ),
            lambda: draw_word(random, [rows, *dimensions, cols]),
            lambda: draw_subterm(cols, rows).T,
            lambda: named("N", draw_subterm(rows, cols)),
        ]
        options += [
            lambda: above(draw_subterm(rows[:1], cols), draw_subterm(rows[1:], cols))
        ] * len(rows)
        options += [
            lambda: beside(draw_subterm(rows, cols[:1]), draw_subterm(rows, cols[1:]))
        ] * len(cols)
        options += [lambda: inverse(leaf + draw_subterm(rows, cols))] * (rows == cols and depth < 3)
    return random.choice(options)()


class ExactInterpreter(Interpreter):
    def evaluate_opaque(self, term):
        return invert_matrix(self.value(term.args[0]))


def compare_normal_forms(seeds):
    """For each term whose inverses exist, whether its normal form has another value."""
    for seed in seeds:
        random = Random(seed)
        rows, cols = random.choice(SIZES), random.choice(SIZES)
        term = draw_term(random, rows, cols, random.randint(1, 4))
        claims = [equals(term, 0)]
        alphabet, rebuilt = Alphabet(claims), zero(rows, cols)
        entries = split_blocks(term)
        if sum(map(len, entries.values())) > 200:
            continue
        for (i, j), polynomial in entries.items():
            rebuilt += embed_block(
                alphabet.build_polynomial(polynomial, rows[i], cols[j]), rows, cols, i, j
            )
        lengths = {atom: random.choice([0, 1, 2, 2, 3, 3]) for atom in "abc"}
        draw_matrix, shape = (
            Sampler(random, False).draw_generic,
            ExactInterpreter({}, lengths).get_shape,
        )
        exact = ExactInterpreter(
            {v.label: draw_matrix(*shape(v)) for v in find_terms("variable", claims)}, lengths
        )
        try:
            yield not np.array_equal(exact.value(term), exact.value(rebuilt))
        except UndefinedError:
            continue


def test_normal_form_random_terms_keep_exact_value():
    results = list(compare_normal_forms(range(1500)))
    assert len(results) > 1300
    assert not any(results)


def set_identity_trace_to_one(word, atom, original=normal_form.normalize_trace):
    return original(word, atom) if word else ()


def sort_trace_letters(word, atom, original=normal_form.normalize_trace):
    all_square = all(letter.rows == letter.cols for letter in word)
    return original(tuple(sorted(word)) if all_square else word, atom)


def keep_order_in_transpose(word, transpose_word=normal_form.transpose_word):
    return transpose_word(
        word[::-1] if all(letter.rows == letter.cols for letter in word) else word
    )


@pytest.mark.parametrize(
    ("name", "bug"),
    [
        ("normalize_trace", set_identity_trace_to_one),
        ("normalize_trace", sort_trace_letters),
        ("transpose_word", keep_order_in_transpose),
    ],
)
def test_normal_form_injected_bug_is_detected(name, bug, monkeypatch, request):
    normal_form.normalize_term.cache_clear()
    request.addfinalizer(normal_form.normalize_term.cache_clear)
    monkeypatch.setattr(normal_form, name, bug)
    assert any(compare_normal_forms(range(1500)))


def test_normal_form_algebraic_identities_agree():
    for seed in range(200):
        random = Random(seed)
        p, q, r = random.choices(SIZES, k=3)
        x, y, z = (draw_term(random, *shape, 1) for shape in ((p, q), (q, r), (r, p)))
        for left, right in [
            ((x @ y) @ z, x @ (y @ z)),
            ((x @ y).T, y.T @ x.T),
            (trace(x @ y @ z), trace(z @ x @ y)),
            (trace(x @ y @ z), trace((x @ y @ z).T)),
        ]:
            assert normalize_term(left) == normalize_term(right)
