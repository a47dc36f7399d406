import openpyxl
import pytest

import pca


@pytest.fixture
def read_csv(tmp_path):
    def save_and_read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return pca.read_table(path, **options)

    return save_and_read


@pytest.fixture
def read_workbook(tmp_path):
    def save_and_read(sheets, **options):
        book = openpyxl.Workbook(write_only=True)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return pca.read_table(tmp_path / "book.xlsx", **options)

    return save_and_read
