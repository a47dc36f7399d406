"""`pca report`: one analysis, rendered for the terminal, as JSON and as HTML."""

from pca._cli.command import main, program

__all__ = ["main", "program"]
