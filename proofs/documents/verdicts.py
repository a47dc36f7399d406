"""The verdict on one step, and its effect on the scope."""

import re
from dataclasses import dataclass, field, replace

from proofs.claims.expressions import (
    Expression,
    Relation,
    UnsupportedError,
    has_op,
    list_names,
    make_relation,
)
from proofs.claims.formatting import format_relation
from proofs.documents.conditions import review_refutation
from proofs.documents.declarations import get_lifetime
from proofs.documents.doubts import find_step_doubt, list_doubtful_names, list_undefined_names
from proofs.documents.functions import expand_functions, read_function
from proofs.documents.hypotheses import (
    assume_relation,
    is_false_conclusion,
    is_numeric_bound,
    is_size_identity,
    is_stated_hypothesis,
    is_unstated_hypothesis,
    orient_definition,
)
from proofs.documents.outcomes import Outcome, judge_relation
from proofs.documents.scope import Lifetime, Scope
from proofs.documents.statements import Role
from proofs.documents.steps import Step

_GENERAL_RULE = re.compile(r"(?i)\b(rule|identity|fact|property|recall|general|any|all|formula)\b")
_OBJECTIVE = re.compile(r"(?i)minim|maxim|optim|least.squares")
_SPECIAL_SIZES = re.compile(r"(?i)\b(case|square|full|complete|basis|all the)\b")
_EXAMPLE = re.compile(r"(?i)\be\.g\.|for (example|instance)|\ball vectors\b")
_INDEX_RANGE = re.compile(r"(?<![_{\w])[ijk]\s*(=|>|<|\\[lg]e|\\ne)")


def _is_update(relation: Relation) -> bool:
    """As in w = w − η∇L."""
    left, right = relation.left, relation.right
    return relation.op == "=" and left.op == "symbol" and right.op == "sum" and left in right.args


def _is_factorization(value: Expression | None) -> bool:
    ops = {node.op for node in value.walk()} if value else set()
    return {"product"} <= ops <= {"product", "symbol", "transpose"}


