"""The fitted arrays, and what follows from them without the data."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from os import PathLike
from typing import Any, Self

import numpy as np

from pca._archive import write_archive
from pca._core.formatting import Table, Tabular, format_count, get_component_names
from pca._core.rank import RankCriterion, sum_discarded
from pca._core.tolerances import ABSOLUTE_TOLERANCE
from pca._core.types import Array, Frozen, set_read_only
from pca._core.validation import check_component_count
from pca._linalg.blocks import round_to_power_of_two

_MAX_PRINTED_COMPONENTS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition(Frozen, Tabular):
    """The field names are the keys of the saved format."""

    components: Array
    """Orthonormal rows, (k, d). Each one's first entry within 0.1% of its largest is positive."""
    singular_values: Array
    """σ of the centred, scaled data, largest first, (k,)."""
    mean: Array
    """The column means, (d,); zeros if the fit was uncentred."""
    scale: Array
    """What each column was divided by, (d,); ones if the fit was unscaled."""
    n_samples: float
    """The number of rows, or the sum of their weights."""
    feature_names: tuple[str, ...] | None
    """The column names, if the data had any."""
    centered: bool
    mean_remainder: Array  # the rounding error of the mean
    column_norms: Array  # of the centred, scaled data
    tail_values: Array  # the discarded σ, or a summary with the same sum of squares
    tail_counts: Array  # their multiplicities
    epsilon: float  # of the input type
    missing: str = "raise"
    # The variance of complete rows over that of the imputed rows that were fitted: for each
    # singular value, then for each tail value. Empty if nothing was imputed.
    variance_inflation: tuple[float, ...] = ()

    @property
    def n_components(self) -> int:
        """The number of components kept, k."""
        return len(self.components)

    @property
    def n_features(self) -> int:
        """The number of columns, d."""
        return len(self.mean)

    @cached_property
    def standard_deviations(self) -> Array:
        """Of the scores: σ / √(n − 1), (k,)."""
        return set_read_only(self.singular_values / np.sqrt(self.n_samples - 1))

    @cached_property
    def explained_variance(self) -> Array:
        """σ² / (n − 1), (k,). Near the ends of the float64 range it may overflow or underflow."""
        with np.errstate(over="ignore", under="ignore"):
            return set_read_only(self.standard_deviations**2)

    @cached_property
    def explained_variance_ratio(self) -> Array:
        """Each component's fraction of the total variance, (k,); zeros if there is none."""
        return set_read_only(self._eigenvalues / (self._discarded_sums[0] or 1))

    @property
    def total_variance(self) -> float:
        """The sum of the columns' variances, after scaling."""
        variance = float(self._discarded_sums[0]) / (self.n_samples - 1)
        return variance * self._scale_factor * self._scale_factor

    @cached_property
    def null(self) -> Array:
        """For each component, whether rounding error alone could explain its variance, (k,)."""
        # Capped, so that a column's error counts only where columns cancel one another.
        errors = self.components * np.minimum(self._storage_errors, self.column_norms / 2)
        threshold = ABSOLUTE_TOLERANCE * self.singular_values.max(initial=0)
        is_cancellation = self.singular_values <= threshold + np.hypot.reduce(errors, axis=1)
        is_rounded_constant = self.column_norms <= self._storage_errors / 2
        return set_read_only(is_cancellation | (self.components**2 @ is_rounded_constant > 0.99))

    @property
    def rank(self) -> int:
        """The number of components up to the last that is not null."""
        return int(np.flatnonzero(~self.null).max(initial=-1)) + 1

    def squared_error(self, k: int | None = None) -> float:
        """‖X − X̃‖² of the fitted data, which is Σ discarded σ².

        Parameters
        ----------
        k : int, optional
            The number of components. By default, all of this model's.

        Examples
        --------
        >>> round(pca.fit([[3, 0], [-3, 0], [0, 2], [0, -2]]).squared_error(1), 9)
        8.0
        """
        return (
            float(self._discarded_sums[self._check_k(k)]) * self._scale_factor * self._scale_factor
        )

    def rmse(self, k: int | None = None) -> float:
        """The error per row of the fitted data, √(‖X − X̃‖² / n).

        Parameters
        ----------
        k : int, optional
            The number of components. By default, all of this model's.

        Examples
        --------
        >>> round(pca.fit([[3, 0], [-3, 0], [0, 2], [0, -2]]).rmse(1), 4)
        1.4142
        """
        mean_square = self._discarded_sums[self._check_k(k)] / self.n_samples
        return float(np.sqrt(mean_square)) * self._scale_factor

    def truncate(
        self, k: int | None = None, *, variance: float | None = None, rmse: float | None = None
    ) -> Self:
        """A model with fewer components, without refitting.

        Parameters
        ----------
        k, variance, rmse : optional
            At most one, as in :func:`pca.fit`.

        Examples
        --------
        >>> pca.fit([[3, 0], [-3, 0], [0, 2], [0, -2]]).truncate(variance=0.6).n_components
        1
        """
        criterion, sums = RankCriterion.from_arguments(k, variance, rmse), self._discarded_sums
        if not criterion.is_count:
            limit = criterion.compute_max_discarded_sum(sums[0], self.n_samples, self._scale_factor)
            k = criterion.select_rank(self._eigenvalues, limit, sums[-1])
            if k > self.n_components and self.rmse() > self._rounding_rmse:
                target = f"rmse={rmse}" if variance is None else f"variance={variance}"
                raise ValueError(
                    f"{target} is beyond this model (k={self.n_components}, explained variance "
                    f"ratio {1 - sums[-1] / sums[0]:.6g}, RMSE {self.rmse():.6g}). "
                    f"Call pca.fit(X, {target})."
                )
            k = min(k, self.rank if criterion.is_lossless else self.n_components)
        k = self._check_k(k)
        return replace(
            self,
            components=self.components[:k],
            singular_values=self.singular_values[:k],
            tail_values=np.concatenate([self.singular_values[k:], self.tail_values]),
            tail_counts=np.concatenate([np.ones(self.n_components - k), self.tail_counts]),
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write a versioned ``.npz`` archive, atomically. :func:`pca.load` has an example.

        Parameters
        ----------
        path : str or path
            Used exactly as given: no suffix is added.
        """
        write_archive(path, {field.name: getattr(self, field.name) for field in fields(self)})

    @property
    def _column_names(self) -> Sequence[str]:
        return self.feature_names or [f"x{index}" for index in range(self.n_features)]

    @property
    def _is_standardized(self) -> bool:
        """Whether every column that varies has variance 1, as after ``scale=True``."""
        norms = self.column_norms[self.column_norms > 0]
        return np.allclose(norms, np.sqrt(self.n_samples - 1), rtol=1e-4, atol=0)

    @cached_property
    def _scale_factor(self) -> float:
        """A power of two in whose units no square overflows."""
        return float(round_to_power_of_two(self.column_norms.max()))

    @cached_property
    def _eigenvalues(self) -> Array:
        """σ², in units of ``_scale_factor``."""
        return (self.singular_values / self._scale_factor) ** 2  # type: ignore[no-any-return]

    @cached_property
    def _discarded_sums(self) -> Array:
        """The squared error for each k, in units of ``_scale_factor``."""
        tail_sum = float((self.tail_values / self._scale_factor) ** 2 @ self.tail_counts)
        return sum_discarded(self._eigenvalues, tail_sum)

    @cached_property
    def _storage_errors(self) -> Array:
        """The norm of the error that rounding each column to the input type may have caused."""
        offsets = self.epsilon * np.sqrt(self.n_samples) * self.mean / self.scale
        # A constant column's errors are removed with its mean.
        return np.hypot(self.epsilon * self.column_norms, offsets * (self.column_norms > 0))  # type: ignore[no-any-return]

    @cached_property
    def _rounding_rmse(self) -> float:
        """The RMSE of the residual that rounding error alone could explain."""
        # An error is at most its column's norm, and the components absorb a part of it.
        fractions = np.maximum(1 - (self.components**2).sum(axis=0), 0)
        errors = np.minimum(self._storage_errors, self.column_norms) * np.sqrt(fractions)
        norm = np.sqrt(self._discarded_sums[0]) * self._scale_factor
        return float(
            (ABSOLUTE_TOLERANCE * norm + np.hypot.reduce(errors)) / np.sqrt(self.n_samples)
        )

    @cached_property
    def _cache(self) -> dict[Any, Any]:
        """Prepared maps, so that transforming one row costs one product."""
        return {}

    def _check_k(self, k: int | None) -> int:
        count = self.n_components
        return count if k is None else check_component_count(k, count, "the count in this model")

    def _create_table(self) -> Table:
        k, ratios = self.n_components, self.explained_variance_ratio
        title = (
            f"PCA with {format_count(k, 'component')} of {self.n_samples:.12g} samples × "
            f"{self.n_features} features, keeping {ratios.sum():.2%} of the variance"
        )
        rows = [
            [
                name,
                f"{self.explained_variance[i]:.6g}",
                f"{ratios[i]:.2%}",
                f"{ratios[: i + 1].sum():.2%}",
            ]
            for i, name in enumerate(get_component_names(min(k, _MAX_PRINTED_COMPONENTS)))
        ]
        note = f"… and {k - len(rows)} more" if k > len(rows) else ""
        return Table(title, ["", "variance", "share", "cumulative"], rows, note)
