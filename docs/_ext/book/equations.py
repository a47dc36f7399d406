"""Checks the hand-typed equations of each chapter. A refuted or ill-shaped one fails the build."""

from sphinx.application import Sphinx

from book.elements import BookError
from proofs import check_document


def _check_chapter(app: Sphinx, docname: str, source: list[str]) -> None:
    if docname.startswith("book/"):
        report = check_document(app.env.doc2path(docname))
        if report.failures:
            raise BookError("\n".join(map(str, report.failures)))


def setup(app: Sphinx) -> None:
    app.connect("source-read", _check_chapter)