@dataclass
class StepJudge:
    """Judges the steps of one problem. The other fields describe the current sentence.

    `is_strict` holds under a `given` comment, and `is_given` within one. `doubt` is a condition in
    the prose that was not understood. With `has_premise`, the step before was accepted or assumed,
    and no sentence lies between.
    """

    scope: Scope
    is_strict: bool = False
    is_given: bool = False
    text: str = ""
    doubt: str = ""
    has_premise: bool = False
    _rejected_chains: list[set[Expression | None]] = field(default_factory=list)

    def judge_step(self, step: Step) -> Outcome:
        scope = self.scope
        if step.is_repetition and list_undefined_names(step, scope, self.is_strict):
            # New symbols make it another equation for the left side, such as a factorization.
            step = replace(step, left=step.earlier[0], earlier=())
        try:
            outcome = self._judge_parsed(step)
        except UnsupportedError as error:
            outcome = Outcome("unsupported", str(error))
        name = None if step.earlier else step.statement.get_symbol()
        if outcome.status == "unsupported":
            names = list_doubtful_names(step, scope)
            names += step.left.list_names() + step.right.list_names() if self.is_given else []
            source = f"{step.left.source} {step.sign} {step.right.source}"
            scope.doubts |= dict.fromkeys(names, f"{source[:60]} was not understood")
        elif outcome.status in ("refuted", "ill-shaped", "conditional"):
            trees = {side.tree for side in (*step.earlier, step.left, step.right)}
            self._rejected_chains = [*self._rejected_chains[-20:], trees]
            if name and not scope.get_definition(name):
                scope.doubts[name] = f"the equation for {name} was rejected"
        # An objective, or a gradient that was only computed, implies an unstated stationarity.
        trees = {side.tree for side in (*step.earlier, step.left)}
        is_gradient = any(tree and has_op(tree, "gradient") for tree in trees)
        self.has_premise = outcome.status == "assumed" or (outcome.is_accepted and not is_gradient)
        self.has_premise &= is_gradient or not _OBJECTIVE.search(self.text)
        scope.used_names.update(step.left.list_names(), step.right.list_names())
        return outcome

    def _judge_parsed(self, step: Step) -> Outcome:
        scope, left, right = self.scope, step.left.tree, step.right.tree
        may_define = step.sign in ("=", ":=") and not step.earlier
        if (
            left
            and left.op == "call"
            and may_define
            and (outcome := self._define_function(step, left))
        ):
            return outcome
        if left is None or right is None:
            raise UnsupportedError(step.left.error or step.right.error)
        sides = (expand_functions(side, scope) for side in (left, right))
        relation = make_relation(step.sign.strip(":"), *sides)
        first = step.earlier[0].tree if step.earlier else None
        neighbors = (first,) if first and not has_op(first, "call", "gradient") else ()
        outcome = judge_relation(relation, scope, neighbors)
        if outcome.status == "ill-shaped":
            outcome = self._judge_reused_vectors(relation) or outcome
        if outcome.is_accepted or outcome.status == "unsupported":
            return outcome
        if step.is_lone and _is_update(relation):
            return Outcome("unknown", "read as an assignment, not as an equation")
        role = step.statement.role
        is_open_goal = role == Role.GOAL and step.is_lone and not self.is_strict
        if role == Role.DENIED or (is_open_goal and outcome.status == "refuted"):
            return Outcome("unknown", "the text asks for this or denies it, so it is not assumed")
        if self.has_premise and is_false_conclusion(step, relation, outcome, scope):
            doubt = find_step_doubt(step, relation, scope, is_strict=True) or self.doubt
            if review_refutation(relation, outcome, scope, neighbors, doubt).status == "refuted":
                return outcome
        if result := self._try_assuming(step, relation, outcome):
            return result
        if outcome.status == "ill-shaped":
            # The left side of a later step was reported already, so prefer an error on the right.
            own = judge_relation(Relation("=", relation.right, relation.right), scope)
            is_own = step.earlier and own.status == "ill-shaped"
            return own if is_own else self._judge_general_rule(step, relation) or outcome
        doubt = find_step_doubt(step, relation, scope, self.is_strict) or self.doubt
        return review_refutation(relation, outcome, scope, neighbors, doubt)

    def _define_function(self, step: Step, call: Expression) -> Outcome | None:
        """Record f(x) = ..., unless it is a claim about a function that is already defined."""
        scope = self.scope
        previous = scope.functions.pop(call.label, None)
        body = step.right.tree and expand_functions(step.right.tree, scope)
        function = body and read_function(call, body)
        if (
            previous
            and step.sign == "="
            and step.statement.role not in (Role.DECLARED, Role.SUPPOSED)
        ):
            is_same_point = function and function.parameters == previous.parameters
            new_names = set(list_names(body) if body else ()) - set(list_names(previous.body))
            may_redefine = new_names - scope.list_constrained_names() or (
                step.is_lone and not self.is_strict
            )
            is_same_value = (
                body
                and is_same_point
                and judge_relation(Relation("=", previous.body, body), scope).is_accepted
            )
            if not (is_same_point and may_redefine) or is_same_value:
                scope.functions[call.label] = previous
                return None
        if not function:
            return None
        outcome = judge_relation(Relation("=", function.body, function.body), scope)
        if outcome.status in ("ill-shaped", "unsupported"):
            return outcome
        scope.functions[call.label] = function
        return Outcome("assumed", "a definition", is_declared=True)

    def _judge_reused_vectors(self, relation: Relation) -> Outcome | None:
        """An undeclared vector may be another one than in the facts of an earlier section."""
        scope = self.scope.copy()
        names = {name for name in list_names(relation) if name.islower()} - scope.shapes.keys()
        scope.retire_facts(
            lambda f: f.section_index < scope.section_index and bool(f.names & names)
        )
        if (
            scope.facts == self.scope.facts
            or (outcome := judge_relation(relation, scope)).status == "ill-shaped"
        ):
            return None
        if outcome.is_accepted:
            self.scope.facts, self.scope.retired = scope.facts, scope.retired
        return outcome

    def _judge_general_rule(self, step: Step, relation: Relation) -> Outcome | None:
        """A rule such as (AB)⁻¹ = B⁻¹A⁻¹ may reuse a letter that has a declared shape."""
        names = (
            set(list_names(relation))
            - self.scope.described_names
            - self.scope.list_constrained_names()
        )
        if step.is_lone and any(map(str.isupper, names)) and _GENERAL_RULE.search(self.text):
            outcome = judge_relation(relation, Scope())
            if outcome.is_accepted:
                return replace(
                    outcome, message="read as a general rule, without the declared shapes"
                )
        return None

    def _try_assuming(self, step: Step, relation: Relation, outcome: Outcome) -> Outcome | None:
        """The outcome of a step that is read as a definition or a hypothesis, if it is."""
        scope = self.scope
        definition = orient_definition(step, relation, scope, self.is_strict)
        if outcome.status == "ill-shaped":  # Only the replaced definition may conflict.
            is_replacement = definition and scope.get_definition(definition.left.label)
            result = (
                definition and is_replacement and self._assume(step, definition, "a definition")
            )
            return result if result and result.status == "assumed" else None
        is_declared = self.is_given or is_stated_hypothesis(step, relation, self.text)
        if not (definition or is_declared) and (
            self.is_strict
            or not (
                is_unstated_hypothesis(step, relation, outcome)
                or self._introduces_symbol(step, relation)
            )
        ):
            return None
        is_general = not (definition or is_declared or _SPECIAL_SIZES.search(self.text))
        if is_general and is_size_identity(relation, outcome, scope):
            return None
        sides = {step.left.tree, step.right.tree}
        if not self.is_given and any(sides <= chain for chain in self._rejected_chains):
            return Outcome("unknown", "it repeats a rejected step, so it is not assumed")
        if definition or is_declared:
            return self._assume(
                step, definition or relation, "a definition" if definition else "a hypothesis"
            )
        # An equation about explicit matrices restricts nothing: it is true or false.
        instance = outcome.decision and outcome.decision.judgement.instance
        facts = scope.select_facts([], [relation])
        if instance and not instance.values and any(has_op(f, "matrix", "diag") for f in facts):
            return None
        result = self._assume(step, relation, "")
        is_undecided = result.status == "assumed" and outcome.status != "refuted"
        return (
            replace(result, message="it was not shown to follow from what came before")
            if is_undecided
            else result
        )

    def _introduces_symbol(self, step: Step, relation: Relation) -> bool:
        """As in "... = Hy", which defines H implicitly."""
        is_plain = relation.op == "=" and not has_op(relation, "gradient", "summation")
        names = set(list_undefined_names(step, self.scope, self.is_strict))
        return is_plain and bool(names - self.scope.used_names - self.scope.described_names)

    def _choose_lifetime(self, step: Step, relation: Relation, is_declared: bool) -> Lifetime:
        """A value such as λ = 0, an example, or an equation for some indices is local."""
        role = step.statement.role
        if self.is_given:
            return Lifetime.PROBLEM
        if relation.op == "=" and is_numeric_bound(relation):
            return Lifetime.SECTION if role == Role.DECLARED else Lifetime.PARAGRAPH
        formula = step.statement.formula
        if _INDEX_RANGE.search(formula.source) or (
            _EXAMPLE.search(self.text) and not formula.is_display
        ):
            return Lifetime.PARAGRAPH
        return get_lifetime(role) if is_declared else Lifetime.SECTION

    def _assume(self, step: Step, relation: Relation, kind: str) -> Outcome:
        """`kind` is "a definition", "a hypothesis", or "" if the text does not declare it."""
        scope, is_definition = self.scope, kind == "a definition"
        lifetime = self._choose_lifetime(step, relation, bool(kind))
        # X = QR after X = ZΓ is a second factorization, if both can hold, not a new X.
        values = (relation.right, scope.get_definition(relation.left.label))
        is_factorization = step.statement.role == Role.ASSERTED and all(
            map(_is_factorization, values)
        )
        outcome = assume_relation(
            relation,
            scope,
            lifetime,
            is_definition and not (self.is_given or is_factorization),
            allows_zero=kind == "a hypothesis",
            allows_equal_sizes=bool(kind),
        )
        if is_definition and is_factorization and outcome.status != "assumed":
            outcome = assume_relation(relation, scope, lifetime, is_definition)
        if outcome.status == "assumed":
            if is_definition:
                scope.doubts.pop(relation.left.label, None)
                scope.functions.pop(relation.left.label, None)
            return Outcome(
                "assumed",
                (kind or "it does not follow from what came before") + outcome.message,
                is_declared=bool(kind),
            )
        if self.is_given:  # Later steps must not be judged as if it had not been stated.
            scope.add_fact(relation, lifetime)
            scope.unsatisfied.add(relation)
        elif lifetime > Lifetime.PARAGRAPH:
            names = [relation.left.label] if is_definition else list_names(relation)
            scope.doubts |= dict.fromkeys(
                names, f"{format_relation(relation)} could not be assumed"
            )
        return outcome
