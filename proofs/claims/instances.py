"""Generates exact instances that satisfy the hypotheses of a problem.

Symbols get values one at a time. Equations that are linear in the newest symbol are solved for it.
For the other hypotheses, it is tested against a list of structured matrices.
"""

from collections.abc import Callable, Container, Iterator, Mapping
from itertools import chain, count
from math import prod
from random import Random

import numpy as np

from proofs.claims.budget import Budget
from proofs.claims.exact import Instance, compute_echelon_form, make_eye
from proofs.claims.expressions import Expression, Problem, Relation, has_op, list_names
from proofs.claims.sampling import Sampler
from proofs.claims.sizes import MAX_SIZE, SCALAR
from proofs.claims.surds import UndefinedError
from proofs.evaluation import Array

_MAX_ATTEMPT_COUNT = 400
# Earlier attempts draw no zero matrix, and no special structure that the hypotheses do not need.
_GENERIC_ATTEMPT_COUNT = 24
_LINEAR_OPS = ("sum", "negate", "transpose", "trace", "beside", "above", "summation")
_BILINEAR_OPS = ("product", "scale", "hadamard", "kronecker")


def _solve_square(relation: Relation) -> Relation:
    """s = √e for the scalar equation s² = e, which few rational numbers satisfy."""
    match relation:
        case Relation("=", Expression("power", (base, Expression(label="2"))), value) if (
            base.shape == SCALAR and has_op(value, "symbol")
        ):
            return Relation("=", base, Expression("sqrt", (value,)))
    return relation


class _System:
    """The hypotheses, split into definitions and constraints on the undefined symbols.

    The symbols in `drawn_names` stay undefined.
    """

    def __init__(self, problem: Problem, is_reversed: bool, drawn_names: Container[str]) -> None:
        self.definitions: dict[str, Expression] = {}
        self.constraints: list[Relation] = []
        self._degrees: dict[Expression, dict[str, int]] = {}
        for hypothesis in problem.hypotheses[:: -1 if is_reversed else 1]:
            name, value = (
                hypothesis.get_definition() or _solve_square(hypothesis).get_definition()
            ) or ("", hypothesis.left)
            is_free = name and name not in self.definitions and name not in drawn_names
            if is_free and not self._depends_on(value, name):
                self.definitions[name] = value
            else:
                self.constraints.append(hypothesis)
        symbols = problem.list_nodes("symbol")
        self.unknowns = [symbol for symbol in symbols if symbol.label not in self.definitions]
        self.degrees = {
            constraint: self._compute_degrees(
                Expression("sum", (constraint.left, constraint.right))
            )
            for constraint in self.constraints
        }

    def _depends_on(self, node: Expression, name: str) -> bool:
        pending = list_names(node)
        for other in pending:
            if other in self.definitions:
                pending += [n for n in list_names(self.definitions[other]) if n not in pending]
        return name in pending

    def _compute_degrees(self, node: Expression) -> dict[str, int]:
        """The degree in each undefined symbol. 2 stands for any nonlinear dependence."""
        if node.op == "symbol":
            value = self.definitions.get(node.label)
            return self._compute_degrees(value) if value else {node.label: 1}
        if node not in self._degrees:
            degrees: dict[str, int] = {}
            for arg in node.args:
                for name, degree in self._compute_degrees(arg).items():
                    if node.op in _LINEAR_OPS:
                        degrees[name] = max(degree, degrees.get(name, 0))
                    else:
                        degrees[name] = (
                            degree if node.op in _BILINEAR_OPS and name not in degrees else 2
                        )
            self._degrees[node] = degrees
        return self._degrees[node]

    def is_linear(self, constraint: Relation, name: str) -> bool:
        return constraint.op in ("=", "diagonal") and self.degrees[constraint].get(name, 0) < 2

    def is_nonlinear_in(self, name: str) -> bool:
        return any(c.op == "=" and not self.is_linear(c, name) for c in self.constraints)


