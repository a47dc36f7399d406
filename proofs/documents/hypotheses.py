"""Decides whether a step that does not follow is a definition or a hypothesis, and assumes it."""

import re
from dataclasses import replace
from itertools import combinations

from proofs.claims.expressions import (
    Expression,
    Relation,
    UnsupportedError,
    has_op,
    list_names,
    make_symbol,
)
from proofs.claims.formatting import format_expression
from proofs.claims.judge import PARTIAL_OPS, find_equal_sizes
from proofs.claims.problems import read_problem
from proofs.claims.shapes import IllShapedError
from proofs.claims.sizes import SCALAR
from proofs.documents.outcomes import EFFORT, Outcome, judge_relation
from proofs.documents.scope import MAX_FACT_COUNT, Fact, Lifetime, Scope
from proofs.documents.statements import Role
from proofs.documents.steps import Step

_SETTING_TO_ZERO = re.compile(r"(?i)\b(set|setting|equat\w+)\b.*\b(to|equal) (zero|0)")
_ESTIMATE = re.compile(r"\u0302|\^")  # A hat or a superscript, as in w^*.
_MONOMIAL = re.compile(r"−?[\d.]* ?([a-zα-ω][²³]?)?")
_REQUIRING = re.compile(
    r"(?i)\b(set|setting|solv\w+|requir\w+|want|must|need|conditions?|stationar\w+|critical"
    r"|characteristic|roots?|optimum|orthogonality|satisf\w+)\b"
)


def is_numeric_bound(relation: Relation) -> bool:
    """Whether a relation compares one symbol with a number, as λ > 0 does."""
    symbol, other = sorted((relation.left, relation.right), key=lambda side: side.op != "symbol")
    is_number = not has_op(other, "symbol", "matrix", "identity", "diag", "ones")
    return symbol.op == "symbol" and is_number


def _is_arithmetic(relation: Relation) -> bool:
    """As in n = d + 1, and unlike n = tr(I)."""
    ops = ("symbol", "number", "sum", "negate", "product", "divide")
    return all(node.op in ops for node in relation.walk())


def is_size_identity(relation: Relation, outcome: Outcome, scope: Scope) -> bool:
    """Whether a refuted step is false because of the sizes alone, so that it restricts no symbol.

    Either it has no other variable, or it holds if two declared sizes are equal and has a size or
    I as one side, as tr(H) = n and UUᵀ = I do.
    """
    instance = outcome.decision and outcome.decision.judgement.instance
    size_names = scope.list_size_names()
    if not instance or relation.op != "=":
        return False
    if size_names >= set(list_names(relation)):
        return bool(instance.sizes) and not _is_arithmetic(relation)
    sides = relation.left, relation.right
    if not any(s.op == "identity" or set() < set(list_names(s)) <= size_names for s in sides):
        return False
    symbols = [make_symbol(name) for name in instance.sizes if name.isalpha()]
    return any(
        judge_relation(relation, scope, extra=(Relation("=", *pair),)).is_accepted
        for pair in combinations(symbols[:4], 2)
    )


def _may_define_left(step: Step, relation: Relation, scope: Scope, is_strict: bool) -> bool:
    """Whether "symbol = value", with no word such as "let", gives the symbol a new value."""
    name, value_names = relation.left.label, set(list_names(relation.right))
    if name in scope.list_size_names() and not _is_arithmetic(relation):
        return False
    if not scope.get_definition(name):
        facts = (f for f in scope.facts if f.relation.op == "=" and not f.relation.get_definition())
        return not (is_strict and any(name in f.names and len(f.names) > 1 for f in facts))
    if is_strict:
        return not scope.used_names >= value_names
    has_new_name = not scope.list_ancestors(name) >= value_names
    return step.is_lone or has_new_name or not value_names or has_op(relation, "matrix")


