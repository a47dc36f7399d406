"""Detection of summary rows by arithmetic: totals, subtotals, means, deviations and counts.

A row that equals a statistic of the rows beside it, to the printed digits, gets a p-value: a rough
estimate of the probability that an observation would agree as closely by coincidence.
"""

from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pca._io.numbers import Floats

#: A row with a lower p-value is a summary. Between the two, it is ambiguous.
CERTAIN_P, AMBIGUOUS_P = 1e-6, 5e-4
_MIN_COLUMN_P = 2e-4  # agreement in one column alone is never certain
_WEAK_P = 1e-2
_MAX_RUN = 12  # consecutive summary rows: pandas' `describe` writes 8
_MAX_GROUP = 10_000  # rows above a subtotal. A grand total may summarise any number of rows.
_STATISTICS = "sum", "mean", "count", *["deviation"] * 4, "minimum", *["quantile"] * 3, "maximum"


class Match(NamedTuple):
    p_value: float
    row_index: int
    statistic: str


def find_summaries(values: Floats, is_marked: NDArray[np.bool_]) -> list[Match]:
    """The summaries below their rows. `is_marked` flags rows whose text cells are irregular."""
    with np.errstate(all="ignore"):
        search = _Search(values, is_marked)
        # The first row may be a grand total, which belongs to no group.
        return search.follow_groups(0) or search.follow_groups(1)


class _Search:
    def __init__(self, values: Floats, is_marked: NDArray[np.bool_]) -> None:
        self.values, self.is_marked = values, is_marked
        self.sample = _sample_rows(values)
        self.unit = np.minimum(np.median(find_last_digit(self.sample), axis=0), 1)
        tie_counts = (np.diff(np.sort(self.sample, axis=0), axis=0) == 0).sum(axis=0)
        self.has_ties = tie_counts > 0.25 * len(self.sample)
        self.totals = _sum_columns(values)

    def follow_groups(self, start: int) -> list[Match]:
        """Split the rows from `start` into groups that each end in summaries."""
        groups: list[Floats] = []
        runs: list[list[Match]] = []
        weak_count, row_count = 0, len(self.values)
        while weak_count <= 3 + len(runs) // 2 and (match := self._find_group_end(start)):
            groups.append(self.values[start : match.row_index])
            run = [match]
            while len(run) < _MAX_RUN and (match := self._match_next(start, run, groups)):
                run.append(match)
            while run[1:] and run[-1].p_value > _WEAK_P and run[-1].row_index < row_count - 1:
                run.pop()  # may be the next group's first observation
            runs.append(run)
            weak_count += min(run).p_value > _WEAK_P
            start = run[-1].row_index + 1
        # Groups that cover the table confirm each other. Otherwise any row could have matched.
        p_values = [np.prod([match.p_value for match in run]) for run in runs]
        joint = np.prod([min(1, p * len(g)) for p, g in zip(p_values, groups, strict=True)])
        if start == row_count:
            p_values = [min(joint, *p_values) if len(runs) == 1 else joint] * len(runs)
        return [
            match._replace(p_value=p_value)
            for run, p in zip(runs, p_values, strict=True)
            if (p_value := p * (1 if start == row_count else row_count)) < AMBIGUOUS_P
            for match in run
        ]

    def _find_group_end(self, start: int) -> Match | None:
        """The first certain summary of the rows from `start`, or else the most probable one."""
        row_count, matches = len(self.values), []
        for first, stop in (0, 100), (100, _MAX_GROUP), (_MAX_GROUP, row_count):
            indices = np.arange(start + max(first, 1), min(start + stop, row_count))
            if not len(indices):
                break
            indices = indices[-_MAX_RUN:] if first == _MAX_GROUP else indices
            for index in self._screen_rows(start, indices):
                match = self._match_row(index, self.values[start:index])
                if match and (index - start > 2 or match.statistic in ("sum", "mean")):
                    if match.p_value < CERTAIN_P:
                        return match
                    matches.append(match)
        return min(matches, default=None)

    def _screen_rows(self, start: int, indices: NDArray[np.intp]) -> list[int]:
        """The few consecutive `indices` that deserve `_match_row`, found by running sums."""
        rows, first = self.values[indices], indices[0]
        if first - start < _MAX_GROUP:
            sums, counts = _sum_columns(self.values[start:first])
        else:
            outside = np.vstack([self.values[:start], self.values[first:]])
            sums, counts = np.subtract(self.totals, _sum_columns(outside))
        addends, present = np.nan_to_num(rows), ~np.isnan(rows)
        sums = sums + np.cumsum(addends, axis=0) - addends
        counts = counts + np.cumsum(present, axis=0) - present
        errors = abs(rows - [sums, sums / counts, counts])
        digits = find_last_digit(rows)
        errors[1, self.has_ties & (digits >= self.unit) & (counts > 100)] = np.inf
        is_close = (errors <= self._compute_tolerances(rows, digits, counts)).any(axis=0)
        is_candidate = 2 * is_close.sum(axis=1) >= np.maximum(present.sum(axis=1), 1)
        scores = (is_close * (rows != 0)).sum(axis=1)[is_candidate]
        best = indices[is_candidate][np.argsort(-scores, kind="stable")[:4]]
        # On a short table, a run of summaries may start with any statistic.
        is_near_end = (len(self.values) - indices <= _MAX_RUN) & (indices - start < 1000)
        return sorted({*best.tolist(), *indices[is_near_end].tolist()})

    def _match_next(self, start: int, run: list[Match], groups: list[Floats]) -> Match | None:
        """Match the row after a summary with the last group, the last few, or all of them."""
        if (index := run[-1].row_index + 1) == len(self.values):
            return None
        first_sums = np.cumsum([np.nansum(g, axis=0) for g in groups[:-100:-1]], axis=0)
        nearest = 1 + np.nansum(abs(first_sums - self.values[index]), axis=1).argmin()
        candidates = [np.vstack(groups[-count:]) for count in {1, nearest}]
        if len(self.values) - index <= _MAX_RUN:
            candidates.append(np.vstack(groups))
        if len(groups) == 1 and len(self.values) - index <= 3:  # a mean that includes the total
            candidates.append(self.values[start:index])
        matches = (self._match_row(index, group) for group in candidates)
        return min(filter(None, matches), default=None)

    def _compute_tolerances(self, rows: Floats, digits: Floats, counts: Floats) -> Floats:
        """For a sum, a mean and a count: half the last digit, plus the addends' rounding error."""
        printed, roots = digits / 2 + 1e-6 * abs(rows), np.sqrt(counts)
        return np.array(
            [printed + self.unit * roots / 2, printed + self.unit / roots / 2, 0 * rows]
        )

    def _match_row(self, index: int, group: Floats) -> Match | None:
        row, statistics = self.values[index], _compute_statistics(group)
        present = ~np.isnan(row)
        errors = abs(row - statistics)
        digits = find_last_digit(row)
        tolerances = self._compute_tolerances(row, digits, statistics[2])[[0, 1, 2, *[1] * 9]]
        errors[~(errors <= tolerances)] = np.inf
        errors[0] = errors[:2].min(axis=0)  # a row of totals may average a column
        match_counts = np.isfinite(errors).sum(axis=1)
        is_candidate = match_counts == present.sum()
        is_candidate[:2] = 2 * match_counts[:2] >= present.sum()  # or weight it, or hold a ratio
        if not (is_candidate.any() and present.any()):
            return None

        # An observation has a density of about 1 / spread, less where other columns predict it.
        distance = abs(row - statistics[1])
        sample = _sample_rows(
            group if len(group) > 3 else self.values[index - len(group) : index + 3]
        )
        spread = np.maximum(statistics[3], distance) * _measure_independence(sample)
        digit = np.minimum(digits, self.unit)
        p_values = np.fmin(np.maximum((5 * errors + digit) / spread, _MIN_COLUMN_P), 1)
        # Within a column of few distinct values, such as ratings, equality is no evidence.
        is_usual = (statistics[7] <= row) & (row <= statistics[-1]) & (digit >= self.unit)
        is_usual |= (self.sample == row).sum(axis=0) > 1
        p_values[:, self.has_ties & is_usual] = 1
        p_value = np.sort(p_values, axis=1)[:, :8].prod(axis=1)
        # An observation is seldom many deviations from the mean, or labelled irregularly.
        deviations = (distance / np.fmax(statistics[3], self.unit) * ~is_usual)[present]
        p_value /= np.clip(np.nan_to_num(np.median(deviations)), 1, len(group)) ** 2
        p_value *= _WEAK_P if self.is_marked[index] else 1
        p_value *= [comb(int(present.sum()), count) for count in match_counts]
        p_value[2:] *= len(_STATISTICS)  # any of them would have done
        if ((group == row) | ~present).all(axis=1).any():  # a repeated observation
            p_value[:] = 1
        is_candidate &= (match_counts == present.sum()) | (p_value < AMBIGUOUS_P)
        best = np.where(is_candidate, np.minimum(p_value, 1), np.inf).argmin()
        return (
            Match(min(p_value[best], 1), index, _STATISTICS[best]) if is_candidate[best] else None
        )


