"""From a claim and its hypotheses, as syntax trees, to a typed problem."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from proofs.claims.conventions import (
    SIZE_LETTERS,
    find_scalar_names,
    find_size_names,
    find_vector_names,
)
from proofs.claims.expressions import (
    Expression,
    Problem,
    Relation,
    UnsupportedError,
    get_letter,
    has_op,
    list_names,
)
from proofs.claims.formatting import format_relation
from proofs.claims.parser import read_size
from proofs.claims.shapes import IllShapedError, ShapeInference
from proofs.claims.sizes import (
    ONE,
    SCALAR,
    Kind,
    Shape,
    Size,
    Unifier,
    format_shape,
    is_inferred,
    make_size,
)

type PartialShape = tuple[Size | None, Size | None]
FAMILY_SUFFIX = "_•"  # x_• is the matrix whose columns are the x_i.


@dataclass(frozen=True)
class Context:
    """What is known about symbols, apart from the hypotheses.

    `vector_names` are used as vectors nearby. `neighbors` are expressions whose implied shapes
    apply if they can. With `is_literal`, as for sympy input, names and sizes mean exactly
    what they say. All that relates two of the `independent_names` is stated.
    """

    shapes: Mapping[str, PartialShape] = field(default_factory=dict)
    vector_names: frozenset[str] = frozenset()
    neighbors: tuple[Expression, ...] = ()
    is_literal: bool = False
    independent_names: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Reading:
    """A typed problem, and the source of each of its hypotheses.

    `ambiguities` make a counterexample inconclusive. `collapses` are the shapes, such as 1 × 1 for
    a capital letter, that the claim needs for its two sides to be comparable.
    `specializations` are the equations between sizes, and the symbols of the hypotheses that the
    claim makes square.
    """

    problem: Problem
    sources: Mapping[Relation, Relation]
    ambiguities: list[str]
    collapses: list[str]
    specializations: list[str]
    shapes: Mapping[str, Shape]


class _Reader:
    def __init__(
        self,
        claim: Relation | None,
        hypotheses: Sequence[Relation],
        context: Context,
        is_relaxed: bool,
    ) -> None:
        self._claim, self._hypotheses, self._context = claim, hypotheses, context
        self._is_relaxed = is_relaxed
        self._unifier = Unifier(is_lenient=not context.is_literal)
        relations = [*hypotheses, *filter(None, [claim])]
        nodes = [node for relation in relations for node in relation.walk()]
        self._vector_names = find_vector_names(nodes) | (
            set() if is_relaxed else context.vector_names
        )
        self._scalar_names = find_scalar_names(nodes)
        self._names = list_names(*relations)
        declared = (size for shape in context.shapes.values() for size in shape if size)
        size_names = find_size_names(nodes) | {name for size in declared for name in size.names}
        # Beside a vector of ones or an unbounded sum, n is the number of terms.
        self._sample_name = next((name for name in "nNm" if name in self._names), "")
        if any(node.op in ("ones", "summation") for node in nodes) and not context.is_literal:
            size_names.add(self._sample_name)
        if context.is_literal:
            self._vector_names = set()
        self._sizes = {
            name: make_size(name)
            for name in size_names
            if context.shapes.get(name, SCALAR) == SCALAR and name not in self._vector_names
        }
        self._inference = ShapeInference(self._unifier, self._create_shape, self._sizes)

    def _create_shape(self, name: str) -> Shape:
        create_size = self._unifier.create_size
        is_lowercase, is_vector = get_letter(name).islower(), name in self._vector_names
        if name in self._context.shapes:
            rows, cols = self._context.shapes[name]
            kind = Kind.VECTOR if cols == ONE else Kind.MATRIX
            return rows or create_size(kind), cols or create_size(Kind.MATRIX)
        if name.endswith(FAMILY_SUFFIX):
            return create_size(Kind.VECTOR if is_vector else Kind.UNDETERMINED), create_size(
                Kind.MATRIX
            )
        if name in self._scalar_names and not is_vector:
            return SCALAR
        if not is_lowercase:
            return create_size(Kind.MATRIX), create_size(Kind.MATRIX)
        if self._is_relaxed:
            kind = Kind.MATRIX if is_vector else Kind.UNDETERMINED
            return create_size(kind), create_size(kind)
        return create_size(Kind.VECTOR if is_vector else Kind.UNDETERMINED), ONE

    def _bind_sizes(self, relation: Relation) -> bool:
        """Apply a hypothesis such as m = n to the sizes."""
        names = list_names(relation)
        if relation.op == "=" and names and all(name in self._sizes for name in names):
            with suppress(UnsupportedError):
                sizes = read_size(relation.left), read_size(relation.right)
                return self._unifier.unify(*sizes, binds_declared=True)
        return False

    def _count_unit_sizes(self) -> dict[str, int]:
        shapes = self._inference.shapes
        return {name: sum(map(self._unifier.is_one, shape)) for name, shape in shapes.items()}

    def _list_square_names(self) -> list[str]:
        shapes = {
            name: self._inference.resolve_shape(s) for name, s in self._inference.shapes.items()
        }
        return [name for name, (rows, cols) in shapes.items() if rows == cols]

    def _type_claim(self, claim: Relation) -> tuple[Relation, list[str]]:
        """The typed claim, and the symbols that lose a dimension when its sides are unified."""
        for neighbor in self._context.neighbors:
            saved_bindings = dict(self._unifier.bindings)
            try:
                self._inference.infer(neighbor)
            except ValueError:
                self._unifier.bindings = saved_bindings
        typed = self._inference.infer_sides(claim)
        unit_counts = self._count_unit_sizes()
        self._inference.unify_sides(claim, typed)
        return typed, [
            name
            for name, unit_count in self._count_unit_sizes().items()
            if unit_count > unit_counts[name]
            and name in list_names(claim)
            and (get_letter(name).isupper() or name in self._vector_names)
        ]

    def _make_square(self, node: Expression) -> bool:
        return not any(map(self._unifier.is_one, node.shape)) and self._unifier.unify(*node.shape)

    def read_problem(self) -> Reading:
        inference, unifier = self._inference, self._unifier
        typed = {}
        size_equations = list(filter(self._bind_sizes, self._hypotheses))
        for hypothesis in (h for h in self._hypotheses if h not in size_equations):
            try:
                typed[hypothesis] = inference.infer_sides(hypothesis)
                inference.unify_sides(hypothesis, typed[hypothesis])
            except IllShapedError as error:
                raise IllShapedError(f"in an assumption, {error}", is_declared=False) from None
        squares = [typed.pop(h) for h in list(typed) if h.op.endswith("square")]
        postponed = [h.left for h in squares if self._is_relaxed and h.op != "square"]
        for hypothesis in squares:
            if hypothesis.left not in postponed:
                self._make_square(hypothesis.left)
        saved_bindings = dict(unifier.bindings)
        postponed = list(filter(self._make_square, postponed))
        unifier.bindings = saved_bindings
        general_names = set(inference.shapes) - set(self._list_square_names())
        claim, collapsed_names = self._type_claim(self._claim) if self._claim else (None, [])
        claim_names = list_names(self._claim) if self._claim else []
        specializations = list(map(format_relation, size_equations)) + [
            f"{n} is square"
            for n in self._list_square_names()
            if n in general_names and n in claim_names
        ]
        collapsed_names += [
            node.label
            for node in postponed
            if not self._make_square(node)
            and node.label
            and None in self._context.shapes.get(node.label, (None,))
        ]
        if self._sample_name in self._sizes:
            for size in inference.sample_sizes:
                if any(map(is_inferred, unifier.resolve(size).names)):
                    unifier.unify(size, self._sizes[self._sample_name])
        for name in list(unifier.kinds):
            if unifier.is_undetermined(make_size(name)):
                unifier.unify(make_size(name), ONE)
        sources = {h.map_sides(inference.resolve_sizes): source for source, h in typed.items()}
        problem = Problem(claim and claim.map_sides(inference.resolve_sizes), tuple(sources))
        shapes = {name: inference.resolve_shape(s) for name, s in inference.shapes.items()}
        collapses = [f"{name} is {format_shape(shapes[name])}" for name in collapsed_names]
        return Reading(
            problem,
            sources,
            inference.ambiguities + self._find_loose_sizes(problem),
            collapses,
            specializations,
            shapes,
        )

    def _find_loose_sizes(self, problem: Problem) -> list[str]:
        """Letters such as k, in tr(P) = k, that may name a size which was only inferred."""
        sizes = (size for node in problem.walk() for size in node.shape)
        if self._claim is None or not any(is_inferred(n) for size in sizes for n in size.names):
            return []
        one_sided = set(list_names(self._claim.left)) ^ set(list_names(self._claim.right))
        symbols = {node.label for node in problem.list_nodes("symbol") if node.shape != SCALAR}
        return [
            f"{name} may be the size of a matrix whose shape is not declared"
            for name in sorted(one_sided - symbols)
            if name in SIZE_LETTERS
            and has_op(self._claim, "trace", "det", "norm")
            and (
                name not in self._sizes
                or not any(name in s.names for n in problem.list_nodes("symbol") for s in n.shape)
            )
        ]


def read_problem(
    claim: Relation | None, hypotheses: Sequence[Relation], context: Context
) -> Reading:
    """Type a problem. An undeclared lowercase symbol is a scalar or a column, if it can be."""
    try:
        return _Reader(claim, hypotheses, context, is_relaxed=False).read_problem()
    except IllShapedError as error:
        try:
            return _Reader(claim, hypotheses, context, is_relaxed=True).read_problem()
        except IllShapedError as relaxed_error:
            raise (
                error if error.is_declared == relaxed_error.is_declared else relaxed_error
            ) from None
