"""The example in each docstring of `pca`."""

import doctest
import pkgutil
from importlib import import_module

import numpy as np
import pytest
from matplotlib import pyplot

import pca

MODULES = [import_module(module.name) for module in pkgutil.walk_packages(pca.__path__, "pca.")]
EXAMPLES = [
    test for module in MODULES for test in doctest.DocTestFinder().find(module) if test.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_docstring_example_prints_its_output(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    example.globs = {"np": np, "pca": pca}
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    pyplot.close("all")
    assert not result.failed
