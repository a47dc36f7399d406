"""`python -m proofs audit`, with real child processes."""

import csv
import json
from pathlib import Path

import pytest

from proofs import cli
from tests.laws import coursework

COURSEWORK_SOURCE = Path(coursework.__file__).read_text()
TWO_LAWS = ["--law", "mean_centres_the_data", "--law", "same_answer_twice", "--examples", "2"]


@pytest.fixture
def run_audit(capfd):
    def run_command(*arguments):
        with pytest.raises(SystemExit) as exit_info:
            cli.app(["audit", *arguments])
        output, errors = capfd.readouterr()
        assert "Traceback" not in output + errors
        return exit_info.value.code, json.loads(
            output
        ) if "--json" in arguments else output + errors

    return run_command


@pytest.fixture
def write_submission(tmp_path):
    def write_file(preamble="", fit_statement="pass"):
        line = "self.Up, self.Xp = self._do_pca()"
        source = COURSEWORK_SOURCE.replace(line, f"{fit_statement}; {line}")
        (tmp_path / "pca.py").write_text(f"import os, sys, time\n{preamble}\n{source}")
        return f"{tmp_path / 'pca.py'}:PCA"

    return write_file


def test_audit_sklearn_at_large_offset_fails(run_audit):
    status, text = run_audit("sklearn.decomposition:PCA", "--law", "shifts_change_nothing")
    assert status == 1
    assert all(word in text for word in ("unstable_at_large_offset", "expected", "actual", "+ 1e9"))
    assert len(text.splitlines()) < 25


def test_audit_verbose_prints_each_failure(run_audit):
    target = "tests.laws.faulty:NoCentering"
    status, text = run_audit(target, "--verbose", *TWO_LAWS)
    assert status == 1
    assert text.index("not_centered") < text.index("FAILED          mean_centres_the_data")


def test_audit_json_has_diagnosis(run_audit):
    _, report = run_audit("tests.laws.faulty:NoCentering", "--json", *TWO_LAWS)
    assert report["diagnosis"].keys() == {"code", "message"}
    assert report["diagnosis"]["code"] == "not_centered"
    assert report["recognized"][".components_"] == "components as rows"


def test_audit_unrecognized_target_prints_adapter_template(run_audit, tmp_path):
    (tmp_path / "work.py").write_text("def pca(X, k): return 'done'")
    status, text = run_audit(f"{tmp_path}/work.py:pca")
    assert status == 2
    assert text.count("Cannot audit") == 1
    assert "def fit(X, k):" in text


def test_audit_batch_isolates_hanging_and_crashing_targets(run_audit, tmp_path, monkeypatch):
    bodies = {
        "=1+1": "return X @ np.linalg.svd(X).Vh[:k].T",
        "correct": "Y = X - X.mean(0); return Y @ np.linalg.svd(Y).Vh[:k].T",
        "exits": "os._exit(3)",
        "hangs": "time.sleep(600)",
        "raises": "raise ValueError('a,\\n\"b\"')",
        "unparsable": "return (",
    }
    for name, body in bodies.items():
        source = f"import os, time, numpy as np\ndef pca(X, k): {body}"
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    monkeypatch.chdir(tmp_path)
    options = "--law", "scores_are_centred_and_uncorrelated", "--timeout", "3"
    status, text = run_audit("*.py:pca", "--csv", *options)
    rows = list(csv.DictReader(text.splitlines()))
    assert status == 1
    assert [(row["target"], row["status"], row["diagnosis"]) for row in rows] == [
        ("'=1+1.py:pca", "failed", "not_centered"),
        ("correct.py:pca", "passed", ""),
        ("exits.py:pca", "failed", ""),
        ("hangs.py:pca", "failed", ""),
        ("raises.py:pca", "failed", ""),
        ("unparsable.py:pca", "error", ""),
    ]
    assert "timed out after 3 s" in rows[3]["message"]
    assert rows[4]["message"].endswith('ValueError at raises.py:2: a, "b"')


def test_audit_seed_fixes_inputs_whatever_constants_target_has(
    run_audit, write_submission, tmp_path
):
    def record_inputs(preamble, seed):
        log = tmp_path / "inputs.log"
        log.write_text("")
        statement = f"print(hash(tuple(X.flat)), file=open({str(log)!r}, 'a'))"
        options = "--law", "components_are_orthonormal", "--examples", "100", "--seed", seed
        run_audit(write_submission(preamble, statement), *options)
        return log.read_text().split()

    inputs = record_inputs("", "1")
    assert len(set(inputs)) > 90
    assert record_inputs(f"CONSTANTS = {list(range(101, 1300, 7))}", "1") == inputs
    assert record_inputs("", "2") != inputs


def test_audit_pca_package_uses_contract(run_audit):
    status, report = run_audit("pca:fit", "--json", "--examples", "2")
    assert (status, report["ok"], report["accuracy"]) == (0, True, "the accuracy contract")
    assert report["diagnosis"] is None
    assert {law["status"] for law in report["laws"]} == {"passed", "not applicable"}


def test_audit_target_that_prints_and_plots_passes(run_audit, write_submission):
    target = write_submission(
        "import matplotlib.pyplot as plt; plt.plot([1]); plt.show()", "os.write(1, b'{')"
    )
    status, report = run_audit(target, "--json", *TWO_LAWS)
    assert (status, report["accuracy"]) == (0, "backward stability")


@pytest.mark.parametrize(
    ("code", "problem", "next_status"),
    [
        ("sys.exit(0)", "it raised SystemExit at pca.py:", "failed"),
        ("input()", "it raised EOFError at pca.py:", "failed"),
        ("os._exit(0)", "it exited with status 0", "not run"),
        ("time.sleep(600)", "it timed out after 2 s", "not run"),
    ],
)
def test_audit_crash_or_timeout_fails_the_law(
    run_audit, write_submission, code, problem, next_status
):
    timeout = ["--timeout", "2"] * ("sleep" in code)
    status, report = run_audit(write_submission(fit_statement=code), "--json", *timeout, *TWO_LAWS)
    first, second = report["laws"]
    assert (status, first["status"], second["status"]) == (1, "failed", next_status)
    assert first["details"]["problem"].startswith(problem)
    assert "X = np.array(" in first["details"]["input"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pca"], "module:name or file.py:name"),
        (["absent.py:PCA"], "there is no file absent.py"),
        (["tests.laws.coursework:pca"], "It defines PCA, "),
        (["pca:fit", "--law", "nonsense"], "There is no law"),
        (["pca:fit", "--examples", "0"], "examples must be"),
        (["pca:fit", "--timeout", "0"], "timeout must be"),
    ],
)
def test_audit_invalid_arguments_exit_with_status_2(run_audit, arguments, message, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    status, text = run_audit(*arguments)
    assert status == 2
    assert message in text


def test_audit_exit_on_import_reports_load_error(run_audit, write_submission):
    status, report = run_audit(write_submission("sys.exit('no data')"), "--json")
    assert (status, report["ok"]) == (2, False)
    assert "SystemExit at pca.py:2: no data" in report["error"]