def orient_definition(
    step: Step, relation: Relation, scope: Scope, is_strict: bool
) -> Relation | None:
    """The step as "symbol = value", if it defines a symbol."""
    left, right = relation.left, relation.right
    if relation.op != "=":
        return None
    is_explicit = step.sign != "=" or step.statement.role in (Role.DECLARED, Role.SUPPOSED)
    if left.op == "transpose" and is_explicit:
        left, right = left.args[0], right.T
    if not step.earlier and left.op == "symbol" and left.label not in list_names(right):
        definition = Relation("=", left, right)
        is_definition = is_explicit or _may_define_left(step, definition, scope, is_strict)
        return definition if is_definition else None
    if right.op != "symbol" or right.label in step.list_earlier_names() or not step.is_last:
        return None
    # A chain may end by naming its value, as in "... = ΣΣᵀ = Λ".
    known_names = scope.list_constrained_names() | scope.list_size_names()
    known_names |= scope.used_names if step.earlier else set()
    known_names |= scope.described_names if is_strict or not step.earlier else set()
    is_new = right.label not in known_names
    return Relation("=", right, left) if step.sign != "=" or is_new else None


def is_stated_hypothesis(step: Step, relation: Relation, text: str) -> bool:
    """Whether the words `text` or the form of a step show that it is a condition."""
    statement, ops = step.statement, {relation.left.op, relation.right.op}
    if not list_names(relation):
        return False
    has_only_atoms = all(s.tree and not s.tree.args for s in (*step.earlier, *statement.sides))
    if ops <= {"symbol", "number"} and (
        relation.op != "=" or (has_only_atoms and not step.is_lone)
    ):
        return True
    # In "let a = b = c", the step b = c is a computation. In "let UᵀU = UUᵀ = I", it is not.
    is_condition_chain = len(set(statement.lines)) == 1 and not statement.get_symbol()
    if statement.role in (Role.DECLARED, Role.SUPPOSED) and (step.is_lone or is_condition_chain):
        return True
    if relation.op != "=":
        return False
    if step.is_last and step.right.texts == ("0",):
        trees = (side.tree for side in (*step.earlier, step.left) if side.tree)
        return bool(_REQUIRING.search(text)) or any(has_op(tree, "gradient") for tree in trees)
    is_stationarity = _SETTING_TO_ZERO.search(text) and step.is_lone and statement.is_first
    return bool(is_stationarity) or (step.left.texts == ("0",) and not step.earlier)


def _is_collected(side: Expression) -> bool:
    """Whether `side` is a sum of distinct monomials in at most one symbol each."""
    monomials = []
    for term in side.args if side.op == "sum" else (side,):
        match = _MONOMIAL.fullmatch(format_expression(term))
        monomials.append(match and (match[1] or "1"))
    return bool(list_names(side)) and all(monomials) and len(set(monomials)) == len(monomials)


def is_unstated_hypothesis(step: Step, relation: Relation, outcome: Outcome) -> bool:
    """Whether a step may be assumed where no `given` comment applies."""
    if not list_names(relation) or has_op(relation, "gradient"):
        return False
    statement = step.statement
    if step.is_lone or (statement.role == Role.CITED and not statement.formula.is_display):
        return True
    # An equation to solve, such as x² − 1 = (x − 1)(x + 1) = 0.
    if outcome.decision is None:
        return False
    shapes = outcome.decision.reading.shapes
    is_scalar = all(shapes.get(name, SCALAR) == SCALAR for name in list_names(relation))
    is_first_link = all(side.tree and side.tree.op == "symbol" for side in step.earlier)
    if is_scalar and is_first_link and all(map(_is_collected, (relation.left, relation.right))):
        return True  # As in 3t + 1 = t + 5 = 7, where neither side is a rewriting of the other.
    has_constant_end = step.is_last and not step.right.list_names()
    return has_constant_end and (
        has_op(relation, "det") or (is_scalar and not has_op(relation, "summation"))
    )


