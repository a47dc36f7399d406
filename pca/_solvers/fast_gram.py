"""A cheaper Gram pass for tall data: float32 in float32 (half the arithmetic), and float64
without centring (up to 1.2 times).

A row sample predicts whether it will be accurate enough. Only quantities from all rows accept it.
"""

from dataclasses import dataclass

import numpy as np

from pca._core.threads import limit_blas_threads
from pca._core.tolerances import FLOAT32
from pca._core.types import Array
from pca._linalg.blocks import sum_column_squares
from pca._linalg.lanczos import BLOCK_SIZE
from pca._linalg.orthogonal import project_out
from pca._operators.problem import COPY_COST
from pca._operators.statistics import (
    MAX_UNCENTERED_SHIFT_ERROR,
    ColumnStatistics,
    compute_column_statistics,
)
from pca._solvers import cost, gram
from pca._solvers.base import SolverResult, Status, Task
from pca._solvers.spectrum import Spectrum
from pca._sources.array import ArraySource

#: The RMS of 8 Gaussian probes falls this far short of a norm with probability P(χ²₈ < ½) = 1e-4.
_PROBE_MARGIN = 4.0


@dataclass(frozen=True)
class FastGramSolver:
    use_prediction: bool = True

    def estimate_cost(self, task: Task) -> float:
        (row_count, width), count = task.shape, _get_sample_size(task)
        if row_count < 4096 or not task.cost.fast_gram_saving:  # one block
            return float("inf")
        size = min(count, width)
        prediction = cost.estimate_eigh_cost(size) / 2 + count * width * (size + COPY_COST)
        # The prediction counts three times, since it is wasted whenever it says no.
        overhead = 3 * (prediction + 3 * cost.STEP_COST)
        return gram.GramSolver().estimate_cost(task) - task.cost.fast_gram_saving + overhead

    def solve(self, task: Task, max_cost: float) -> SolverResult:
        problem, width = task.problem, task.shape[1]
        if not task.cost.fast_gram_saving:
            return task.reject(Status.NOT_APPLICABLE)
        with gram.limit_threads_between_passes(task):
            rows = problem.source.sample_rows(_get_sample_size(task))
            if not np.isfinite(rows).all():  # the next solver reports where
                return task.reject(Status.NOT_APPLICABLE)
            sample_problem = problem.from_source(
                ArraySource(rows), None, problem.center, problem.scale
            )
            with limit_blas_threads():  # or a woken BLAS thread would spin through the pass
                sample = compute_column_statistics(sample_problem, int(len(rows) < width))
                if self.use_prediction and not _predict_accuracy(task, sample):
                    return task.reject(Status.NOT_APPLICABLE)

            shift: Array = np.zeros(width)
            probes = None
            probe_scale = sample.scale if problem.scale and sample.scale is not None else 1.0
            if problem.supports_float32:
                probes = np.random.default_rng(0).standard_normal((BLOCK_SIZE, width)) / probe_scale
                with np.errstate(all="ignore"):
                    shift, probes = np.float32(problem.estimate_mean()), probes.astype(np.float32)
            statistics = compute_column_statistics(problem, 0, shift, probes)
            assert statistics.gram is not None
            _, spectrum = gram.GramSolver().compute_spectrum(task, statistics, statistics.gram)
            errors = gram.estimate_gram_error(statistics, spectrum)
            if statistics.pass_standardization.shift.dtype == np.float32:
                errors = _estimate_float32_error(statistics, spectrum, probe_scale)
        if gram.meets_contract(task, statistics, spectrum, errors):
            return task.accept(spectrum, statistics)
        return task.reject(Status.INACCURATE)


def _get_sample_size(task: Task) -> int:
    """Enough rows to approximate the spectrum down to eigenvalue k + 1."""
    return 256 if task.criterion.k is None else max(2 * task.criterion.k + 16, 64)


def _predict_accuracy(task: Task, sample: ColumnStatistics) -> bool:
    """Whether the sample's spectrum lies above the expected rounding error."""
    if sample.pass_standardization.scale is not None:  # its squares were out of range
        return False
    matrix = sample.create_fast_operator().T.compute_gram() if sample.gram is None else sample.gram
    values = np.linalg.eigvalsh(matrix)[::-1]
    spectrum = task.select_spectrum(sample, values, values[:0])
    if task.problem.supports_float32:  # about what `_estimate_float32_error` finds on random data
        error = np.sqrt(sample.total * spectrum.eigenvalues) + values[0] / 24
        errors = FLOAT32.epsilon * error, 2 * FLOAT32.epsilon * sample.total
        return gram.meets_contract(task, sample, spectrum, errors)
    with np.errstate(over="ignore"):
        mean = sample.mean if sample.scale is None else sample.mean / sample.scale
        shift_errors = sample.problem.n_samples * mean**2
    if np.any(shift_errors > MAX_UNCENTERED_SHIFT_ERROR / 2 * sample.sums_of_squares):
        return False
    sample = sample._replace(shift_error=shift_errors.sum())
    return gram.meets_contract(task, sample, spectrum, gram.estimate_gram_error(sample, spectrum))


def _estimate_float32_error(
    statistics: ColumnStatistics, spectrum: Spectrum, probe_scale: Array | float
) -> gram.ErrorEstimate:
    """From the error E of the Gram matrix, measured on all rows by its products with probes.

    No formula in ε serves: random rounding stays near 2ε, but repeated values round one way by up
    to 100ε, where the contract allows 170ε. The method is that of Freivalds (1977).
    """
    assert statistics.probe_errors is not None
    values, V, n_samples = spectrum.eigenvalues, spectrum.vectors, statistics.problem.n_samples
    scale = np.ones(V.shape[1]) if statistics.scale is None else statistics.scale
    is_varying = statistics.sums_of_squares > 0
    images = statistics.probe_errors / scale / np.sqrt(BLOCK_SIZE)
    images *= (probe_scale / scale).max(where=is_varying, initial=0)
    # |vᵀEv| ≤ ‖Ev‖, and a trace over m directions is at most √m times the Frobenius norm.
    errors = _PROBE_MARGIN * np.linalg.norm(images @ V.T, axis=0)
    tail_error = (_PROBE_MARGIN + np.sqrt(V.shape[1] - len(V))) * np.linalg.norm(
        project_out(images, V)
    )
    if statistics.problem.scale:  # the scales come from the diagonal of the same matrix
        scale_errors = _PROBE_MARGIN * np.sqrt(sum_column_squares(images)) / (n_samples - 1)
        errors += values * (V**2 @ scale_errors)
        tail_error += spectrum.tail_sum * scale_errors.max()

    # The probes do not see two errors in Y itself. Subtracting the shift changes it by at most
    # ε/2 ‖Y‖, and the mean, summed 8 terms at a time, is within 3.5ε of that magnitude.
    perturbation = FLOAT32.epsilon * np.sqrt(statistics.total + statistics.shift_error)
    offset = statistics.shift_offsets
    errors += perturbation * (np.sqrt(values) + 7 * np.abs(V @ offset))
    tail_error += perturbation * (
        spectrum.tail_sum**0.5 + 7 * np.linalg.norm(project_out(offset, V))
    )
    return errors, float(tail_error)
