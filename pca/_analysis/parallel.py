"""Horn (1965), A rationale and test for the number of factors in factor analysis."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca._core.formatting import Table, Tabular, get_component_names
from pca._core.tolerances import FLOAT32, FLOAT64
from pca._core.types import Array, Frozen, set_read_only
from pca._decomposition import Decomposition

QUANTILE = 0.99
_TRACY_WIDOM_QUANTILE = 2.0234  # at QUANTILE, for real matrices
_SIMULATION_COUNT = 199  # a further sample exceeds the second largest with probability 2 / 200
_MAX_SIMULATED_SIZE = 2**15  # elements of one sample: 181 columns, however many rows
_MAX_PRINTED_COMPONENTS = 10


@dataclass(frozen=True, eq=False, repr=False)
class RankEstimate(Frozen, Tabular):
    """The result of :func:`pca.estimate_rank`. It prints the components around the k-th."""

    k: int
    """The number of leading eigenvalues that exceed their thresholds. It may be 0."""
    _ratios: Array  # fractions of the total variance, which cannot overflow
    _threshold_ratios: Array
    _total_variance: float

    @cached_property
    def eigenvalues(self) -> Array:
        """The variances of the leading components, (j,): at least k + 1, if there are so many."""
        return self._convert_ratios(self._ratios)

    @cached_property
    def thresholds(self) -> Array:
        """The 99th percentile of each eigenvalue if the columns were independent, (j,)."""
        return self._convert_ratios(self._threshold_ratios)

    def _convert_ratios(self, ratios: Array) -> Array:
        return set_read_only(ratios * np.where(ratios > 0, self._total_variance, 0))

    def _create_table(self) -> Table:
        names = get_component_names(self.k + 1)
        rows = [
            [name, f"{value:.6g}", f"{threshold:.6g}"]
            for name, value, threshold in zip(
                names, self.eigenvalues, self.thresholds, strict=False
            )
        ]
        title = f"k = {self.k} by parallel analysis"
        return Table(title, ["", "eigenvalue", "threshold"], rows[-_MAX_PRINTED_COMPONENTS:])


def compare_eigenvalues(model: Decomposition) -> RankEstimate:
    """Compare a centred model's eigenvalues with those of independent columns.

    If all exceed their thresholds, k is only a lower bound: fit more components.
    """
    variances = (model.column_norms[model.column_norms > 0] / model._scale_factor) ** 2
    variances, dof = np.sort(variances)[::-1] / variances.sum(), int(model.n_samples) - 1
    rank, ratios = min(dof, len(variances)), model.explained_variance_ratio
    thresholds, count = np.zeros(len(ratios)), min(rank, len(ratios))
    if rank * len(variances) > _MAX_SIMULATED_SIZE:
        # Deleting i columns leaves a largest eigenvalue of at least the former (i + 1)-th.
        thresholds[:count] = [_bound_top_eigenvalue(variances[i:], dof) for i in range(count)]
    elif rank:
        thresholds[:count] = _simulate_thresholds(variances, dof)[:count]
    # A single column ties with its threshold, and rounding error must not decide.
    tolerance = 2 * (FLOAT64 if model.epsilon == FLOAT64.epsilon else FLOAT32).relative
    is_significant = (ratios > thresholds * (1 + tolerance)) & (thresholds > 0) & ~model.null
    k = int(np.append(is_significant, False).argmin())
    return RankEstimate(k, ratios, thresholds, model.total_variance)


def _simulate_thresholds(variances: Array, dof: int) -> Array:
    """Each sample is the triangular factor of Gaussian data, so its cost is independent of n.

    Bartlett (1933): the factor's entries are independent, with χ distributions on the diagonal.
    """
    rng, rank, spectra = np.random.default_rng(0), min(dof, len(variances)), []
    for _ in range(_SIMULATION_COUNT):
        factor = np.triu(rng.standard_normal((rank, len(variances))))
        np.fill_diagonal(factor, np.sqrt(rng.chisquare(dof - np.arange(rank))))
        factor *= np.sqrt(variances) / np.linalg.norm(factor, axis=0)
        spectra.append(np.linalg.eigvalsh(factor @ factor.T)[::-1])
    return np.quantile(spectra, QUANTILE, axis=0, method="weibull").clip(0)


def _bound_top_eigenvalue(variances: Array, dof: int) -> float:
    """The quantile of the largest eigenvalue of independent columns, in the limit of large data.

    El Karoui (2007), Tracy–Widom limit for the largest eigenvalue of a large class of complex
    sample covariance matrices; Lee and Schnelli (2016) for real ones. ``variances`` is descending.
    """
    # Newton's method on a convex, decreasing function rises to its root from the left.
    pole, relative = 1 + dof**-0.5, variances / (variances[0] or 1)
    for _ in range(100):
        terms = relative / (pole - relative)
        step = (terms @ terms - dof) / (2 * terms**2 @ (1 / (pole - relative)) or np.inf)
        if step < 1e-9:
            break
        pole += step
    deviation = np.cbrt((1 + (terms**3).sum() / dof) / dof**2)
    return float(variances[0] * pole * (1 + terms.sum() / dof + _TRACY_WIDOM_QUANTILE * deviation))
