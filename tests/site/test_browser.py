"""The built site in Chromium, from file://, with the network off."""

import doctest
import re
from urllib.parse import unquote, urldefrag

import pytest
from playwright.sync_api import expect

from proofs import THEOREMS
from tests.site.conftest import PYCON_BLOCK_PATTERN, ROOT

# Expands every proof, then returns the overflowing elements, the prose, the links and the IDs.
INSPECT_PAGE_SCRIPT = """async () => {
  document.querySelectorAll("details").forEach((element) => (element.open = true));
  await document.fonts.ready;
  const selectAll = (selector) => [...document.querySelectorAll(selector)];
  const getRightEdge = (element) => element.getBoundingClientRect().right;
  const overflowingFormulas = selectAll("math").filter(
    (m) => getRightEdge(m) > getRightEdge(m.closest(".card, article")) + 1,
  );
  const prose = document.querySelector("article").cloneNode(true);
  prose.querySelectorAll("pre, code, script").forEach((element) => element.remove());
  return {
    overflowingFormulas: overflowingFormulas.map((m) => m.textContent),
    hasHorizontalScroll: document.documentElement.scrollWidth > innerWidth,
    brokenImages: selectAll("img").filter((image) => !image.naturalWidth).map((image) => image.alt),
    prose: prose.textContent,
    links: selectAll("a[href]").map((a) => a.href),
    ids: selectAll("[id]").map((element) => element.id),
  };
}"""


def test_pages_on_phone_have_no_overflow_raw_latex_or_broken_links(site, page):
    reports = {}
    for file in sorted(site.rglob("*.html")):
        page.goto(file.as_uri())
        report = reports[file.as_uri()] = page.evaluate(INSPECT_PAGE_SCRIPT)
        assert (report["overflowingFormulas"], report["brokenImages"]) == ([], []), file.name
        assert not report["hasHorizontalScroll"], file.name
        assert not re.findall(r"\\[a-zA-Z]+|[_^]\{|\$", report["prose"]), file.name

    files = {file.as_uri() for file in site.rglob("*")}
    links = {urldefrag(link) for report in reports.values() for link in report["links"]}
    internal_links = [(url, unquote(anchor)) for url, anchor in links if url.startswith("file:")]
    assert len(internal_links) > len(THEOREMS)
    for url, anchor in internal_links:
        assert url in files
        assert not anchor or anchor in reports[url]["ids"], url


def test_formulas_in_chromium_use_math_font_and_layout(site, page):
    page.goto((site / "book" / "covariance.html").as_uri())
    script = "async () => [...await document.fonts.ready].map((font) => [font.family, font.status])"
    assert page.evaluate(script) == [["STIX Two Math", "loaded"]]
    numerator, denominator = (
        element.bounding_box() for element in page.locator("mfrac").first.locator("> *").all()
    )
    assert numerator["y"] + numerator["height"] <= denominator["y"]


def test_digit_slider_on_key_press_spans_mean_to_originals(site, page):
    def press_key_and_read_images(key):
        page.get_by_role("slider").press(key)
        read_alpha = (
            "(c) => c.getContext('2d').getImageData(0, 0, 16, 16).data.filter((_, i) => i % 4 > 2)"
        )
        images = page.evaluate(
            f"[...document.querySelectorAll('canvas')].map((c) => [...({read_alpha})(c)])"
        )
        return images[::2], images[1::2]

    page.goto((site / "book" / "digits.html").as_uri())
    originals, mean_images = press_key_and_read_images("Home")
    assert len(originals) == 10
    assert mean_images == [mean_images[0]] * 10
    assert press_key_and_read_images("ArrowRight")[1] != mean_images
    expect(page.locator("output")).to_have_text(re.compile(r"^1, keeping"))
    for original, reconstruction in zip(*press_key_and_read_images("End"), strict=True):
        assert reconstruction == pytest.approx(original, abs=1)


def test_face_sliders_on_key_press_change_face_until_reset(site, page):
    page.goto((site / "book" / "faces.html").as_uri())
    face, mean = page.locator("path.face"), page.locator("path.mean").get_attribute("d")
    shapes = {mean}
    for slider in page.get_by_role("slider").all():
        slider.press("ArrowRight")
        shapes.add(face.get_attribute("d"))
    assert len(shapes) == 6
    page.get_by_role("button", name="Reset to the mean").press("Enter")
    expect(face).to_have_attribute("d", mean)


def test_graph_on_focus_highlights_dependencies_and_links_to_theorem(site, page):
    page.goto((site / "trust.html").as_uri())
    link = page.locator(".graph").get_by_role("link", name="error is sum of discarded squares")
    link.focus()
    expect(page.locator(".graph p.active")).to_have_text(
        [
            "SVD splits into kept and discarded",
            "scores are scaled left vectors",
            "error is sum of discarded squares",
        ]
    )
    link.press("Enter")
    expect(page.locator(".card:target")).to_contain_text("sum of the discarded σ²")


