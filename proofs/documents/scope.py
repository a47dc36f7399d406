"""The shapes, facts and functions that are in force at one point of a document."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, fields
from enum import IntEnum
from operator import methodcaller

from proofs.claims.expressions import Expression, Relation, list_names
from proofs.claims.indices import get_stem
from proofs.claims.problems import Context, PartialShape, read_problem
from proofs.claims.sizes import SCALAR

# Bounds the work of one step.
MAX_FACT_COUNT = 60


class Lifetime(IntEnum):
    PARAGRAPH = 0
    SECTION = 1
    PROBLEM = 2


@dataclass(frozen=True)
class Fact:
    relation: Relation
    names: frozenset[str]
    lifetime: Lifetime
    section_index: int

    def defines(self, name: str) -> bool:
        definition = self.relation.get_definition()
        return bool(definition and definition[0] == name and self.relation.left.op == "symbol")


@dataclass(frozen=True)
class Function:
    parameters: tuple[str, ...]
    body: Expression


@dataclass
class Scope:
    """`doubts` maps a symbol to a condition on it that was not understood.

    `retired` facts were replaced or have expired, but the author may still rely on them.
    `ambiguous_names` were given conflicting shapes without being introduced again.
    A `given` comment declared the shapes of `given_names`, and mentioned `explained_names`.
    `unsatisfied` facts come from a `given` comment, and no instance of them was found.
    """

    shapes: dict[str, PartialShape] = field(default_factory=dict)
    facts: list[Fact] = field(default_factory=list)
    retired: list[Fact] = field(default_factory=list)
    functions: dict[str, Function] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    described_names: set[str] = field(default_factory=set)
    given_names: set[str] = field(default_factory=set)
    explained_names: set[str] = field(default_factory=set)
    used_names: set[str] = field(default_factory=set)
    vector_names: set[str] = field(default_factory=set)
    ambiguous_names: set[str] = field(default_factory=set)
    unsatisfied: set[Relation] = field(default_factory=set)
    section_index: int = 0

    def copy(self) -> Scope:
        return Scope(*(copy(getattr(self, field.name)) for field in fields(self)))

    def list_size_names(self) -> set[str]:
        sizes = (size for shape in self.shapes.values() for size in shape if size)
        return {name for size in sizes for name in size.names}

    def list_constrained_names(self) -> set[str]:
        """The symbols that are defined, or that an equation relates to other symbols."""
        facts = (fact for fact in self.facts if fact.relation.op == "=")
        return {
            name
            for fact in facts
            for name in fact.names
            if len(fact.names) > 1 or fact.defines(name)
        }

    def list_ancestors(self, name: str) -> set[str]:
        """`name`, and the symbols that its definition uses, recursively."""
        names = [name]
        for other in names:
            if definition := self.get_definition(other):
                names += [new for new in list_names(definition) if new not in names]
        return set(names)

    def make_context(self, *neighbors: Expression) -> Context:
        return Context(
            self.shapes,
            frozenset(self.vector_names),
            neighbors,
            independent_names=frozenset(self.explained_names),
        )

    def add_fact(self, relation: Relation, lifetime: Lifetime) -> None:
        if all(fact.relation != relation for fact in self.facts):
            self.facts.append(
                Fact(relation, frozenset(list_names(relation)), lifetime, self.section_index)
            )

    def retire_facts(self, predicate: Callable[[Fact], bool]) -> None:
        self.retired = [*self.retired, *filter(predicate, self.facts)][-MAX_FACT_COUNT:]
        self.facts = [fact for fact in self.facts if not predicate(fact)]

    def get_definition(self, name: str) -> Expression | None:
        return next((fact.relation.right for fact in self.facts if fact.defines(name)), None)

    def forget_symbol(self, name: str) -> None:
        """Drop the facts about `name`. A symbol that was defined from it becomes doubtful."""
        for fact in self.facts:
            if (
                name in fact.names
                and (other := fact.relation.left.label) != name
                and fact.defines(other)
            ):
                self.doubts[other] = f"{other} was defined before {name} was declared again"
        self.facts = [fact for fact in self.facts if name not in fact.names]
        self.retired = [fact for fact in self.retired if name not in fact.names]
        self.doubts.pop(name, None)
        self.vector_names.discard(name)

    def declare_shape(self, name: str, shape: PartialShape, is_explicit: bool) -> None:
        """Record a shape. One that differs from the previous shape declares the symbol again."""
        previous = self.shapes.get(name, (None, None))
        if any(old and new and old != new for old, new in zip(previous, shape, strict=True)):
            self.forget_symbol(name)
            self.ambiguous_names.add(name)
            previous = (None, None)
        if is_explicit and all(shape):
            self.ambiguous_names.discard(name)
        self.shapes[name] = shape[0] or previous[0], shape[1] or previous[1]

    def select_facts(self, names: Iterable[str], extra: Iterable[Relation] = ()) -> list[Relation]:
        """The facts that are connected to `names` by shared symbols or sizes, then `extra`."""
        extra = list(extra)
        reached = {*names, *list_names(*extra)}
        stems = {get_stem(name) for name in reached if "_" in name}
        reached |= {name for fact in self.facts for name in fact.names if get_stem(name) in stems}
        count = 0
        while count != len(reached):
            count = len(reached)
            sizes = (size for name in reached for size in self.shapes.get(name, ()) if size)
            reached |= {name for size in list(sizes) for name in size.names}
            reached.update(*(fact.names for fact in self.facts if fact.names & reached))
        return [fact.relation for fact in self.facts if fact.names & reached] + extra

    def forget_scalars(self, names: Iterable[str]) -> None:
        """`names` are now used as vectors, so what made one of them a scalar no longer applies."""
        for name in names:
            shape = self.shapes.get(name)
            if self.get_definition(name):
                facts = self.select_facts([name])[-MAX_FACT_COUNT:]
                with suppress(ValueError):
                    shape = read_problem(None, facts, self.make_context()).shapes.get(name)
            if shape == SCALAR:
                self.shapes.pop(name, None)
                self.retire_facts(methodcaller("defines", name))

    def end_section(self) -> None:
        self.retire_facts(lambda fact: fact.lifetime <= Lifetime.SECTION)
        self.shapes = {n: s for n, s in self.shapes.items() if n not in self.ambiguous_names}
        self.section_index += 1

    def drop_untypable_facts(self, names: Iterable[str]) -> None:
        """After a declaration, drop the older facts whose shapes no longer agree."""
        relations = self.select_facts(names)[-MAX_FACT_COUNT:]
        if self._is_typable(relations):
            return
        kept: list[Relation] = []
        for relation in reversed(relations):
            if self._is_typable([relation, *kept]):
                kept.insert(0, relation)
            else:
                self.facts = [fact for fact in self.facts if fact.relation != relation]
                self.doubts |= {
                    name: f"an assumption on {name} does not fit the declared shapes"
                    for name in list_names(relation)
                }

    def _is_typable(self, relations: list[Relation]) -> bool:
        try:
            read_problem(None, relations, self.make_context())
        except ValueError:
            return False
        return True
