from dataclasses import fields
from pathlib import Path

from pca._io.dataset import ReadOptions

GUIDE = Path(__file__).parents[2] / "docs" / "guide"


def test_guide_reading_options_all_documented():
    text = (GUIDE / "reading-tables.md").read_text("utf-8")
    assert all(f"`--{option.name.replace('_', '-')}" in text for option in fields(ReadOptions))
