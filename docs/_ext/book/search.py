"""The search index: an entry per section, theorem, axiom, law and API object, each with an anchor.

`search.js` ranks the entries. They are written as a script, which browsers load under file://.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from docutils import nodes
from sphinx.addnodes import desc
from sphinx.application import Sphinx

from book.mathml import convert_to_text

_EXCLUDED_NODES = nodes.raw, nodes.comment, nodes.math_block, nodes.literal_block


def _is_entry(node: nodes.Node) -> bool:
    if isinstance(node, nodes.container):
        return "card" in node["classes"]
    return isinstance(node, nodes.section | desc)


def _extract_text(node: nodes.Node) -> str:
    """The prose of `node`, without that of nested entries."""
    if isinstance(node, nodes.Text):
        return node.astext()
    if isinstance(node, nodes.math):
        return convert_to_text(node.astext())
    if _is_entry(node) or isinstance(node, _EXCLUDED_NODES):
        return ""
    separator = "" if isinstance(node, nodes.TextElement) else " "
    return separator.join(map(_extract_text, node.children))


def _find_code_blocks(node: nodes.Node) -> Iterator[str]:
    for child in node.children:
        if isinstance(child, nodes.literal_block):
            yield child.astext()
        elif not _is_entry(child):
            yield from _find_code_blocks(child)


def _describe_entry(node: nodes.Element) -> tuple[str, list[str], str, str]:
    """The kind, the anchors, the title and the text of an entry."""
    heading, *body = node.children
    if isinstance(node, desc):
        title = ".".join(filter(None, [heading.get("module"), heading.get("fullname")]))
        text = " ".join([*map(_extract_text, body), heading.astext()])
        return node["objtype"], heading["ids"], title, text
    if isinstance(node, nodes.section):
        # Code comes last, so that an excerpt shows prose where it can.
        text = " ".join([*map(_extract_text, body), *_find_code_blocks(node)])
        return "section", node["ids"], _extract_text(heading), text
    kind, _, title = heading.children
    return kind.astext().lower(), node["ids"], title.astext(), _extract_text(body[0])


def _generate_entries(app: Sphinx) -> Iterator[dict[str, str]]:
    for docname in sorted(app.env.found_docs):
        for node in app.env.get_doctree(docname).findall(_is_entry):
            kind, anchors, title, text = _describe_entry(node)
            if anchors:
                yield {
                    "url": f"{app.builder.get_target_uri(docname)}#{anchors[0]}",
                    "page": _extract_text(app.env.titles[docname]),
                    "kind": kind,
                    "title": title,
                    "text": " ".join(text.split()),
                }


def _write_entries(app: Sphinx, exception: Exception | None) -> None:
    if exception is None and app.builder.format == "html":
        script = f"const SEARCH_ENTRIES = {json.dumps(list(_generate_entries(app)))};\n"
        Path(app.outdir, "_static", "search-entries.js").write_text(script, "utf-8")


def setup(app: Sphinx) -> None:
    app.connect("build-finished", _write_entries)
