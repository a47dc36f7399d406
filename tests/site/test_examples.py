"""Every `pycon` block of the README and the docs. The blocks of a page share one namespace."""

import doctest
import re

import pytest
from matplotlib import pyplot

from tests.site.conftest import PYCON_BLOCK_PATTERN, ROOT

PAGES = [
    page.relative_to(ROOT).as_posix()
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    if ">>>" in page.read_text("utf-8")
]


@pytest.mark.parametrize("page", PAGES)
def test_pycon_blocks_on_each_page_pass_doctest(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    text = (ROOT / page).read_text("utf-8")
    assert ">>>" not in PYCON_BLOCK_PATTERN.sub("", text), "an example is outside a pycon block"

    # A blank line in place of each fence ends the expected output, and keeps the line numbers.
    unfenced_text = re.sub(r"^```.*$", "", text, flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(
        unfenced_text, {"__name__": "__main__"}, page, page, 0
    )
    failure_count, example_count = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    pyplot.close("all")
    assert example_count > 0
    assert failure_count == 0
