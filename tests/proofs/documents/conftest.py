import pytest

from proofs import check_document


@pytest.fixture
def check_text(tmp_path):
    def check(text, name="notes.md", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return check_document(tmp_path / name, **options)

    return check
