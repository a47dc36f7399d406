"""``pca.fit``: validate → source → solve → `Model`."""

from collections.abc import Iterable, Sequence, Set
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from pca._analysis.imputation import fit_with_imputation
from pca._core.memory import check_memory
from pca._core.rank import RankCriterion
from pca._core.tolerances import FLOAT64, Contract, get_contract
from pca._core.validation import check_component_count, check_sample_count, check_weights
from pca._linalg.orthogonal import extend_basis, normalize_signs
from pca._model import Model
from pca._moments import Moments
from pca._operators.problem import Problem
from pca._solvers.base import SolverResult, Task
from pca._solvers.dispatch import run_solvers
from pca._sources.array import ArraySource
from pca._sources.base import BlockSource
from pca._sources.batches import rebatch
from pca._sources.dispatch import open_input
from pca._stream import reduce_stream


def fit(
    X: Any,
    k: int | None = None,
    *,
    variance: float | None = None,
    rmse: float | None = None,
    center: bool = True,
    scale: bool = False,
    weights: Any = None,
    missing: Literal["raise", "impute"] = "raise",
    feature_names: Iterable[str] | None = None,
) -> Model:
    """Find the principal components of ``X``, whose rows are observations.

    Give at most one of ``k``, ``variance`` and ``rmse``. With none, all min(n, d) components
    are kept. The library chooses the solver, and every solver meets the accuracy contract.

    Parameters
    ----------
    X : matrix of shape (n, d)
        An array, memory map, tensor, data frame, SciPy sparse matrix, HDF5, Zarr or Dask array,
        an iterable of 2-D batches of rows (read once), or :class:`Moments`.
    k : int, optional
        The number of components.
    variance : float in (0, 1], optional
        Keep the fewest components that explain this fraction of the variance.
    rmse : float, optional
        Keep the fewest components whose error per row is at most this.
    center : bool
        Subtract each column's mean.
    scale : bool
        Divide each column by its standard deviation (uncentred: its root mean square), computed
        with n − 1. A column of zeros after centring is not divided.
    weights : array of shape (n,), optional
        How often each row was observed: finite, 0 or more, and adding up to more than 1.
    missing : {"raise", "impute"}
        ``"impute"`` imputes NaN, null and masked values by regularised iterative PCA. It needs
        ``k`` or ``variance``, and lies outside the accuracy contract.
    feature_names : sequence of d distinct str, optional
        Names for the columns of an input that has none, such as an array or a sparse matrix.

    Returns
    -------
    Model

    Examples
    --------
    >>> model = pca.fit([[3, 0], [-3, 0], [0, 1], [0, -1]], variance=0.8)
    >>> model.components, model.explained_variance_ratio.round(2)
    (array([[1., 0.]]), array([0.9]))
    """
    criterion = RankCriterion.from_arguments(k, variance, rmse)
    for name, flag in (("center", center), ("scale", scale)):
        if not isinstance(flag, bool | np.bool_):
            raise TypeError(f"{name} must be True or False, not {flag!r}.")
    center, scale = bool(center), bool(scale)
    if missing not in ("raise", "impute"):
        raise ValueError(f'missing must be "raise" or "impute", not {missing!r}.')

    data = X if isinstance(X, Moments) else open_input(X)
    if feature_names is not None and isinstance(data, BlockSource):
        data = copy(data)
        data.column_names = _check_feature_names(feature_names, data.column_names, data.shape[1])
    if missing == "impute":
        refit = partial(_fit_source, center, scale, weights)
        return fit_with_imputation(data, criterion, weights, refit)
    if isinstance(data, BlockSource):
        return _fit_source(center, scale, weights, criterion, data)
    if not isinstance(data, Moments):
        data = reduce_stream(rebatch(data, check_weights(weights), criterion.k), criterion.k, scale)
    elif weights is not None:
        raise ValueError("Moments no longer have rows to weight. Pass weights to Moments.of.")
    if feature_names is not None:
        names = _check_feature_names(feature_names, data.feature_names, len(data.mean))
        data = replace(data, feature_names=names)
    return _fit_moments(criterion, center, scale, data)


