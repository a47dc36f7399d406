"""Each file format gives the table that was written."""

import gzip
import io
import re
import subprocess
import sys
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_array_equal

import pca
from tests.io.samples import BODY, HEADER, TEXT, X, format_table

FRAME = pd.DataFrame(X, columns=HEADER[1:])


def test_read_table_is_imported_lazily():
    program = "import sys, pca; sys.exit('pca._io' in sys.modules or not callable(pca.read_table))"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le"])
def test_encoding_unicode_keeps_names(read_csv, encoding):
    dataset = read_csv("δ13C,δ15N\n-21.5,8.1\n-19.2,9.4\n-23.0,7.7\n".encode(encoding))
    assert (dataset.feature_names, dataset.notes) == (("δ13C", "δ15N"), ())


@pytest.mark.parametrize(("mark", "encoding"), [("\ufeff", "utf-16-be"), ("", "utf-8")])
def test_encoding_holds_past_sample(read_csv, mark, encoding):
    text = mark + "a,b,name\n" + f"1.5,2,{'x' * 99}\n2.5,7,y\n" * 40_000 + "3,4,δ\n"
    assert read_csv(text.encode(encoding)).labels[-1] == "δ"


def test_encoding_undecodable_text_names_option(read_csv):
    with pytest.raises(ValueError, match="--encoding"):
        read_csv(b"a,b\n" + b"1,2\n3,5\n" * 600_000 + b"\xe9,1\n")
    with pytest.raises(ValueError, match=r"unknown encoding.* --encoding"):
        read_csv(TEXT, encoding="klingon")


@pytest.mark.parametrize("row_index", [0, 1, 12])
def test_csv_two_line_cell_with_comma_is_one_cell(read_csv, row_index):
    rows = [[name, x, y] for name, x, y, *_ in (HEADER, *BODY)]
    rows[row_index][0] = '"first line\nsecond, third, fourth"'
    assert_array_equal(read_csv(format_table(rows)).data, X[:, :2])


def test_csv_long_cells_and_rows_are_read(read_csv):
    for length in 200_000, 5_000_000:
        assert_array_equal(read_csv(TEXT.replace("t1,", f'"{"x" * length}",')).data, X)


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize("title", ["", "made by a script\n"])
def test_savetxt_header_names_columns(read_csv, delimiter, title):
    file = io.BytesIO()
    np.savetxt(
        file, X, delimiter=delimiter, header=title + delimiter.join(HEADER[1:]), footer="end"
    )
    dataset = read_csv(file.getvalue())
    assert_array_equal(dataset.data, X)
    assert dataset.feature_names == tuple(HEADER[1:])


@pytest.mark.parametrize("comment", ["# note", "#note, 2024", "# a, b, c, d, e"])
def test_csv_comment_lines_are_left_out(read_csv, comment):
    dataset = read_csv(
        format_table([[comment], HEADER, *BODY[:5], [comment], *BODY[5:], [comment]])
    )
    assert_array_equal(dataset.data, X)
    assert dataset.feature_names == tuple(HEADER[1:])


def test_csv_row_names_with_number_sign_are_kept(read_csv):
    assert_array_equal(read_csv(TEXT.replace("\nt", "\n#")).data, X)


@pytest.mark.parametrize("has_index", [False, True])
def test_text_aligned_columns_are_read(read_csv, has_index):
    dataset = read_csv(FRAME.to_string(index=has_index))
    assert_array_equal(dataset.data, X)
    assert dataset.feature_names == tuple(HEADER[1:])


def test_text_single_spaces_keep_empty_cells(read_csv):
    frame = FRAME.mask(np.eye(12, 4, dtype=bool))
    assert_array_equal(read_csv(frame.to_csv(sep=" ")).data, frame)


def test_gzip_is_decompressed_unless_damaged(read_csv):
    content = gzip.compress(TEXT.encode())
    assert_array_equal(read_csv(content, "table.csv.gz").data, X)
    assert_array_equal(read_csv(content, "TABLE.CSV.GZ").data, X)
    with pytest.raises(ValueError, match="damaged"):
        read_csv(content[:-20], "table.csv.gz")


def test_ods_is_read(tmp_path):
    def format_cell(cell):
        if isinstance(cell, str):
            return f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p>'
        return f'<table:table-cell office:value-type="float" office:value="{cell}">'

    cells = (("</table:table-cell>".join([*map(format_cell, row), ""])) for row in (HEADER, *BODY))
    rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    assert_array_equal(pca.read_table(tmp_path / "t.ods").data, X)


def test_excel_formula_without_saved_value_is_rejected(read_workbook):
    rows = [[*HEADER, "twice"], *([*row, f"=2*B{i}"] for i, row in enumerate(BODY, start=2))]
    with pytest.raises(ValueError, match="row 2, column 'twice': 'formula with no saved value'"):
        read_workbook({"notes": [["Read me"]], "data": rows})
    assert_array_equal(read_workbook({"data": rows}, ignore="twice").data, X)
    with pytest.raises(ValueError, match="row 14, column 'cost': 'formula with no saved value'"):
        read_workbook({"data": [HEADER, *BODY, ["t12", "=1", "=2", "=3", "=4"]]})