class _Attempt:
    def __init__(self, system: _System, number: int, budget: Budget) -> None:
        self._system, self._number, self._budget = system, number, budget
        self._random = Random(number)
        self._sampler = Sampler(self._random, shares_basis=number % 2 == 1)
        self._values: dict[str, Array] = {}
        self._sizes: dict[str, int] = {}
        self._indices: dict[str, int] = {}

    def _make_instance(self, values: Mapping[str, Array]) -> Instance:
        definitions = self._system.definitions
        return Instance(
            self._sizes, self._values | dict(values), definitions, self._budget, self._indices
        )

    def _draw_sizes(self, names: list[str], is_small: bool) -> dict[str, int]:
        """Mostly distinct sizes. Constants above MAX_SIZE are scaled down, in their order."""
        max_size = (3, 3, 4, 3, 4, 2, 5, 4)[self._number % 8]
        choices = list(range(1 if is_small else 2, max_size + 1))
        choices = self._random.sample(choices, len(choices))
        sizes = {
            name: choices[index % len(choices)]
            for index, name in enumerate(self._random.sample(names, len(names)))
        }
        constants = sorted(filter(str.isdigit, names), key=int)
        return sizes | dict(zip(constants, count(2)))

    def _make_projection(
        self, equations: list[Relation], name: str, shape: tuple[int, int]
    ) -> Callable[[Array], Array]:
        """A function that keeps the free entries of an array, and solves for the others."""

        def compute_residual(value: Array) -> Array:
            instance = self._make_instance({name: value.reshape(shape)})
            return np.concatenate([instance.compute_residual(e) for e in equations])

        if not equations:
            return lambda start: start
        size = prod(shape)
        offset = compute_residual(np.zeros(size, object))
        matrix = np.column_stack([*(compute_residual(e) - offset for e in make_eye(size)), offset])
        self._budget.consume(np.count_nonzero(matrix) * min(matrix.shape))
        reduced, pivots, _ = compute_echelon_form(matrix)
        if size in pivots:
            raise UndefinedError("the equations are inconsistent")

        def project(start: Array) -> Array:
            entries = np.append(start.ravel(), np.array([1], object))
            for row, pivot in zip(reduced, pivots, strict=False):
                entries[pivot] -= sum(a * x for a, x in zip(row, entries, strict=True) if a)
            return entries[:-1].reshape(shape)

        return project

    def _assign_value(self, unknown: Expression, constraints: list[Relation]) -> bool:
        name, shape = unknown.label, self._make_instance({}).get_shape(unknown)
        is_generic = self._number < _GENERIC_ATTEMPT_COUNT or self._number % 3 == 0
        starts = chain(
            [self._sampler.draw_generic(*shape)], self._sampler.generate_structured(*shape)
        )
        is_coupled = not constraints and any(name in d for d in self._system.degrees.values())
        if is_coupled and self._number % 4 == 3:
            starts = chain([self._sampler.draw_aligned(*shape)], starts)
        elif is_coupled and self._number % 4 == 1 and self._system.is_nonlinear_in(name):
            starts = chain([self._sampler.draw_orthonormal(*shape)], starts)
        elif not is_generic and self._random.random() < 0.5:
            self._budget.consume(100 * prod(shape))
            candidates = list(starts)
            starts = chain([self._random.choice(candidates)], candidates)
        equations = [c for c in constraints if self._system.is_linear(c, name)]
        project = self._make_projection(equations, name, shape)
        for candidate in map(project, starts):
            self._budget.consume(5 * candidate.size)
            if is_generic and not any(candidate.flat):
                continue
            try:
                if all(map(self._make_instance({name: candidate}).satisfies, constraints)):
                    self._values[name] = candidate
                    return True
            except UndefinedError:
                continue
        return False

    def find_instance(self, problem: Problem, shapes: list[Expression]) -> Instance | None:
        system = self._system
        sizes = {size for node in shapes for size in node.shape}
        names = sorted({part for size in sizes for name in size.names for part in name.split("·")})
        self._indices = {
            node.label: self._random.randint(1, 2) for node in problem.list_nodes("index")
        }
        size_constraints = [c for c in system.constraints if not system.degrees[c]]
        for retry in range(20):
            self._budget.consume(10 * len(sizes))
            self._sizes = self._draw_sizes(names, is_small=retry > 9 or self._number % 16 == 13)
            self._sizes |= {
                name: self._random.randint(1, 7)
                for name in names
                if retry > 14 and not name.isdigit()
            }
            if all(
                0 < s.evaluate(self._sizes) <= (MAX_SIZE if "·" not in str(s) else 3 * MAX_SIZE)
                for s in sizes
            ) and all(map(self._make_instance({}).satisfies, size_constraints)):
                break
        else:
            return None

        def get_rank(unknown: Expression) -> tuple[bool, float]:
            """Nonlinear symbols come first, and those with many entries tend to come last."""
            element_count = prod(self._make_instance({}).get_shape(unknown))
            noise = self._random.random() * min(self._number, 20)
            return not system.is_nonlinear_in(unknown.label), element_count + noise

        for unknown in sorted(system.unknowns, key=get_rank):
            assigned = {*self._values, unknown.label}
            ready = [
                c for c, d in system.degrees.items() if unknown.label in d and assigned >= set(d)
            ]
            if not self._assign_value(unknown, ready):
                return None
        instance = self._make_instance({})
        return instance if all(map(instance.satisfies, problem.hypotheses)) else None


def generate_instances(problem: Problem, budget: Budget) -> Iterator[Instance]:
    """Instances on which every hypothesis holds, small ones first. The sequence is fixed."""
    # Q = ZD with QᵀQ = I is easier to satisfy by drawing Q and solving for Z.
    constraints = (list_names(h) for h in problem.hypotheses if not h.get_definition())
    constrained_names = {names[0] for names in constraints if len(names) == 1}
    default = _System(problem, False, ())
    systems = [
        default,
        default,
        _System(problem, False, constrained_names),
        default,
        _System(problem, True, ()),
    ]
    shapes = list({node.shape: node for node in problem.walk()}.values())
    for number in range(_MAX_ATTEMPT_COUNT):
        try:
            instance = _Attempt(systems[number % 5], number, budget).find_instance(problem, shapes)
        except UndefinedError:
            continue
        if instance:
            yield instance
