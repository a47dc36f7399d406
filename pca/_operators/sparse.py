"""Products with a centred sparse matrix that keep it sparse: Y = A − abᵀ."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse

from pca._core.reduction import split_by_size, split_evenly, sum_in_threads, sum_tree
from pca._core.threads import limit_blas_threads
from pca._core.tolerances import GRAM_ERROR
from pca._core.types import Array, Sums
from pca._linalg.blocks import sum_squares
from pca._linalg.lanczos import deflate
from pca._linalg.orthogonal import project_out
from pca._operators.dense import CenteredOperator

_ENTRIES_PER_BLOCK = 2**16  # their temporaries, 0.5 MB each, stay in cache


class SparseOperator(CenteredOperator):
    """The shift is subtracted explicitly, and is nonzero only in columns that are mostly full."""

    max_shift_error = 2.0  # exceeded only if over half of a column's entries are stored

    def matmat(self, vectors: Array) -> Array:
        A, a, b = self._terms
        return (A @ vectors.T).T - np.outer(vectors @ b, a)  # type: ignore[no-any-return]

    def apply_normal(self, vectors: Array) -> Array:
        _, a, b = self._terms
        columns, b_scores, parts = np.ascontiguousarray(vectors.T), vectors @ b, self._row_parts

        def reduce_part(part: tuple[slice, Any]) -> Sums:
            rows, A = part
            scores = A @ columns
            scores -= a[rows, None] * b_scores
            return A.T @ scores, a[rows] @ scores

        self.source.passes.append(None)
        product, a_scores = sum_in_threads(reduce_part, lambda _: parts)
        return product.T - np.outer(a_scores, b)  # type: ignore[no-any-return]

    def compute_residual(self, vectors: Array, probes: Array, tolerance: float) -> Sums:
        """By subtraction in the columns of small norm, and entry by entry in the others."""
        squares, images = self.compute_moments(with_gram=False)[1], self.apply_normal(vectors)
        explained = ((2 * images - vectors @ images.T @ vectors) * vectors).sum(axis=0)
        magnitudes = squares + np.abs(images * vectors).sum(axis=0)
        order = np.argsort(magnitudes)
        # The small columns' residual is a lower bound on the whole, so it limits their error.
        sums = np.cumsum((squares - explained)[order])
        is_accurate = GRAM_ERROR * np.cumsum(magnitudes[order]) <= tolerance * sums
        small_count = np.flatnonzero(is_accurate).max(initial=-1) + 1
        residual_sum, large = sums[small_count - 1] if small_count else 0.0, order[small_count:]
        for group in split_by_size(len(large), 16):
            axes = np.equal.outer(large[group], np.arange(self.shape[1])).astype(np.float64)
            residual_sum += sum_squares(self.matmat(project_out(axes, vectors)))
        return residual_sum, deflate(self.apply_normal, vectors)(probes)

    def compute_moments(self, with_gram: bool, probes: Array | None = None) -> Sums:
        if with_gram:
            return super().compute_moments(with_gram)
        (A, a, b), width = self._terms, self.shape[1]
        weighted = A.data
        if self.standardization.sqrt_weights is not None:
            weighted = weighted * np.repeat(a, np.diff(A.indptr))

        def reduce_entries(span: slice) -> Sums:
            columns, terms = A.indices[span].astype(np.intp), (weighted[span], A.data[span] ** 2)
            return tuple(np.bincount(columns, term, width).astype(float) for term in terms)

        spans = split_by_size(max(A.nnz, 1), max(_ENTRIES_PER_BLOCK, width))
        sums, squares = sum_tree(map(reduce_entries, spans))
        correction = b * (a @ a)
        return sums - correction, squares - b * (2 * sums - correction), None, 0

    def compute_max_magnitudes(self, columns: Array) -> Array:
        return np.ravel(abs(self._terms[0][:, columns]).max(axis=0).toarray())

    @cached_property
    def _terms(self) -> tuple[Any, Array, Array]:
        shift, correction, scale, sqrt_weights = self.standardization
        A = self.source.data.astype(np.float64, copy=False)
        a = np.ones(A.shape[0]) if sqrt_weights is None else sqrt_weights
        b = np.zeros(A.shape[1]) if correction is None else correction
        with np.errstate(all="ignore"):  # overflow and NaN show in the moments
            if shift.any():
                ones = scipy.sparse.csr_array(np.ones((A.shape[0], 1)))
                A = A - ones @ scipy.sparse.csr_array(shift[None])
            data = A.data
            if scale is not None:
                data, b = data / scale[A.indices], b / scale
            if sqrt_weights is not None:
                data = data * np.repeat(sqrt_weights, np.diff(A.indptr))
        A = scipy.sparse.csr_array((data, A.indices, A.indptr), A.shape)
        return (A.T.tocsr(), b, a) if self.source.is_transposed else (A, a, b)

    @cached_property
    def _row_parts(self) -> list[tuple[slice, Any]]:
        with limit_blas_threads() as thread_count:
            spans = split_evenly(self.shape[0], thread_count)
        return [(rows, _view_rows(self._terms[0], rows)) for rows in spans]


def _view_rows(A: Any, rows: slice) -> Any:
    pointers = A.indptr[rows.start : rows.stop + 1]
    entries = slice(pointers[0], pointers[-1])
    arrays = A.data[entries], A.indices[entries], pointers - pointers[0]
    return scipy.sparse.csr_array(arrays, (len(pointers) - 1, A.shape[1]))
