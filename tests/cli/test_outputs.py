"""An existing file is replaced only if it is an earlier output of the same kind."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest

import pca
from tests.cli.test_report import X, write_table

OPTIONS = ["-o", "--scores", "--loadings", "--save-model"]
USER_FILES = [
    b"a,b\n1,2\n",
    b"\xef\xbb\xbfrow,value\r\n1,2\r\n",
    b"\xef\xbb\xbfrow,PC1,PC2,my notes\r\n1,2,3,x\r\n",
    b"\xef\xbb\xbffeature,supplementary,PC1_weight,my notes\r\n",
    b"row,PC1,PC2\n1,2,3\n",
    b'<!doctype html>\n<html lang="en">\n<head>\n<title>PCA of my data</title>',
]


@pytest.mark.parametrize(("option", "content"), list(product(OPTIONS, USER_FILES)))
def test_outputs_user_file_is_kept(report, option, content):
    Path("data.csv").write_bytes(content)
    assert "--force" in report.error(option, "data.csv")
    assert Path("data.csv").read_bytes() == content


def test_outputs_user_file_at_default_path_is_kept(report):
    Path("report.html").write_text("mine")
    assert "report.html exists" in report.error()
    assert Path("report.html").read_text() == "mine"


def test_outputs_user_npz_is_kept(report):
    np.savez("data.npz", X=X)
    assert "--force" in report.error("--save-model", "data.npz")


@pytest.mark.parametrize("first", OPTIONS)
def test_outputs_own_file_is_replaced_only_by_same_kind(report, first):
    rows = [[*row, "xy"[i % 2]] for i, row in enumerate(X)]
    report.json(write_table(rows, [*"abc", 'a "b", c']), "-k", 1, first, "out")
    before = Path("out").read_bytes()
    for second in set(OPTIONS) - {first}:
        assert "--force" in report.error("table.csv", "--json", second, "out")
    report.json("table.csv", "-k", 2, first, "out")
    assert Path("out").read_bytes() != before


def test_outputs_force_replaces_user_file_but_never_input(report):
    Path("out").write_text("mine")
    report.json(write_table(X), "-k", 2, "--save-model", "out", "--force")
    assert pca.load("out").n_components == 2
    assert "overwrite the input" in report.error("table.csv", "--scores", "table.csv", "--force")


def test_model_option_names_save_model_and_keeps_file(report):
    pca.fit(X, 1).save("saved.npz")
    assert "--save-model" in report.error(write_table(X), "--model", "saved.npz")
    assert pca.load("saved.npz").n_components == 1
