"""Truncate a page at its `% needs: usps` line unless that data set is cached. Never download."""

import re
from unittest.mock import patch

from sphinx.application import Sphinx

from pca import datasets

_MARKER_PATTERN = re.compile(r"^% needs: (\w+)$", re.MULTILINE)
_MISSING_DATA_NOTICE = """\
:::{{admonition}} The rest of this chapter needs the data
:class: missing-data

The files are not ours to ship, and they were not on disk when this page was built. Download them
once, and build the site again:

```console
$ python -c "import pca.datasets; pca.datasets.{name}()"
$ sphinx-build -W docs docs/_build
```

They go into your cache directory, or the directory that `PCA_DATA` names. With no network, the
first command says which file to put where.
:::
"""


def _is_dataset_cached(name: str) -> bool:
    try:
        # Patch our own function: if it is renamed, this raises instead of allowing a download.
        with patch.object(datasets, "_download_file", side_effect=OSError):
            getattr(datasets, name)()
    except OSError:
        return False
    return True


def _truncate_page(app: Sphinx, docname: str, source: list[str]) -> None:
    if (marker := _MARKER_PATTERN.search(source[0])) and not _is_dataset_cached(marker[1]):
        source[0] = source[0][: marker.start()] + _MISSING_DATA_NOTICE.format(name=marker[1])
        app.env.note_reread()


def setup(app: Sphinx) -> None:
    app.connect("source-read", _truncate_page)
