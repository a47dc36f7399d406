"""A scikit-learn estimator over :func:`pca.fit`: ``from pca.sklearn import PCA``."""

from dataclasses import replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pca._analysis.dimension import select_rank_by_evidence
from pca._analysis.transform import get_standardization
from pca._core.extras import import_extra
from pca._core.tolerances import EPSILON
from pca._core.types import Array
from pca._core.validation import as_finite, as_matrix, is_tensor
from pca._fit import fit
from pca._linalg.blocks import extract_scores
from pca._model import Model
from pca._moments import Moments
from pca._sources import frames
from pca._sources.dispatch import open_source

if not TYPE_CHECKING:
    import_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

__all__ = ["PCA"]

# pca finds NaN and infinity without a pass of its own, and converts one block at a time.
_CHECK_OPTIONS: dict[str, Any] = {"accept_sparse": ("csr", "csc"), "ensure_all_finite": False}


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Replaces ``sklearn.decomposition.PCA``, under the accuracy contract.

    The fitted attributes are scikit-learn's, and every method follows changes to them. ``model_``
    is the :class:`pca.Model` as it was fitted. The solver parameters are accepted and ignored.

    Parameters
    ----------
    n_components : int, float, "mle" or None
        A count, an explained variance ratio in (0, 1], Minka's estimate, or None for all.
    whiten : bool
        Give the scores variance 1, and null directions 0.

    Examples
    --------
    >>> pca.sklearn.PCA(1).fit([[3, 0], [-3, 0], [0, 1], [0, -1]]).transform([[2, 5]])
    array([[2.]])
    """

    def __init__(
        self,
        n_components: float | str | None = None,
        *,
        copy: bool = True,
        whiten: bool = False,
        svd_solver: str = "auto",
        tol: float = 0.0,
        iterated_power: int | str = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.n_components, self.copy, self.whiten = n_components, copy, whiten
        self.svd_solver, self.tol, self.iterated_power = svd_solver, tol, iterated_power
        self.n_oversamples, self.random_state = n_oversamples, random_state
        self.power_iteration_normalizer = power_iteration_normalizer

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit X, (n, d). A later ``partial_fit`` starts afresh, since no summary is kept."""
        criterion = self._get_criterion()
        self._set_model(fit(self._validate_input(X, reset=True), **criterion))
        self._moments: Moments | None = None
        return self

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add a batch, (n, d), of any n. The result is that of one fit on all batches so far."""
        criterion, previous = self._get_criterion(), getattr(self, "_moments", None)
        moments = Moments.of(self._validate_input(X, reset=previous is None))
        moments = previous + moments if previous else moments
        if moments.n_rows < criterion.get("k", 0) <= len(moments.mean):
            criterion = {}  # as many as there are, until enough rows have come
        if moments.n_rows > 1:
            self._set_model(fit(moments, **criterion))
        self._moments, self.n_samples_seen_ = moments, moments.n_rows
        return self

    def transform(self, X: Any) -> Any:
        """The scores, (n, k), of X, (n, d)."""
        return self._get_model(self.whiten).transform(self._validate_input(X), self.whiten)

    def inverse_transform(self, X: Any) -> Any:
        """The rows, (n, d), that have the scores X, (n, k)."""
        model = self._get_model(self.whiten)
        if type(X) is not np.ndarray and not is_tensor(X):
            X = check_array(X, ensure_min_features=0, **_CHECK_OPTIONS)
        return model.inverse_transform(X, self.whiten)

    def get_covariance(self) -> Array:
        """The covariance, (d, d), of probabilistic PCA, in the data's units even if whitening."""
        return _compose_matrix(*self._diagonalize_covariance(is_regularized=False))

    def get_precision(self) -> Array:
        """The inverse of :meth:`get_covariance`."""
        V, variances, noise = self._diagonalize_covariance()
        return _compose_matrix(V, 1 / variances, 1 / noise)

    def score_samples(self, X: Any) -> Array:
        """Each row's log-likelihood, (n,), under probabilistic PCA (Tipping and Bishop 1999)."""
        (V, variances, noise), source = (
            self._diagonalize_covariance(),
            open_source(self._validate_input(X)),
        )
        standardization, (k, d) = get_standardization(self._get_model(True), source), V.shape

        def compute_mahalanobis(block: Array, _: slice, out: Array) -> None:
            scores = extract_scores(Y := standardization.apply(block), V)
            out[:, 0] = scores**2 @ (1 / variances) + (k < d) * (Y**2).sum(axis=1) / noise

        distances: Array = source.map_blocks(compute_mahalanobis, 1)[:, 0]
        if not np.isfinite(distances).all():
            raise source.create_non_finite_error()
        return (  # type: ignore[no-any-return]
            -(distances + np.log(variances).sum() + (d - k) * np.log(noise) + d * np.log(2 * np.pi))
            / 2
        )

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood of the rows of X, (n, d)."""
        return float(self.score_samples(X).mean())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "components_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.transformer_tags.preserves_dtype = True, ["float64", "float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _get_criterion(self) -> dict[str, Any]:
        if (value := self.n_components) in (None, "mle"):
            return {}
        if isinstance(value, Integral):
            return {"k": value}
        if isinstance(value, Real) and 0 < float(value) <= 1:
            return {"variance": value}
        raise ValueError(f'n_components must be a count, in (0, 1], "mle" or None, not {value!r}.')

    def _validate_input(self, X: Any, reset: bool = False) -> Any:
        if np.ma.isMaskedArray(X) or is_tensor(X):
            X = as_matrix(X)  # scikit-learn would drop the mask, and reject the tensor
        if (
            type(X) is np.ndarray
            and X.dtype.kind == "f"
            and X.size
            and not reset
            and hasattr(self, "components_")
        ):
            if X.shape[1:] == self.components_.shape[1:] and not hasattr(self, "feature_names_in_"):
                return X  # nothing is left for scikit-learn's slower checks to find
        elif frames.is_frame(X):
            source, header = open_source(X), frames.get_eager_header(X)
            validate_data(self, header, reset=reset, skip_check_array=True)
            source.column_names = None  # scikit-learn has checked the names
            return source
        return validate_data(self, X, reset=reset, **_CHECK_OPTIONS)

    def _set_model(self, model: Model) -> None:
        if self.n_components == "mle":
            model = model.truncate(select_rank_by_evidence(model))
        self.model_, self.n_components_, self.n_samples_ = (
            model,
            model.n_components,
            model.n_samples,
        )
        self.components_, self.mean_ = model.components.copy(), model.mean.copy()
        self.singular_values_ = model.singular_values.copy()
        self.explained_variance_ = model.explained_variance.copy()
        self.explained_variance_ratio_ = model.explained_variance_ratio.copy()
        discarded_count = max(model.n_features - model.n_components, 1)
        self.noise_variance_ = model.squared_error() / (model.n_samples - 1) / discarded_count

    def _get_model(self, with_variances: bool) -> Model:
        """``model_``, or a model of the attributes if they were changed or assigned."""
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        model: Model | None = getattr(self, "model_", None)
        names = ["components", "mean", "explained_variance"][: 2 + bool(with_variances)]
        if model and all(np.array_equal(getattr(self, f"{n}_"), getattr(model, n)) for n in names):
            return model
        V = as_finite(self.components_, "components_").copy()
        mean = np.broadcast_to(as_finite(self.mean_, "mean_").ravel(), V.shape[1:]).copy()
        variances = (
            as_finite(self.explained_variance_, "explained_variance_")
            if with_variances
            else np.ones(len(V))
        )
        if variances.shape != V.shape[:1]:
            raise ValueError(f"explained_variance_ needs {len(V)} values, as components_ has.")
        zeros, norms = np.zeros(len(mean)), np.sqrt(variances @ V**2)
        # As if fitted on two rows, for which σ² is the variance.
        model = model or Model(
            V, zeros, mean, zeros + 1, 2, None, True, zeros, norms, zeros, zeros, EPSILON
        )
        remainder = np.where(mean == model.mean, model.mean_remainder, 0)
        sigma = np.sqrt(variances * (model.n_samples - 1))
        return replace(
            model, components=V, singular_values=sigma, mean=mean, mean_remainder=remainder
        )

    def _diagonalize_covariance(self, is_regularized: bool = True) -> tuple[Array, Array, float]:
        """Orthonormal directions, their variances, and the variance of all other directions."""
        model, noise = self._get_model(True), self.noise_variance_
        V, variances = model.components, np.maximum(model.explained_variance, noise)
        if model is not getattr(self, "model_", None):  # assigned rows need not be orthonormal
            _, values, V = np.linalg.svd(
                np.sqrt(variances - noise)[:, None] * V, full_matrices=False
            )
            variances = values**2 + noise
        # Raised to rounding error, so that data in an exact subspace still has a density.
        floor = is_regularized * max(model._rounding_rmse**2, 1e-300)
        variances = np.maximum(variances, floor)
        return V, variances, variances[-1] if len(V) == V.shape[1] else max(noise, floor)


def _compose_matrix(V: Array, eigenvalues: Array, other_eigenvalue: float) -> Array:
    return (V.T * (eigenvalues - other_eigenvalue)) @ V + other_eigenvalue * np.eye(V.shape[1])  # type: ignore[no-any-return]
