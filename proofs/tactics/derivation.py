"""Derivations with one expression, one relation and one reason per line."""

import inspect
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from proofs.kernel import (
    AXIOMS,
    SCALAR,
    Operand,
    Refused,
    Shape,
    ShapeError,
    Theorem,
    normalize_term,
    rules,
)
from proofs.notation import Claim, Size, Term, find_terms, norm2, number, zero
from proofs.printing import text
from proofs.tactics.equations import apply_to_sides
from proofs.tactics.inequalities import INEQUALITIES, weaken_theorem
from proofs.tactics.rewriting import justify_claim


@dataclass(frozen=True)
class Fact:
    """Proved claims that can be cited as a reason, and where they came from.

    `name` is that of the lemma or the axiom, or the number of the earlier derivation. `source` is
    the fact that this one was made from, if any. `error` says why that failed; the line that
    cites the fact raises it.
    """

    theorems: tuple[Theorem, ...]
    kind: Literal["hypothesis", "lemma", "axiom", "earlier", "square", "gram"]
    name: str = ""
    source: Fact | None = None
    error: str = ""

    @property
    def claims(self) -> tuple[Claim, ...]:
        """The claims that a citation of this fact displays."""
        return self.source.claims if self.source else tuple(t.claim for t in self.theorems)

    def __getitem__(self, index: int) -> Fact:
        source = self.source[index] if self.source else None
        return replace(self, theorems=(self.theorems[index],), source=source)

    def __iter__(self) -> Iterator[Fact]:
        return (self[index] for index in range(len(self.theorems)))

    def _map_theorems(self, action: str, rule: Callable[[Theorem], Theorem]) -> Fact:
        if self.error:
            return self
        try:
            return replace(self, theorems=tuple(map(rule, self.theorems)), source=self)
        except (Refused, ShapeError) as error:
            claims = ", ".join(text(theorem.claim) for theorem in self.theorems)
            return replace(self, error=f"cannot {action} {claims}: {error}")

    def within(self, function: Callable[[Term], Term]) -> Fact:
        """a = b gives f(a) = f(b). Needed only inside an inverse or another function."""
        return self._map_theorems("apply a function to", lambda t: apply_to_sides(function, t))

    def sandwiched(self, b: Term) -> Fact:
        """a ⪰ c, a ≻ c or a = c gives BaBᵀ ⪰ BcBᵀ."""
        return self._map_theorems("sandwich", lambda t: rules.sandwich(weaken_theorem(t), b))

    def traced(self) -> Fact:
        """a ⪰ c, a ≻ c or a = c gives tr a ≥ tr c."""
        return self._map_theorems("take the trace of", lambda t: rules.trace(weaken_theorem(t)))


def nonnegative(term: Term) -> Fact:
    """The squared norm of a term is not negative."""
    return Fact((rules.add(norm2(term) >= 0, rules.trace(rules.square(term))),), "square")


def semidefinite(term: Term) -> Fact:
    """XᵀX ⪰ 0, where X is `term`."""
    return Fact((rules.square(term),), "gram")


class Line(NamedTuple):
    relation: str
    term: Operand
    reasons: tuple[Fact | str, ...]


def eq(term: Operand, *reasons: Fact | str) -> Line:
    """= term. A string reason is an unchecked note: the step must then be an algebraic identity."""
    return Line("=", term, reasons)


def ge(term: Operand, *reasons: Fact | str) -> Line:
    """≥ term, or ⪰ for matrices."""
    return Line(">=", term, reasons)


def gt(term: Operand, *reasons: Fact | str) -> Line:
    """> term, or ≻ for matrices."""
    return Line(">", term, reasons)


def le(term: Operand, *reasons: Fact | str) -> Line:
    """≤ term, or ⪯ for matrices. The chain is recorded from its last expression, with ≥."""
    return Line("<=", term, reasons)


def lt(term: Operand, *reasons: Fact | str) -> Line:
    """< term, or ≺ for matrices. The chain is recorded from its last expression, with >."""
    return Line("<", term, reasons)


_CONVERSES = {"=": "=", "<=": ">=", "<": ">"}


def _convert_to_term(value: Operand, shape: Shape) -> Term:
    """A number as a term. 0 takes `shape`."""
    if isinstance(value, Term):
        return value
    return zero(*shape) if value == 0 else number(value)


@dataclass(frozen=True)
class Step:
    """One line. In a chain, the left of its claim is the right of the line before."""

    theorem: Theorem
    reasons: tuple[Fact, ...]
    note: str

    @property
    def claim(self) -> Claim:
        return self.theorem.claim


@dataclass(frozen=True)
class Derivation:
    """A chain of steps. It is part of the statement if `shown`, and otherwise intermediate."""

    number: int
    steps: tuple[Step, ...]
    theorem: Theorem
    shown: bool


def walk_premises(theorems: Iterable[Theorem], stop: Collection[Theorem] = ()) -> Iterator[Theorem]:
    """Yield the theorems and their premises, transitively. Those in `stop` are not expanded."""
    pending, visited = list(theorems), set()
    while pending:
        if (theorem := pending.pop()) not in visited:
            visited.add(theorem)
            yield theorem
            if theorem not in stop:
                pending += theorem.premises


