"""Rows that lie far out within the model's subspace (T²), or far from it (residual)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from pca._analysis.row_imputer import get_row_imputer
from pca._analysis.transform import get_standardization, open_rows
from pca._core.formatting import Table, Tabular
from pca._core.tolerances import get_contract
from pca._core.types import Array, Frozen, set_read_only
from pca._core.validation import check_number
from pca._decomposition import Decomposition
from pca._linalg.blocks import extract_scores
from pca._sources import frames

_MAX_PRINTED_ROWS = 10
_MATCH_TOLERANCE = 1e-4  # 5 times the error of a float32 fit's eigenvalues


def _reject_old_pickle() -> Array:
    raise ValueError("This pickle holds only blame. Call model.outliers(X) again.")


@dataclass(frozen=True, eq=False, repr=False)
class Outliers(Frozen, Tabular):
    """One entry for each of n rows. It prints as a table of the flagged rows."""

    t2: Array
    """Hotelling's T²: the squared length of the whitened scores, (n,)."""
    residual: Array
    """The squared distance from the subspace, in scaled units, (n,)."""
    flagged: Array
    """Whether either exceeds its control limit, (n,)."""
    t2_limit: float
    """From the beta distribution for the fitted rows, and from F for new ones."""
    residual_limit: float
    """Never below rounding error."""
    fitted: bool
    """Whether the limits are those for the rows that the model was fitted on."""
    _compute_blame: Callable[[], Array]
    _compute_t2_contributions: Callable[[], Array] = _reject_old_pickle
    _compute_residual_contributions: Callable[[], Array] = _reject_old_pickle
    _compute_cos2: Callable[[], Array] = _reject_old_pickle
    feature_names: tuple[str, ...] | None = None
    """The model's names, if it has any."""
    row_names: Any = None
    """The index of X, if it is a pandas or Dask frame or a Series."""

    @cached_property
    def t2_contributions(self) -> Array:
        """(n, d): each column's part of T². Like the next three, it reads X on first use."""
        return set_read_only(self._compute_t2_contributions())

    @cached_property
    def residual_contributions(self) -> Array:
        """(n, d): each column's part of the residual."""
        return set_read_only(self._compute_residual_contributions())

    @cached_property
    def blame(self) -> Array:
        """(n, d): each column's part of T² / limit + residual / limit."""
        return set_read_only(self._compute_blame())

    @cached_property
    def cos2(self) -> Array:
        """(n,): the fraction of a row's squared distance from the mean that the scores hold.

        It is the squared cosine of the row's angle to the subspace, and 1 at the mean itself.
        """
        return set_read_only(self._compute_cos2())

    def to_frame(
        self, values: Literal["t2_contributions", "residual_contributions", "blame"] | None = None
    ) -> Any:
        """A pandas frame with the index of X, and columns t2, residual, cos2 and flagged.

        Parameters
        ----------
        values : {"t2_contributions", "residual_contributions", "blame"}, optional
            Give this array instead, with a column for each feature.

        Examples
        --------
        >>> X = [[3, 0], [-3, 0], [0, 1], [0, -1]]
        >>> pca.fit(X, 1).outliers([3, 4]).to_frame()
            t2  residual  cos2  flagged
        0  1.5      16.0  0.36    False
        """
        if values is None:
            columns = {name: getattr(self, name) for name in ("t2", "residual", "cos2", "flagged")}
        elif values in ("t2_contributions", "residual_contributions", "blame"):
            array = getattr(self, values)
            names = self.feature_names or [f"x{index}" for index in range(array.shape[1])]
            columns = dict(zip(names, array.T, strict=True))
        else:
            raise ValueError(
                'values must be "t2_contributions", "residual_contributions" or "blame", '
                f"not {values!r}."
            )
        return frames.create_frame(columns, self.row_names)

    def __reduce__(self) -> tuple[Any, ...]:
        """A closure over X cannot be pickled, so each is replaced by its result."""
        return Outliers, tuple(
            value().view if callable(value) and value is not _reject_old_pickle else value
            for value in super().__reduce__()[1]
        )

    def _create_table(self) -> Table:
        rows = np.flatnonzero(self.flagged)
        title = (
            f"{len(rows)} of {len(self.flagged)} rows flagged "
            f"(limits: T² {self.t2_limit:.4g}, residual {self.residual_limit:.4g})"
        )
        names = range(len(self.flagged)) if self.row_names is None else self.row_names
        cells = [
            [str(names[i]), f"{self.t2[i]:.4g}", f"{self.residual[i]:.4g}"]
            for i in rows[:_MAX_PRINTED_ROWS]
        ]
        note = f"… and {len(rows) - len(cells)} more" * (len(rows) > len(cells))
        return Table(title, ["row", "T²", "residual"], cells, note)