def _sample_rows(values: Floats) -> Floats:
    return values[:: len(values) // 200 + 1]


def _sum_columns(values: Floats) -> tuple[Floats, Floats]:
    """The sums and counts of the values that are present."""
    if not np.isnan(sums := values.sum(axis=0)).any():
        return sums, np.full(len(sums), float(len(values)))
    return np.nansum(values, axis=0), len(values) - np.isnan(values).sum(axis=0, dtype=float)


def _compute_statistics(group: Floats) -> Floats:
    """A row for each of `_STATISTICS`. The deviations are s, σ, s² and the standard error."""
    sums, counts = _sum_columns(group)
    squares = np.nansum((group - sums / counts) ** 2, axis=0)
    variance = squares / (counts - 1)
    deviations = np.sqrt([variance, squares / counts, variance**2, variance / counts])
    positions, ordered = np.outer(np.linspace(0, 1, 5), counts - 1), np.sort(group, axis=0)
    low, high = (
        np.take_along_axis(ordered, f(positions).astype(int), 0) for f in (np.floor, np.ceil)
    )
    return np.vstack([sums, sums / counts, counts, deviations, low + positions % 1 * (high - low)])


def find_last_digit(values: Floats) -> Floats:
    """The place value of the last nonzero digit, up to the ninth. It is 1 for 0, and 10 for 300."""
    place = 10 ** np.floor(np.log10(np.where(abs(values) > 0, abs(values), 1)))
    place[place >= 10] /= 10
    for _ in range(8):
        place = np.where(abs(values / place - np.round(values / place)) > 1e-6, place / 10, place)
    return np.asarray(place)


def _measure_independence(sample: Floats) -> Floats:
    """Each column's relative deviation after regression on the best of the columns before it."""
    centered = np.nan_to_num(sample - np.divide(*_sum_columns(sample)))
    normalized = np.nan_to_num(centered / np.linalg.norm(centered, axis=0))
    return np.asarray(np.sqrt(1 - np.tril((normalized.T @ normalized) ** 2, -1).max(axis=1)))
