"""Lets a caller observe the passes over the data."""

from collections.abc import Callable
from contextvars import ContextVar

#: Called with (finished blocks, all blocks), from worker threads. Use ``with ….set(callback):``.
progress_callback: ContextVar[Callable[[int, int], object] | None] = ContextVar(
    "progress_callback", default=None
)