def detect_outliers(model: Decomposition, X: Any, alpha: float, fitted: bool | None) -> Outliers:
    from pca._analysis import control_limits  # SciPy is slow to import

    if not isinstance(fitted, bool | np.bool_ | None):
        raise TypeError(f"fitted must be True, False or None, not {fitted!r}.")
    if not 0 < (alpha := check_number(alpha, "alpha")) < 1:
        raise ValueError(f"alpha is a fraction between 0 and 1, such as 0.01, not {alpha:g}.")
    source, factor, V = open_rows(model, X), model._scale_factor, model.components
    standardization, imputer = get_standardization(model, source, factor), get_row_imputer(model)
    deviations = np.where(model.null, np.inf, model.standard_deviations / factor)
    # A column that was constant has no standard deviation to be scaled by. Its rounding error
    # serves instead, so that the residual does not depend on the column's units.
    constants = np.flatnonzero((model.column_norms == 0) & model._is_standardized)
    means, epsilon = model.mean[constants], max(model.epsilon, get_contract(source.dtype).epsilon)

    def split_block(block: Array) -> tuple[Array, Array]:
        Y = standardization.apply(block := imputer.impute(block) if imputer else block)
        Y[:, constants] = 0
        whitened = extract_scores(Y, V) / deviations
        magnitudes = np.maximum(np.abs(values := block[:, constants]), np.abs(means))
        changes = (values - means) / np.where(magnitudes == 0, 1, magnitudes) / epsilon
        Y[:, constants] = np.where(np.abs(changes) <= 16, 0, changes / factor)  # 16 roundings
        return whitened, Y

    def compute_distances(block: Array, _: slice, out: Array) -> None:
        for column, part in enumerate(split_block(block)):
            out[:, column] = np.einsum("ij,ij->i", part, part)

    def compute_contributions(t2_divisor: float, residual_divisor: float, scale: float) -> Array:
        def map_block(block: Array, _: slice, out: Array) -> None:
            whitened, residuals = split_block(block)
            out[:] = (whitened @ V) ** 2 / t2_divisor + (residuals * scale) ** 2 / residual_divisor

        return np.asarray(source.map_blocks(map_block, model.n_features))

    def compute_cos2(block: Array, _: slice, out: Array) -> None:
        whitened, residuals = split_block(block)
        explained = whitened**2 @ (model.standard_deviations / factor) ** 2
        total = explained + np.einsum("ij,ij->i", residuals, residuals)
        out[:, 0] = np.divide(explained, total, out=np.ones(len(total)), where=total > 0)

    t2, residual = np.asarray(source.map_blocks(compute_distances, 2)).T
    if not np.isfinite(t2 + residual).all():
        raise source.create_non_finite_error()
    if fitted is None:  # the fitted rows' scores and residuals add up to what the model holds
        n, rounding = model.n_samples, control_limits.get_min_residual_limit(model)
        expected = np.count_nonzero(~model.null) * (n - 1), model._discarded_sums[-1]
        fitted = len(t2) == n and np.allclose(
            [t2.sum(), residual.sum()], expected, _MATCH_TOLERANCE, np.array([0, n * rounding])
        )
    t2_limit, residual_limit = control_limits.compute_control_limits(model, alpha, bool(fitted))
    flagged = (t2 > t2_limit) | (residual > residual_limit)
    with np.errstate(over="ignore"):
        residual = residual * factor * factor
    return Outliers(
        t2, residual, flagged, t2_limit, residual_limit * factor * factor, bool(fitted),
        partial(compute_contributions, t2_limit, residual_limit, 1),
        partial(compute_contributions, 1, np.inf, 0),
        partial(compute_contributions, np.inf, 1, factor),
        lambda: np.asarray(source.map_blocks(compute_cos2, 1))[:, 0],
        model.feature_names, frames.get_index(X),
    )  # fmt: skip


def rank_outliers(outliers: Outliers, count: int) -> Array:
    """The indices of the flagged rows that exceed a limit by the largest factor, worst first."""
    rows = np.flatnonzero(outliers.flagged)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = (
            outliers.t2[rows] / outliers.t2_limit,
            outliers.residual[rows] / outliers.residual_limit,
        )
    return rows[np.argsort(-np.fmax(*ratios), kind="stable")[:count]]  # type: ignore[no-any-return]
