import base64
import csv
import io
import json
import re
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_allclose

import pca
from pca._cli import main
from tests.io.markers import MAT_VERSIONS
from tests.test_rank import plant_rank

X = np.random.default_rng(0).normal(size=(30, 3)) * [3, 2, 1]


def write_table(rows, header=("a", "b", "c"), name="table.csv"):
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return name


def read_text(name="report.html"):
    return Path(name).read_text("utf-8")


def extract_figure_texts(html):
    figures = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', html)
    roots = [ElementTree.fromstring(base64.b64decode(figure)) for figure in figures]
    return {text.text for root in roots for text in root.findall(".//{*}text")}


def test_report_no_file_writes_self_contained_digits_page(report):
    out = report()
    assert "1,797 rows × 64 features" in out
    assert re.findall(r"^ *(\d+) .*%", out, re.M) == ["13", "21", "29", "41"]
    assert {"original", "k = 13", "k = 41", "measured"} <= extract_figure_texts(read_text())
    assert not re.findall(r'(?:src|href)="(?!data:|#)', read_text())


def test_report_usps_prints_reference_errors(report, data_file):
    out = report(data_file("usps/USPS.mat"), "-k", 10, "-k", 50, "-k", 100, "-k", 200)
    for k, error in (10, 155351.47), (50, 41024.86), (100, 14285.81), (200, 1371.41):
        assert re.search(rf"{k} +{error} +{error} ", out)
        assert read_text().count(f"<td>{error}</td>") == 2
    assert "The matrix is the variable A" in out
    assert "coloured by L" in read_text()


@pytest.mark.parametrize(("name", "ks"), [("usps/USPS.mat", [56, 89, 167]), ("imm", [6, 8, 17])])
def test_report_default_ratios_select_reference_ranks(report, data_file, name, ks):
    result = report.json(data_file(name))
    assert list(map(int, result["errors"]))[1:] == ks
    assert len(result["explained_variance"]) == ks[-1]


def test_report_faces_gives_reference_rmse(report, data_file):
    result = report.json(data_file("imm"), "-k", 1, "-k", 5, "-k", 10, "-k", 50, "-o", "faces.html")
    rmse = [round(value, 8) for value in result["rmse"].values()]
    assert rmse == [0.07333133, 0.03273881, 0.01447672, 0.00327843]
    assert {"mean", "+3 sd"} <= extract_figure_texts(read_text("faces.html"))


@pytest.mark.parametrize(
    ("name", "features", "label", "first_row"),
    [
        ("formats/fr_fusion2.csv", 5, None, "2"),
        ("formats/fr_etat2.csv", 8, None, "Alabama"),
        ("formats/fr_QteVie.csv", 22, "Région", "Allemagne"),
        ("formats/fr_ozoneNA.csv", 11, None, "20010601"),
        ("formats/fr_decathlon.csv", 12, "Competition", "Sebrle"),
        ("tables/iris.csv", 4, "Species", "1"),
        ("tables/airquality.csv", 6, None, "1"),
    ],
)
def test_report_real_tables_detect_features_and_label(
    report, data_file, name, features, label, first_row
):
    result = report.json(data_file(name), "--scores", "scores.csv")
    assert (result["n_features"], result["label"]) == (features, label)
    assert read_text("scores.csv").splitlines()[1].startswith(f"{first_row},")


def test_report_legacy_encoding_keeps_accents(report, data_file):
    names = report.json(data_file("formats/fr_QteVie.csv"))["feature_names"]
    assert names[1:3] == ["Coût logement", "Nb pièces par personne"]


@pytest.mark.parametrize(
    ("name", "options", "deviations"),
    [
        ("USArrests", ["--scale"], [1.5748783, 0.9948694, 0.5971291, 0.4164494]),
        ("iris", [], [2.0562689, 0.4926162, 0.2796596, 0.1543862]),
    ],
)
def test_report_reference_tables_match_r(report, data_file, name, options, deviations):
    result = report.json(data_file(f"tables/{name}.csv"), "-k", 4, *options)
    assert np.sqrt(result["explained_variance"]).round(7).tolist() == deviations


