"""Seeded sampling and shrinking of cases."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, repeat

import hypothesis
from hypothesis.strategies import SearchStrategy

from proofs.laws.planted import Case

#: A case takes about 20 bytes. The remainder is for rejection sampling.
_BYTES_PER_CASE = 512
#: For a strategy with a filter, which rejects some byte strings.
_MAX_DRAWS_PER_CASE = 100
_MAX_SHRINK_STEPS = 120
_SETTINGS = hypothesis.settings(database=None, deadline=None)


def sample_cases(strategy: SearchStrategy[Case], count: int, seed: str) -> list[Case]:
    """Draw the simplest case and then random ones, as a function of the arguments alone.

    Hypothesis decodes seeded byte strings. Its own generator would also draw the constants that
    it finds in imported modules, so that the cases would depend on the target's source code.
    """
    drawn_cases: list[Case] = []

    @_SETTINGS
    @hypothesis.given(strategy)
    def collect_case(case: Case) -> None:
        drawn_cases.append(case)

    decode_case = collect_case.hypothesis.fuzz_one_input  # type: ignore[attr-defined]
    sizes = repeat(_BYTES_PER_CASE, count * _MAX_DRAWS_PER_CASE)
    for buffer in chain([bytes(_BYTES_PER_CASE)], map(random.Random(seed).randbytes, sizes)):
        decode_case(buffer)
        if len(drawn_cases) == count:
            return drawn_cases
    raise ValueError(f"cases gave only {len(drawn_cases)} of {count} examples: relax its filter.")


def shrink_case(case: Case, is_failing: Callable[[Case], bool]) -> Case:
    """Simplify a failing case greedily, for as long as `is_failing` holds."""
    visited = {case}
    while len(visited) <= _MAX_SHRINK_STEPS:
        for candidate in _list_simpler_cases(case):
            if candidate not in visited:
                visited.add(candidate)
                if is_failing(candidate):
                    case = candidate
                    break
        else:
            break
    return case


def _list_simpler_cases(case: Case) -> Iterator[Case]:
    for rows in _list_smaller_counts(case.rows, 2):
        yield replace(case, rows=rows, k=min(case.k, rows))
    for columns in _list_smaller_counts(case.columns, 2):
        yield replace(case, columns=columns, k=min(case.k, columns))
    for k in _list_smaller_counts(case.k, 1):
        yield replace(case, k=k)
    yield replace(case, scale=0)
    yield replace(case, offset=0)
    yield replace(case, offset=min(case.offset, 10))
    yield replace(case, spectrum="decaying")
    yield replace(case, factors="random")
    yield replace(case, whole=True)  # Integers are the easiest to read.


def _list_smaller_counts(count: int, minimum: int) -> list[int]:
    candidates = {minimum, count // 2, count * 7 // 8, count - 1}
    return sorted(candidate for candidate in candidates if minimum <= candidate < count)
