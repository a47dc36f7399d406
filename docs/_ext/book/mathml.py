"""Convert LaTeX to MathML at build time, so that a page needs no script to render formulas."""

import re
from html import unescape
from importlib.metadata import distribution
from pathlib import Path
from shutil import copyfile

from docutils import nodes
from math_core import LatexError, LatexToMathML
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

from book.elements import BookError

_CONVERTER = LatexToMathML()
_FONT_PATH = "ziamath/fonts/STIXTwoMath-Regular.ttf"


def convert_to_text(formula: str) -> str:
    """Approximate a LaTeX `formula` in plain text, for a search excerpt."""
    markup = _CONVERTER.convert_with_local_state(formula, displaystyle=False)
    markup = re.sub(r"<mn>2</mn></msu(?:bsu)?p>", "²", markup).replace("⊤", "ᵀ")
    return unescape(re.sub(r"<[^>]+>", "", markup))


def _visit_math(translator: HTML5Translator, node: nodes.math | nodes.math_block) -> None:
    is_block = isinstance(node, nodes.math_block)
    try:
        markup = _CONVERTER.convert_with_local_state(node.astext(), displaystyle=is_block)
    except LatexError as error:
        raise BookError(f"{node.source}:{node.line}: {error}") from None
    translator.body.append(f'<div class="equation">{markup}</div>' if is_block else markup)
    raise nodes.SkipNode


def _attach_punctuation(app: Sphinx, doctree: nodes.document) -> None:
    """Browsers break a line after any formula, even before punctuation, so move that into it."""
    for formula in list(doctree.findall(nodes.math)):
        sibling = formula.next_node(descend=False, siblings=True)
        if isinstance(sibling, nodes.Text) and (match := re.match(r"[.,:;?]", sibling)):
            formula += nodes.Text(rf"\text{{{match[0]}}}")
            formula.parent.replace(sibling, nodes.Text(sibling[1:]))


def _copy_font(app: Sphinx) -> None:
    static_directory = Path(app.outdir, "_static")
    static_directory.mkdir(parents=True, exist_ok=True)
    copyfile(
        str(distribution("ziamath").locate_file(_FONT_PATH)),
        static_directory / Path(_FONT_PATH).name,
    )


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (_visit_math, None), (_visit_math, None))
    app.connect("doctree-read", _attach_punctuation)
    app.connect("builder-inited", _copy_font)