@pytest.mark.parametrize("version", MAT_VERSIONS)
def test_report_two_mat_matrices_require_variable(report, data_file, version):
    path = data_file(f"formats/{version}_partial.mat")
    message = report.error(path)
    assert "var1 (128 × 128), var2 (128 × 128). Choose one, as in --variable var1" in message
    assert report.json(path, "--variable", "var2")["n_samples"] == 128


def test_report_missing_values_imputed_with_estimated_rank(report):
    rows = np.outer(np.arange(1, 7), [1, 2, 3]).tolist()
    rows[-1][-1] = ""
    out = report(write_table(rows), "--save-model", "model.npz")
    assert pca.load("model.npz").mean == pytest.approx([3.5, 7, 10.5], rel=1e-4)
    for text in out, read_text():
        assert "Columns used: a, b, c." in text
        assert "Imputed 1 missing value (5.6%) by iterative PCA with k = 1." in text


@pytest.mark.parametrize("rank", [0, 3])
def test_report_default_k_is_estimated_rank_or_one(report, rank):
    np.save("x.npy", plant_rank(np.random.default_rng(0), (300, 20), rank))
    result = report.json("x.npy", "--save-model", "m.npz")
    assert result["estimated_rank"] == rank
    assert result["k"] == pca.load("m.npz").n_components == max(rank, 1)
    assert f"parallel analysis finds {rank} components" in " ".join(result["notes"])


def test_report_rank_beyond_default_ratios_is_fitted(report):
    rng = np.random.default_rng(0)
    factors = np.kron(rng.normal(size=(500, 8)), np.ones(10)) + 0.1 * rng.normal(size=(500, 80))
    np.save("x.npy", factors)
    assert report.json("x.npy")["k"] == 8


def test_supplementary_decathlon_is_correlated_but_not_fitted(report, data_file):
    arguments = data_file("formats/fr_decathlon.csv"), "--scale", "-k", 2
    result = report.json(*arguments, "--supplementary", "Points,Classement", "--loadings", "l.csv")
    ignored = report.json(*arguments, "--ignore", "Points,Classement", "--scores", "s.csv")
    assert_allclose(result["loadings"]["weights"], ignored["loadings"]["weights"])
    points = pd.read_csv(arguments[0], sep=";")["Points"]
    expected = pd.read_csv("s.csv")[["PC1", "PC2"]].corrwith(points)
    assert_allclose(result["loadings"]["supplementary"]["Points"], expected)
    loadings = pd.read_csv("l.csv", index_col=0)
    assert_allclose(loadings.filter(like="correlation").loc["Points"], expected)
    assert_allclose(loadings.filter(like="weight")[:10], ignored["loadings"]["weights"])
    assert re.search(
        r"PC1 +32.7% +100m \+0.43", report(*arguments, "--supplementary", "Points,Classement")
    )


@pytest.mark.parametrize("options", [[], ["--columns", "a,b,c"]])
def test_supplementary_counter_incomplete_and_constant_columns(report, options):
    rows = [[*row, i, row[0] if i % 2 else "", 0.1] for i, row in enumerate(X)]
    table = write_table([*rows, ["", "", "", 30, 1, 0.1]], [*"abc", "rank", "half", "constant"])
    result = report.json(table, "-k", 1, "--supplementary", "rank,half,constant", *options)
    scores = pca.fit(X, 1).transform(X)[:, 0]
    expected = np.corrcoef(range(30), scores)[0, 1], np.corrcoef(X[1::2, 0], scores[1::2])[0, 1], 0
    assert_allclose(np.ravel(list(result["loadings"]["supplementary"].values())), expected)


def test_report_no_images_shows_loadings_instead(report):
    np.save("x.npy", np.random.default_rng(0).normal(size=(30, 256)))
    report("x.npy")
    assert "<h2>Images" in read_text()
    report("x.npy", "--no-images")
    assert "<h2>Images" not in read_text()
    assert "<h2>Scores and loadings" in read_text()