def create_task(problem: Problem, criterion: RankCriterion, contract: Contract) -> Task:
    """With "all components" as a count. Raises if k is impossible."""
    if criterion.is_count:
        # Integer weights act like repeated rows; fractional ones must not cost a row its component.
        n, d = max(problem.row_count, int(problem.n_samples)), problem.source.shape[1]
        k = min(n, d) if criterion.k is None else criterion.k
        check_component_count(k, min(n, d), f"the smaller of {n} samples and {d} features")
        criterion = RankCriterion(k)
    return Task(problem, criterion, contract)


def create_model(task: Task, result: SolverResult, **overrides: Any) -> Model:
    spectrum, statistics, problem, k = (
        result.spectrum,
        result.statistics,
        task.problem,
        task.criterion.k,
    )
    assert spectrum is not None
    assert statistics is not None
    values, components = spectrum.eigenvalues, np.ascontiguousarray(spectrum.vectors)
    width, factor, scale = task.shape[1], statistics.scale_factor, statistics.scale
    if k is not None and k > len(values):
        check_memory(3 * k * width, f"{k:,} components", "Give a smaller k.")
        values, components = np.pad(values, (0, k - len(values))), extend_basis(components, k)
    normalize_signs(components)
    if not factor * statistics.total**0.5 < np.inf:
        raise problem.source.create_non_finite_error()
    names: Sequence[str] | None = problem.source.column_names
    model = Model(
        components=components,
        singular_values=np.sqrt(values) * factor,
        mean=statistics.mean,
        scale=scale if problem.scale and scale is not None else np.ones(width),
        n_samples=int(problem.n_samples) if problem.n_samples % 1 == 0 else problem.n_samples,
        feature_names=None if names is None else tuple(names),
        centered=problem.center,
        mean_remainder=statistics.mean_remainder,
        column_norms=np.sqrt(statistics.sums_of_squares) * factor,
        tail_values=np.sqrt(spectrum.tail) * factor,
        tail_counts=spectrum.tail_counts,
        epsilon=task.contract.epsilon,
    )
    model = replace(model, **overrides) if overrides else model
    return model.truncate(model.rank) if task.criterion.is_lossless else model


def _check_feature_names(
    feature_names: Iterable[str], column_names: Sequence[str] | None, column_count: int
) -> tuple[str, ...]:
    if isinstance(feature_names, str | bytes | Set) or not isinstance(feature_names, Iterable):
        raise TypeError(f"feature_names must list the names in order, not be {feature_names!r}.")
    names = tuple(map(str, feature_names))
    if not len(names) == len(set(names)) == column_count:
        raise ValueError(
            f"feature_names needs {column_count} distinct names, one for each column of X, "
            f"but has {len(names)}, of which {len(set(names))} are distinct."
        )
    if column_names is not None and names != tuple(column_names):
        raise ValueError("X has column names that differ from feature_names. Rename them in X.")
    return names


def _fit_source(
    center: bool, scale: bool, weights: Any, criterion: RankCriterion, source: BlockSource
) -> Model:
    problem = Problem.from_source(source, check_weights(weights, source.shape[0]), center, scale)
    check_sample_count(problem.n_samples, weights is not None)
    task = create_task(problem, criterion, get_contract(source.dtype))
    return create_model(task, run_solvers(task))


def _fit_moments(criterion: RankCriterion, center: bool, scale: bool, moments: Moments) -> Model:
    """The factor has the data's scatter matrix, so it is fitted instead of the data."""
    factor, n_samples, row_count = moments.factor, moments.n_samples, moments.n_rows
    check_sample_count(n_samples, is_weighted=n_samples != row_count or not row_count)
    overrides: dict[str, Any] = {"centered": center, "epsilon": moments.epsilon}
    if center:
        overrides |= {"mean": moments.mean, "mean_remainder": moments.mean_remainder}
    else:
        factor = np.vstack([factor, np.sqrt(n_samples) * moments.mean])
    problem = Problem(
        ArraySource(factor, "X", moments.feature_names), None, n_samples, row_count, False, scale
    )
    task = create_task(problem, criterion, FLOAT64)
    task.problem = problem._replace(row_count=row_count - center)  # centring has cost a dimension
    return create_model(task, run_solvers(task), **overrides)
