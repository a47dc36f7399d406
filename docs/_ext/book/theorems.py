"""Theorems, axioms and laws, typeset from the objects that were checked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import starmap, zip_longest
from typing import ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import ReferenceRole

from book.elements import (
    BookError,
    ComputedDirective,
    make_container,
    make_details,
    make_link,
    make_paragraph,
)
from proofs import AXIOMS, THEOREMS, Claim, Derivation, Proposition, Step, latex, second_check
from proofs.kernel import SCALAR, Shape
from proofs.laws import LAWS
from proofs.notation import find_terms
from proofs.tactics.derivation import Fact
from proofs.tactics.display import Citation, format_title, list_citations

InlineNodes = list[nodes.Node]


def _get_theorem(name: str) -> Proposition:
    if name not in THEOREMS:
        raise BookError(f"there is no theorem {name!r}; `python -m proofs` lists them")
    return THEOREMS[name]


def make_title_link(kind: str, name: str) -> nodes.Node:
    return make_link(kind, name, format_title(name))


def _join_nodes(items: Iterable[InlineNodes], separator: str = ", ") -> InlineNodes:
    return [node for item in items for node in (nodes.Text(separator), *item)][1:]


def _typeset_latex(*fragments: str) -> InlineNodes:
    """Browsers do not break MathML, so split a long formula into `fragments`."""
    # After the empty group, a leading sign is spaced as a binary operator.
    sources = (rf"\displaystyle {{}} {fragment}" for fragment in fragments)
    return _join_nodes(([nodes.math(source, source)] for source in sources), "\N{ZERO WIDTH SPACE}")


def _format_right_side(claim: Claim) -> list[str]:
    first, *remaining = latex.format_summands(claim.right)
    return [f"{latex.format_relation(claim)} {first}", *remaining]


def _typeset_claim(claim: Claim) -> InlineNodes:
    if claim.relation in ("diagonal", "descending"):
        return _typeset_latex(*re.split(r"(?=\\text)", latex(claim)))
    return _typeset_latex(*latex.format_summands(claim.left), *_format_right_side(claim))


def _typeset_shapes(claims: Iterable[Claim]) -> Iterator[InlineNodes]:
    names: defaultdict[Shape, list[str]] = defaultdict(list)
    for term in sorted(find_terms("variable", claims), key=lambda term: term.label):
        names[term.shape].append(latex(term))
    for shape, symbols in names.items():
        sides = (f"({'+'.join(side)})" if len(side) > 1 else "".join(side) for side in shape)
        size = "" if shape == SCALAR else r" \times ".join(sides)
        yield _typeset_latex(rf"{', '.join(symbols)} \in \mathbb{{R}}^{{{size}}}")


def _make_fields(classes: str, **fields: Iterable[InlineNodes]) -> nodes.container:
    """A two-column grid with a row for each nonempty field: its name, then its items."""
    rows = make_container(f"fields {classes}")
    for name, items in fields.items():
        if cells := [make_paragraph("item", *item) for item in items]:
            rows += [make_paragraph("name", name), make_container(f"items {name.lower()}", *cells)]
    return rows


def _make_links(kind: str, names: Iterable[str]) -> list[InlineNodes]:
    links = _join_nodes([make_title_link(kind, name)] for name in names)
    return [links] if links else []


def _typeset_citation(citation: Citation, fact: Fact | None) -> InlineNodes:
    if citation.lemma:
        return [make_title_link("theorem", citation.lemma)]
    claims = _join_nodes(map(_typeset_claim, citation.claims))
    if fact and fact.kind == "axiom":
        link = make_link("axiom", fact.name, f"{fact.name} axiom")
        return [*claims, nodes.Text(" ("), link, nodes.Text(")")]
    return [*claims, nodes.Text(citation.label)]


def _make_reason(step: Step) -> InlineNodes:
    # There is a citation for each fact, and then possibly one for the step's note.
    return _join_nodes(starmap(_typeset_citation, zip_longest(list_citations(step), step.reasons)))


def _make_derivation(derivation: Derivation) -> nodes.container:
    def make_row(formula: InlineNodes, step: Step) -> nodes.container:
        return make_container(
            "step",
            make_paragraph("formula", *formula),
            make_paragraph("reason", *_make_reason(step)),
        )

    first = derivation.steps[0]
    if len(derivation.steps) > 1:
        rows: InlineNodes = [
            make_paragraph("formula", *_typeset_latex(*latex.format_summands(first.claim.left)))
        ]
        rows += [
            make_row(_typeset_latex(*_format_right_side(s.claim)), s) for s in derivation.steps
        ]
    else:
        rows = [make_row(_typeset_claim(first.claim), first)]
    return make_container(
        "derivation",
        make_paragraph("number", f"({derivation.number})"),
        make_container("steps", *rows),
    )


class TheoremDirective(ComputedDirective):
    """Check a theorem with the kernel and sympy, and show it. `:folded:` collapses its proof."""

    required_arguments = 1
    option_spec: ClassVar = {"folded": directives.flag}

    def build_nodes(self) -> list[nodes.Node]:
        theorem = _get_theorem(self.arguments[0])
        second_check(theorem)
        statement_terms = find_terms("named", theorem.claims)
        statement = _make_fields(
            "statement",
            For=_typeset_shapes(theorem.claims),
            With=(_typeset_claim(d) for d in theorem.definitions if d.left in statement_terms),
            If=map(_typeset_claim, theorem.hypotheses),
            Then=map(_typeset_claim, theorem.statement),
        )
        proof_definitions = _make_fields(
            "",
            Write=(_typeset_claim(d) for d in theorem.definitions if d.left not in statement_terms),
        )
        steps = map(_make_derivation, theorem.derivations)
        proof = make_details(
            "Proof", proof_definitions, *steps, is_open="folded" not in self.options
        )
        references = _make_fields(
            "references",
            Axioms=_make_links("axiom", theorem.axioms) or [[nodes.Text("none")]],
            Lemmas=_make_links("theorem", theorem.lemmas),
            Laws=_make_links("law", (n for n, law in LAWS.items() if theorem.name in law.theorems)),
            Graph=[[make_link("graph", theorem.name, "show in the dependency graph")]],
        )
        card = _make_card("theorem", theorem.name, theorem.summary, statement, *proof, references)
        return [self.register_target(card, "theorem", theorem.name)]


class AxiomsDirective(ComputedDirective):
    def build_nodes(self) -> list[nodes.Node]:
        cards: list[nodes.Node] = []
        for name, (summary, hypotheses, statement) in AXIOMS.items():
            fields = _make_fields(
                "statement",
                For=_typeset_shapes(hypotheses + statement),
                If=map(_typeset_claim, hypotheses),
                Then=map(_typeset_claim, statement),
            )
            cards.append(
                self.register_target(_make_card("axiom", name, summary, fields), "axiom", name)
            )
        return cards


class LawsDirective(ComputedDirective):
    def build_nodes(self) -> list[nodes.Node]:
        cards: list[nodes.Node] = []
        for name, law in LAWS.items():
            references = _make_fields("references", Tests=_make_links("theorem", law.theorems))
            cards.append(
                self.register_target(_make_card("law", name, law.summary, references), "law", name)
            )
        return cards


def _make_card(kind: str, name: str, summary: str, *body: nodes.Node) -> nodes.container:
    title = nodes.strong("", kind.capitalize()), " ", nodes.inline("", format_title(name))
    summary_nodes = (
        nodes.literal("", text) if i % 2 else text for i, text in enumerate(summary.split("`"))
    )
    return make_container(
        f"card {kind}",
        make_paragraph("title", *title),
        make_paragraph("summary", *summary_nodes),
        *body,
    )


class TheoremRole(ReferenceRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        text = self.title if self.has_explicit_title else format_title(self.target)
        return [make_link("theorem", _get_theorem(self.target).name, text)], []


def setup(app: Sphinx) -> None:
    app.add_directive("theorem", TheoremDirective)
    app.add_directive("axioms", AxiomsDirective)
    app.add_directive("laws", LawsDirective)
    app.add_role("theorem", TheoremRole())
