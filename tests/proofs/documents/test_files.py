import json

import pytest

from proofs import DocumentError, check_document
from proofs.documents.files import MAX_TEXT_LENGTH

FALSE_CHAIN = "$a + 1 = 1 + a = a$"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("fence.md", f"```python\n{FALSE_CHAIN}\n```"),
        ("span.md", f"Type `{FALSE_CHAIN}` here."),
        ("comment.md", f"<!-- {FALSE_CHAIN} -->"),
        ("comment.tex", f"% {FALSE_CHAIN}"),
        ("verbatim.tex", f"\\begin{{verbatim}}{FALSE_CHAIN}\\end{{verbatim}}"),
        ("input.tex", r"\input{notes.md}"),
    ],
)
def test_check_document_code_and_comments_are_skipped(name, text, check_text):
    check_text(FALSE_CHAIN)
    assert check_text(text, name).steps == ()


@pytest.mark.parametrize(
    "text",
    [
        "\n$$\na + a\n= 2a\n$$",
        "\ufeff\r\n$$\r\na + a\r\n= 2a\r\n$$",
        "\n> $$\n> a + a\n> = 2a\n> $$",
        "\n```math\na + a\n= 2a\n```",
        "````{note}\n```{math}\na + a\n= 2a\n```\n````",
        "It costs $5 or so.\n\n\\[a + a\n= 2a\\]",
        "$\\newcommand{\\twice}[1]{#1 + #1}$\n\n\n{math}`\\twice{a} = 2a`",
    ],
)
def test_check_document_markdown_dialect_keeps_line(text, check_text):
    assert [(step.line, step.status) for step in check_text(text).steps] == [(4, "proved")]


def test_check_document_notebook_reports_cell(check_text):
    cells = [
        {"cell_type": "code", "source": [FALSE_CHAIN]},
        {"cell_type": "markdown", "source": "Let $Q$ be orthogonal."},
        {"cell_type": "markdown", "source": ["Then\n", "$Q^TQ = I$"]},
    ]
    (step,) = check_text(json.dumps({"cells": cells}), "notes.ipynb").steps
    assert (step.cell, step.line, step.status) == (3, 2, "proved")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("notes.pdf", b"", "expected the suffix"),
        ("notes.md", b"caf\xe9", "byte 3 is not UTF-8"),
        ("notes.md", b"x" * (MAX_TEXT_LENGTH + 1), "longer than"),
        ("notes.ipynb", b"{", "not a notebook"),
        ("notes.ipynb", b'{"cells": [1]}', "not a notebook"),
    ],
    ids=range(5),
)
def test_check_document_unreadable_file_raises(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DocumentError, match=message):
        check_document(tmp_path / name)
