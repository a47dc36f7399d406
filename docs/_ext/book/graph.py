"""The theorem dependency graph: a row per theorem, and an arc from each lemma to its dependent."""

from functools import cache

from docutils import nodes
from sphinx.application import Sphinx

from book.elements import ComputedDirective, make_container, make_paragraph, make_raw_html
from book.theorems import make_title_link
from proofs import THEOREMS

_ROW_HEIGHT, _SVG_WIDTH = 28, 130


@cache
def _find_transitive_lemmas(name: str) -> frozenset[str]:
    lemmas = THEOREMS[name].lemmas
    return frozenset(lemmas).union(*map(_find_transitive_lemmas, lemmas))


def _list_edges() -> list[tuple[int, int]]:
    """The transitive reduction, as pairs of row indices (lemma, dependent theorem)."""
    row_indices = {name: index for index, name in enumerate(THEOREMS)}
    return [
        (row_indices[lemma], row_indices[name])
        for name, theorem in THEOREMS.items()
        for lemma in theorem.lemmas
        if not any(lemma in _find_transitive_lemmas(other) for other in theorem.lemmas)
    ]


def _render_svg() -> str:
    edges, x = _list_edges(), _SVG_WIDTH - 6
    max_span = max(dependent - lemma for lemma, dependent in edges)
    shapes = []
    for lemma, dependent in edges:
        span = dependent - lemma
        x_radius, dy = (x - 2) * (span / max_span) ** 0.7, span * _ROW_HEIGHT
        arc = f"M{x} {(lemma + 0.5) * _ROW_HEIGHT}a{x_radius:.1f} {dy / 2} 0 0 0 0 {dy}"
        shapes.append(f'<path d="{arc}" data-lemma="{lemma}" data-dependent="{dependent}"/>')
    for index in range(len(THEOREMS)):
        shapes.append(f'<circle cx="{x}" cy="{(index + 0.5) * _ROW_HEIGHT}" r="4"/>')
    height = _ROW_HEIGHT * len(THEOREMS)
    attributes = f'viewBox="0 0 {_SVG_WIDTH} {height}" width="{_SVG_WIDTH}" height="{height}"'
    return f'<svg {attributes} aria-hidden="true">{"".join(shapes)}</svg>'


class GraphDirective(ComputedDirective):
    def build_nodes(self) -> list[nodes.Node]:
        rows = make_container("rows")
        for name in THEOREMS:
            row = make_paragraph("", make_title_link("theorem", name))
            rows += self.register_target(row, "graph", name)
        return [make_container("graph", make_raw_html(_render_svg()), rows)]


def setup(app: Sphinx) -> None:
    app.add_directive("dependency-graph", GraphDirective)
