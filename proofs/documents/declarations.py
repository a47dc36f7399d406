"""Applies the declarations of one sentence to a scope: shapes, then facts stated in words."""

import re
from collections.abc import Sequence

from proofs.claims.conventions import find_operand_names, find_vector_names
from proofs.claims.expressions import (
    Expression,
    Relation,
    UnsupportedError,
    has_op,
    list_names,
    make_symbol,
)
from proofs.claims.formatting import format_expression
from proofs.claims.problems import PartialShape
from proofs.claims.relations import read_space
from proofs.documents.properties import is_matrix, read_facts, read_shape
from proofs.documents.prose import Description
from proofs.documents.scope import Lifetime, Scope
from proofs.documents.statements import Role, Statement

_SQUARE = re.compile(r"square|symmetric|invertible|nonsingular|definite")


def get_lifetime(role: Role) -> Lifetime:
    return Lifetime.SECTION if role == Role.SUPPOSED else Lifetime.PROBLEM


def _read_memberships(
    formulas: Sequence[Sequence[Statement]], scope: Scope
) -> tuple[dict[str, PartialShape], list[Relation]]:
    """The shapes and signs that formulas such as A, B ∈ ℝ^{m×n} declare."""
    shapes: dict[str, PartialShape] = {}
    signs = []
    for statements in formulas:
        names: list[str | None] = []
        for statement in statements:
            names.append(statement.get_symbol())
            if "∈" in statement.signs:
                try:
                    shape, sign = read_space(statement.sides[statement.signs.index("∈") + 1].texts)
                except UnsupportedError as error:
                    scope.doubts |= {name: f"{name} is in {error}" for name in names if name}
                else:
                    shapes |= {name: shape for name in names if name}
                    signs += [Relation(sign, make_symbol(n)) for n in names if n and sign]
            names = [] if statement.signs else names
    return shapes, signs


def _list_subjects(description: Description, scope: Scope) -> list[Expression]:
    """In "A ∈ ℝ^{m×n}, U and V are orthogonal", the adjective does not apply to A."""
    shapes = [scope.shapes.get(subject.label, (None, None)) for subject in description.subjects]
    is_square = [bool(rows) and rows == cols for rows, cols in shapes]
    if any(is_square) and "columns" not in description.words:
        first = next(i for i, (rows, cols) in enumerate(shapes) if rows == cols)
        return description.subjects[first:]
    return description.subjects


def _declare_shapes(
    descriptions: Sequence[Description],
    shapes: dict[str, PartialShape],
    introduced: set[str],
    scope: Scope,
) -> None:
    """`shapes` and `introduced` come from formulas, and take precedence over the descriptions."""
    explicit_names, size_names = set(shapes), scope.list_size_names()
    for description in descriptions:
        shape = read_shape(description)
        for name in (subject.label for subject in description.subjects if subject.op == "symbol"):
            if description.is_introduction and not description.words.startswith("ha"):
                introduced.add(name)
            if (
                shape
                and name not in explicit_names | size_names
                and (all(shape) or name not in shapes)
            ):
                shapes[name] = shape
    for name in sorted(introduced & scope.described_names):
        scope.forget_symbol(name)
        scope.ambiguous_names.add(name)  # Its earlier shape may no longer be meant.
    for name, shape in shapes.items():
        scope.declare_shape(name, shape, name in explicit_names | introduced)
    scope.described_names |= introduced | set(shapes)
    if shapes:
        scope.drop_untypable_facts(shapes)


def _describe_subject(
    description: Description, subject: Expression, scope: Scope
) -> list[Relation]:
    """The facts about one subject. Words that are not understood make it doubtful."""
    relations, condition = read_facts(description, subject)
    if relations and subject.op == "product":  # This factorization may be thin, and the last full.
        names = set(list_names(subject))
        scope.retire_facts(
            lambda f: (
                f.relation.op == "square"
                and f.section_index < scope.section_index
                and f.names <= names
            )
        )
    is_hypothesis = description.role in (Role.DECLARED, Role.SUPPOSED)
    if relations and subject.op == "symbol":
        scope.described_names.add(subject.label)
    rows, cols = scope.shapes.get(subject.label, (None, None))
    if (
        rows
        and cols
        and rows != cols
        and is_hypothesis
        and _SQUARE.search(description.words)
        and relations
    ):
        sizes = [make_symbol(str(size)) for size in (rows, cols) if str(size).isalpha()]
        relations = [Relation("=", *sizes), *relations] if len(sizes) == 2 else relations
    if "not " in description.words and is_matrix(subject):  # It ends an earlier "if".
        scope.retire_facts(lambda f: f.lifetime < Lifetime.PROBLEM and subject.label in f.names)
    is_restricted = subject.op == "symbol" or description.role != Role.ASSERTED
    if condition and is_restricted and not scope.get_definition(subject.label):
        reason = f'"{condition}" was not understood about {format_expression(subject)}'
        scope.doubts |= dict.fromkeys(list_names(subject), reason)
    return relations


def _record_usage(statements: Sequence[Statement], scope: Scope) -> None:
    """Record what the notation implies: which symbols are vectors, and which are perpendicular."""
    trees = (side.tree for statement in statements for side in statement.sides if side.tree)
    nodes = [node for tree in trees for node in tree.walk()]
    scope.forget_scalars(sorted(find_operand_names(nodes)))
    scope.vector_names |= find_vector_names(nodes)
    for statement in statements:
        if r"\perp" in statement.signs:
            names = (name for side in statement.sides for name in side.list_names())
            scope.doubts |= dict.fromkeys(names, "⊥ was not understood")


def apply_declarations(
    formulas: Sequence[Sequence[Statement]],
    descriptions: Sequence[Description],
    scope: Scope,
    is_given: bool,
) -> list[tuple[Relation, Role]]:
    """Update the shapes and doubts of `scope`, and return the facts that the words state."""
    shapes, signs = _read_memberships(formulas, scope)
    statements = [statement for statements in formulas for statement in statements]
    descriptions = [d for d in descriptions if d.role not in (Role.GOAL, Role.DENIED)]
    declared = {s.get_symbol() for s in statements if s.role == Role.DECLARED}
    # A comment adds to the prose. It declares again only what an earlier comment declared.
    introduced = {name for name in shapes if name in (scope.given_names if is_given else declared)}
    scope.given_names.update(shapes if is_given else ())
    _declare_shapes(descriptions, shapes, introduced, scope)
    _record_usage(statements, scope)
    return [(sign, Role.DECLARED) for sign in signs] + [
        (relation, description.role)
        for description in descriptions
        for subject in _list_subjects(description, scope)
        if list_names(subject) and not has_op(subject, "call", "gradient")
        for relation in _describe_subject(description, subject, scope)
    ]
