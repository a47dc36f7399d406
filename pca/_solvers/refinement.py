"""Refinement of the eigenvalues of YᵀY that lie below its rounding error."""

import numpy as np

from pca._core.tolerances import ABSOLUTE_TOLERANCE, FLOAT64, GRAM_ERROR
from pca._core.types import Array
from pca._linalg import lapack
from pca._linalg.lanczos import ConvergenceError, Eigenpairs
from pca._linalg.orthogonal import extend_basis
from pca._operators.dense import CenteredOperator
from pca._operators.statistics import ColumnStatistics
from pca._solvers.base import Task
from pca._solvers.spectrum import Spectrum


def solve_equilibrated(task: Task, statistics: ColumnStatistics, gram: Array) -> Spectrum:
    """With no further pass, if only the columns' units make the Gram matrix ill-conditioned.

    The relative error of each eigenvalue then follows the condition number of the correlation
    matrix: Demmel and Veselić (1992), Jacobi's method is more accurate than QR.
    """
    norms = np.sqrt(statistics.sums_of_squares)
    divisors, identity = np.where(norms > 0, norms, np.inf), np.eye(len(gram))
    correlations = gram / divisors / divisors[:, None] + identity * (norms == 0)
    shift_errors = statistics.shift_offsets / divisors
    norm = np.linalg.norm(correlations) + shift_errors @ shift_errors
    try:
        np.linalg.cholesky(correlations - task.contract.min_eigenvalue_ratio * norm * identity)
    except np.linalg.LinAlgError:
        raise ConvergenceError from None
    values, vectors = lapack.compute_right_svd(np.linalg.cholesky(correlations).T * norms)
    return task.select_spectrum(statistics, values**2, vectors)


def solve_low_rank(task: Task, statistics: ColumnStatistics, pairs: Eigenpairs) -> Spectrum:
    """If the accurate pairs leave a residual below the absolute tolerance, the rest is zero."""
    values, vectors, rank, _ = pairs
    tolerance = (ABSOLUTE_TOLERANCE / 2) ** 2 * values[0]
    if rank == task.criterion.k:  # then only the sum of the others is reported
        tolerance *= task.dimension - rank
    # The pass is skipped if the eigenvalues or the rounding of the stored values predict failure.
    squares = statistics.total + statistics.sum_squares(statistics.mean)
    is_promising = 4 * rank < task.dimension and task.contract.epsilon**2 * squares < tolerance
    if not is_promising or values[rank] > GRAM_ERROR * (values[0] + statistics.shift_error):
        raise ConvergenceError
    operator = statistics.create_fast_operator()
    residual_sum, _ = operator.compute_residual(vectors[:rank], vectors[:0], 1)
    if residual_sum > tolerance:
        raise ConvergenceError
    vectors = extend_basis(vectors[:rank], task.criterion.k or 0)
    return task.select_spectrum(
        statistics, np.pad(values[:rank], (0, task.dimension - rank)), vectors
    )


def refine_eigenpairs(
    operator: CenteredOperator, values: Array, vectors: Array, shift_error: float
) -> tuple[Array, Array]:
    """Compute the small eigenvalues again, from the scores on their approximate eigenvectors.

    Those scores are small, so their Gram matrix has small rounding errors. A Schur complement
    removes what the large components leaked into them.
    """
    count = FLOAT64.count_accurate(values, shift_error, margin=4)
    # With few accurate pairs, recomputing all is cheaper than the cross terms.
    count = min(count, len(values) - 1) if 2 * count >= len(values) else 0
    head, tail = np.ascontiguousarray(vectors[:count]), np.ascontiguousarray(vectors[count:])
    score_gram, images = operator.compute_score_gram(tail, with_cross_terms=count > 0)
    cross_terms = images @ head.T
    coupling = cross_terms / values[:count]
    factor = lapack.factor_gram(score_gram - coupling @ cross_terms.T, score_gram.diagonal())
    singular_values, rotation = lapack.compute_right_svd(factor)
    values = np.concatenate([values[:count], singular_values**2])
    vectors = np.concatenate([head + coupling.T @ tail, rotation @ (tail - coupling @ head)])
    order = np.argsort(-values, kind="stable")
    return values[order], vectors[order]
