"""The report in Chromium, from file://, with the network off."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import pca
from tests.cli.test_report import X, write_table
from tests.site.conftest import browser, page  # noqa: F401 (fixtures)

NAMES = [f"Zoé {i}" for i in range(len(X))]
SCORES = pca.fit(X).transform(X)


@pytest.fixture
def open_report(report, page):  # noqa: F811
    def open_page(*arguments):
        report(*arguments)
        page.goto(Path("report.html").resolve().as_uri())
        return page

    return open_page


@pytest.fixture
def named_page(open_report):
    return open_report(write_table(zip(NAMES, *X.T, strict=True), ["name", *"abc"]))


def get_boxes(tab, selector):
    script = "elements => elements.map((element) => element.getBoundingClientRect().toJSON())"
    boxes = tab.locator(selector).evaluate_all(script)
    return np.array([[box[side] for side in ("left", "top", "right", "bottom")] for box in boxes])


def has_overlap(a, b):
    return (a[:2] < b[2:] - 0.5).all() and (b[:2] < a[2:] - 0.5).all()


def test_page_hover_names_row_and_scores(named_page):
    named_page.locator("#score-plot .point").nth(7).hover(force=True)
    text = f"Zoé 7 PC1 {SCORES[7, 0]:.4g}, PC2 {SCORES[7, 1]:.4g}".replace("-", "−")
    expect(named_page.locator("#score-plot .tooltip")).to_have_text(text)


def test_page_tap_names_row(named_page, browser):  # noqa: F811
    with browser.new_page(has_touch=True, offline=True) as phone:
        phone.goto(named_page.url)
        phone.locator("#outlier-plot .point").nth(7).tap(force=True)
        expect(phone.locator("#outlier-plot .tooltip")).to_contain_text("Zoé 7 T²")


def test_page_keyboard_reaches_every_row(named_page):
    named_page.get_by_label("Find a row").press("Tab")
    names = []
    for _ in NAMES:
        names.append(named_page.locator("#score-plot .tooltip").text_content().splitlines()[0])
        named_page.keyboard.press("ArrowRight")
    assert sorted(names) == sorted(NAMES)


def test_page_search_finds_row_without_accents(named_page):
    search, tooltip = (
        named_page.get_by_label("Find a row"),
        named_page.locator("#score-plot .tooltip"),
    )
    search.fill("zoe 2")
    expect(tooltip).to_contain_text("Zoé 2 PC1")
    search.press("Enter")
    expect(tooltip).to_contain_text("Zoé 20 PC1")
    search.fill("nobody")
    expect(named_page.locator("#matches")).to_have_text("No match")
    expect(tooltip).to_be_empty()


def test_page_axis_choice_moves_points(named_page):
    named_page.get_by_label("Horizontal").select_option(index=2)
    named_page.get_by_label("Vertical").select_option(index=0)
    x, y = get_boxes(named_page, "#score-plot .point")[:, :2].T
    assert min(np.corrcoef(x, SCORES[:, 2])[0, 1], np.corrcoef(-y, SCORES[:, 0])[0, 1]) > 0.9999
    expect(named_page.locator("#correlation-plot .title").first).to_contain_text("PC3")


@pytest.mark.parametrize("name", ["fr_ozoneNA.csv", "fr_decathlon.csv"])
def test_page_labels_cover_no_label_or_point(open_report, data_file, name):
    tab = open_report(data_file(f"formats/{name}"), "--scale")
    for plot in "#score-plot", "#correlation-plot":
        labels = get_boxes(tab, f"{plot} .label")
        assert len(labels) >= 11
        assert not any(has_overlap(a, b) for a, b in combinations(labels, 2))
        points = get_boxes(tab, f"{plot} .point")
        assert not any(has_overlap(a, b) for a in labels for b in points)
    assert tab.locator("#score-plot .name").count() >= 8
    assert tab.evaluate("document.documentElement.scrollWidth") == 375


def test_page_markup_in_names_stays_text(open_report):
    rows = [[f"</script><b>{i}", *row, f"<i>{i % 2}"] for i, row in enumerate(X)]
    tab = open_report(write_table(rows, ["name", "<!--<script>", "<b>b", "c", "<u>"]))
    tab.get_by_label("Find a row").fill("<b>7")
    expect(tab.locator("#score-plot .tooltip")).to_contain_text("</script><b>7 <u>: <i>1")
    expect(tab.locator("#correlation-plot")).to_contain_text("<!--<script>")
    assert tab.locator("b, i, u").count() == 0


def test_page_numeric_label_gets_color_scale(open_report):
    tab = open_report(write_table(X), "--label", "c")
    script = "points => points.map((point) => getComputedStyle(point).fill)"
    assert len(set(tab.locator("#score-plot .point").evaluate_all(script))) > 20
    assert tab.locator(".gradient").count() == 1


def test_page_dark_theme_applies_on_screen_only(named_page):
    for media, color in ("screen", "rgb(21, 24, 28)"), ("print", "rgb(255, 255, 255)"):
        named_page.emulate_media(media=media, color_scheme="dark")
        expect(named_page.locator("body")).to_have_css("background-color", color)


@pytest.mark.parametrize("array", [np.ones((4, 3)), X[:2], X[:, :1], X * 1e160, X * 1e-170])
def test_page_degenerate_data_draws_without_error(open_report, array):
    np.save("x.npy", array)
    assert "NaN" not in open_report("x.npy").locator("main").inner_html()


def test_page_many_long_names_stay_small_and_keep_outlier(open_report):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(20_000, 1)) + rng.normal(size=(20_000, 8))
    rows[12_345, 3] = 40
    names = [f"{'<' * 90}{i}" for i in range(len(rows))]
    tab = open_report(write_table(zip(names, *rows.T, strict=True), ["name", *"abcdefgh"]))
    assert Path("report.html").stat().st_size < 1_500_000
    tab.get_by_label("Find a row").fill("<12345")
    expect(tab.locator("#outlier-plot .tooltip")).to_contain_text("flagged as an outlier")


def test_page_image_outliers_have_thumbnails(open_report):
    script = "images => images.map((image) => image.naturalWidth)"
    assert open_report().locator("#outliers td img").evaluate_all(script) == [8] * 20
