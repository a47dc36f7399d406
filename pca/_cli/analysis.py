"""Computation of every number in a report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pca._analysis.certificate import Certificate
from pca._analysis.errors import measure_squared_errors
from pca._analysis.imputation import fit_with_imputation
from pca._analysis.outliers import Outliers
from pca._analysis.parallel import RankEstimate, compare_eigenvalues
from pca._cli.inputs import Columns, count_missing
from pca._core.rank import RankCriterion
from pca._fit import fit
from pca._io.dataset import Dataset
from pca._model import Model
from pca._rank import estimate_rank
from pca._sources.base import BlockSource
from pca._sources.dispatch import open_source

DEFAULT_VARIANCE_RATIOS = (0.8, 0.9, 0.95, 0.99)
_MAX_FULL_RANK = 64  # up to this rank, the variance plot shows every component
_MIN_AXIS_COUNT, _MAX_AXIS_COUNT = 5, 8  # the components that the page offers as axes
_MIN_IMAGE_SIDE = 8  # the side of the bundled digits


class Settings(NamedTuple):
    ks: Sequence[int]
    ratios: Sequence[float]
    scale: bool
    alpha: float
    show_images: bool

    @property
    def is_rank_estimated(self) -> bool:
        return not (self.ks or self.ratios)


@dataclass(frozen=True, eq=False)
class Analysis:
    title: str
    settings: Settings
    dataset: Dataset
    supplementary: Columns
    #: The data that was fitted: that of `dataset`, with missing values imputed.
    complete_data: NDArray[Any]
    imputed_count: int
    #: The run's one model. It imputes, scores, judges outliers, and is checked and saved.
    model: Model
    #: None if k was given and an estimate would need a further fit.
    estimate: RankEstimate | None
    #: The rows of the table of errors.
    ks: list[int]
    #: The model's components and those that follow, for that table and for the plots.
    full_model: Model
    #: The squared errors measured with 0, 1, … components, up to `model` and to `ks`.
    measured_errors: NDArray[np.float64]
    certificate: Certificate
    #: None if the model has no components.
    outliers: Outliers | None

    @property
    def is_table(self) -> bool:
        """Whether each feature is a quantity of its own, and not a pixel or a coordinate."""
        return not (self.dataset.image_shape or self.dataset.outline)

    @cached_property
    def plotted_model(self) -> Model:
        """The first components, but no null ones beyond the two that a plot needs."""
        count = min(max(self.model.n_components, _MIN_AXIS_COUNT), _MAX_AXIS_COUNT)
        count = min(count, max(self.full_model.rank, 2), self.full_model.n_components)
        return self.full_model.truncate(count)

    @cached_property
    def supplementary_correlations(self) -> Columns:
        """Of each supplementary column with the scores of `model` and of `plotted_model`."""
        if not self.supplementary:
            return {}
        model = max(self.model, self.plotted_model, key=lambda model: model.n_components)
        scores = model.transform(self.complete_data, whiten=True)
        return {name: _correlate(values, scores) for name, values in self.supplementary.items()}


def analyze(
    title: str,
    dataset: Dataset,
    supplementary: Columns,
    settings: Settings,
    report_step: Callable[[str], None],
) -> Analysis:
    X, scale, model, estimate = dataset.data, settings.scale, None, None
    if imputed_count := count_missing(X):
        report_step("Imputing missing values")
        estimate = estimate_rank(X, scale) if settings.is_rank_estimated else None
        model, X = _fit_incomplete(
            X, [max(estimate.k, 1)] if estimate else settings.ks, settings.ratios, scale
        )

    report_step("Fitting")
    ratios = DEFAULT_VARIANCE_RATIOS if settings.is_rank_estimated else settings.ratios
    min_count = max([*settings.ks, model.n_components if model else 0])
    full_model = _fit_model(X, min_count, ratios, scale)
    ks = sorted({*settings.ks, *(full_model.truncate(variance=r).n_components for r in ratios)})
    if model is None:
        estimate = compare_eigenvalues(full_model)
        if estimate.k == full_model.n_components < min(X.shape):  # only a lower bound
            estimate = estimate_rank(X, scale) if settings.is_rank_estimated else None
        k = max(estimate.k, 1) if estimate and settings.is_rank_estimated else ks[-1]
        full_model = fit(X, k, scale=scale) if k > full_model.n_components else full_model
        model = full_model.truncate(k)
    model, full_model = (
        replace(each, feature_names=dataset.feature_names) for each in (model, full_model)
    )

    report_step("Measuring errors")
    errors = measure_squared_errors(full_model.truncate(max(ks[-1], model.n_components)), X)
    report_step("Checking the fit")
    certificate = model.verify(X)
    report_step("Detecting outliers")
    outliers = (
        model.outliers(dataset.data, settings.alpha, fitted=True) if model.n_components else None
    )
    image_shape = _infer_image_shape(dataset) if settings.show_images else None
    return Analysis(
        title, settings, replace(dataset, image_shape=image_shape), supplementary, X,
        imputed_count, model, estimate, ks, full_model, errors, certificate, outliers,
    )  # fmt: skip


def _fit_model(X: NDArray[Any], min_count: int, ratios: Sequence[float], scale: bool) -> Model:
    """Fit enough components for `min_count`, for every ratio and for the plots."""
    max_rank = min(X.shape)
    min_count = max(min_count, max_rank if max_rank <= _MAX_FULL_RANK else _MIN_AXIS_COUNT)
    model = fit(X, variance=max(ratios), scale=scale) if ratios and min_count < max_rank else None
    return model if model and model.n_components >= min_count else fit(X, min_count, scale=scale)


def _fit_incomplete(
    X: NDArray[Any], ks: Sequence[int], ratios: Sequence[float], scale: bool
) -> tuple[Model, NDArray[Any]]:
    """Fit the largest request as `missing="impute"` does, and also return the imputed table.

    Only that table can be verified: `model.impute(X)` is one iteration further.
    """
    complete_data = X

    def fit_source(criterion: RankCriterion, source: BlockSource) -> Model:
        nonlocal complete_data
        complete_data = source.data
        return fit(source, criterion.k, variance=criterion.variance, scale=scale)

    def fit_criterion(criterion: RankCriterion) -> Model:
        return fit_with_imputation(open_source(X), criterion, None, fit_source)

    model = fit_criterion(RankCriterion(variance=max(ratios))) if ratios else None
    if model is None or model.n_components < max(ks, default=0):
        model = fit_criterion(RankCriterion(max(ks)))
    return model, complete_data


def _correlate(values: NDArray[Any], scores: NDArray[Any]) -> NDArray[Any]:
    """Correlate a column with each score, over the rows where it is observed. 0 if constant."""
    rows = ~np.isnan(values)
    if rows.sum() < 2:
        return np.zeros(scores.shape[1])
    columns = np.column_stack([values[rows], scores[rows]])
    columns -= columns[0].copy()  # so that a constant column is exactly 0
    columns /= np.where(columns.any(axis=0), np.abs(columns).max(axis=0), 1)
    columns -= columns.mean(axis=0)
    columns /= np.where(columns.any(axis=0), np.linalg.norm(columns, axis=0), 1)
    return np.asarray(np.clip(columns[:, 0] @ columns[:, 1:], -1, 1))


def _infer_image_shape(dataset: Dataset) -> tuple[int, int] | None:
    """Infer square images if the feature count is a square and the columns are only numbered."""
    if not isinstance(dataset.data, np.ndarray):  # sparse
        return None
    feature_count = dataset.data.shape[1]
    side = isqrt(feature_count)
    prefixes = {name.strip("0123456789") for name in dataset.feature_names or ()}
    is_square = side >= _MIN_IMAGE_SIDE and side**2 == feature_count and len(prefixes) < 2
    return dataset.image_shape or ((side, side) if is_square else None)
