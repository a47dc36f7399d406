"""Block Lanczos with full reorthogonalisation and thick restarts, stopped by its residuals.

Golub and Underwood (1977), The block Lanczos method for computing eigenvalues; Wu and Simon (2000),
Thick-restart Lanczos method for large symmetric eigenvalue problems.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pca._core.tolerances import EPSILON, Contract
from pca._core.types import Array
from pca._linalg import lapack
from pca._linalg.orthogonal import generate_probes, orthonormalize, project_out

#: One AVX-512 register of float64, so a block product costs little more than reading the matrix.
BLOCK_SIZE = 8

type LinearMap = Callable[[Array], Array]


class ConvergenceError(ArithmeticError):
    """The requested eigenpairs were not found within ``max_matvecs``."""


class Eigenpairs(NamedTuple):
    """The first ``converged_count`` pairs meet the contract; a few unconverged ones follow."""

    values: Array
    vectors: Array
    converged_count: int
    probe_images: Array | None  # of random unit vectors; None if the spectrum is complete


class EigenRequest(NamedTuple):
    """The top k pairs or, with ``max_tail_sum``, the fewest of them that leave no more than it."""

    k: int
    trace: float = 0.0
    undeflated_norm: float = 0.0  # of the operator that this one was deflated from
    max_tail_sum: float | None = None


def estimate_matvecs(k: int) -> int:
    """Products with single vectors that k pairs of a decaying spectrum usually take."""
    return 2 * k + 8 * BLOCK_SIZE


def get_max_basis_size(k: int, block_size: int = BLOCK_SIZE) -> int:
    """At least twice `estimate_matvecs`, so that a usual run does not restart."""
    return 4 * k + 32 * block_size


def deflate(operator: LinearMap, locked_vectors: Array) -> LinearMap:
    """The operator on the orthogonal complement of ``locked_vectors``."""
    return lambda V: project_out(operator(project_out(V, locked_vectors)), locked_vectors)


@dataclass
class Lanczos:
    """Leading eigenpairs of positive semidefinite operators. All calls share ``max_matvecs``."""

    dimension: int
    contract: Contract
    max_matvecs: float

    def compute_eigenpairs(self, operator: LinearMap, request: EigenRequest) -> Eigenpairs:
        """Those of the requested pairs that lie above the rounding error of the largest."""
        block_size = BLOCK_SIZE
        while True:
            pairs = self._iterate(operator, request, block_size)
            if not self._may_miss_multiplicity(pairs, block_size, request.k):
                return pairs
            block_size *= 2

    def validate_ritz_pairs(
        self, pairs: Eigenpairs, operator: LinearMap, trace: float
    ) -> Eigenpairs:
        """One Rayleigh–Ritz step on the pairs of an approximation to ``operator``."""
        count = pairs.converged_count
        basis, probes = pairs.vectors[:count], generate_probes(BLOCK_SIZE, self.dimension)
        images, probe_images = np.split(operator(np.vstack([basis, probes])), [count])
        values, coefficients = lapack.compute_eigenpairs(images @ basis.T)
        vectors = coefficients @ basis
        residuals = np.linalg.norm(coefficients @ images - values[:, None] * vectors, axis=1)
        values = np.maximum(np.append(values, pairs.values[count:]), 0)
        is_resolved = self.contract.count_accurate(values[:count]) in (0, count)
        if not is_resolved or self._count_unconverged(values, residuals, BLOCK_SIZE, trace, 0.0):
            raise ConvergenceError
        return Eigenpairs(values, np.vstack([vectors, pairs.vectors[count:]]), count, probe_images)

    def _iterate(self, operator: LinearMap, request: EigenRequest, block_size: int) -> Eigenpairs:
        k, trace, undeflated_norm, max_tail_sum = request
        max_size = min(get_max_basis_size(k, block_size), self.dimension - block_size)
        if max_size < k + 4 * block_size:
            raise ConvergenceError
        first_k = k if max_tail_sum is None else min(k, BLOCK_SIZE)
        capacity = min(get_max_basis_size(first_k, block_size), max_size)
        basis, projection = np.empty((capacity, self.dimension)), np.zeros((capacity, capacity))
        block, probe_images = generate_probes(block_size, self.dimension, seed=first_k), None
        size, first_coupled, next_check = 0, 0, 2 * first_k + 4 * block_size
        while self.max_matvecs > 0:
            self.max_matvecs -= block_size
            new, size = slice(size, size + block_size), size + block_size
            if size > len(basis):
                growth = (0, min(len(basis), max_size - len(basis)))
                basis, projection = np.pad(basis, (growth, (0, 0))), np.pad(projection, growth)
            basis[new], coupled = block, slice(first_coupled, size)
            image = operator(block)
            probe_images = image if probe_images is None else probe_images
            projection[new, coupled] = image @ basis[coupled].T
            image = image - projection[new, coupled] @ basis[coupled]
            block, first_coupled = orthonormalize(image, basis[:size]), new.start
            is_full = size + block_size > max_size
            if size < next_check and not is_full:
                continue

            values, coefficients = lapack.compute_eigenpairs(projection[:size, :size])
            count = self.contract.count_accurate(values[:k]) or k
            if max_tail_sum is not None:
                # Ritz values are lower bounds, so this count falls towards the true one.
                count = min(count, 1 + int(np.sum(np.cumsum(values) < trace - max_tail_sum)))
                # Extrapolation can err, so it ends a run only after a sixteenth of its work.
                may_stop = count >= min(size // 2, k) and 8 * size >= k
                if may_stop and _extrapolate_sum(values, k) < trace - max_tail_sum:
                    break
                if count > size // 2 and not is_full:
                    next_check = size + size // 4
                    continue
            residuals = np.linalg.norm(coefficients[:count, new] @ (image @ block.T), axis=1)
            pending = self._count_unconverged(values, residuals, block_size, trace, undeflated_norm)
            if not pending:
                vectors = coefficients[: count + BLOCK_SIZE] @ basis[:size]
                return Eigenpairs(values[: len(vectors)].clip(0), vectors, count, probe_images)
            # Even at twice the convergence rate so far, the rest would exceed max_matvecs. In a
            # flat spectrum all pairs converge together, after about 500 products.
            remaining = size * pending / (count - pending + 1) / 2
            if min(remaining, max(size, 512)) > self.max_matvecs:
                break
            if is_full:
                restart_size = (k + max_size) // 2 - block_size
                basis[:restart_size] = coefficients[:restart_size] @ basis[:size]
                projection[:] = 0
                projection[:restart_size, :restart_size] = np.diag(values[:restart_size])
                size, first_coupled = restart_size, 0
            # A check costs an eigendecomposition, so they are rarer while nothing has converged.
            next_check = size + max(pending, size // (4 if pending == count else 16))
        raise ConvergenceError

    def _count_unconverged(
        self, values: Array, residuals: Array, block_size: int, trace: float, undeflated_norm: float
    ) -> int:
        """A pair has converged at a quarter of the contract's tolerances, or at rounding error."""
        count, norm, contract = len(residuals), max(values[0], 0), self.contract
        # Block Lanczos separates a value from those a block further down, not from its neighbours.
        gaps = np.maximum(values[:count] - values[block_size - 1 :][:count], 0)
        # The discarded variance is the trace less these values, so their errors count there too.
        discarded_sum = max(trace - values[:count].sum(), contract.min_eigenvalue_ratio * norm)
        tolerances = contract.relative / 4 * np.clip(values[:count], 0, discarded_sum / count)
        # The error of a Ritz value is at most min(residual, residual² / gap).
        is_accurate = residuals <= np.maximum(tolerances, np.sqrt(tolerances * gaps))
        is_accurate &= residuals <= contract.residual / 4 * norm
        is_rounding_error = residuals <= 16 * EPSILON * np.sqrt(norm * max(norm, undeflated_norm))
        return int(np.count_nonzero(~(is_accurate | is_rounding_error)))

    def _may_miss_multiplicity(self, pairs: Eigenpairs, block_size: int, k: int) -> bool:
        """A block finds at most its own size of a cluster. Does a full one precede other values?"""
        values = pairs.values[: pairs.converged_count]
        firsts, lasts = values[: max(len(values) - block_size + 1, 0)], values[block_size - 1 :]
        is_cluster = firsts - lasts <= 100 * self.contract.residual * firsts
        has_successor = (len(values) < k) | (firsts - values[-1] > self.contract.relative * firsts)
        return bool(np.any(is_cluster & has_successor))


def _extrapolate_sum(ritz_values: Array, k: int) -> float:
    """Of the top k eigenvalues, by a power law from the nearly converged first quarter."""
    values = ritz_values[: len(ritz_values) // 4]
    if k <= len(values):
        return float(values[:k].sum())
    indices = np.arange(1, len(values) + 1)
    exponent = np.median((np.diff(np.log(values)) / np.diff(np.log(indices)))[len(values) // 2 :])
    return float(
        values.sum() + values[-1] * np.sum((np.arange(len(values), k) / len(values)) ** exponent)
    )
