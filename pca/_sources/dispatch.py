"""Chooses the source for an input."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from os import PathLike
from typing import Any

import numpy as np

from pca._sources import frames
from pca._sources.array import ArraySource
from pca._sources.base import BlockSource
from pca._sources.chunked import ChunkedSource


def open_input(
    X: Any, column_names: Sequence[str] | None = None, name: str = "X"
) -> BlockSource | Iterator[Any]:
    """A source, or an iterator over batches. ``column_names`` selects a data frame's columns."""
    if isinstance(X, np.ndarray):
        return ArraySource(X, name)
    if isinstance(X, BlockSource):
        return X
    if frames.is_frame(X):
        return frames.open_frame(X, column_names, name)
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(X):
        from pca._sources.sparse import SparseSource

        return SparseSource(X, name)
    if "dask.array" in sys.modules and isinstance(X, sys.modules["dask.array"].Array):
        from pca._sources.dask import DaskSource

        return DaskSource(X, name)
    if isinstance(getattr(X, "dtype", None), np.dtype) and hasattr(X, "chunks"):
        return ChunkedSource(X, name)
    if isinstance(X, str | bytes | PathLike | Mapping):
        raise TypeError(
            f"{name} must be a matrix of numbers, not text, a path or a mapping. "
            "Load it into an array or a data frame first."
        )
    if isinstance(X, Iterable) and not hasattr(X, "__array__"):
        head = list(islice(items := iter(X), 1))
        if head and _is_batch(head[0]):
            return chain(head, items)
        X = [*head, *items]
    return ArraySource(X, name)


def open_source(X: Any, column_names: Sequence[str] | None = None, name: str = "X") -> BlockSource:
    source = open_input(X, column_names, name)
    if not isinstance(source, BlockSource):
        raise TypeError(f"{name} must be one matrix here, not a stream. Pass one batch at a time.")
    return source


def _is_batch(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return bool(item) and isinstance(item[0], list | tuple | np.ndarray)
    return len(getattr(item, "shape", ())) == 2
