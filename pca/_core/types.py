"""Types shared by the whole library."""

from collections.abc import Callable
from typing import Any

import numpy as np

type Array = np.ndarray[tuple[Any, ...], np.dtype[Any]]

#: The result of one block. Arrays and numbers are added across blocks, and lists concatenated.
type Sums = tuple[Any, ...]

#: Takes a block and its range of rows.
type BlockReducer = Callable[[Array, slice], Sums]

#: Takes a block and its range of rows, and writes the mapped rows into the last argument.
type BlockMapper = Callable[[Array, slice, Array], object]


def set_read_only(array: Array) -> Array:
    array.setflags(write=False)
    return array


def is_float32(dtype: np.dtype[Any]) -> bool:
    """In either byte order. Every other real type is read as float64."""
    return dtype.type is np.float32


class Frozen:
    """A base for frozen dataclasses whose arrays are read-only too, also after pickling.

    Pickles hold the fields by position, so a new field goes last and has a default.
    """

    __match_args__: tuple[str, ...]

    def __post_init__(self) -> None:
        for value in self.__dict__.values():
            if type(value) is np.ndarray:
                value.setflags(write=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, name) for name in self.__match_args__)