def test_report_states_guaranteed_digits(report):
    digits = report.json(write_table(X), "-k", 2)["certificate"]["guaranteed_digits"]
    assert abs(digits - pca.fit(X, 2).verify(X).guaranteed_digits) <= 1  # the layouts differ
    for text in report("table.csv", "-k", 2), read_text():
        assert re.search(rf"{digits} digits .* guaranteed.*arithmetic, not about sampling", text)


def test_scale_hint_only_when_column_dominates(report):
    def has_scale_hint(*arguments):
        return "pass --scale" in " ".join(report.json(*arguments)["notes"])

    assert not has_scale_hint(write_table(X))
    assert has_scale_hint(write_table(X * [1, 1000, 1]))
    assert not has_scale_hint("table.csv", "--scale")


def test_scale_hint_two_dominant_columns_names_both(report, data_file):
    notes = report.json(data_file("formats/fr_ozoneNA.csv"))["notes"]
    assert re.fullmatch(r"maxO3v?, maxO3v? alone hold 9[45]\.\d% .* pass --scale\.", notes[-1])


def test_report_standard_input_reads_like_file(report, monkeypatch):
    expected = report.json(write_table(X), "--ignore", "b")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("table.csv").read_bytes())))
    assert report.json("-", "--ignore", "b") == expected


def test_report_sparse_matrix_matches_dense(report):
    matrix = scipy.sparse.random_array((200, 64), density=0.1, rng=0)
    scipy.io.mmwrite("x.mtx", matrix)
    result = report.json("x.mtx", "-k", 3, "--scores", "s.csv", "-o", "x.html")
    model = pca.fit(matrix.toarray(), 3)
    assert_allclose(result["explained_variance"], model.explained_variance)
    scores = np.loadtxt("s.csv", delimiter=",", skiprows=1)[:, 1:]
    assert_allclose(scores, model.transform(matrix.toarray()), atol=1e-7)
    assert "200 rows × 64 features" in report("x.mtx", "--scale")


def test_report_k_and_variance_combine(report):
    result = report.json(write_table(X), "-k", 0, "--variance", 1)
    assert result["errors"] == pytest.approx({"0": 29 * X.var(axis=0, ddof=1).sum(), "3": 0})
    assert [path.name for path in Path().iterdir()] == ["table.csv"]


def test_outputs_scores_and_model_match_fit(report):
    rows = [[*row, "xy"[i % 2]] for i, row in enumerate(X)]
    report.json(write_table(rows, "abcg"), "-k", 2, "--scores", "s.csv", "--save-model", "m.npz")
    header, *written = csv.reader(Path("s.csv").read_text("utf-8-sig").splitlines())
    assert (header, written[1][:2]) == (["row", "g", "PC1", "PC2"], ["3", "y"])
    assert_allclose(np.array(written)[:, 2:].astype(float), pca.fit(X, 2).transform(X))
    assert pca.load("m.npz").feature_names == ("a", "b", "c")


def test_report_outlier_names_row_and_contributor(report):
    rng = np.random.default_rng(1)
    rows = rng.normal(size=(200, 1)) + 0.05 * rng.normal(size=(200, 6))
    rows[70, 4] += 2
    table = write_table([[f"unit{i}", *row] for i, row in enumerate(rows)], ["name", *"abcdef"])
    match = re.search(r"─\n *unit70 .* e = (\S+) \(expected (\S+)\)", report(table))
    assert list(map(float, match.groups())) == pytest.approx(
        rows[70, 4] - np.array([0, 2]), abs=0.2
    )
    assert "unit70" in report.json(table)["flagged_row_names"]


def test_report_markup_in_names_is_escaped(report):
    names = ["<script>x</script>", r"$\oops$ 溜", "[bold]:smile:[/]\x1b[31m"]
    rows = [[f"=1+{i}", *row, "@a" if i % 2 else "-b"] for i, row in enumerate(X)]
    out = report(write_table(rows, ["id", *names, "+kind"]), "--scores", "s.csv")
    assert "[bold]:smile:[/]" in out
    assert "\x1b" not in out
    assert "<script>" not in read_text()
    assert "&lt;script&gt;" in read_text()
    assert read_text("s.csv").splitlines()[1].startswith("'=1+0,'-b,")
    assert "'+kind" in read_text("s.csv")


