"""The interfaces of two university exercises, as adapters over the library.

As in the exercises, components here are **columns**.
"""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pca._analysis.identities import rmse, squared_error
from pca._core.rank import RankCriterion, sum_discarded
from pca._core.validation import as_finite
from pca._fit import fit
from pca._io.formats import read_dataset
from pca._linalg.blocks import extract_scores, round_to_power_of_two, sum_squares
from pca._linalg.orthogonal import extend_basis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = [
    "PCA",
    "face_shape_data",
    "get_principle_components",
    "plot_many_faces",
    "reconstruct_error",
    "reconstruction_error",
    "reconstruction_error_plot",
    "transform_from_latent_space",
    "transform_to_latent_space",
    "variance_proportion_plot",
]

type Array = NDArray[Any]


class PCA:
    """PCA that is fitted on construction.

    `Up` holds the components, (d, k), and `Xp` the scores, (n, k).

    Parameters
    ----------
    X : array_like of shape (n, d)
        The observations.
    n_components : int
        The number of components, k.

    Examples
    --------
    >>> from pca import coursework
    >>> X = [[0, 0], [2, 0], [4, 0]]
    >>> coursework.PCA(X, 1).get_reduced().shape
    (3, 1)
    """

    def __init__(self, X: ArrayLike, n_components: int) -> None:
        self.X = X
        self.n_components = n_components
        self.Up, self.Xp = self._do_pca()

    def _do_pca(self) -> tuple[Array, Array]:
        self._model = fit(self.X, self.n_components)
        return self._model.components.T.copy(), np.array(self._model.transform(self.X))

    def get_reduced(self) -> Array:
        """Return the scores, of shape (n, k)."""
        return self.Xp

    def reconstruction(self, Xp: ArrayLike) -> Array:
        """Map scores of shape (n, k) back to rows of shape (n, d), including the mean."""
        return transform_from_latent_space(Xp, self.Up, self._model.mean)


def reconstruct_error(A: ArrayLike, B: ArrayLike) -> float:
    """Return the squared Frobenius norm of A − B.

    Parameters
    ----------
    A, B : array_like
        Arrays of the same shape.

    Returns
    -------
    float

    Examples
    --------
    >>> from pca import coursework
    >>> coursework.reconstruct_error([[1, 2]], [[1, 4]])
    4.0
    """
    return squared_error(A, B)


def get_principle_components(X: ArrayLike) -> tuple[Array, Array, Array]:
    """Compute a complete orthonormal basis of principal components.

    Parameters
    ----------
    X : array_like of shape (n, d)
        The observations.

    Returns
    -------
    components : ndarray of shape (d, d)
        The components, as columns.
    eigenvalues : ndarray of shape (d,)
        The covariance eigenvalues, in descending order.
    mu : ndarray of shape (d,)
        The mean.

    Examples
    --------
    >>> from pca import coursework
    >>> X = [[0, 0], [2, 0], [4, 0]]
    >>> components, eigenvalues, mu = coursework.get_principle_components(X)
    >>> eigenvalues.round(6).tolist()
    [4.0, 0.0]
    """
    model = fit(X)
    feature_count = model.n_features
    eigenvalues = np.pad(model.explained_variance, (0, feature_count - model.n_components))
    return extend_basis(model.components, feature_count).T.copy(), eigenvalues, model.mean.copy()


def transform_to_latent_space(
    X: ArrayLike, principle_components: ArrayLike, mu: ArrayLike
) -> Array:
    """Project one or more rows onto the components.

    Parameters
    ----------
    X : array_like of shape (d,) or (n, d)
        The observations.
    principle_components : array_like of shape (d, k)
        The components, as columns.
    mu : array_like of shape (d,)
        The mean.

    Returns
    -------
    ndarray of shape (k,) or (n, k)

    Examples
    --------
    >>> from pca import coursework
    >>> X = [[0, 0], [2, 0], [4, 0]]
    >>> components, eigenvalues, mu = coursework.get_principle_components(X)
    >>> coursework.transform_to_latent_space([5, 0], components[:, :1], mu).round(6).tolist()
    [3.0]
    """
    basis, mean = _validate_basis(principle_components, mu)
    scores: Array = (_validate_rows(X, "X", basis.shape[0], "rows") - mean) @ basis
    return scores


def transform_from_latent_space(
    v: ArrayLike, principle_components: ArrayLike, mu: ArrayLike
) -> Array:
    """Reconstruct one or more rows from their scores.

    Parameters
    ----------
    v : array_like of shape (k,) or (n, k)
        The scores.
    principle_components : array_like of shape (d, k)
        The components, as columns.
    mu : array_like of shape (d,)
        The mean.

    Returns
    -------
    ndarray of shape (d,) or (n, d)

    Examples
    --------
    >>> from pca import coursework
    >>> X = [[0, 0], [2, 0], [4, 0]]
    >>> components, eigenvalues, mu = coursework.get_principle_components(X)
    >>> coursework.transform_from_latent_space([3], components[:, :1], mu).round(6).tolist()
    [5.0, 0.0]
    """
    basis, mean = _validate_basis(principle_components, mu)
    rows: Array = _validate_rows(v, "v", basis.shape[1], "columns") @ basis.T + mean
    return rows


