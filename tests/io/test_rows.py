"""Summary rows and footnotes are left out, and observations never are."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import pca
from tests.io.samples import BODY, HEADER, TEXT, X, format_row, format_table, name_rows

TOTAL, MEAN = format_row("合計", X.sum(axis=0)), format_row("Ø", X.mean(axis=0))
SD, COUNT = format_row("σ", X.std(axis=0, ddof=1)), ["n", *[12] * 4]
GROUPS = [slice(0, 1), slice(1, 5), slice(5, 7), slice(7, 12)]


def create_subtotal(rows):
    return format_row("Σ", X[rows].sum(axis=0))


def create_mean_and_deviation(rows):
    return [format_row("m", X[rows].mean(axis=0)), format_row("s", X[rows].std(axis=0, ddof=1))]


LAYOUTS = {
    "total": [*BODY, TOTAL],
    "total, average, count": [*BODY, TOTAL, MEAN, COUNT],
    "mean": [*BODY, MEAN],
    "mean, deviation": [*BODY, MEAN, SD],
    "deviation first": [*BODY, SD, MEAN],
    "count": [*BODY, COUNT],
    "minimum, maximum": [*BODY, format_row("a", X.min(axis=0)), format_row("b", X.max(axis=0))],
    "describe": [*BODY, *pd.DataFrame(X).describe().reset_index().to_numpy().tolist()],
    "mean that includes total": [*BODY, TOTAL, format_row("m", 2 * X.sum(axis=0) / 13)],
    "total on top": [TOTAL, *BODY],
    "total on top, mean below": [TOTAL, *BODY, MEAN],
    "rounded total": [*BODY, format_row("All", X.sum(axis=0), 0)],
    "total rounded to tens": [*BODY, format_row("All", X.sum(axis=0), -1)],
    "rounded mean": [*BODY, format_row("All", X.mean(axis=0), 1)],
    "total with averaged column": [*BODY, [*TOTAL[:3], MEAN[3], TOTAL[4]]],
    "total with weighted column": [*BODY, [*TOTAL[:3], 7.77, TOTAL[4]]],
    "total of two columns": [*BODY, [*TOTAL[:3], "", ""]],
    "subtotals": [row for g in GROUPS for row in (*BODY[g], create_subtotal(g))],
    "subtotals, total": [*(row for g in GROUPS for row in (*BODY[g], create_subtotal(g))), TOTAL],
    "total, subtotals": [TOTAL, *(row for g in GROUPS for row in (*BODY[g], create_subtotal(g)))],
    "pivot table": [*(row for g in GROUPS for row in (create_subtotal(g), *BODY[g])), TOTAL],
    "one subtotal": [*BODY[:6], create_subtotal(slice(6)), *BODY[6:]],
    "nested subtotals": [
        *(row for g in (slice(0, 3), slice(3, 6)) for row in (*BODY[g], create_subtotal(g))),
        create_subtotal(slice(6)),
        *(row for g in (slice(6, 9), slice(9, 12)) for row in (*BODY[g], create_subtotal(g))),
        create_subtotal(slice(6, 12)),
        TOTAL,
    ],
    "replicates": [
        row
        for g in (slice(start, start + 3) for start in range(0, 12, 3))
        for row in (*BODY[g], *create_mean_and_deviation(g))
    ],
    "footnote with number": [*BODY, ["Prices as of:", 2024, "", "", ""]],
    "footnote after gap": [*BODY, [], ["Year", 2024, "", "", ""]],
    "footnote with count": [*BODY, ["n =", 12, "", "", ""]],
    "footnote below total": [*BODY, TOTAL, ["* revised in week", 3, "", "", ""]],
    "footnote with comma": [*BODY, ["Source: a survey", " 2024"]],
    "footnote as wide as table": [*BODY, ["By Li", " Wu", " Xu", " Ye", " and others"]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_summary_layout_leaves_observations(read_csv, layout):
    dataset = read_csv(format_table([HEADER, *LAYOUTS[layout]]))
    assert_array_equal(dataset.data, X)
    assert dataset.row_names.tolist() == [row[0] for row in BODY]
    assert "Left out" in " ".join(dataset.notes)


def test_summary_label_in_numeric_column_is_not_rejected(read_csv):
    rows = [["year", *HEADER[1:]], *([2001 + i, *x] for i, x in enumerate(X)), TOTAL, MEAN]
    assert_array_equal(read_csv(format_table(rows)).data[:, 1:], X)


def test_summary_of_counter_column_is_no_feature(read_csv):
    values = np.column_stack([np.arange(1, 25), np.vstack([X, X[::-1] + 1])])
    dataset = read_csv(format_table([HEADER, *values.round(1), values.sum(axis=0).round(1)]))
    assert (dataset.data.shape, dataset.feature_names) == ((24, 4), tuple(HEADER[1:]))


def test_summary_with_missing_values_is_left_out(read_csv):
    values = np.where(np.eye(12, 4), np.nan, X)
    rows = [HEADER, *name_rows(values), format_row("m", np.nanmean(values, axis=0))]
    assert_array_equal(read_csv(format_table(rows)).data, values)


@pytest.mark.parametrize("is_on_top", [False, True])
def test_summary_of_long_table_is_left_out(read_csv, is_on_top):
    values = np.random.default_rng(1).gamma(2, 10, (30_000, 8)).round(2)
    summaries = [values.sum(axis=0).round(2), values.mean(axis=0).round(3), [30_000] * 8]
    rows = [*summaries, *values] if is_on_top else [*values, *summaries]
    assert_array_equal(read_csv(format_table(["abcdefgh", *rows])).data, values)


@pytest.mark.parametrize(
    ("rows", "kind"),
    [
        ([format_row("World", 3 * X.sum(axis=0))], "a total"),
        ([["Year", 2024, "", "", ""]], "a footnote"),
        ([MEAN, SD, format_row("CV", X.std(axis=0) / X.mean(axis=0))], "a further summary"),
    ],
)
def test_summary_ambiguous_row_is_settled_by_options(read_csv, rows, kind):
    text, row = TEXT + format_table(rows), 13 + len(rows)
    with pytest.raises(ValueError, match=f"{kind} or data. Pass --skip-rows {row} or --keep-rows"):
        read_csv(text)
    assert_array_equal(read_csv(text, skip_rows=row).data, X)
    assert len(read_csv(text, keep_rows=row).data) == 13


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("n,a,b\nw,1,4\nx,3,2\ny,2,6\nz,4,1\nall,10,13\n", "row 6 .* --skip-rows 6"),
        ("n,a,b\nall,10,13\nw,1,4\nx,3,2\ny,2,6\nz,4,1\n", "row 2 .* --skip-rows 2"),
        (TEXT + "Site: B,300,,,\n", "row 14 .* a footnote or data"),
        (TEXT + "t12, big,1,2,3,4\n", "row 14 has 6 cells"),
        ("a,b,c\n\n1,2,3\n\n4,5,7\n\n9,1,1\n\n7,3", "row 9 has 2 cells"),
    ],
)
def test_doubtful_end_row_is_neither_dropped_nor_fitted(read_csv, text, message):
    with pytest.raises(ValueError, match=message):
        read_csv(text)


def test_summary_coarsely_rounded_mean_is_kept_with_note(read_csv):
    values = np.random.default_rng(0).normal(5, 1, (30, 3)).round(1)
    dataset = read_csv(format_table(["abc", *values, values.mean(axis=0).round()]))
    assert len(dataset.data) == 31
    assert dataset.notes[-1].endswith("pass --skip-rows 32.")


def test_summary_partial_match_after_subtotal_is_kept(read_csv):
    first = np.array([[200, 200, 100, 49.3], [200, 100, 200, 46.4]])
    second = np.array([[100, 200, 200, 44.9], [100, 100, 100, 50], [150, 150, 150, 54.5]])
    values = np.vstack([first, first.sum(axis=0), second, second.sum(axis=0)]).round(1)
    assert_array_equal(read_csv(format_table(["abcd", *values])).data, np.vstack([first, second]))


def test_keep_rows_overrides_arithmetic(read_csv):
    assert len(read_csv(TEXT + format_table([TOTAL, MEAN]), keep_rows="14-15").data) == 14
    with pytest.raises(ValueError, match="--keep-rows takes rows such as"):
        read_csv(TEXT, keep_rows="last")


@pytest.mark.parametrize(
    "values",
    [
        np.outer(np.arange(1, 7), [1, 2, 3]),
        np.outer(np.arange(1, 21), [1.37, 22.41, 315.93]),
        np.outer(2 ** np.arange(12), [3, 5, 7]),
        [[100, 200, 51.2], [200, 100, 47.9], [100, 100, 44.6], [200, 200, 58.1], [150, 150, 52.3]],
        [[5, 4, 5, 3] * 5, [3, 5, 4, 5] * 5, [2, 3, 3, 4] * 5, [4, 2, 1, 2] * 5, [5] * 20],
        np.repeat(X, 2, axis=0),
        np.vstack([X, np.zeros(4)]),
        np.vstack([X, [310.5, np.nan, np.nan, np.nan]]),
        np.eye(8),
        np.ones((50, 3)),
    ],
)
def test_summary_regular_observations_are_kept(read_csv, values):
    header = ["name", *(f"x{j}" for j in range(len(values[0])))]
    assert_array_equal(read_csv(format_table([header, *name_rows(values)])).data, values)


def test_summary_word_without_arithmetic_is_kept(read_csv):
    assert len(read_csv(TEXT.replace("t11", "Total")).data) == 12


@pytest.mark.parametrize(
    "name", ["tables/iris.csv", "tables/USArrests.csv", "formats/housing.data", "formats/wdbc.data"]
)
def test_summary_short_excerpts_of_real_tables_lose_no_row(read_csv, data_file, name):
    data, rng = pca.read_table(data_file(name)).data, np.random.default_rng(0)
    for _ in range(25):
        start = rng.integers(len(data) - 10)
        values = data[start : start + rng.integers(3, 10), : rng.integers(2, 5)]
        assert_array_equal(
            read_csv(format_table(["abcd"[: values.shape[1]], *values])).data, values
        )
