"""Reads a LaTeX string that holds relations and shape declarations, separated by commas."""

from itertools import pairwise

from proofs.claims.expressions import Expression, Relation, make_number, make_relation
from proofs.claims.parser import parse_expression
from proofs.claims.relations import RELATION_SIGNS, read_space, split_chains
from proofs.claims.sizes import Shape
from proofs.claims.tokens import tokenize_latex


def parse_latex(source: str) -> Expression:
    return parse_expression([token.text for token in tokenize_latex(source)])


def parse_relations(source: str, shapes: dict[str, Shape]) -> list[Relation]:
    """The relations in `source`. Its declarations, such as A, B ∈ ℝ^{m×n}, update `shapes`."""
    relations: list[Relation] = []
    subjects: list[Expression] = []
    for chain in split_chains(tokenize_latex(source)):
        sides = [[token.text for token in side] for side in chain.sides]
        signs = [sign.text for sign in chain.signs]
        if signs in ([], ["∈"]):
            subjects.append(parse_expression(sides[0]))
        if signs == ["∈"] and all(subject.op == "symbol" for subject in subjects):
            shape, sign = read_space(sides[1])
            shapes.update({subject.label: shape for subject in subjects})
            relations += [Relation(sign, s, make_number(0)) for s in subjects if sign]
            subjects = []
        elif (subjects and signs) or not RELATION_SIGNS.issuperset(signs):
            break
        elif signs:
            trees = list(map(parse_expression, sides))
            relations += (
                make_relation(sign.strip(":"), *pair)
                for sign, pair in zip(signs, pairwise(trees), strict=True)
            )
    else:
        if not subjects:
            return relations
    raise ValueError(f"{source!r} is not a list of relations and declarations")
