"""Python cells that are executed at build time. The cells of a page share one namespace.

`experiment` shows code and its output, or with `:raises:` the exception that it must raise.
`picture` shows the figures that its code draws. `computed` shows only its output, parsed as
Markdown. The role `value` shows an expression, with a format specification as in an f-string.
"""

from base64 import b64encode
from collections import defaultdict, deque
from contextlib import redirect_stdout
from html import escape
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from matplotlib import pyplot
from matplotlib.figure import Figure
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective, SphinxRole

from book.elements import (
    ComputedDirective,
    make_container,
    make_details,
    make_paragraph,
    make_raw_html,
)

STYLE_PATH = Path(__file__).with_name("figures.mplstyle")
_PIXELS_PER_INCH = 88


def _get_namespace(env: BuildEnvironment) -> dict[str, Any]:
    namespace: dict[str, Any] = env.current_document.setdefault("book_namespace", {})
    return namespace


def get_role_values(env: BuildEnvironment) -> defaultdict[str, deque[str]]:
    """The texts that the `value` role has shown on this page, in order, by expression."""
    return env.current_document.setdefault("book_role_values", defaultdict(deque))


class CellDirective(ComputedDirective):
    has_content = True

    def execute_code(self) -> str:
        """Execute the directive's content in the page's namespace, and return its stdout."""
        code = compile("\n".join(self.content), f"<cell at {self.get_location()}>", "exec")
        with redirect_stdout(StringIO()) as stdout:
            exec(code, _get_namespace(self.env))
        return stdout.getvalue().rstrip()

    def make_code_block(self) -> nodes.literal_block:
        code = "\n".join(self.content)
        return nodes.literal_block(code, code, language="python")


class ExperimentDirective(CellDirective):
    option_spec: ClassVar = {"raises": directives.unchanged_required}

    def build_nodes(self) -> list[nodes.Node]:
        exception_name = self.options.get("raises")
        output = self._capture_exception(exception_name) if exception_name else self.execute_code()
        experiment = make_container("experiment", self.make_code_block())
        if output:
            classes = ["output", "exception"] if exception_name else ["output"]
            experiment += nodes.literal_block(output, output, language="none", classes=classes)
        return [experiment]

    def _capture_exception(self, exception_name: str) -> str:
        try:
            self.execute_code()
        except Exception as error:
            if type(error).__name__ != exception_name:
                raise
            return f"{exception_name}: {error}"
        raise AssertionError(f"the cell did not raise {exception_name}")


class FigureDirective(CellDirective):
    """The figures of a cell. The argument is their alternative text."""

    required_arguments, final_argument_whitespace = 1, True
    option_spec: ClassVar = {"caption": directives.unchanged_required}

    def build_nodes(self) -> list[nodes.Node]:
        with pyplot.style.context(STYLE_PATH):
            try:
                self.execute_code()
                images = [self._embed_figure(pyplot.figure(n)) for n in pyplot.get_fignums()]
            finally:
                pyplot.close("all")
        if not images:
            raise ValueError("the cell created no figure")
        caption, messages = self.parse_inline(self.options["caption"], lineno=self.lineno)
        figure = make_container(
            "figure-cell",
            make_container("panels", *images),
            make_paragraph("caption", *caption),
            *make_details("Code", self.make_code_block()),
        )
        return [figure, *messages]

    def _embed_figure(self, figure: Figure) -> nodes.raw:
        figure.savefig(svg := BytesIO(), format="svg", metadata={"Date": None})
        url = f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"
        width = round(figure.get_figwidth() * _PIXELS_PER_INCH)
        return make_raw_html(f'<img alt="{escape(self.arguments[0])}" width="{width}" src="{url}">')


class MarkdownDirective(CellDirective):
    def build_nodes(self) -> list[nodes.Node]:
        return self.parse_text_to_nodes(self.execute_code())


class MistakeDirective(SphinxDirective):
    """An admonition with a common mistake and the evidence against it."""

    has_content, required_arguments, final_argument_whitespace = True, 1, True

    def run(self) -> list[nodes.Node]:
        title, messages = self.parse_inline(f"Mistake: {self.arguments[0]}", lineno=self.lineno)
        children = nodes.title("", "", *title), *self.parse_content_to_nodes()
        return [nodes.admonition("", *children, classes=["warning", "mistake"]), *messages]


class ValueRole(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        text = eval(f'f"""{{{self.text}}}"""', _get_namespace(self.env))
        get_role_values(self.env)[self.text].append(text)
        return [nodes.Text(text)], []


CELL_DIRECTIVES = {
    "experiment": ExperimentDirective,
    "picture": FigureDirective,
    "computed": MarkdownDirective,
}


def setup(app: Sphinx) -> None:
    pyplot.switch_backend("svg")
    for name, directive in CELL_DIRECTIVES.items():
        app.add_directive(name, directive)
    app.add_directive("slip", MistakeDirective)
    app.add_role("value", ValueRole())