def is_false_conclusion(step: Step, relation: Relation, outcome: Outcome, scope: Scope) -> bool:
    """Whether a lone equation after "hence" is about known symbols only, and generically false."""
    names, decision = set(list_names(relation)), outcome.decision
    if not (step.is_lone and step.statement.is_conclusion and relation.op == "="):
        return False
    if not (decision and decision.judgement.is_generic_failure):
        return False
    facts = [fact for fact in scope.facts if fact.relation.op == "=" and fact.names & names]
    if not facts or names - scope.list_size_names().union(*(fact.names for fact in facts)):
        return False
    if not list_names(relation.right):  # Xᵀe = 0 or v_1 = 1 is a choice, if the facts allow it.
        return assume_relation(relation, scope.copy(), Lifetime.SECTION, False).status != "assumed"
    last = facts[-1]
    # After a definition, an equation for β̂ or for undefined symbols alone may state optimality.
    if last.defines(last.relation.left.label):
        used_names = list_names(*scope.select_facts(names))
        free_names = {name for name in used_names if not scope.get_definition(name)}
        if names <= free_names or any(map(_ESTIMATE.search, free_names)):
            return False
    # A particular solution, such as x = 2 after x² = 4, implies the equation that it solves.
    others = replace(scope, facts=[fact for fact in scope.facts if fact != last])
    return not judge_relation(last.relation, others, extra=(relation,)).is_accepted


def assume_relation(
    relation: Relation,
    scope: Scope,
    lifetime: Lifetime,
    is_definition: bool,
    allows_zero: bool = False,
    allows_equal_sizes: bool = True,
) -> Outcome:
    """Add a fact, provided that it has an exact instance together with the facts in force.

    Without `allows_zero`, no matrix or vector in that instance is zero. Without
    `allows_equal_sizes`, the fact must not make two declared sizes equal.
    """
    saved_facts = scope.facts, scope.retired
    name, names = relation.left.label, frozenset(list_names(relation))

    def is_replaced(fact: Fact) -> bool:
        if fact.names == names and is_numeric_bound(relation) and is_numeric_bound(fact.relation):
            return "=" in (relation.op, fact.relation.op)
        return is_definition and fact.defines(name)

    scope.retire_facts(is_replaced)
    facts = scope.select_facts([], [relation])[-MAX_FACT_COUNT:]
    try:
        problem = read_problem(None, facts, scope.make_context()).problem
        # The definition of a new symbol by total operations extends any instance.
        is_new = is_definition and not any(name in fact.names for fact in scope.facts)
        is_total = problem.hypotheses and not has_op(problem.hypotheses[-1], *PARTIAL_OPS)
        is_symbol = name in {node.label for node in problem.list_nodes("symbol")}
        is_extension = is_new and is_symbol and is_total
        pairs = set() if is_extension else find_equal_sizes(problem, EFFORT, allows_zero)
        if pairs and is_new and is_symbol:
            pairs = set()  # The sizes were equal before, or only the search made them so.
        if pairs:  # Omit the sizes that the earlier facts make equal.
            previous = read_problem(None, facts[:-1], scope.make_context()).problem
            pairs -= find_equal_sizes(previous, EFFORT, allows_zero) or set()
        equations = " and ".join(map(" = ".join, sorted(pairs or ())))
        if pairs is None:
            reason = "no exact instance of it and the other assumptions was found"
        elif pairs and not allows_equal_sizes:
            reason = f"every instance found has {equations}"
        else:
            scope.add_fact(relation, lifetime)
            scope.doubts |= {n: f"the assumptions may imply {equations}" for p in pairs for n in p}
            return Outcome("assumed", f"; every instance found has {equations}" if pairs else "")
    except (IllShapedError, UnsupportedError) as error:
        reason = str(error)
    scope.facts, scope.retired = saved_facts
    return Outcome("unknown", f"not assumed: {reason}")