def _require_claim(claim: object) -> None:
    if not isinstance(claim, Claim):
        raise TypeError(
            f"claim must be a Claim; got {claim!r}. Python evaluates 2 >= 1 and a == b itself: "
            "write number(2) >= 1 and equals(a, b)."
        )


class Proof:
    """A proof being written. Each line is checked as it is added."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.assumed: list[Claim] = []
        self.derivations: list[Derivation] = []
        self.cited: dict[Theorem, str] = {}
        self._known_theorems: list[Theorem] = []

    def assume(self, claim: Claim) -> Fact:
        """Declare a hypothesis. It joins the statement only if a conclusion depends on it."""
        _require_claim(claim)
        self.assumed.append(claim)
        self._known_theorems.append(rules.assume(claim))
        return Fact((self._known_theorems[-1],), "hypothesis")

    def use(self, lemma: Proposition, /, **values: Term) -> Fact:
        """A theorem, with terms for its variables. Its hypotheses must be known here."""
        self.cited |= dict.fromkeys(lemma.conclusions, lemma.name)
        return Fact(
            self._instantiate_theorems(lemma.name, lemma.conclusions, values), "lemma", lemma.name
        )

    def axiom(self, name: str, /, **values: Term) -> Fact:
        """An axiom, with terms for its variables. Its hypotheses must be known here."""
        if name not in AXIOMS:
            raise ValueError(f"there is no axiom {name!r}; choose from {', '.join(AXIOMS)}")
        return Fact(self._instantiate_theorems(name, rules.axiom(name), values), "axiom", name)

    def have(self, start: Operand, *lines: Line) -> Fact:
        """Derive an intermediate result: the first expression, related to the last."""
        return self._derive_chain(start, lines, shown=False)

    def show(self, start: Operand, *lines: Line) -> Fact:
        """Derive a part of the statement."""
        return self._derive_chain(start, lines, shown=True)

    def derive(self, claim: Claim, *reasons: Fact | str) -> Fact:
        """Derive an intermediate result in one line."""
        return self._derive_claim(claim, reasons, shown=False)

    def conclude(self, claim: Claim, *reasons: Fact | str) -> Fact:
        """Derive a part of the statement in one line."""
        return self._derive_claim(claim, reasons, shown=True)

    def _derive_claim(self, claim: Claim, reasons: tuple[Fact | str, ...], shown: bool) -> Fact:
        _require_claim(claim)
        step = self._check_step(1, claim.relation, claim.left, claim.right, reasons)
        return self._record_derivation((step,), step.theorem, shown)

    def _derive_chain(self, start: Operand, lines: tuple[Line, ...], shown: bool) -> Fact:
        if not lines:
            raise ValueError(f"{self.name}: a derivation needs a line after its first expression")
        values = [start, *(line.term for line in lines)]
        shape = next((value.shape for value in values if isinstance(value, Term)), SCALAR)
        terms = [_convert_to_term(value, shape) for value in values]
        is_ascending = any(line.relation in ("<=", "<") for line in lines)
        steps = []
        for line_number, (relation, _, reasons) in enumerate(lines, 1):
            left, right = terms[line_number - 1 : line_number + 1]
            if is_ascending:
                if relation not in _CONVERSES:
                    location = self._format_location(line_number)
                    raise Refused(f"{location}: a chain cannot mix ge or gt with le or lt")
                relation, left, right = _CONVERSES[relation], right, left
            steps.append(self._check_step(line_number, relation, left, right, reasons))
        if is_ascending:
            steps.reverse()
        relation = max((step.claim.relation for step in steps), key=["=", ">=", ">"].index)
        claim = Claim(relation, steps[0].claim.left, steps[-1].claim.right)
        theorem = rules.add(claim, *(step.theorem for step in steps))
        return self._record_derivation(tuple(steps), theorem, shown)

    def _format_location(self, line_number: int) -> str:
        return f"{self.name}, derivation {len(self.derivations) + 1}, line {line_number}"

    def _check_step(
        self,
        line_number: int,
        relation: str,
        left: Term,
        right: Term,
        reasons: tuple[Fact | str, ...],
    ) -> Step:
        facts = tuple(reason for reason in reasons if not isinstance(reason, str))
        note = ", ".join(reason for reason in reasons if isinstance(reason, str))
        location = self._format_location(line_number)
        for fact in facts:
            if fact.error:
                raise Refused(f"{location}: {fact.error}")
        try:
            claim = Claim(relation, left, right)
        except ShapeError as error:
            raise Refused(
                f"{location}: cannot compare {text(left)} with {text(right)}: {error}"
            ) from None
        try:
            theorem = justify_claim(claim, [theorem for fact in facts for theorem in fact.theorems])
        except (Refused, ShapeError) as error:
            raise Refused(f"{location}: {text(claim)} does not follow\n{error}") from None
        return Step(theorem, facts, note)

    def _record_derivation(self, steps: tuple[Step, ...], theorem: Theorem, shown: bool) -> Fact:
        number = len(self.derivations) + 1
        self.derivations.append(Derivation(number, steps, theorem, shown))
        self._known_theorems.append(theorem)
        return Fact((theorem,), "earlier", str(number))

    def _instantiate_theorems(
        self, name: str, theorems: tuple[Theorem, ...], values: dict[str, Term]
    ) -> tuple[Theorem, ...]:
        claims = [claim for theorem in theorems for claim in (theorem.claim, *theorem.hypotheses)]
        variables = {term.label: term for term in find_terms("variable", claims)}
        if unknown_names := values.keys() - variables.keys():
            raise ValueError(
                f"{name} has no variable {min(unknown_names)}, only {sorted(variables)}"
            )
        terms = {variables[label]: term for label, term in values.items()}
        sizes: dict[str, Size] = {
            old_size[0]: new_size
            for source, term in terms.items()
            for old_size, new_size in zip(source.shape, term.shape, strict=True)
            if len(old_size) == 1 and old_size != new_size
        }
        results = []
        for theorem in theorems:
            theorem = rules.instantiate(theorem, terms, sizes)
            for hypothesis in theorem.hypotheses:
                theorem = rules.discharge(theorem, self._prove_known(hypothesis, name))
            results.append(theorem)
        self._known_theorems += results
        return tuple(results)

    def _prove_known(self, claim: Claim, lemma_name: str) -> Theorem:
        """Prove a claim that follows in one step from one known claim, or from none."""
        relations = INEQUALITIES if claim.relation == ">=" else (claim.relation,)
        candidates = [t for t in self._known_theorems if t.claim.relation in relations]
        expected = normalize_term(claim.difference)
        candidates.sort(key=lambda theorem: normalize_term(theorem.claim.difference) != expected)
        for theorem in candidates:
            with suppress(Refused, ShapeError):
                return theorem if theorem.claim == claim else justify_claim(claim, [theorem])
        with suppress(Refused):
            return justify_claim(claim, [])
        raise Refused(f"{self.name}: {lemma_name} needs {text(claim)}, which is not known here")


@dataclass(frozen=True, eq=False)
class Proposition:
    """A named theorem. Its attributes derive from its proof, which is checked on first use."""

    name: str
    summary: str
    topic: str
    _write_proof: Callable[[Proof], None]

    @cached_property
    def _proof(self) -> Proof:
        proof = Proof(self.name)
        self._write_proof(proof)
        if not any(derivation.shown for derivation in proof.derivations):
            raise Refused(f"{self.name} shows nothing: call show or conclude in its proof")
        return proof

    @property
    def derivations(self) -> tuple[Derivation, ...]:
        return tuple(self._proof.derivations)

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for derivation in self.derivations for step in derivation.steps)

    @property
    def conclusions(self) -> tuple[Theorem, ...]:
        """The kernel's theorem for each claim of the statement."""
        return tuple(derivation.theorem for derivation in self.derivations if derivation.shown)

    @property
    def statement(self) -> tuple[Claim, ...]:
        return tuple(theorem.claim for theorem in self.conclusions)

    @property
    def hypotheses(self) -> tuple[Claim, ...]:
        required = {claim for theorem in self.conclusions for claim in theorem.hypotheses}
        declared = [claim for claim in dict.fromkeys(self._proof.assumed) if claim in required]
        return (*declared, *sorted(required.difference(declared), key=text))

    @property
    def claims(self) -> tuple[Claim, ...]:
        """The hypotheses, then the statement."""
        return self.hypotheses + self.statement

    @property
    def axioms(self) -> tuple[str, ...]:
        """The axioms that the statement depends on, through its lemmas too."""
        return tuple(sorted({name for theorem in self.conclusions for name in theorem.axioms}))

    @property
    def cited(self) -> dict[Theorem, str]:
        """The conclusions of other theorems that the proof mentions, with their names."""
        return dict(self._proof.cited)

    @property
    def lemmas(self) -> tuple[str, ...]:
        """The theorems that the proof uses directly."""
        cited = self.cited
        return tuple(
            sorted({cited[t] for t in walk_premises(self.conclusions, cited) if t in cited})
        )

    @property
    def definitions(self) -> tuple[Claim, ...]:
        """name = definition, for each abbreviation in the statement and then in the proof."""
        names = find_terms("named", [*self.claims, *(step.claim for step in self.steps)])
        return tuple(Claim("=", name, name.args[0]) for name in names)

    @property
    def variables(self) -> dict[str, Term]:
        return {term.label: term for term in find_terms("variable", self.claims)}


def theorem(write_proof: Callable[[Proof], None]) -> Proposition:
    """Turn a function that writes a proof into a theorem. Its docstring is the summary."""
    summary = " ".join((inspect.getdoc(write_proof) or "").split())
    return Proposition(
        write_proof.__name__, summary, write_proof.__module__.rpartition(".")[2], write_proof
    )
