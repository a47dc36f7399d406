"""Reads a file as parts of text in which code is blanked out, so that line numbers are kept."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

MAX_FILE_SIZE = 50_000_000  # In bytes. A notebook also holds its figures.
MAX_TEXT_LENGTH = 500_000  # In characters: about 150 pages.

_LATEX_SUFFIXES = (".tex", ".latex")
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".myst", ".qmd", ".rmd", ".txt")
# MyST directives whose content is not prose. `slip` is a deliberate error in this project's book.
_OPAQUE_DIRECTIVES = re.compile(
    r"\{(code.*|literalinclude|eval-rst|raw|mermaid|slip|python|r\b.*)\}"
)
_LATEX_CODE = re.compile(
    r"\\begin\{(verbatim|lstlisting|minted|comment|tikzpicture)\}.*?(?:\\end\{\1\}|\Z)"
    r"|\\verb(\W)[^\n]{0,200}?\2|\\iffalse\b.*?(?:\\fi\b|\Z)|\\end\{document\}.*"
    r"|(?P<kept>\\[\\%]|(?i:%+[ \t]*given:)[^\n]*)|(?P<comment>%[^\n]*)",
    re.DOTALL,
)


class DocumentError(ValueError):
    """A file cannot be read as a document."""


class Part(NamedTuple):
    """A whole file, or one Markdown cell of a notebook. `cell` counts all cells from 1."""

    text: str
    is_latex: bool
    cell: int | None = None


def blank_text(text: str) -> str:
    """Filler of the same length and line count, which is neither prose nor a paragraph break."""
    return re.sub(r"[^\n]", "\0", text)


def _blank_markdown_code(text: str, depth: int = 0) -> str:
    lines = text.split("\n")
    # A line that holds only "=" is mathematics more often than it is a heading's underline.
    for token in MarkdownIt("commonmark").disable(["lheading", "inline"]).parse(text):
        start, end = token.map or (0, 0)
        if token.type == "blockquote_open":
            lines[start:end] = [re.sub(r"^[ >]*>", "", line) for line in lines[start:end]]
        elif token.type == "code_block" and not re.search(r"\$|\\[A-Za-z]", token.content):
            lines[start:end] = [""] * (end - start)
        elif token.type == "fence":
            language, _, title = token.info.strip().partition(" ")
            body = token.content.split("\n")[:-1]
            if language in ("math", "{math}"):
                body = [re.sub(r"^\s*:\w+:.*", "", line) or "\0" for line in body]
                content = ["$$" + title, *body, "$$"]
            elif language.startswith("{") and not _OPAQUE_DIRECTIVES.match(language) and depth < 5:
                content = ["", *_blank_markdown_code("\n".join(body), depth + 1).split("\n")]
            else:
                content = []
            lines[start:end] = (content + [""] * (end - start))[: end - start]
    text = "\n".join(lines)
    colon_fence = rf"(?ms)\A---\n.*?^---$|^(:{{3,}}){_OPAQUE_DIRECTIVES.pattern}.*?(?:^\1$|\Z)"
    return re.sub(colon_fence, lambda match: "\n" * match[0].count("\n"), text)


def _read_cells(text: str) -> list[tuple[int | None, str]]:
    cells = enumerate(json.loads(text)["cells"], 1)
    return [(i, "".join(cell["source"])) for i, cell in cells if cell["cell_type"] == "markdown"]


def read_parts(path: Path) -> list[Part]:
    """Raises `DocumentError` if the file is missing, too large, or not of a supported format."""
    suffix = path.suffix.lower()
    if suffix not in (*_MARKDOWN_SUFFIXES, *_LATEX_SUFFIXES, ".ipynb"):
        raise DocumentError(f"{path}: expected the suffix .md, .tex or .ipynb")
    try:
        if path.stat().st_size > MAX_FILE_SIZE:
            raise ValueError(f"the file is larger than {MAX_FILE_SIZE:,} bytes")
        text = path.read_text(encoding="utf-8-sig")
        if "\0" in text:
            raise ValueError("the file is not UTF-8 text")
        sources = _read_cells(text) if suffix == ".ipynb" else [(None, text)]
    except OSError as error:
        raise DocumentError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise DocumentError(
            f"{path}: byte {error.start} is not UTF-8; save the file as UTF-8"
        ) from None
    except json.JSONDecodeError, KeyError, TypeError, RecursionError:
        raise DocumentError(f"{path}: not a notebook in nbformat 4") from None
    except ValueError as error:
        raise DocumentError(f"{path}: {error}") from None
    if sum(len(source) for _, source in sources) > MAX_TEXT_LENGTH:
        raise DocumentError(f"{path}: the text is longer than {MAX_TEXT_LENGTH:,} characters")
    if suffix in _LATEX_SUFFIXES:
        return [Part(_LATEX_CODE.sub(lambda m: m["kept"] or blank_text(m[0]), text), True)]
    return [
        Part(_blank_markdown_code(re.sub(r"\r\n?", "\n", source)), False, cell)
        for cell, source in sources
    ]
