"""Empirical cost estimates for the eigensolvers, in the units of `OperatorCost`."""

from bisect import bisect_left
from collections.abc import Callable

from pca._linalg.lanczos import BLOCK_SIZE, estimate_matvecs
from pca._operators.problem import THIN_PRODUCT_COST

#: The interpreter's overhead for one step of a solver: about 0.1 ms.
STEP_COST = 6e6

#: Below this dimension, the usual `estimate_matvecs` would span most of the space.
MIN_LANCZOS_DIMENSION = 16 * BLOCK_SIZE


def estimate_eigh_cost(dimension: int) -> float:
    return 5.0 * dimension**3 + 5000.0 * dimension**2


def estimate_lanczos_cost(matvec_cost: float, dimension: int, k: int) -> float:
    """Of `estimate_matvecs` products, with their orthogonalisation and the projected problem."""
    if dimension < MIN_LANCZOS_DIMENSION:
        return float("inf")
    count = estimate_matvecs(k)
    orthogonalization = 2 * count * dimension * THIN_PRODUCT_COST
    per_matvec = matvec_cost + orthogonalization + STEP_COST / BLOCK_SIZE
    return count * per_matvec + estimate_eigh_cost(count)


def compute_max_matvecs(cost: float, max_cost: float, k: int) -> float:
    """The products that Lanczos may take; 0 unless its ``cost`` is below ``max_cost``."""
    # Once begun, finishing a little late is cheaper than starting again. A spectrum so flat that
    # it takes 1,000 times the usual count is not going to converge.
    ratio = 1000 if max_cost == float("inf") else (max_cost / cost + 0.5) * (cost < max_cost)
    return min(ratio, 1000) * estimate_matvecs(k)


def find_max_k(dimension: int, is_too_costly: Callable[[int], bool]) -> int:
    """The largest k for Lanczos to look for, when a variance or an RMSE decides k; or 0."""
    return bisect_left(range(1, dimension // 2 + 1), True, key=is_too_costly)


def estimate_gram_lanczos_cost(dimension: int, k: int | None) -> float:
    matvec_cost = 2 * dimension * dimension * THIN_PRODUCT_COST
    return estimate_lanczos_cost(matvec_cost, dimension, k) if k else float("inf")


def is_deflation_cheaper(dimension: int, k: int, accurate_count: int) -> bool:
    """Refinement factors a matrix of the whole dimension; deflation finds only k pairs."""
    if accurate_count == k and 6 * k + 8 * BLOCK_SIZE <= dimension:  # only the residual is left
        return True
    return dimension >= 512 and 4 * k <= dimension
