"""A table as people save it reads like the clean one, or gets a message that names the cause."""

import codecs
import datetime

import numpy as np
import pandas as pd
import pytest

from pca._io.formats import read_dataset

CLEAN = """\
town,Coût,Größe,rain,kind
Ayr,1234.5,12,0.125,port
Bath,2345.25,7,1.5,spa
Cork,980.75,31,2.25,port
Derry,4100.5,18,0.5,port
Ely,1500.25,9,-1.75,spa
Fife,3020.5,22,3.5,spa
"""
ROWS = [line.split(",") for line in CLEAN.splitlines()]
VALUES = np.array([row[1:4] for row in ROWS[1:]], dtype=float)
TYPED = [ROWS[0], *([r[0], *v, r[4]] for r, v in zip(ROWS[1:], VALUES.tolist(), strict=True))]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def assert_clean(dataset):
    np.testing.assert_array_equal(dataset.data, VALUES)
    assert dataset.feature_names == ("Coût", "Größe", "rain")
    assert dataset.row_names.tolist() == [row[0] for row in ROWS[1:]]
    assert dataset.labels.tolist() == [row[4] for row in ROWS[1:]]


LAYOUTS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " "),
    "padding": CLEAN.replace(",", " , "),
    "decimal commas": EUROPEAN,
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands points": EUROPEAN.replace("1234,5", "1.234,5"),
    "thousands spaces": EUROPEAN.replace("1234,5", "1\u00a0234,5"),
    "typeset minus": CLEAN.replace("-", "−"),
    "percent signs": CLEAN.replace("5,port", "5%,port").replace("5,spa", "5%,spa"),
    "byte-order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Towns, 2024\n\n" + CLEAN,
    "padded title": "Towns,,,,\nRows:,6,,,\n,,,,\n" + CLEAN,
    "group names": ",Money,,Weather,\n" + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "blank rows": CLEAN.replace("\nCork", "\n\n  \n,,,,\nCork") + "\n\n",
    "quoted": "\n".join(",".join(f'"{cell}"' for cell in row) for row in ROWS),
    "separator ends every row": CLEAN.replace("\n", ",\n"),
    "separator ends data rows": CLEAN.replace("\n", ",\n").replace("kind,", "kind"),
    "R's short header": CLEAN.removeprefix("town,"),
    "footnote": CLEAN + "\nSource: a survey\n",
    "totals": CLEAN + "Total,13181.75,99,6.125,\n",
    "unnamed totals": CLEAN + ",13181.75,99,6.125,\n",
}


@pytest.mark.parametrize("form", LAYOUTS)
def test_csv_layout_reads_like_clean_table(read_csv, form):
    assert_clean(read_csv(LAYOUTS[form]))


@pytest.mark.parametrize("text", [CLEAN, EUROPEAN])
def test_header_absent_keeps_every_row(read_csv, text):
    dataset = read_csv(text.partition("\n")[2])
    np.testing.assert_array_equal(dataset.data, VALUES)
    assert dataset.feature_names == ("column 2", "column 3", "column 4")


def test_header_first_row_with_missing_values_is_data(read_csv):
    assert read_csv("1,,\n4,5,7\n2,9,1\n3,1,8\n").data.shape == (4, 3)


def test_header_mostly_missing_table_is_detected(read_csv):
    assert read_csv("a,b,c\n1,,\n,2,\n,,3\n4,,\n").feature_names == ("a", "b", "c")


@pytest.mark.parametrize("cell", ['"a ""new"" town; big"', "l'eau 'de' vie", '"two\nlines, here"'])
def test_delimiter_inside_text_is_ignored(read_csv, cell):
    np.testing.assert_array_equal(read_csv(CLEAN.replace("Cork", cell)).data, VALUES)


