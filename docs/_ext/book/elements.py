"""Shared by the directives: docutils node factories, and a base class that tracks dependencies."""

from html import escape
from pathlib import Path

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.errors import SphinxError
from sphinx.util.docutils import SphinxDirective

import pca
import proofs

_PACKAGE_DIRECTORIES = [Path(file).parent for file in (pca.__file__, proofs.__file__, __file__)]
_SOURCE_FILES = [path for directory in _PACKAGE_DIRECTORIES for path in directory.rglob("*.py")]


class BookError(SphinxError):
    """Aborts the build, whether or not warnings are errors."""

    category = "Book build error"


class ComputedDirective(SphinxDirective):
    """A directive whose page is rebuilt when `pca`, `proofs` or this extension changes."""

    def run(self) -> list[nodes.Node]:
        for path in _SOURCE_FILES:
            self.env.note_dependency(path)
        try:
            return self.build_nodes()
        except Exception as error:
            raise BookError(f"{self.get_location()}: {type(error).__name__}: {error}") from error

    def build_nodes(self) -> list[nodes.Node]:
        raise NotImplementedError

    def register_target(self, node: nodes.Element, kind: str, name: str) -> nodes.Element:
        """Make `node` the target of `make_link(kind, name, ...)`, and return it."""
        node["names"].append(nodes.fully_normalize_name(f"{kind}-{name}"))
        self.state.document.note_explicit_target(node)
        return node


def make_link(kind: str, name: str, text: str) -> pending_xref:
    return pending_xref(
        "",
        nodes.inline("", text),
        refdomain="std",
        reftype="ref",
        reftarget=nodes.fully_normalize_name(f"{kind}-{name}"),
        refexplicit=True,
        refwarn=True,
    )


def make_raw_html(markup: str) -> nodes.raw:
    return nodes.raw("", markup, format="html")


def make_container(classes: str, *children: nodes.Node) -> nodes.container:
    return nodes.container("", *children, classes=classes.split())


def make_paragraph(classes: str, *children: nodes.Node | str) -> nodes.paragraph:
    inline_nodes = (nodes.Text(child) if isinstance(child, str) else child for child in children)
    return nodes.paragraph("", "", *inline_nodes, classes=classes.split())


def make_details(summary: str, *children: nodes.Node, is_open: bool = False) -> list[nodes.Node]:
    start_tags = f"<details{' open' * is_open}><summary>{escape(summary)}</summary>"
    return [make_raw_html(start_tags), *children, make_raw_html("</details>")]