def test_theorem_graph_link_on_click_highlights_its_dependencies(site, page):
    page.goto((site / "book" / "error.html").as_uri())
    card = page.locator("#theorem-error-is-sum-of-discarded-squares")
    card.get_by_role("link", name="dependency graph").click()
    expect(page.locator(".graph p:target")).to_have_text("error is sum of discarded squares")
    expect(page.locator(".graph p:target")).to_be_in_viewport()
    expect(page.locator(".graph p.active")).to_have_count(3)


def test_axiom_link_in_reason_opens_axiom(site, page):
    page.goto((site / "book" / "signs.html").as_uri())
    page.locator(".reason").get_by_role("link", name="sort axiom").first.click()
    expect(page.locator(".card:target .title")).to_have_text("Axiom sort")


def test_worked_example_for_identity_shows_numeric_factors(site, page):
    page.goto((site / "book" / "signs.html").as_uri())
    equations = page.locator("#a-worked-example .equation").all()[3:]
    assert [" ".join(e.locator("mtd").all_text_contents()) for e in equations] == [
        "1 0 0 0 1 0 0 0 1",
        "3 0 0 0 2 0 0 0 1",
        "1 0 0 0 −1 0 0 0 1",
    ]


@pytest.mark.parametrize(("chapter", "label"), [("digits", "256, keeping"), ("faces", "3.00 sd")])
def test_sliders_after_back_agree_with_label_and_drawing(site, page, chapter, label):
    def read_state():
        drawings = "(all) => all.map((e) => e.toDataURL?.() ?? e.getAttribute('d'))"
        return slider.input_value(), page.locator("canvas, .face").evaluate_all(drawings)

    page.goto((site / "book" / f"{chapter}.html").as_uri())
    slider = page.get_by_role("slider").first
    slider.press("End")
    expected = read_state()
    page.goto((site / "index.html").as_uri())
    page.go_back()
    expect(page.locator("output").first).to_contain_text(label)
    assert read_state() == expected


def test_digit_slider_on_phone_reaches_every_value(site, page):
    page.goto((site / "book" / "digits.html").as_uri())
    slider, thumb_width = page.get_by_role("slider"), 16
    assert slider.bounding_box()["width"] - thumb_width >= 257
    for button, k in ("k + 1", 11), ("k − 1", 10), ("k − 1", 9):
        page.get_by_role("button", name=button).click()
        expect(page.locator("output")).to_have_text(re.compile(f"^{k}, keeping"))


@pytest.mark.parametrize("theme", ["dark", "auto"])
def test_print_in_dark_theme_shows_proofs_and_dark_figures(site, page, theme):
    page.goto((site / "book" / "error.html").as_uri())
    page.evaluate("(theme) => (document.body.dataset.theme = theme)", theme)
    figure, step = (
        page.locator(".panels img").first,
        page.locator("details:not([open]) .step").first,
    )
    page.emulate_media(color_scheme="dark" if theme == "auto" else "light")
    expect(figure).not_to_have_css("filter", "none")
    assert not step.evaluate("(step) => step.checkVisibility()")

    page.emulate_media(media="print")
    expect(figure).to_have_css("filter", "none")
    assert step.evaluate("(step) => step.checkVisibility()")
    expect(page.locator(".skip-to-content")).to_be_hidden()


def copy_blocks(page, selector):
    """The clipboard's text after a click on the copy button of each block."""
    page.context.grant_permissions(["clipboard-read"])
    texts = []
    for button in page.locator(f"{selector} .copybtn").all():
        button.dispatch_event("click")
        texts.append(page.evaluate("navigator.clipboard.readText()"))
    return texts


@pytest.mark.parametrize("name", ["using", "claims", "writing-proofs"])
def test_copy_button_on_pycon_block_copies_only_code(site, page, name):
    source = (ROOT / "docs" / "guide" / f"{name}.md").read_text("utf-8")
    expected = [
        "".join(example.source for example in doctest.DocTestParser().get_examples(block)).strip()
        for block in PYCON_BLOCK_PATTERN.findall(source)
    ]
    page.goto((site / "guide" / f"{name}.html").as_uri())
    assert expected
    assert copy_blocks(page, ".highlight-pycon") == expected


def test_copy_button_on_console_block_omits_prompt(site_without_data, page):
    page.goto((site_without_data / "book" / "faces.html").as_uri())
    assert copy_blocks(page, ".highlight-console") == [
        'python -c "import pca.datasets; pca.datasets.faces()"\nsphinx-build -W docs docs/_build'
    ]


def test_copy_buttons_in_chapter_give_code_that_prints_its_output(site, page, capsys):
    page.goto((site / "book" / "two-dimensions.html").as_uri())
    exec("\n".join(copy_blocks(page, ".experiment")), {})
    assert capsys.readouterr().out == "".join(page.locator(".output pre").all_text_contents())


def test_notebook_link_in_chapter_points_to_its_notebook(site, page):
    page.goto((site / "book" / "signs.html").as_uri())
    link = page.get_by_role("link", name="Download this chapter as a notebook")
    assert link.evaluate("(link) => link.href") == (site / "book" / "signs.ipynb").as_uri()