def test_notes_list_skipped_rows_and_columns(read_csv):
    notes = " ".join(read_csv("My towns\n" + LAYOUTS["totals"], ignore=["rain"]).notes)
    assert "row 1, above the table: “My towns”" in notes
    assert "row 9, a summary" in notes
    assert "Not used: rain" in notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace(",31,", ",about 31,"), "row 4, column 'Größe': 'about 31' is not a number"),
        (CLEAN.replace(",12,", ",twelve,"), "row 2, column 'Größe': 'twelve'"),
        ("Title\n\n" + CLEAN.replace(",9,", ",#DIV/0!,"), "row 8, column 'Größe': '#DIV/0!'"),
        (CLEAN.replace("kind\n", "kind\n,€,m,mm,\n"), "row 2, .* units"),
        (CLEAN.replace(",31,", ",inf,"), "row 4, column 'Größe': the value is infinite"),
        (CLEAN.replace(",1.5,", ",1.5%,"), "row 3, column 'rain'"),
        (EUROPEAN.replace("1,5", "1.5"), "row 3, column 'rain': '1.5' .* decimal separator ','"),
        (CLEAN.replace("1234.5", "1,234.5"), "row 2 has 6 cells"),
        (CLEAN.replace("980.75", "9,80.75"), "row 4 has 6 cells"),
        (CLEAN.replace("2.25,port", '2.25,"port'), "quotation mark in row 4 is not closed"),
        (CLEAN[:-12], "row 7 has 2 cells where the others have 5"),
        ("a;b\n1,234;5\n2,500;7\n", "row 2, column 'a': '1,234' .* --decimal"),
        ("a;b\n1.234;5\n2.500;7\n", "row 2, column 'a': '1.234' .* --decimal"),
        ("land,2019,2020\nA,1900,7\nB,3,2500\n", "--header-row 1"),
        ("400,410,425\n" + "0.1,0.5,0.3\n0.2,0.4,0.7\n" * 2, "--header-row 1"),
        ("0,1,2\n0.1,0.5,0.3\n0.2,0.4,0.7\n", "--header-row 1"),
        ("5.1,oops,1.4\n4.9,3.0,1.3\n4.7,3.2,1.5\n", "row 1 .* is a header or data"),
        ("a,b\n", "a header but no rows"),
        ("a,b\nx,y\nz,w\n", "no column holds measurements"),
        ("\n \n", "empty"),
    ],
)
def test_csv_ambiguous_table_error_names_cause(read_csv, text, message):
    with pytest.raises(ValueError, match=message):
        read_csv(text)


def test_options_resolve_ambiguities(read_csv):
    assert read_csv("a;b\n1,234;5\n2,500;7\n", decimal=",").data[0, 0] == 1.234
    assert read_csv("a;b\n1,234;5\n2,500;7\n", decimal=".").data[0, 0] == 1234
    years = "land,2019,2020\nA,1900,7\nB,3,2500\n"
    assert read_csv(years, header_row=1).feature_names == ("2019", "2020")
    assert read_csv(years, header_row=0).data.shape == (3, 2)
    for cell, marker in ("-999.0", "-999"), ("n.d.", "n.d."):
        assert np.isnan(read_csv(CLEAN.replace(",31,", f",{cell},"), missing=[marker]).data[2, 1])
    assert (
        read_csv("Да,Нет\n1,2\n5,3\n".encode("cp1251"), encoding="cp1251").feature_names[0] == "Да"
    )
    assert read_csv("a\n1\n5\n", delimiter=",").data.tolist() == [[1], [5]]


def test_decimal_separator_inferred_from_other_columns(read_csv):
    assert read_csv("a;b\n1.234;5,5\n2.500;7\n").data.tolist() == [[1234, 5.5], [2500, 7]]
    assert read_csv("a;b\n1,234;5,5\n2,500;7\n").data.tolist() == [[1.234, 5.5], [2.5, 7]]


def test_column_type_inferred_from_all_rows(read_csv):
    early = "a;b\n" + "3;4\n5;1\n" * 30_000
    assert read_csv(early + "1,5;2\n").data[-1, 0] == 1.5
    with pytest.raises(ValueError, match="row 60002, column 'b': 'late'"):
        read_csv(early + "1;late\n")


