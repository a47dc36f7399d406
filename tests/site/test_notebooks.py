"""The chapters' notebooks, executed by a Jupyter kernel outside the checkout."""

import html
import re

import nbformat
import pytest
from nbclient import NotebookClient

from tests.site.conftest import ROOT

CHAPTERS = sorted(path.stem for path in ROOT.glob("docs/book/*.md"))


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_notebook_of_chapter_reproduces_page(site, chapter, data_file, tmp_path, monkeypatch):
    monkeypatch.setenv("PCA_DATA", str(data_file("usps").parent))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(site / "book" / f"{chapter}.ipynb", as_version=4)
    nbformat.validate(notebook)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    page = (site / "book" / f"{chapter}.html").read_text("utf-8")
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    figure_count = sum("image/png" in output.get("data", {}) for output in outputs)
    assert figure_count == page.count("data:image/svg+xml")

    stdout = "".join(output.text for output in outputs if output.get("name") == "stdout")
    blocks = re.findall(r'class="output .*?<pre><span></span>(.*?)</pre>', page, re.DOTALL)
    assert stdout.split() == html.unescape("".join(blocks)).split()

    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert prose.count("**Theorem**") == page.count('id="theorem-')
    assert not re.findall(r"\{\w+\}`|```\{|^:::|\.md[#)]", prose, re.MULTILINE)


def test_notebook_without_data_is_not_offered(site_without_data):
    assert "ipynb" not in (site_without_data / "book" / "faces.html").read_text("utf-8")
    assert (site_without_data / "book" / "signs.ipynb").exists()
