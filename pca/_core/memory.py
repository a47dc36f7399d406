"""Rejects, before any work, a request that exceeds the available memory."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path


class TooLargeError(ValueError, MemoryError):
    """The request needs more memory than the process may use."""


@cache
def get_memory_limit(root: Path = Path("/")) -> float:
    """In bytes: the installed memory, or the lowest limit of a control group above this process."""
    if not hasattr(os, "sysconf"):  # Windows rejects an oversized allocation by itself
        return float("inf")
    limit = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            name = "memory.limit_in_bytes" if controllers else "memory.max"  # cgroup v1, v2
            for directory in (path := Path(group.lstrip("/")), *path.parents):
                with suppress(OSError, ValueError):  # no such file, or the word "max"
                    file = root / "sys/fs/cgroup" / controllers / directory / name
                    limit = min(limit, int(file.read_text()))
    return limit


def fits_in_memory(element_count: float) -> bool:
    return 8 * element_count <= get_memory_limit()


def check_memory(element_count: float, task: str, hint: str) -> None:
    if not fits_in_memory(element_count):
        raise TooLargeError(
            f"{task} would need about {8 * element_count / 1e9:,.1f} GB of memory, and this "
            f"process is limited to {get_memory_limit() / 1e9:,.1f} GB. {hint}"
        )
