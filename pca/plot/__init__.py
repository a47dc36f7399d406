"""Plots of a fitted model.

Each function draws on `ax`, or on a new pyplot figure, and returns the axes. None calls ``show``.
"""

from pca.plot._images import components, reconstructions
from pca.plot._scatter import biplot, correlation_circle, outliers, scores
from pca.plot._shapes import faces, modes
from pca.plot._spectrum import errors, variance

__all__ = [
    "biplot",
    "components",
    "correlation_circle",
    "errors",
    "faces",
    "modes",
    "outliers",
    "reconstructions",
    "scores",
    "variance",
]
