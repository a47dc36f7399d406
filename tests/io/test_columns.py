"""Headers of numbers, identifiers, cells beside the table, and hints about the values."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import pca
from tests.io.samples import BODY, HEADER, TEXT, X, format_table, name_rows

RNG = np.random.default_rng(2)
LEVELS = RNG.uniform(1, 9, (12, 6)).round(3)


@pytest.mark.parametrize(
    "header",
    [
        "gene,0,1,2,4,8,24",
        "store,202311,202312,202401,202402",
        "nm,400,500,700",
        "cm-1,4000.5,3998.6,3996.7,3994.8,3992.9",
        "land,2019,2020,2021",
    ],
)
def test_header_of_numbers_names_columns(read_csv, header):
    names = header.split(",")
    values = LEVELS[:, : len(names) - 1]
    dataset = read_csv(format_table([names, *name_rows(values)]))
    assert dataset.feature_names == tuple(names[1:])
    assert_array_equal(dataset.data, values)


@pytest.mark.parametrize("header", ["gene,0,1,2,4,8,24", "gene,1043,877,2210,950,1800,1200"])
def test_header_of_numbers_with_weak_evidence_requires_option(read_csv, header):
    values = LEVELS if "877" in header else LEVELS.round() * 3
    with pytest.raises(ValueError, match="Pass --header-row 1"):
        read_csv(format_table([header.split(","), *name_rows(values)]))


def test_header_second_row_of_numbers_requires_skip_rows(read_csv):
    text = "nm,400,500,700\ncm-1,25000,20000,14286\n" + format_table(name_rows(LEVELS[:, :3]))
    for options in {}, {"header_row": 1}:
        with pytest.raises(ValueError, match=r"row 2 .* a second header .* --skip-rows 2"):
            read_csv(text, **options)
    assert_array_equal(read_csv(text, skip_rows=2).data, LEVELS[:, :3])
    assert read_csv(text, header_row=2).feature_names == ("25000", "20000", "14286")


def test_header_row_of_units_is_skipped_by_option(read_csv):
    text = format_table([HEADER, ["", "€", "km²", "mm", "h"], *BODY])
    with pytest.raises(ValueError, match=r"row 2, .* --skip-rows"):
        read_csv(text)
    assert_array_equal(read_csv(text, skip_rows=[2]).data, X)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("ID number", RNG.integers(1e5, 1e8, 12)),
        ("patient_id", np.arange(12) // 3),
        ("No.", np.arange(1, 13)),
        ("index", np.arange(12) % 6),
        ("Monat", [202301 + month for month in range(12)]),
        ("día", [20231229, 20231230, 20240102] * 4),
        ("order date", [45300, 45290, 45310] * 4),
    ],
)
def test_identifier_is_no_feature(read_csv, name, values):
    rows = [[name, *HEADER[1:]], *([value, *x] for value, x in zip(values, X, strict=True))]
    assert_array_equal(read_csv(format_table(rows)).data, X)


def test_identifier_without_header_is_no_feature(read_csv):
    keys = RNG.integers(1e6, 1e7, 11).tolist()
    rows = [[key, *x] for key, x in zip([*keys, keys[0]], X, strict=True)]
    assert_array_equal(read_csv(format_table(rows)).data, X)


def test_identifier_without_header_needs_smaller_neighbours(read_csv):
    assert read_csv(format_table(RNG.integers(1e6, 1e7, (12, 2)))).data.shape == (12, 2)


def test_header_of_years_above_large_observation_is_single(read_csv):
    rows = [["land", 2019, 2020, 2021], ["big", 1407.1, 1411.5, 1412.2], *name_rows(LEVELS[:, :3])]
    assert read_csv(format_table(rows)).data.shape == (13, 3)


def test_header_number_sign_in_a_phrase_is_kept(read_csv):
    assert read_csv("# of rooms,a\n3,2.5\n2,1.5\n3,7\n").feature_names[0] == "# of rooms"


@pytest.mark.parametrize("name", ["NO", "Sales to date", "Index"])
@pytest.mark.parametrize("position", [0, 2])
def test_identifier_name_with_repeated_measurements_is_feature(read_csv, name, position):
    frame = pd.DataFrame(X, columns=HEADER[1:])
    frame.insert(position, name, [14, 52, 14, 31, 90, 52, 8, 31, 47, 8, 66, 14])
    assert_array_equal(read_csv(frame.to_csv(index=False)).data, frame)


@pytest.mark.parametrize("gap", [[], [None]])
@pytest.mark.parametrize("first_row", [0, 1])
def test_side_cells_are_no_feature(read_workbook, gap, first_row):
    rows = [list(row) for row in (HEADER, *BODY)]
    for row, cells in zip(rows[first_row:], [("Sum", 9e5), ("Mean", 80), ("n", 12)], strict=False):
        row += [*gap, *cells]
    dataset = read_workbook({"data": rows})
    assert_array_equal(dataset.data, X)
    assert dataset.labels is None


def test_side_cells_under_a_name_require_option(read_csv):
    values = np.column_stack([np.tile(X, (8, 1)), np.full(96, np.nan)])
    values[:3, -1] = 9e5, 80, 12
    text = format_table([[*HEADER, "stats"], *name_rows(values)])
    with pytest.raises(ValueError, match=r"'stats' has 3 numbers in 96 rows.* --ignore"):
        read_csv(text)
    assert read_csv(text, columns="cost,stats").data.shape == (96, 2)


def test_thousands_points_between_tabs_require_decimal(read_csv):
    text = "a\tb\n1.065\t12\n830\t2.400\n12.500\t7\n"
    with pytest.raises(ValueError, match=r"row 2, column 'a': '1.065' .* --decimal"):
        read_csv(text)
    assert read_csv(text, decimal=",").data.tolist() == [[1065, 12], [830, 2400], [12500, 7]]
    assert read_csv(text + "1.200.300\t5\n", keep_rows=5).data[0, 0] == 1065
    assert read_csv(text + "0.5\t5\n").data[0, 0] == 1.065


@pytest.mark.parametrize("code", [-200, -1, -999.9, 9999])
def test_hint_names_missing_value_code(read_csv, code):
    text = format_table([HEADER, *name_rows(np.where(np.eye(12, 4) + np.eye(12, 4, -6), code, X))])
    assert read_csv(text).notes[-1].startswith(f"8 cells in cost, size, rain, sun hold {code}, ")
    assert np.isnan(read_csv(text, missing=code).data).sum() == 8


def test_hint_absent_for_plain_table(read_csv):
    assert read_csv(TEXT).notes == ("Row names: town.",)


def test_transpose_is_suggested_and_swaps_names(read_csv):
    text = format_table([["name", *(row[0] for row in BODY)], *zip(HEADER[1:], *X, strict=True)])
    assert "pass --transpose" in read_csv(text).notes[-1]
    dataset = read_csv(text, transpose=True)
    assert_array_equal(dataset.data, X)
    assert dataset.feature_names == tuple(HEADER[1:])
    assert dataset.row_names.tolist() == [row[0] for row in BODY]
    assert_array_equal(read_csv(text, transpose=True, columns="sun,cost").data, X[:, [3, 0]])


def test_transpose_leaves_out_summary_column(read_csv):
    names, total = [f"s{j}" for j in range(12)], X.sum(axis=0).round(1)
    text = format_table([["name", *names, "all"], *zip(HEADER[1:], *X, total, strict=True)])
    assert_array_equal(read_csv(text, transpose=True).data, X)


@pytest.mark.parametrize(
    ("name", "options", "shape", "percentage"),
    [
        ("housing.data", {}, (506, 14), 80.46),
        ("wdbc.data", {}, (569, 30), 98.20),
        ("Concrete_Data.xls", {}, (1030, 9), 32.49),
        ("ABS_plastic.csv", {"transpose": True}, (500, 228), 12.46),
    ],
)
def test_read_table_real_file_gives_reference(data_file, name, options, shape, percentage):
    dataset = pca.read_table(data_file(f"formats/{name}"), **options)
    assert dataset.data.shape == shape
    assert round(100 * pca.fit(dataset.data, 1).explained_variance_ratio[0], 2) == percentage
    assert "pass --" not in " ".join(dataset.notes)


def test_read_table_spectra_in_columns_are_named_by_wavelength(data_file):
    path = data_file("formats/ABS_plastic.csv")
    assert "pass --transpose" in pca.read_table(path).notes[-1]
    assert pca.read_table(path, transpose=True).feature_names[:2] == ("901.85", "905.76")


def test_read_table_years_after_named_columns_are_header(data_file):
    dataset = pca.read_table(data_file("formats/fertility.csv"))
    assert (dataset.data.shape, dataset.feature_names[0]) == ((210, 52), "1960")
