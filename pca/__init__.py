"""Principal component analysis that is right by default. Start with :func:`fit`."""

from importlib import import_module
from typing import TYPE_CHECKING

from pca._analysis.certificate import Certificate, Check
from pca._analysis.identities import rmse, squared_error, svd_from_eigh
from pca._analysis.loadings import Loadings
from pca._analysis.outliers import Outliers
from pca._analysis.parallel import RankEstimate
from pca._fit import fit
from pca._model import Model, load
from pca._moments import Moments
from pca._rank import estimate_rank

if TYPE_CHECKING:
    from pca._io.formats import read_table

__all__ = [
    "Certificate",
    "Check",
    "Loadings",
    "Model",
    "Moments",
    "Outliers",
    "RankEstimate",
    "estimate_rank",
    "fit",
    "load",
    "read_table",
    "rmse",
    "squared_error",
    "svd_from_eigh",
]


def _import_attribute(name: str) -> object:
    if name == "read_table":
        return import_module("pca._io.formats").read_table
    if name in ("coursework", "datasets", "plot", "sklearn"):
        return import_module(f"pca.{name}")
    raise AttributeError(f"module 'pca' has no attribute {name!r}")


if not TYPE_CHECKING:  # or type checkers would accept any misspelt name
    __getattr__ = _import_attribute
