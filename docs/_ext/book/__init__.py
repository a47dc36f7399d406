"""The Sphinx extension that checks the book's proofs and executes its code cells."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from book import cells, datasets, equations, graph, mathml, notebooks, search, theorems


def setup(app: Sphinx) -> ExtensionMetadata:
    for module in cells, datasets, equations, graph, mathml, notebooks, search, theorems:
        module.setup(app)
    # The cells share pyplot's global state.
    return {"parallel_read_safe": False}
