"""Each chapter as a Jupyter notebook, converted from its source and linked under its title."""

import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

import nbformat
from docutils import nodes
from markdown_it import MarkdownIt
from matplotlib import rc_params_from_file
from mdit_py_plugins.colon_fence import colon_fence_plugin
from myst_parser.parsers.directives import parse_directive_text
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from book.cells import CELL_DIRECTIVES, STYLE_PATH, get_role_values
from book.elements import make_paragraph, make_raw_html
from proofs import THEOREMS, latex
from proofs.tactics.display import derivation_latex, format_title

_CHAPTER_PREFIX = "book/"
_PARSER = MarkdownIt().use(colon_fence_plugin)
_METADATA = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
_SETUP_CODE = """\
# Run the cells in order, in an environment where proven-pca is installed.
from contextlib import contextmanager, redirect_stdout
from io import StringIO

from IPython.display import Markdown, display
from matplotlib import pyplot as plt

plt.rcParams["figure.constrained_layout.use"] = True
plt.rcParams["axes.prop_cycle"] = plt.cycler(color={colors})

@contextmanager
def display_as_markdown():
    with redirect_stdout(StringIO()) as stdout:
        yield
    display(Markdown(stdout.getvalue()))"""
_CATCH_EXCEPTION_CODE = """\
try:  # This cell is expected to raise {name}.
{body}
except Exception as error:
    if type(error).__name__ != "{name}":
        raise
    print("{name}:", error)"""


def _format_theorem(name: str) -> str:
    theorem = THEOREMS[name]
    fields = {"With": theorem.definitions, "If": theorem.hypotheses, "Then": theorem.statement}
    paragraphs = [f"**Theorem** ({format_title(name)}). {theorem.summary}"]
    for label, claims in fields.items():
        if claims:
            paragraphs.append(f"*{label}* " + ", ".join(f"${latex(claim)}$" for claim in claims))
    paragraphs.append("<details><summary>Proof</summary>")
    paragraphs += [f"({d.number})\n\n$$\n{derivation_latex(d)}\n$$" for d in theorem.derivations]
    return "\n\n".join([*paragraphs, "</details>"])


def _pop_value(env: BuildEnvironment, expression: str) -> str:
    # MyST passes a role's content with each line break replaced by a space.
    return get_role_values(env)[expression.replace("\n", " ")].popleft()


def _convert_prose(text: str, env: BuildEnvironment) -> Iterator[NotebookNode]:
    """Replace the syntax that Jupyter lacks: roles, comments, labels and links into the site."""
    text = re.sub(r"\{value\}`([^`]+)`", lambda m: _pop_value(env, m[1]), text)
    text = re.sub(r"\{theorem\}`([^`]+?)\s*<\w+>`", r"\1", text)
    text = re.sub(r"\{theorem\}`(\w+)`", lambda m: f"*{format_title(m[1])}*", text)
    text = re.sub(r"\[([^][]+)\]\((?:[\w./-]+\.md|#)[^)]*\)", r"\1", text)
    text = re.sub(r"^(%.*|\([\w-]+\)=)$", "", text, flags=re.MULTILINE).strip()
    if text:
        yield new_markdown_cell(text)


def _convert_cell(
    name: str, argument: str, content: str, env: BuildEnvironment
) -> Iterator[NotebookNode]:
    parsed = parse_directive_text(CELL_DIRECTIVES[name], argument, content)
    code = "\n".join(parsed.body).strip()
    if "from book import" in code:
        yield new_markdown_cell("*The sliders are on this chapter's web page.*")
    elif name == "picture":
        yield new_code_cell(f"{code}\nplt.show()")
        yield from _convert_prose(parsed.options["caption"], env)
    elif name == "computed":
        yield new_code_cell(f"with display_as_markdown():\n{indent(code, '    ')}")
    elif exception_name := parsed.options.get("raises"):
        body = indent(code, "    ")
        yield new_code_cell(_CATCH_EXCEPTION_CODE.format(name=exception_name, body=body))
    else:
        yield new_code_cell(code)


def _convert_source(source: str, env: BuildEnvironment) -> Iterator[NotebookNode]:
    lines, prose_start = source.split("\n"), 0
    for token in _PARSER.parse(source):
        if not (token.map and (match := re.fullmatch(r"\{([\w-]+)\}\s*(.*)", token.info))):
            continue
        name, argument = match.groups()
        yield from _convert_prose("\n".join(lines[prose_start : token.map[0]]), env)
        prose_start = token.map[1]
        if name in CELL_DIRECTIVES:
            yield from _convert_cell(name, argument, token.content, env)
        elif name == "theorem":
            yield new_markdown_cell(_format_theorem(argument))
        else:
            title = f"Mistake: {argument}" if name == "slip" else argument or name.capitalize()
            yield from _convert_source(f"**{title}**\n\n{token.content}", env)


def _store_source(app: Sphinx, docname: str, source: list[str]) -> None:
    app.env.current_document["book_source"] = source[0]


def _write_notebook(app: Sphinx, doctree: nodes.document) -> None:
    docname = app.env.docname
    if not docname.startswith(_CHAPTER_PREFIX):
        return
    cells = list(_convert_source(app.env.current_document["book_source"], app.env))
    if all(cell.cell_type != "code" for cell in cells):  # Truncated for lack of its data set.
        return
    style = rc_params_from_file(STYLE_PATH, use_default_template=False)
    colors = style["axes.prop_cycle"].by_key()["color"]
    cells.insert(0, new_code_cell(_SETUP_CODE.format(colors=colors)))
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"  # nbformat's IDs are random.

    path = Path(app.outdir, f"{docname}.ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata=_METADATA), path)
    link = make_raw_html(f'<a href="{path.name}" download>Download this chapter as a notebook</a>')
    doctree.next_node(nodes.section).insert(1, make_paragraph("notebook-link", link))


def setup(app: Sphinx) -> None:
    # After `book.datasets` has truncated the source.
    app.connect("source-read", _store_source, priority=600)
    app.connect("doctree-read", _write_notebook)