def reconstruction_error(X: ArrayLike, principal_components: ArrayLike, mu: ArrayLike) -> float:
    """Return the root mean square distance from a row to its reconstruction.

    Parameters
    ----------
    X : array_like of shape (d,) or (n, d)
        The observations.
    principal_components : array_like of shape (d, k)
        The components, as columns.
    mu : array_like of shape (d,)
        The mean.

    Returns
    -------
    float

    Examples
    --------
    >>> from pca import coursework
    >>> X = [[0, 0], [2, 0], [4, 0]]
    >>> components, eigenvalues, mu = coursework.get_principle_components(X)
    >>> round(coursework.reconstruction_error([5, 2], components[:, :1], mu), 6)
    2.0
    """
    basis, mean = _validate_basis(principal_components, mu)
    # Adding a large mean back would lose a small error to rounding.
    centered = _center_rows(X, basis, mean)
    return rmse(centered, centered @ basis @ basis.T)


def variance_proportion_plot(
    pc_values: ArrayLike, max: float = 1, *, ax: Axes | None = None
) -> Axes:
    """Draw the single and cumulative explained variance ratios.

    Parameters
    ----------
    pc_values : array_like of shape (d,)
        The eigenvalues, in descending order.
    max : float
        The plot ends with the component at which the cumulative ratio reaches this value.
    ax : Axes, optional
        The axes to draw on. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from pca import coursework
    >>> ax = coursework.variance_proportion_plot([7, 2, 1], max=0.9)
    """
    from pca.plot._spectrum import draw_variance_ratios

    if not 0 < max <= 1:
        raise ValueError(f"max must be an explained variance ratio in (0, 1], not {max}")
    values = as_finite(pc_values, "pc_values").ravel()
    if values.sum() <= 0:
        raise ValueError("pc_values must have a positive sum")
    ratios = values / values.sum()
    criterion = RankCriterion(variance=max)
    k = criterion.select_rank(ratios, criterion.compute_max_discarded_sum(1, 1, 1))
    return draw_variance_ratios(ratios[:k], ax)


def reconstruction_error_plot(
    X: ArrayLike, principal_components: ArrayLike, mu: ArrayLike, *, ax: Axes | None = None
) -> Axes:
    """Draw the `reconstruction_error` of the first k components at x = k, from k = 0.

    Parameters
    ----------
    X : array_like of shape (n, d)
        The observations.
    principal_components : array_like of shape (d, k)
        The components, as columns.
    mu : array_like of shape (d,)
        The mean.
    ax : Axes, optional
        The axes to draw on. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from pca import coursework
    >>> X = [[0, 0], [2, 0], [4, 0]]
    >>> components, eigenvalues, mu = coursework.get_principle_components(X)
    >>> ax = coursework.reconstruction_error_plot(X, components, mu)
    """
    from pca.plot._spectrum import draw_measured_errors

    basis, mean = _validate_basis(principal_components, mu)
    return draw_measured_errors(
        _compute_rmse_curve(_center_rows(X, basis, mean), basis), "RMSE", ax
    )


def face_shape_data(path: str | PathLike[str]) -> tuple[Array, list[str]]:
    """Read the .asf files under a directory, sorted by name.

    Parameters
    ----------
    path : str or path-like
        The directory.

    Returns
    -------
    shapes : ndarray of shape (n, 2m)
        One row x0, y0, x1, y1, … per face, with its centroid subtracted.
    names : list of str
        The file name of each face's photo.

    Examples
    --------
    >>> from pca import coursework
    >>> shapes, names = coursework.face_shape_data("imm")  # doctest: +SKIP
    """
    if Path(path).is_file():
        raise ValueError(f"{path} is a file: pass the directory that contains the .asf files")
    faces = read_dataset(Path(path))
    return faces.data, list(map(str, np.asarray(faces.row_names)))


def plot_many_faces(shapes: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw the outlines of the faces, overlaid.

    Parameters
    ----------
    shapes : array_like of shape (n, 2m)
        One row x0, y0, x1, y1, … per face.
    ax : Axes, optional
        The axes to draw on. Default: a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from pca import coursework
    >>> ax = coursework.plot_many_faces([[0, 0, 2, 0, 1, 1], [0, 0, 3, 0, 1, 2]])
    """
    from pca.plot import faces

    return faces(shapes, ax=ax)


def _compute_rmse_curve(centered: Array, basis: Array) -> Array:
    """Return the RMSE for every k from one projection. The columns need not be orthonormal."""
    scale_factor = round_to_power_of_two(np.abs(centered).max())
    rows = centered / scale_factor
    scores = extract_scores(rows, basis.T)
    # Dropping column j adds its scores times itself to the residual.
    cross_products = (scores.T @ scores) * (basis.T @ basis)
    cross_terms = ((rows @ basis) * scores).sum(axis=0) + np.triu(cross_products, 1).sum(axis=1)
    measure_squared_errors = sum_discarded(
        cross_products.diagonal() + 2 * cross_terms, sum_squares(rows)
    )
    errors: Array = np.sqrt(np.maximum(measure_squared_errors, 0) / len(rows)) * scale_factor
    return errors


def _center_rows(X: ArrayLike, basis: Array, mean: Array) -> Array:
    centered: Array = np.atleast_2d(_validate_rows(X, "X", len(basis), "rows") - mean)
    if not len(centered):
        raise ValueError("X has no rows")
    return centered


def _validate_basis(components: ArrayLike, mu: ArrayLike) -> tuple[Array, Array]:
    if np.ndim(components) != 2:
        raise ValueError("the components must be the columns of a matrix, as in components[:, :k]")
    basis = as_finite(components, "the components")
    return basis, _validate_rows(np.ravel(mu), "mu", len(basis), "rows")


def _validate_rows(values: ArrayLike, name: str, column_count: int, axis_name: str) -> Array:
    rows = as_finite(values, name)
    if rows.shape[-1:] != (column_count,):
        raise ValueError(
            f"{name} has shape {rows.shape}, but the components have {column_count} {axis_name}"
        )
    return rows
