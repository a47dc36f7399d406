"""Whole derivations, as plain text for a terminal and as LaTeX for a page."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from proofs.notation import OPAQUE_OPS, Claim, Term, find_terms
from proofs.printing import Printer, latex, text
from proofs.tactics.derivation import Derivation, Fact, Proposition, Step

_PROPER_NAMES = (
    "Cauchy–Schwarz",
    "Courant–Fischer",
    "Davis–Kahan",
    "Eckart–Young",
    "Frobenius",
    "Gram",
    "Ostrowski",
    "SVD",
    "Weyl",
)


def _abbreviate_witnesses(claim: Claim, step: Step) -> Claim:
    """Replace an axiom's witnesses by the step's abbreviations: D for sign(Λ)."""
    names = {t.args[0]: t for t in find_terms("named", [step.claim]) if t.args[0].op in OPAQUE_OPS}
    names = {definition: name for definition, name in names.items() if definition.args}

    def abbreviate_term(term: Term) -> Term:
        if term.op == "named" or term in names:
            return names.get(term, term)
        return replace(term, args=tuple(map(abbreviate_term, term.args)))

    return Claim(claim.relation, abbreviate_term(claim.left), abbreviate_term(claim.right))


class Citation(NamedTuple):
    """One reason for a step: claims to quote, then a label, which may name a lemma."""

    claims: tuple[Claim, ...]
    label: str
    lemma: str = ""


def format_title(name: str) -> str:
    title = f" {name.replace('_', ' ')} "
    for proper_name in _PROPER_NAMES:
        title = title.replace(f" {proper_name.lower().replace('–', ' ')} ", f" {proper_name} ")
    return title.strip()


def _make_citation(fact: Fact, step: Step) -> Citation:
    match fact.kind:
        case "lemma":
            return Citation((), format_title(fact.name), fact.name)
        case "earlier":
            return Citation((), f"by ({fact.name})")
        case "square":
            return Citation((), "a squared norm is not negative")
        case "gram":
            return Citation((), "a Gram matrix is semidefinite")
    quoted = tuple(_abbreviate_witnesses(claim, step) for claim in fact.claims)
    return Citation(quoted, f" ({fact.name} axiom)" if fact.kind == "axiom" else "")


def list_citations(step: Step) -> list[Citation]:
    cited = [_make_citation(fact, step) for fact in step.reasons]
    return [*cited, Citation((), step.note or "algebra")] if step.note or not cited else cited


def _format_reason(step: Step, printer: Printer, template: str) -> str:
    return (template % ", ").join(
        ", ".join(map(printer, cited.claims)) + (template % cited.label if cited.label else "")
        for cited in list_citations(step)
    )


def reason_text(step: Step) -> str:
    return _format_reason(step, text, "%s")


def reason_latex(step: Step) -> str:
    return _format_reason(step, latex, r"\text{%s}")


def _generate_rows(derivation: Derivation, printer: Printer) -> Iterator[tuple[str, Step | None]]:
    """The first expression, then each relation with its step. A single step takes one row."""
    first = derivation.steps[0]
    if len(derivation.steps) == 1:
        yield printer(first.claim), first
        return
    yield printer(first.claim.left), None
    for step in derivation.steps:
        yield f"{printer.format_relation(step.claim)} {printer(step.claim.right)}", step


def derivation_latex(derivation: Derivation) -> str:
    """An `aligned` environment with one relation and one reason to a row."""
    rows = (
        f"& {row}" + (f" && {reason_latex(step)}" if step else "")
        for row, step in _generate_rows(derivation, latex)
    )
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def _format_derivation(derivation: Derivation) -> str:
    rows = list(_generate_rows(derivation, text))
    width = max(len(row) for row, step in rows if step)
    lines = (f"{row:{width}}   [{reason_text(step)}]" if step else row for row, step in rows)
    return f"({derivation.number})".ljust(5) + "\n     ".join(lines)


def proposition_text(proposition: Proposition) -> str:
    """The statement and the whole proof."""
    sections = {
        "Where": [text(claim) for claim in proposition.definitions],
        "If": [text(claim) for claim in proposition.hypotheses],
        "Then": [text(claim) for claim in proposition.statement],
        "Axioms": proposition.axioms,
        "Lemmas": proposition.lemmas,
    }
    header = [f"{title:8}" + "\n        ".join(items) for title, items in sections.items() if items]
    title = f"{proposition.name}\n{proposition.summary}".rstrip()
    return "\n\n".join(
        [title, "\n".join(header), *map(_format_derivation, proposition.derivations)]
    )
