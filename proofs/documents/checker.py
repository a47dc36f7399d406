"""Walks through a document, keeps its scope up to date, and collects the verdicts."""

import re
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from proofs.claims.expressions import Relation, list_names, make_relation
from proofs.claims.formatting import format_relation
from proofs.documents.declarations import apply_declarations, get_lifetime
from proofs.documents.doubts import ProseDoubts
from proofs.documents.files import read_parts
from proofs.documents.hypotheses import assume_relation
from proofs.documents.outcomes import judge_relation
from proofs.documents.prose import Annotation
from proofs.documents.report import CheckedStep, DocumentReport
from proofs.documents.scope import Lifetime, Scope
from proofs.documents.sentences import Heading, Sentence, scan_parts
from proofs.documents.statements import Role, Statement, parse_sentence
from proofs.documents.steps import Step, StepBuilder
from proofs.documents.verdicts import StepJudge

_SIGN_SOURCES = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
_TRANSPOSE = re.compile(r"\^\s*\{?\s*(T|\\top|\\intercal|\\math(sf|rm)\s*\{?T)")
_GENERALIZATION = re.compile(r"(?i)^(in general|otherwise|more generally|in the general case)")


class _Checker:
    def __init__(self, file: str, is_prime_transpose: bool) -> None:
        self._file, self._is_prime_transpose = file, is_prime_transpose
        self._judge, self._builder, self._doubts = StepJudge(Scope()), StepBuilder(), ProseDoubts()
        self._preamble: Scope | None = None  # The scope before the first problem.
        self._level = 0
        self._given_levels: list[int] = []  # Of the enclosing sections with a `given` comment.
        self._recent_doubts: set[str] = set()

    def enter_section(self, heading: Heading) -> None:
        self._level, self._builder = heading.level, StepBuilder()
        self._given_levels = [level for level in self._given_levels if level < heading.level]
        self._judge.scope.end_section()
        if heading.starts_problem:
            self._preamble = self._preamble or self._judge.scope
            self._judge, self._doubts = StepJudge(self._preamble.copy()), ProseDoubts()

    def _assume_described(self, relation: Relation, role: Role) -> None:
        """Assume a fact that is stated in words, unless it is a conclusion about a definition."""
        scope, names = self._judge.scope, list_names(relation)
        if any(fact.relation == relation for fact in scope.facts):
            return
        if relation.op.endswith("square"):
            scope.add_fact(relation, get_lifetime(role))
            return
        if role in (Role.ASSERTED, Role.CITED) and any(map(scope.get_definition, names)):
            outcome = judge_relation(relation, scope)
        else:
            is_definition = relation.left.op == "symbol" and relation.right.op == "product"
            outcome = assume_relation(relation, scope, get_lifetime(role), is_definition)
        if outcome.status not in ("proved", "tested", "assumed"):
            scope.doubts |= dict.fromkeys(names, f"{format_relation(relation)} was not assumed")

    def check_sentence(self, sentence: Sentence) -> Iterator[CheckedStep]:
        judge, scope = self._judge, self._judge.scope
        if sentence.starts_paragraph:
            scope.retire_facts(lambda fact: fact.lifetime == Lifetime.PARAGRAPH)
        if _GENERALIZATION.search(sentence.text):
            scope.retire_facts(lambda fact: fact.lifetime <= Lifetime.SECTION)
        if not sentence.text:
            return
        formulas = parse_sentence(sentence, scope.functions, self._is_prime_transpose)
        statements = [statement for statements in formulas for statement in statements]
        if sentence.is_given:
            yield from self._enter_given(sentence, statements)
        old_doubts = set(scope.doubts)
        descriptions = list(Annotation(sentence, formulas).generate_descriptions())
        facts = apply_declarations(formulas, descriptions, scope, sentence.is_given)
        for relation, role in facts:
            self._assume_described(relation, role)
        judge.is_strict, judge.is_given = bool(self._given_levels), sentence.is_given
        judge.text = sentence.text
        judge.doubt = self._doubts.find_doubt(sentence, statements, has_facts=bool(facts))
        new_doubts = set(scope.doubts) - old_doubts
        self._recent_doubts |= new_doubts
        steps = [step for statement in statements for step in self._builder.build_steps(statement)]
        # The hypotheses of a sentence come first, as in "... = ..., where H = ...".
        order = sorted(range(len(steps)), key=lambda i: steps[i].statement.role == Role.ASSERTED)
        results = {index: self._check_step(steps[index]) for index in order}
        yield from (results[index] for index in range(len(steps)))
        self._recent_doubts = new_doubts
        judge.has_premise &= bool(steps)

    def _enter_given(
        self, sentence: Sentence, statements: Sequence[Statement]
    ) -> Iterator[CheckedStep]:
        """A `given` comment removes doubts. One that is not understood is reported."""
        self._given_levels.append(self._level)
        self._doubts = ProseDoubts()
        for name in (name for s in statements for name in s.sides[0].list_names()):
            self._judge.scope.doubts.pop(name, None)
            self._judge.scope.explained_names.add(name)
        is_valid = all(s.is_supported() for s in statements) and statements and statements[-1].signs
        if not is_valid:
            formula = sentence.formulas[0]
            self._doubts.lasting = "a given comment was not understood"
            message = "a given comment holds relations and declarations, separated by commas"
            position = self._file, formula.line, formula.cell
            yield CheckedStep(
                *position, formula.source.strip()[:200], "", "unsupported", (), message
            )

    def _check_step(self, step: Step) -> CheckedStep:
        outcome = self._judge.judge_step(step)
        if outcome.status == "assumed" and step.sign == "=":
            # An equation right after words that were not understood is taken to restate them.
            for name in self._recent_doubts.intersection(step.left.list_names()):
                self._judge.scope.doubts.pop(name, None)
        left, right = step.left.tree, step.right.tree
        relation = make_relation(step.sign.strip(":"), left, right) if left and right else None
        return CheckedStep(
            file=self._file,
            line=step.line,
            cell=step.statement.formula.cell,
            latex=" ".join(
                [step.left.source, _SIGN_SOURCES.get(step.sign, step.sign), step.right.source]
            ),
            reading=format_relation(relation) if relation else "",
            status=outcome.status,
            assumptions=outcome.assumptions,
            message=outcome.message,
            is_declared=outcome.is_declared,
        )


def check_document(path: str | PathLike[str], *, strict: bool = False) -> DocumentReport:
    """Judge each step of the derivations in a Markdown, LaTeX or notebook file.

    Parameters
    ----------
    path : str or path-like
        A ``.md``, ``.tex`` or ``.ipynb`` file in UTF-8.
    strict : bool
        Whether the report fails unless every step is proved or declared.

    Returns
    -------
    DocumentReport

    Raises
    ------
    DocumentError
        If the file cannot be read.

    Examples
    --------
    ::

        def test_homework():
            report = check_document("homework.md")
            assert report.ok, str(report)
    """
    parts = read_parts(Path(path))
    # Where a document writes transposes with T, a prime is part of a name.
    checker = _Checker(str(path), not any(_TRANSPOSE.search(part.text) for part in parts))
    steps: list[CheckedStep] = []
    for item in scan_parts(parts):
        if isinstance(item, Heading):
            checker.enter_section(item)
        else:
            steps += checker.check_sentence(item)
    return DocumentReport(tuple(steps), strict)
