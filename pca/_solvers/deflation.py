"""Deflation for eigenvalues of YᵀY below its rounding error.

Lock the converged eigenvectors and solve on their orthogonal complement: Parlett (1998), The
Symmetric Eigenvalue Problem, chapter 5.
"""

from collections.abc import Callable

import numpy as np

from pca._core.tolerances import EPSILON
from pca._core.types import Array
from pca._linalg.lanczos import BLOCK_SIZE, Eigenpairs, EigenRequest, deflate
from pca._linalg.orthogonal import extend_basis, generate_probes, orthonormalize
from pca._operators.dense import CenteredOperator
from pca._solvers.base import Task
from pca._solvers.duality import compute_components
from pca._solvers.spectrum import Spectrum

#: Takes the locked vectors, and returns the requested pairs on their complement.
type DeflatedSolver = Callable[[Array, EigenRequest], Eigenpairs]


def solve_with_deflation(
    task: Task,
    operator: CenteredOperator,
    k: int,
    pairs: Eigenpairs,
    solve_deflated: DeflatedSolver,
) -> Spectrum:
    """The top k components, starting from the converged ones in ``pairs``."""
    norm, values, locked = pairs.values[0], pairs.values[:0], pairs.vectors[:0]
    while pairs.values[0] > (16 * EPSILON) ** 2 * norm:  # well within the absolute tolerance
        # One more product damps the small directions that would otherwise leak into the rest.
        images = deflate(operator.apply_normal, locked)(pairs.vectors[: pairs.converged_count])
        values = np.append(values, pairs.values[: pairs.converged_count])
        locked = np.concatenate([locked, orthonormalize(images, locked)])
        if len(locked) == k:
            break
        pairs = solve_deflated(locked, EigenRequest(k - len(locked), undeflated_norm=norm))

    order, statistics = np.argsort(-values, kind="stable"), task.get_statistics()
    values, locked = np.pad(values[order], (0, k - len(values))), extend_basis(locked[order], k)
    spectrum = compute_components(Spectrum.from_complete(values, locked, k), operator)
    if not values[-1] or k >= statistics.max_rank:
        return spectrum
    tail_sum, images = statistics.create_operator().compute_residual(
        spectrum.vectors, generate_probes(BLOCK_SIZE, task.shape[1]), task.contract.relative
    )
    return Spectrum.from_partial(Eigenpairs(values, spectrum.vectors, k, images), tail_sum)
