import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
PYCON_BLOCK_PATTERN = re.compile(r"^```pycon\n(.*?)^```$", re.MULTILINE | re.DOTALL)

# Runs Sphinx in a process that exits with status 3 on any DNS lookup or connection.
OFFLINE_SPHINX_SCRIPT = """
import os, sys
from sphinx.cmd.build import main

def exit_on_network_access(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.connect"):
        print("the build used the network:", event, file=sys.stderr, flush=True)
        os._exit(3)

sys.addaudithook(exit_on_network_access)
sys.exit(main(sys.argv[1:]))
"""


def build_site(output_directory, data_directory):
    command = [sys.executable, "-c", OFFLINE_SPHINX_SCRIPT, "-qW", ROOT / "docs", output_directory]
    environment = os.environ | {"PCA_DATA": str(data_directory)}
    result = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return output_directory


@pytest.fixture(scope="session")
def site_without_data(tmp_path_factory):
    return build_site(tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("no_data"))


@pytest.fixture(scope="session")
def site(site_without_data, data_file, tmp_path_factory):
    """The site, built without the data sets and then rebuilt incrementally with them."""
    data_file("imm")
    output_directory = shutil.copytree(site_without_data, tmp_path_factory.mktemp("full") / "site")
    return build_site(output_directory, data_file("usps").parent)


def find_browser(name):
    """The path of an executable. Its absence skips the test, except in CI, where it fails."""
    skip_or_fail = pytest.fail if os.environ.get("CI") else pytest.skip
    return shutil.which(name) or skip_or_fail(f"needs {name} on the PATH")


@pytest.fixture(scope="module")
def browser():
    executable_path = find_browser("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable_path)


@pytest.fixture
def page(browser):
    """A phone-sized page. Any console error or network request fails the test."""
    page = browser.new_page(offline=True, viewport={"width": 375, "height": 800})
    errors = []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or errors.append(r.url))
    yield page
    page.close()
    assert errors == []