@pytest.mark.parametrize(
    "array", [np.ones((4, 3)), X[:2], X[:, :1], X * 1e160], ids=["equal", "two", "column", "huge"]
)
def test_report_degenerate_data_gives_page_and_strict_json(report, array):
    np.save("x.npy", array)
    out = report("x.npy", "--json", "-o", "x.html")
    assert json.loads(out, parse_constant=pytest.fail)["n_samples"] == len(array)
    assert "The fit passed its checks" in read_text("x.html")


def test_report_memory_map_is_not_copied(report):
    rows = np.random.default_rng(0).random((100_000, 200), dtype=np.float32)
    np.save("x.npy", rows)
    tracemalloc.start()
    try:
        report.json("x.npy", "-k", 3)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < rows.nbytes / 2


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (X * 1j, "complex"),
        (X.astype(str), "text"),
        (X.astype(object), "not a .npy array of numbers"),
        (np.where(X > 3, np.inf, X), "infinit"),
        (X[:1], "1 sample"),
        (X[:0], "empty"),
        (X[0], "2-D"),
    ],
)
def test_report_invalid_array_prints_one_error(report, array, message):
    np.save("x.npy", array)
    assert message in report.error("x.npy")
    assert not Path("report.html").exists()


@pytest.mark.parametrize("name", ["x.npy", "x.mat", "x.xlsx", "x.parquet"])
def test_report_absent_empty_or_damaged_file_prints_one_error(report, name):
    assert f"{name}: no such file" in report.error(name)
    Path(name).touch()
    assert f"{name}: the file is empty" in report.error(name)
    Path(name).write_bytes(bytes(range(256)))
    assert f"{name}: the file is damaged" in report.error(name)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-k", 4], "3"),
        (["--supplementary", "z"], "no column named 'z'"),
        (["--supplementary", "a,b,c"], "no column to fit"),
        (["-k", -1], "negative"),
        (["-k", "many"], "many"),
        (["--variance", 90], "write 0.9"),
        (["--sheet", "one"], "--sheet does not apply"),
        (["-o", "./table.csv"], "overwrite the input"),
        (["--scores", "report.html"], "a file of their own"),
        (["--save-model", "absent/m.npz"], "no directory absent"),
    ],
)
def test_report_invalid_option_prints_one_error_and_writes_nothing(report, options, message):
    before = read_text(write_table(X))
    assert message in report.error("table.csv", *options)
    assert {path.name: read_text(path) for path in Path().iterdir()} == {"table.csv": before}


def test_outputs_failed_write_keeps_old_files(report, monkeypatch):
    def fail_save(model, path):
        raise OSError("No space left on device")

    monkeypatch.setattr(pca.Model, "save", fail_save)
    Path("s.csv").write_text("old")
    assert "No space" in report.error(
        write_table(X), "--json", "--force", "--scores", "s.csv", "--save-model", "m"
    )
    assert read_text("s.csv") == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["s.csv", "table.csv"]


def test_report_failed_check_exits_with_error(report, monkeypatch, capsys):
    verify = pca.Model.verify
    monkeypatch.setattr(pca.Model, "verify", lambda m, X: verify(replace(m, mean=m.mean + 1), X))
    assert main(["report", write_table(X)]) == 1
    assert "FAILED" in capsys.readouterr().out
    assert "The fit failed a check" in read_text()


def test_progress_on_terminal_goes_to_stderr(report, monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert main(["report", "--json"]) == 0
    out, err = capsys.readouterr()
    assert "Fitting" in err
    assert json.loads(out)["n_samples"] == 1797


def test_report_without_extras_reads_arrays_and_names_extra(report):
    np.save("x.npy", X)
    program = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["pandas", "pyarrow", "pymatreader", "h5py", "sklearn"]))
        from pca._cli import main
        sys.exit(10 * main(["report", "x.npy"]) + main(["report", sys.argv[1]]))
    """
    process = subprocess.run([sys.executable, "-c", program, write_table(X)], capture_output=True)
    assert process.returncode == 1
    assert process.stderr.decode().strip().endswith('pip install ".[tables]"')
    assert b"Traceback" not in process.stderr
    assert "30 rows × 3 features" in read_text()
