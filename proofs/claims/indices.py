"""Subscripts that are indices: x_i as an entry of x, a column or row of X, or one of a family."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from proofs.claims.conventions import find_vector_names
from proofs.claims.expressions import Expression, Relation, list_names, make_symbol
from proofs.claims.names import remove_font, split_subscript
from proofs.claims.parser import make_index
from proofs.claims.problems import FAMILY_SUFFIX, Context
from proofs.claims.sizes import ONE

_COLON = make_index(":")
_FREE_INDICES = frozenset("ijkl123456789")
_DIAGONAL_LETTERS = "σλds"  # σ_i is an entry on the diagonal of Σ.


def get_stem(name: str) -> str:
    """What related names share: x, X, x_i and x^* all have the stem x."""
    return remove_font(re.split(r"[_^]", name)[0]).lower()


@dataclass(frozen=True)
class _Indexer:
    names: Collection[str]
    vector_bases: Collection[str]
    selects_rows: bool

    def _find_name(self, base: str) -> str | None:
        matches = (name for name in self.names if remove_font(name) == base)
        return min(matches, default=None)

    def _index_symbol(self, base: str, indices: list[Expression]) -> Expression:
        plain = remove_font(base)
        matrix = self._find_name(plain[0].upper() + plain[1:])
        if len(indices) == 2:
            return Expression("entry", (make_symbol(matrix or plain.capitalize()), *indices))
        vector = self._find_name(plain) if plain[0].islower() else None
        if base not in self.vector_bases:
            if vector:
                return Expression("entry", (make_symbol(vector), *indices))
            if matrix and plain in _DIAGONAL_LETTERS:
                return Expression("entry", (make_symbol(matrix), *indices * 2))
        if matrix and self.selects_rows:
            return Expression("entry", (make_symbol(matrix).T, _COLON, *indices))
        return Expression("entry", (make_symbol(matrix or base + FAMILY_SUFFIX), _COLON, *indices))

    def rewrite(self, node: Expression, index_names: frozenset[str]) -> Expression:
        if node.op == "summation":
            body = self.rewrite(node.args[0], index_names | {node.label})
            return replace(node, args=(body, *node.args[1:]))
        if node.op == "symbol":
            base, subscript = split_subscript(node.label)
            letters = subscript.replace(",", "")
            if index_names & set(letters) and re.fullmatch(r"[a-z1-9],?[a-z1-9]?", subscript):
                return self._index_symbol(base, list(map(make_index, letters)))
        return node.map_args(lambda arg: self.rewrite(arg, index_names))


def generate_index_readings(
    claim: Relation, hypotheses: Sequence[Relation], context: Context
) -> Iterator[tuple[Relation, list[Relation], Context]]:
    """Each way to read the subscripts. In the first, only summation indices are indices."""
    relations = [claim, *hypotheses]
    vector_names = find_vector_names(node for relation in relations for node in relation.walk())
    declared = {name: shape for name, shape in context.shapes.items() if split_subscript(name)[1]}
    vector_names |= context.vector_names | {n for n, shape in declared.items() if shape[0] != ONE}
    vector_bases = {base for base, subscript in map(split_subscript, vector_names) if subscript}
    shapes = {
        split_subscript(n)[0] + FAMILY_SUFFIX: (s[0], None) for n, s in declared.items() if s[0]
    }
    context = replace(
        context,
        shapes={**shapes, **context.shapes},
        vector_names=context.vector_names | {base + FAMILY_SUFFIX for base in vector_bases},
    )
    seen = set()
    for free_indices in (frozenset[str](), _FREE_INDICES):
        for selects_rows in (False, True):
            indexer = _Indexer(list_names(*relations), vector_bases, selects_rows)
            new_claim = claim.map_sides(lambda side: indexer.rewrite(side, free_indices))  # noqa: B023
            new_hypotheses = [
                h.map_sides(lambda side: indexer.rewrite(side, frozenset()))  # noqa: B023
                for h in hypotheses
            ]
            if (key := (new_claim, *new_hypotheses)) not in seen:
                seen.add(key)
                yield new_claim, new_hypotheses, context


def find_related_names(
    claim: Relation, hypotheses: Sequence[Relation], context: Context
) -> list[str]:
    """Describe symbols that are treated as independent, but whose names suggest a relation."""
    defined = {definition[0] for h in hypotheses if (definition := h.get_definition())}
    claim_names = list_names(claim)
    descriptions = [
        f"{name} may be a standard basis vector"
        for name in claim_names
        if remove_font(name)[:2] == "e_"
    ]
    for name, other in permutations(list_names(claim, *hypotheses), 2):
        if get_stem(name) != get_stem(other):
            continue
        subscript, other_subscript = split_subscript(name)[1], split_subscript(other)[1]
        if remove_font(name) == remove_font(other):
            is_related = not {name, other} <= set(context.shapes) | defined
        elif re.fullmatch(r"[ijkl•](,?[ijkl])?", subscript):
            is_related = True
        elif name in defined or {name, other} <= context.independent_names | context.shapes.keys():
            is_related = False
        elif subscript and other_subscript:
            is_related = get_stem(name) in "uvq"
        else:
            is_related = bool(subscript) or (name.endswith("^*") and name[0].isupper())
        if is_related:
            descriptions.append(f"{name} and {other} may be related")
    return descriptions