@pytest.mark.parametrize("value", [0, 7.5])
def test_excel_formula_with_saved_value_is_read_unless_placeholder(read_workbook, tmp_path, value):
    read_workbook({"data": [HEADER, *BODY, ["t12", 300, 40, "=7.5", 90]]}, ignore="rain")
    with (
        zipfile.ZipFile(tmp_path / "book.xlsx") as source,
        zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as target,
    ):
        for name in source.namelist():
            xml = source.read(name).decode()
            target.writestr(name, re.sub("<v ?/>|<v></v>", f"<v>{value}</v>", xml))
    if value:
        assert pca.read_table(tmp_path / "saved.xlsx").data[-1, 2] == value
    else:
        with pytest.raises(ValueError, match="no saved value"):
            pca.read_table(tmp_path / "saved.xlsx")


def test_excel_error_cell_is_rejected(read_workbook):
    with pytest.raises(ValueError, match="row 14, column 'size': '#DIV/0!'"):
        read_workbook({"data": [HEADER, *BODY, ["t12", 300, "#DIV/0!", 7, 90]]})


def test_excel_styled_empty_cell_in_last_column_costs_no_memory(tmp_path):
    book = openpyxl.Workbook()
    for row in HEADER, *BODY * 50:
        book.active.append(row)
    book.active["XFD3"].font = openpyxl.styles.Font(bold=True)
    book.save(tmp_path / "t.xlsx")
    pca.read_table(tmp_path / "t.xlsx")  # imports the reader
    tracemalloc.start()
    try:
        assert pca.read_table(tmp_path / "t.xlsx").data.shape == (600, 4)
        assert tracemalloc.get_traced_memory()[1] < 600 * 16_384
    finally:
        tracemalloc.stop()


def test_excel_stray_cell_in_last_column_is_not_used(read_workbook):
    dataset = read_workbook({"data": [HEADER, [*BODY[0], *[None] * 16_378, 5], *BODY[1:]]})
    assert_array_equal(dataset.data, X)


def test_parquet_float32_keeps_its_rank(tmp_path):
    frame = FRAME.astype("float32").assign(total=lambda f: f.cost + f.sun)
    for table in frame, frame.assign(count=np.arange(12) % 5):
        table.to_parquet(tmp_path / "t.parquet")
        data = pca.read_table(tmp_path / "t.parquet").data
        assert pca.fit(data, variance=1).n_components == table.shape[1] - 1


def test_parquet_period_names_rows(tmp_path):
    FRAME.assign(month=pd.period_range("2023-01", periods=12, freq="M")).to_parquet(
        tmp_path / "t.parquet"
    )
    dataset = pca.read_table(tmp_path / "t.parquet")
    assert_array_equal(dataset.data, X)
    assert dataset.row_names[0] == "2023-01"


@pytest.mark.parametrize("kind", [pa.list_(pa.float32()), pa.list_(pa.float32(), 4)])
def test_parquet_list_column_gives_features(tmp_path, kind):
    table = pa.table({"score": X[:, 0], "embedding": pa.array(X.tolist(), kind)})
    pyarrow.parquet.write_table(table, tmp_path / "t.parquet")
    dataset = pca.read_table(tmp_path / "t.parquet", columns="embedding")
    assert_array_equal(dataset.data, X.astype("float32"), strict=True)
    assert dataset.feature_names[1] == "embedding[1]"


def test_npz_gives_matrix_and_labels(tmp_path):
    np.savez(tmp_path / "t.npz", X=X.T, y=np.arange(12) % 2)
    dataset = pca.read_table(tmp_path / "t.npz", transpose=True)
    assert_array_equal(dataset.data, X)
    assert dataset.labels.tolist() == [0, 1] * 6
    np.savez(tmp_path / "t.npz", a=X, b=2 * X)
    with pytest.raises(ValueError, match="--variable a"):
        pca.read_table(tmp_path / "t.npz")
    assert_array_equal(pca.read_table(tmp_path / "t.npz", variable="b").data, 2 * X)


@pytest.mark.parametrize("name", ["t.mtx", "t.mtx.gz", "t.npz"])
def test_sparse_matrix_stays_sparse(tmp_path, name):
    matrix = scipy.sparse.random_array((9, 5), density=0.3, rng=0)
    with (gzip.open if name.endswith("gz") else open)(tmp_path / name, "wb") as file:
        (scipy.sparse.save_npz if name == "t.npz" else scipy.io.mmwrite)(file, matrix)
    data = pca.read_table(tmp_path / name, transpose=True).data
    assert data.format == "csr"
    assert_array_equal(data.toarray(), matrix.T.toarray())
