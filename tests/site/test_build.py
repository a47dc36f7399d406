import html
import re
from io import StringIO

import pytest
from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util.docutils import docutils_namespace

from proofs import THEOREMS, eq, theorem
from proofs.laws import LAWS
from proofs.notation import sizes, variable
from tests.site.conftest import ROOT


def read_page_text(path):
    return html.unescape(re.sub(r"<[^>]+>", "", path.read_text("utf-8")))


@pytest.fixture
def build_page(tmp_path, monkeypatch):
    """Build one page with the book's extension. Warnings are not errors here."""
    monkeypatch.syspath_prepend(ROOT / "docs" / "_ext")

    def build_source(source):
        (tmp_path / "index.md").write_text(f"# Page\n\n{source}\n", "utf-8")
        settings = {"extensions": ["myst_parser", "book"]}
        output_directory = tmp_path / "html"
        with docutils_namespace():
            Sphinx(
                tmp_path,
                None,
                output_directory,
                output_directory / "doctrees",
                "html",
                settings,
                None,
                StringIO(),
            ).build()
        return read_page_text(output_directory / "index.html")

    return build_source


def test_value_role_after_cell_reads_page_namespace(build_page):
    page = build_page(
        "```{experiment}\nx = 6 * 7\nprint(x + 1)\n```\n\nHalf is {value}`x / 2:.2f`."
    )
    assert "43" in page
    assert "Half is 21.00." in page


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("```{theorem} no_such_thing\n```", "there is no theorem 'no_such_thing'"),
        ("{theorem}`no_such_thing`", "there is no theorem 'no_such_thing'"),
        ("```{computed}\nassert 1 > 2\n```", "index.md:3: AssertionError"),
        ("```{experiment}\n:raises: Refused\n\npass\n```", "did not raise Refused"),
        ("```{experiment}\n:raises: Refused\n\n1 / 0\n```", "ZeroDivisionError"),
        ("```{picture} Nothing\n:caption: Nothing.\n\npass\n```", "created no figure"),
        (r"{math}`\nosuchcommand`", "nosuchcommand"),
    ],
)
def test_build_invalid_page_raises(build_page, source, message):
    with pytest.raises(SphinxError, match=message):
        build_page(source)


def test_build_failed_proof_raises(build_page, monkeypatch):
    @theorem
    def all_are_symmetric(p):
        A = variable("A", *sizes("n n"))
        p.show(A.T, eq(A))

    monkeypatch.setattr("book.theorems.THEOREMS", {"all_are_symmetric": all_are_symmetric})
    with pytest.raises(SphinxError, match="Aᵀ = A does not follow"):
        build_page("```{theorem} all_are_symmetric\n```")


def test_build_refuted_equation_in_chapter_raises(build_page, tmp_path):
    (tmp_path / "book").mkdir()
    (tmp_path / "book" / "chapter.md").write_text("# Chapter\n\n$(AB)^T = A^T B^T = (BA)^T$\n")
    with pytest.raises(SphinxError, match=r"chapter\.md:3: refuted"):
        build_page("")


def test_theorem_cards_in_chapters_show_every_step_and_law(site_without_data):
    book = "".join(page.read_text("utf-8") for page in site_without_data.glob("book/*.html"))
    cards = dict(re.findall(r'id="theorem-([\w-]+)"(.*?)</details>', book, re.DOTALL))
    assert {name: card.count('class="reason"') for name, card in cards.items()} == {
        name.replace("_", "-"): len(proposition.steps) for name, proposition in THEOREMS.items()
    }
    for name, law in LAWS.items():
        assert book.count(f'laws.html#law-{name.replace("_", "-")}"') == len(law.theorems)


@pytest.mark.parametrize(
    ("chapter", "loader", "credit"),
    [("digits", "usps", "Hull 1994"), ("faces", "faces", "Technical University of")],
)
def test_chapter_without_data_shows_download_command(site_without_data, chapter, loader, credit):
    page = read_page_text(site_without_data / "book" / f"{chapter}.html")
    assert f'python -c "import pca.datasets; pca.datasets.{loader}()"' in page
    assert credit in page


def test_chapters_with_data_show_reference_values(site):
    digits, faces = (read_page_text(site / "book" / f"{name}.html") for name in ("digits", "faces"))
    assert "needs the data" not in digits + faces
    for error in "155,351.47", "41,024.86", "14,285.81", "1,371.41":
        assert digits.count(error) == 2  # measured, and predicted
    assert re.findall(r"% of the variance: k = (\d+)", faces) == ["6", "8", "17"]


def test_theorem_cards_in_chapters_link_axioms_and_graph(site_without_data):
    book = "".join(page.read_text("utf-8") for page in site_without_data.glob("book/*.html"))
    facts = [fact for t in THEOREMS.values() for step in t.steps for fact in step.reasons]
    links = re.findall(r'#axiom-(\w+)"><span[^>]*>\1 axiom<', book)
    assert sorted(links) == sorted(fact.name for fact in facts if fact.kind == "axiom")
    assert sorted(re.findall(r'trust.html#graph-([\w-]+)"', book)) == sorted(
        name.replace("_", "-") for name in THEOREMS
    )
