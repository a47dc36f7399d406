"""Imputes the missing values in rows from a fitted model."""

import numpy as np

from pca._core.types import Array
from pca._decomposition import Decomposition
from pca._operators.standardization import Standardization


class RowImputer:
    """Gives each missing value what the row's own regularised reconstruction puts there.

    Each component is shrunk by the fraction of its variance that noise explains: Josse and Husson
    (2012), Handling missing values in exploratory multivariate data analysis methods. A column
    that is noisier than the average has less weight, or mixed units would turn noise into signal.
    """

    def __init__(self, model: Decomposition) -> None:
        m, M = sorted((model.n_samples - model.centered, model.n_features))
        # A full basis reproduces any guess. Its last component then measures the noise.
        k = max(min(model.rank, int(m) - 1), 0)
        noise = model._discarded_sums[k] * M / ((M - k) * (m - k))
        relative_noise = np.sqrt(_estimate_relative_noise(model, k))
        signal = (
            np.sqrt(np.maximum(model._eigenvalues[:k] - noise, 0))[:, None] * model.components[:k]
        )
        _, values, vectors = np.linalg.svd(signal / relative_noise, full_matrices=False)
        self.basis = (values / np.sqrt(values**2 + noise))[:, None] * vectors
        self.basis *= model.column_norms > 0  # or rounding would make a constant column vary
        self.mean, self.scale = model.mean, model.scale * model._scale_factor * relative_noise

    def impute(self, block: Array) -> Array:
        incomplete_rows = np.flatnonzero(np.isnan(block).any(axis=1))
        if not len(incomplete_rows):
            return block
        mask = np.isnan(rows := block[incomplete_rows])
        Y = Standardization(self.mean, scale=self.scale).apply(rows)
        Y[~np.isfinite(Y)] = 0
        row, column = np.divmod(indices := np.flatnonzero(mask), len(self.mean))
        result, values = block.astype(np.float64), self._solve(Y, mask).take(indices)
        result[incomplete_rows[row], column] = self.mean[column] + values * self.scale[column]
        return result

    def _solve(self, Y: Array, mask: Array) -> Array:
        """Solve x = P(y + x) in the missing entries by conjugate gradients, for all rows at once.

        A row takes at most one iteration per missing value, so most converge early.
        """

        def project_rows(rows: Array) -> Array:
            return (rows @ self.basis.T) @ self.basis * mask  # type: ignore[no-any-return]

        def dot_rows(a: Array, b: Array) -> Array:
            return np.einsum("ij,ij->i", a, b)[:, None]

        solution, residual, active = np.zeros(Y.shape), project_rows(Y), np.arange(len(Y))
        direction, squares, tolerance = (
            residual,
            dot_rows(residual, residual),
            1e-24 * dot_rows(Y, Y),
        )
        for _ in range(2 * len(self.basis) + 2):  # twice the count in exact arithmetic
            image = direction - project_rows(direction)
            curvature = dot_rows(direction, image)
            # Without curvature, the observed values say nothing about this direction.
            is_moving = (squares > tolerance) & (curvature > 1e-12 * dot_rows(direction, direction))
            step = is_moving * squares / np.where(is_moving, curvature, 1)
            solution[active] += step * direction
            residual = residual - step * image
            previous, squares = squares, dot_rows(residual, residual)
            if not len(kept := np.flatnonzero(is_moving & (squares > tolerance))):
                break
            active, mask, residual = active[kept], mask[kept], residual[kept]
            squares, tolerance = squares[kept], tolerance[kept]
            direction = residual + squares / previous[kept] * direction[kept]
        return solution


def get_row_imputer(model: Decomposition, force: bool = False) -> RowImputer | None:
    """None if the model rejects missing values, unless ``force`` is set."""
    if not force and model.missing != "impute":
        return None
    return model._cache.get(RowImputer) or model._cache.setdefault(RowImputer, RowImputer(model))  # type: ignore[no-any-return]


def compute_column_residuals(model: Decomposition, k: int) -> Array:
    """Each column's residual sum of squares, less a margin for the cancellation's rounding."""
    squares = (1 - 1e-8) * (model.column_norms / model._scale_factor) ** 2
    return squares - model._eigenvalues[:k] @ model.components[:k] ** 2  # type: ignore[no-any-return]


def _estimate_relative_noise(model: Decomposition, k: int) -> Array:
    """Each column's noise variance as a multiple of the average, or 1 where it is less."""
    residuals, dimension = compute_column_residuals(model, k), model.n_features - k
    expected = (1 - (model.components[:k] ** 2).sum(axis=0)) * model._discarded_sums[k] / dimension
    is_noisier = (residuals > expected) & (expected > 0)
    ratios = np.divide(residuals, expected, out=np.ones(len(expected)), where=is_noisier)
    return ratios.clip(max=dimension)  # no column has more than all of it  # type: ignore[no-any-return]