def test_numbers_round_trip_exactly(read_csv):
    X = np.random.default_rng(0).normal(size=(50, 3)) * [1e-200, 1, 1e200]
    text = "a;b;c\n" + "\n".join(";".join(map(repr, row)) for row in X.tolist())
    for variant in text, text.replace(".", ","):
        np.testing.assert_array_equal(read_csv(variant).data, X)


def test_missing_values_are_nan_except_in_labels(read_csv):
    dataset = read_csv("a,b,land\n1,NA,NA\n,2,NA\n?,5,FR\n4,n/a,FR\n")
    assert np.isnan(dataset.data).sum() == 4
    assert dataset.labels.tolist() == ["NA", "NA", "FR", "FR"]


@pytest.mark.parametrize("name", ["", "rownames", "Unnamed: 0", "patient_id", "CustomerID"])
def test_identifier_names_rows_unless_selected(read_csv, name):
    text = f"{name},a,b\n17,1.5,2\n23,2.5,9\n41,0.5,4\n"
    assert read_csv(text).feature_names == ("a", "b")
    assert read_csv(text).row_names.tolist() == ["17", "23", "41"]
    assert read_csv(text, columns=[f"{name or 'column 1'},b"]).data[0].tolist() == [17, 2]


def test_columns_counter_and_class_are_not_features(read_csv):
    dataset = read_csv(
        "a,n,b,class\n" + "".join(f"{i % 7},{i},{i % 5},{i % 2}\n" for i in range(30))
    )
    assert (dataset.feature_names, dataset.label_name) == (("a", "b"), "class")


def test_columns_and_label_options_select_by_name(read_csv):
    dataset = read_csv(CLEAN, columns=["rain", "Coût"], label="Größe")
    np.testing.assert_array_equal(dataset.data, VALUES[:, [2, 0]])
    assert dataset.labels[0] == "12"
    with pytest.raises(ValueError, match=r"no column named 'snow'\. Columns: town, Coût"):
        read_csv(CLEAN, columns=["snow"])
    with pytest.raises(ValueError, match="row 2, column 'kind': 'port' is not a number"):
        read_csv(CLEAN, columns=["rain,kind"])


def test_columns_duplicate_names_get_suffix(read_csv):
    assert read_csv("a,a,a (2)\n1,2,5\n4,3,1\n").feature_names == ("a", "a (2)", "a (2) (2)")


def test_excel_table_reads_like_csv(read_workbook):
    assert_clean(read_workbook({"data": TYPED}))
    assert_clean(read_workbook({"numbers as text": ROWS}))
    offset = [["Towns"], [], *([None, *row] for row in TYPED)]
    assert_clean(read_workbook({"notes": [["Read me"]], "data": offset}))


def test_excel_typed_cells_are_unambiguous(read_workbook):
    day = datetime.datetime(2024, 1, 31)
    rows = [["when", "a", "b"], [day, 1.234, "5,5"], [day.replace(day=30), 2.125, "7,25"]]
    dataset = read_workbook({"data": rows})
    assert dataset.data.tolist() == [[1.234, 5.5], [2.125, 7.25]]
    assert dataset.row_names[0] == "2024-01-31"


def test_excel_several_sheets_require_sheet(read_workbook):
    sheets = {"old": TYPED[:4], "new": TYPED}
    with pytest.raises(ValueError, match=r"old, new\. Choose one with --sheet"):
        read_workbook(sheets)
    assert_clean(read_workbook(sheets, sheet="new"))


def test_parquet_index_is_not_feature(tmp_path):
    frame = pd.DataFrame(TYPED[1:], columns=TYPED[0], index=[9, 4, 7, 1, 3, 8])
    frame.astype({"kind": "category", "Größe": "Int64"}).to_parquet(tmp_path / "t.parquet")
    assert_clean(read_dataset(tmp_path / "t.parquet"))
