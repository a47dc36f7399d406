from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import pca
from tests.cli.test_outputs import USER_FILES
from tests.cli.test_report import X, write_table

MODEL = pca.fit(X, 2, feature_names=list("abc"))


@pytest.fixture
def model_file(report):
    MODEL.save("m.npz")
    return "m.npz"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("formats/fr_ozoneNA.csv", ["--scale"]),
        ("formats/fr_ozoneNA.csv", ["--scale", "-k", 1, "-k", 4, "--variance", 0.5]),
        ("tables/airquality.csv", ["--variance", 0.9]),
        ("formats/fr_decathlon.csv", ["--scale", "--supplementary", "Points,Classement"]),
        ("imm", []),
    ],
)
def test_transform_fitted_file_reproduces_report(report, transform, data_file, name, options):
    path, alpha = data_file(name), ("--alpha", 0.2)
    result = report.json(path, *options, *alpha, "--scores", "s.csv", "--save-model", "m.npz")
    transform("m.npz", path, *alpha)
    expected, actual = pd.read_csv("s.csv"), pd.read_csv("scores.csv")
    assert_frame_equal(actual.iloc[:, :-3], expected, atol=1e-12, rtol=1e-12)
    flagged_names = actual["row"][actual["flagged"]].astype(str).tolist()
    assert flagged_names == list(map(str, result["flagged_row_names"])) != []


def test_saved_model_after_imputation_is_that_of_fit(report, data_file):
    path = data_file("formats/fr_ozoneNA.csv")
    report.json(path, "--scale", "--save-model", "m.npz")
    actual = pca.load("m.npz")
    expected = pca.fit(pca.read_table(path).data, 2, scale=True, missing="impute")
    assert_allclose(actual.components, expected.components, atol=1e-12)
    assert_allclose(actual.variance_inflation, expected.variance_inflation)
    assert max(actual.variance_inflation) > 1.1


def test_transform_reordered_extra_and_missing_columns_match_by_name(transform, model_file):
    table = write_table([["u", 50, 9.5, 2, 1], ["v", "", 7.5, 1, 3]], ["name", *"czba"])
    assert "1 of 2 rows are flagged" in transform(model_file, table)
    actual = pd.read_csv("scores.csv", index_col=0)
    expected = MODEL.transform(MODEL.impute([[1, 2, 50], [3, 1, None]]))
    assert_allclose(actual[["PC1", "PC2"]], expected)
    assert actual["flagged"].to_dict() == {"u": True, "v": False}


def test_transform_transposed_table_matches_by_name(transform, model_file):
    header = ["feature", *(f"sample {i}" for i in range(len(X)))]
    rows = [[name, *column] for name, column in zip("abc", X.T, strict=True)]
    transform(model_file, write_table(rows[::-1], header), "--transpose")
    assert_allclose(pd.read_csv("scores.csv")[["PC1", "PC2"]], MODEL.transform(X))
    assert "lacks column 'a'" in transform.error(
        model_file, write_table(rows[1:], header), "--transpose"
    )


def test_transform_single_row_is_scored(transform, model_file):
    transform(model_file, write_table(X[:1]))
    assert_allclose(pd.read_csv("scores.csv")[["PC1", "PC2"]], MODEL.transform(X[:1]))


def test_transform_array_matches_by_position(transform, model_file):
    np.save("x.npy", X)
    assert "by position" in transform(model_file, "x.npy")
    np.save("x.npy", X[:, :2])
    assert "has 2 features, but the model has 3" in transform.error(model_file, "x.npy")


def test_transform_absent_column_or_model_prints_one_error(transform, model_file):
    assert "no column named 'c'" in transform.error(model_file, write_table(X, "abd"))
    assert "is not a model" in transform.error("table.csv", model_file)
    assert not Path("scores.csv").exists()


@pytest.mark.parametrize("content", USER_FILES)
def test_transform_user_file_is_kept(transform, model_file, content):
    Path("scores.csv").write_bytes(content)
    assert "--force" in transform.error(model_file, write_table(X))
    assert Path("scores.csv").read_bytes() == content


def test_transform_replaces_earlier_scores_but_never_input(transform, model_file):
    Path("scores.csv").write_bytes(b"\xef\xbb\xbfrow,kind,PC1,PC2\r\n1,x,2,3\r\n")
    for _ in range(2):
        transform(model_file, write_table(X))
    for name in model_file, "table.csv":
        message = transform.error(model_file, "table.csv", "-o", name, "--force")
        assert "overwrite the input" in message
