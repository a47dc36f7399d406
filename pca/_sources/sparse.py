"""SciPy sparse matrices, for the solvers that need dense blocks."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse

from pca._core.types import Array
from pca._core.validation import check_shape, create_non_finite_error
from pca._sources.base import BlockSource


class SparseSource(BlockSource):
    is_sparse = True

    def __init__(self, data: Any, name: str) -> None:
        check_shape(data.shape, name)
        csr = scipy.sparse.csr_array(data)
        if not csr.has_canonical_format:
            csr = csr.copy()  # its arrays may be the caller's
            csr.sum_duplicates()
        super().__init__(csr, name)

    @cached_property
    def _csr_transpose(self) -> Any:
        return self.data.T.tocsr()

    def read_rows(self, rows: slice) -> Array:
        block: Array = (self._csr_transpose if self.is_transposed else self.data)[rows].toarray()
        return block

    def create_non_finite_error(self) -> ValueError:
        coo = self.data.tocoo()
        indices = np.flatnonzero(~np.isfinite(coo.data))
        first = [(coo.row[i], coo.col[i], coo.data[i]) for i in indices[:1]]
        return create_non_finite_error(
            len(indices), first, self.name, None, self.missing_value_hint
        )
