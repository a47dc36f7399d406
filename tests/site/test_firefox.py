"""Formulas and sliders in stock Firefox, through Marionette: Playwright needs a patched build."""

import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.site.conftest import find_browser

# Expands every proof, then returns the formulas that are laid out wrongly, and the loaded fonts.
INSPECT_FORMULAS_SCRIPT = """
document.querySelectorAll("details").forEach((element) => (element.open = true));
const getBox = (element) => element.getBoundingClientRect();
const filterElements = (selector, predicate) =>
  [...document.querySelectorAll(selector)].filter(predicate).map((element) => element.textContent);
return document.fonts.ready.then((fonts) => ({
  fonts: [...fonts].map((font) => [font.family.replaceAll('"', ""), font.status]),
  formulaCount: document.querySelectorAll("math").length,
  errors: [
    ...filterElements("article math", (m) => !getBox(m).width || !getBox(m).height),
    ...filterElements(
      "article math", (m) => getBox(m).right > getBox(m.closest(".card, article")).right + 1),
    ...filterElements("mfrac", ({ children: [a, b] }) => getBox(a).bottom > getBox(b).top + 1),
    ...filterElements("msup", ({ children: [a, b] }) => getBox(b).bottom >= getBox(a).bottom),
  ],
}));
"""
READ_DRAWINGS_SCRIPT = """
return [...document.querySelectorAll("canvas, .face")].map(
  (e) => e.toDataURL?.() ?? e.getAttribute("d"));
"""


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    executable_path = find_browser("firefox-esr")
    with socket.create_server(("127.0.0.1", 0)) as server:
        free_port = server.getsockname()[1]
    workspace = tmp_path_factory.mktemp("firefox")
    client = Marionette(
        bin=executable_path,
        port=free_port,
        headless=True,
        workspace=str(workspace),
        gecko_log=str(workspace / "gecko.log"),
        prefs={"network.dns.disabled": True},
    )
    try:
        client.start_session()
        client.set_window_rect(width=500, height=900)
        yield client
    finally:
        client.cleanup()


def test_formulas_in_firefox_use_math_font_and_layout(site, firefox):
    for path in [*sorted(site.glob("book/*.html")), site / "trust.html"]:
        firefox.navigate(path.as_uri())
        report = firefox.execute_script(INSPECT_FORMULAS_SCRIPT, sandbox=None)
        assert report["formulaCount"] > 0, path.name
        assert report["fonts"] == [["STIX Two Math", "loaded"]], path.name
        assert report["errors"] == [], path.name


@pytest.mark.parametrize(("chapter", "label"), [("digits", "256, keeping"), ("faces", "3.00 sd")])
@pytest.mark.parametrize("navigation", ["back", "refresh"])
def test_sliders_in_firefox_redraw_and_stay_consistent(site, firefox, chapter, label, navigation):
    def read_state():
        value = firefox.find_element(By.CSS_SELECTOR, ".sliders input").get_property("value")
        text = firefox.find_element(By.TAG_NAME, "output").text
        return value, text, firefox.execute_script(READ_DRAWINGS_SCRIPT)

    firefox.navigate((site / "index.html").as_uri())
    firefox.navigate((site / "book" / f"{chapter}.html").as_uri())
    initial_state = read_state()
    firefox.execute_script("document.querySelector('.sliders input').focus()")
    firefox.actions.sequence("key", "keyboard").send_keys(Keys.END).perform()
    final_state = read_state()
    assert final_state[1].startswith(label)
    assert final_state[2] != initial_state[2]

    if navigation == "back":
        firefox.navigate((site / "index.html").as_uri())
        firefox.go_back()
    else:
        firefox.refresh()
    # The browser decides whether to restore the value.
    Wait(firefox).until(lambda _: read_state() in (initial_state, final_state))
