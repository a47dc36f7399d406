"""numpy arrays and memory maps."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pca._core.types import Array
from pca._core.validation import as_real
from pca._sources.base import BlockSource


class ArraySource(BlockSource):
    has_random_access = True

    def __init__(self, data: Any, name: str = "X", column_names: Sequence[str] | None = None):
        super().__init__(as_real(data, name), name, column_names)
        self.read_cost = 100.0 * isinstance(data, np.memmap)

    def read_rows(self, rows: slice) -> Array:
        return (self.data.T if self.is_transposed else self.data)[rows]  # type: ignore[no-any-return]
