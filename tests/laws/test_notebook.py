"""Loading definitions from notebooks."""

import sys

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from proofs.laws.assertions import LoadError
from proofs.laws.detection import detect_interface
from proofs.laws.loading import load_target

SOLUTION = """
def pca(X, k):
    Y = X - X.mean(axis=AXIS)
    _, s, Vt = svd(Y)
    variances = s[:k] ** 2 / (len(X) - 1)
    return Y @ Vt[:k].T, variances

X = np.loadtxt("absent.csv")
plt.plot(pca(X, 2)[0])
"""


@pytest.fixture
def load_notebook(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setitem(sys.modules, "audited", None)
    monkeypatch.chdir(tmp_path)

    def load_cells(*sources):
        cells = [new_markdown_cell("def pca(): not code"), *map(new_code_cell, sources)]
        nbformat.write(new_notebook(cells=cells), "work.ipynb")
        return load_target("work.ipynb:pca")

    return load_cells


def test_load_notebook_runs_definitions_and_skips_analysis(load_notebook, tmp_path):
    target = load_notebook(
        "%matplotlib inline\n!pip install numpy\nimport numpy as np\nimport absent\nnp.cov?",
        "%%bash\nAXIS=1",
        "from functools import partial\nsvd = partial(np.linalg.svd, full_matrices=False)",
        "AXIS = (4\n% 2)\nfiles = !ls\nopen('output.txt', 'w')\nwhile True: pass",
        "this cell is not Python",
        f"%%time\n{SOLUTION}",
        "from sklearn.decomposition import PCA\npca = PCA(2)",
    )
    assert target(np.array([[0.0, 0], [2, 0]]), 1)[1] == pytest.approx([2])
    assert detect_interface(target).recognized == {"[0]": "scores", "[1] variances": "variances"}
    assert not (tmp_path / "output.txt").exists()


def test_load_notebook_later_import_keeps_the_definition(load_notebook):
    target = load_notebook("def pca(X, k): return 'own'", "from json import dumps as pca")
    assert target(0, 0) == "own"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def pca(X, k)\n    pass", "SyntaxError at work.ipynb, cell 2:1"),
        ("import absent\ndef pca(X, k): return absent.f(X)", "ModuleNotFoundError"),
        ("def other(): pass", "has no pca. It defines other"),
    ],
)
def test_load_notebook_broken_target_raises(load_notebook, source, message):
    with pytest.raises(LoadError, match=message):
        load_notebook(source)


@pytest.mark.usefixtures("load_notebook")
def test_load_notebook_empty_file_with_uppercase_suffix_raises(tmp_path):
    (tmp_path / "WORK.IPYNB").touch()
    with pytest.raises(LoadError, match="is not a valid notebook"):
        load_target("WORK.IPYNB:pca")
