"""The search page and the highlighting of its terms, in Chromium."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from proofs import THEOREMS


def open_search(page, site, query):
    page.goto(f"{(site / 'search.html').as_uri()}?{urlencode({'q': query})}")
    return page.locator("#search-results li")


@pytest.mark.parametrize(
    ("query", "anchor"),
    [
        ("Eckart", "theorem-no-affine-model-has-smaller-error"),
        ("eckart-young", "theorem-no-affine-model-has-smaller-error"),
        ("Ky Fan", "theorem-top-components-keep-most-variance"),
        ("whiten", "whitening"),
        ("mode", "modes-of-variation"),
        ("centering", "centring"),
        ("pca.fit", "pca.fit"),
    ],
)
def test_search_standard_term_opens_at_its_anchor(site, page, query, anchor):
    first_result = open_search(page, site, query).first
    expect(first_result.locator("p")).not_to_be_empty()
    first_result.get_by_role("link").click()
    expect(page.locator(":target")).to_have_id(anchor)
    expect(page.locator(":target > :first-child")).to_be_in_viewport()
    expect(page.locator("span.highlighted").first).to_be_attached()


def test_search_each_theorem_name_ranks_it_first(site, page):
    for name in THEOREMS:
        url = open_search(page, site, name).first.get_by_role("link").get_attribute("href")
        assert url.endswith(f"#theorem-{name.replace('_', '-')}")


def test_search_word_forms_share_results_with_marked_excerpts(site, page):
    titles = open_search(page, site, "whitening").get_by_role("link").all_text_contents()
    assert "whitened scores have unit covariance" in titles[:3]
    results = open_search(page, site, "whitened")
    assert results.get_by_role("link").all_text_contents() == titles
    expect(results.first.locator("mark").first).to_have_text("whitening")


@pytest.mark.parametrize("query", ["qqqq", "<b>qqqq</b>", "(", "σ²∑qq"])
def test_search_without_match_echoes_query_as_text(site, page, query):
    expect(open_search(page, site, query)).to_have_count(0)
    expect(page.get_by_role("status")).to_have_text(f"No results for “{query}”.")


@pytest.mark.parametrize(
    ("chapter", "terms"), [("signs", "sign sort diag 2"), ("faces", "mode mean 1")]
)
def test_highlight_terms_leave_formulas_icons_and_data_intact(site, page, chapter, terms):
    page.goto(f"{(site / 'book' / chapter).as_uri()}.html?{urlencode({'highlight': terms})}")
    expect(page.locator("article span.highlighted").first).to_be_attached()
    expect(page.locator("math span, svg tspan, script span")).to_have_count(0)
