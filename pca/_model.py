"""The fitted model: a decomposition, with the methods that apply it to data."""

from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal

from pca._analysis import certificate, loadings, outliers, transform
from pca._analysis.certificate import Certificate
from pca._analysis.loadings import Loadings
from pca._analysis.outliers import Outliers
from pca._archive import read_archive
from pca._decomposition import Decomposition


@dataclass(frozen=True, eq=False, repr=False)
class Model(Decomposition):
    """The result of :func:`pca.fit`: k components of d features.

    Its arrays are float64 and read-only. In every method, a frame's columns are matched by name
    and a frame gives a frame; a Dask collection gives a lazy one; float32 gives float32.
    One row, as a 1-D array or a Series, gives one row.
    """

    def transform(self, X: Any, whiten: bool = False) -> Any:
        """Project rows onto the components.

        Parameters
        ----------
        X : matrix of shape (n, d)
        whiten : bool
            Give the scores variance 1, and null components 0.

        Returns
        -------
        matrix of shape (n, k)

        Examples
        --------
        >>> pca.fit([[3, 0], [-3, 0], [0, 2], [0, -2]], 1).transform([[5, 1]])
        array([[5.]])
        """
        return transform.apply_to_rows(transform.compute_scores, self, X, whiten)

    def inverse_transform(self, Z: Any, whiten: bool = False) -> Any:
        """Map scores back to rows.

        Parameters
        ----------
        Z : matrix of shape (n, j)
            Scores on the first j ≤ k components.
        whiten : bool
            Whether the scores are whitened.

        Returns
        -------
        matrix of shape (n, d)

        Examples
        --------
        >>> pca.fit([[3, 0], [-3, 0], [0, 2], [0, -2]], 1).inverse_transform([[5]])
        array([[5., 0.]])
        """
        return transform.apply_to_rows(transform.invert_scores, self, Z, whiten)

    def reconstruct(self, X: Any) -> Any:
        """Replace each row by its nearest point in the model's subspace.

        Parameters
        ----------
        X : matrix of shape (n, d)

        Returns
        -------
        matrix of shape (n, d)

        Examples
        --------
        >>> pca.fit([[3, 0], [-3, 0], [0, 2], [0, -2]], 1).reconstruct([[5, 1]])
        array([[5., 0.]])
        """
        return transform.apply_to_rows(transform.reconstruct_rows, self, X)

    def impute(self, X: Any) -> Any:
        """Impute each missing value from the rest of its row.

        Parameters
        ----------
        X : matrix of shape (n, d)

        Returns
        -------
        matrix of shape (n, d)
            The observed values are unchanged.

        Examples
        --------
        >>> pca.fit([[1, 2], [2, 4], [3, 6]], 1).impute([[4, None]]).round(6)
        array([[4., 8.]])
        """
        return transform.apply_to_rows(transform.impute_rows, self, X)

    def loadings(self, rotation: Literal["varimax"] | None = None) -> Loadings:
        """How the features make up the components.

        Parameters
        ----------
        rotation : {"varimax"}, optional
            Rotate all k components so that each correlates with few features, with Kaiser
            normalisation as in R. They are sorted by variance and named RC1, RC2, …

        Examples
        --------
        >>> pca.fit([[3, 4], [6, 8], [0, 0]], 1).loadings()
        Loadings (weights)
               PC1
        x0  0.6000
        x1  0.8000
        """
        return loadings.compute_loadings(self, rotation)

    def outliers(self, X: Any, alpha: float = 0.01, *, fitted: bool | None = None) -> Outliers:
        """Compare each row's T² and residual with their control limits.

        Parameters
        ----------
        X : matrix of shape (n, d)
        alpha : float
            The significance level: the fraction of clean Gaussian rows that is flagged.
        fitted : bool, optional
            Whether the rows were fitted, which changes the limits. The whole fitted table is
            recognised; for a part of it, or after a fit with weights, pass True.

        Examples
        --------
        >>> X = np.random.default_rng(0).normal(size=(100, 2)) * [5, 1]
        >>> pca.fit(X, 1).outliers([[5, 0], [0, 5]]).flagged
        array([False,  True])
        """
        return outliers.detect_outliers(self, transform.as_rows(X), alpha, fitted)

    def verify(self, X: Any, weights: Any = None) -> Certificate:
        """Enclose the exact singular values of the data in intervals, and check this model.

        Parameters
        ----------
        X : matrix of shape (n, d)
        weights : array of shape (n,), optional
            The weights of the fit, if it had any.

        Returns
        -------
        Certificate

        Examples
        --------
        >>> X = np.random.default_rng(0).normal(size=(100, 3))
        >>> pca.fit(X, 2).verify(X).ok, pca.fit(X, 2).verify(2 * X).ok
        (True, False)
        """
        return certificate.compute_certificate(self, X, weights)


def load(path: str | PathLike[str]) -> Model:
    """Read a model that :meth:`Model.save` wrote. No code in the file is ever run.

    Parameters
    ----------
    path : str or path

    Examples
    --------
    >>> pca.fit([[3, 0], [-3, 0], [0, 2]], 1).save("model.npz")
    >>> pca.load("model.npz").n_components
    1
    """
    return Model(**read_archive(path))
