"""Chooses the passes and the method of enclosure."""

from contextlib import suppress

from pca._analysis.certificate.base import Passes
from pca._analysis.certificate.columns import StandardizedData, standardize_data
from pca._analysis.certificate.dense import DensePasses
from pca._analysis.certificate.probabilistic import enclose_leading_spectrum
from pca._analysis.certificate.spectrum import SpectrumBounds, enclose_spectrum
from pca._core.memory import check_memory, fits_in_memory
from pca._core.types import Array
from pca._linalg.lanczos import ConvergenceError, get_max_basis_size
from pca._sources.base import BlockSource

#: A Gram matrix of this size takes 134 MB, and about 10¹² operations to diagonalize.
MAX_GRAM_SIZE = 4096

_GRAM_COPY_COUNT = 12  # factors, products and LAPACK's workspace, at the peak of the second pass

# A sparse Gram matrix takes density² of the dense one's operations, each far slower. The choice
# affects only the time.
_MAX_SPARSE_DENSITY = 0.05


def enclose_data(
    source: BlockSource,
    weights: Array | None,
    estimated_mean: Array | None,
    is_scaled: bool,
    k: int,
) -> tuple[StandardizedData, SpectrumBounds]:
    size = min(source.shape)
    element_count = _GRAM_COPY_COUNT * size * size
    is_affordable = size <= MAX_GRAM_SIZE and fits_in_memory(element_count)
    with_gram = is_affordable or size <= 2 * get_max_basis_size(k)
    passes: Passes = DensePasses(source)
    if source.is_sparse:
        from pca._analysis.certificate.sparse import SparsePasses

        if not with_gram or source.data.nnz < _MAX_SPARSE_DENSITY * size * max(source.shape):
            passes = SparsePasses(source)
    hint = "Verify a model with fewer components: model.truncate(k)."
    if with_gram:
        check_memory(element_count, f"Verifying {k:,} components", hint)
    data = standardize_data(source, passes, weights, estimated_mean, is_scaled, with_gram)
    if not with_gram:
        with suppress(ConvergenceError):
            return data, enclose_leading_spectrum(data, k)
        check_memory(element_count, "Lanczos did not converge, and a Gram matrix", hint)
    return data, enclose_spectrum(data, k)
