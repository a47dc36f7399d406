"""The `Law` type and its decorator."""

from collections.abc import Callable
from dataclasses import dataclass

from proofs.laws.trial import Trial


@dataclass(frozen=True)
class Law:
    """A property of every correct PCA. It evaluates its `theorems`, which may be empty."""

    name: str
    summary: str
    theorems: tuple[str, ...]
    test: Callable[[Trial], None]
    #: Laws that this one builds on. An input that violates one is not counted against this one.
    prerequisites: tuple[Law, ...] = ()


def law(
    *theorems: str, prerequisites: tuple[Law, ...] = ()
) -> Callable[[Callable[[Trial], None]], Law]:
    """Make a law of a function. The first line of its docstring is the summary."""

    def decorate(test: Callable[[Trial], None]) -> Law:
        summary = (test.__doc__ or "").partition("\n")[0]
        return Law(test.__name__, summary, theorems, test, prerequisites)

    return decorate
