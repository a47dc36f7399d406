import sys
from importlib.metadata import version as installed_version
from pathlib import Path

sys.path.insert(0, str(Path(__file__).with_name("_ext")))

project = html_title = "proven-pca"
release = installed_version(project)

extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "book",
]
exclude_patterns = ["_build"]
myst_enable_extensions = ["colon_fence", "dollarmath"]
myst_heading_anchors = 3

default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
toc_object_entries_show_parents = "hide"

html_theme = "furo"
pygments_dark_style = "a11y-dark"
templates_path = ["_ext/book/templates"]
html_static_path = ["_static"]
html_css_files = ["book.css"]
html_js_files = [(name, {"defer": "defer"}) for name in ("sliders.js", "graph.js", "highlight.js")]
html_favicon = "_static/icon.svg"
html_copy_source = html_show_copyright = False

# Copy code only: no prompts, output or tracebacks, and no button on a block of output.
copybutton_selector = "div:not(.highlight-none, .highlight-text) > div.highlight > pre"
copybutton_exclude = ".go"
copybutton_prompt_text = r">>> ?|\.\.\.(?: |$)|\$ "
copybutton_prompt_is_regexp = True
copybutton_copy_empty_lines = False
copybutton_line_continuation_character = "\\"
