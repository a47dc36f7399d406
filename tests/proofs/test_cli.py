import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from proofs import THEOREMS, cli, eq, theorem
from proofs.notation import variable

NAME = "error_is_sum_of_discarded_squares"


@theorem
def false_equation(p):
    p.show(variable("x"), eq(variable("y")))


def run_cli(*arguments):
    with pytest.raises(SystemExit) as exit_info:
        cli.app(list(arguments))
    return exit_info.value.code


@pytest.mark.parametrize("has_false_theorem", [False, True])
def test_cli_no_arguments_lists_axioms_and_failures(has_false_theorem, monkeypatch, capsys):
    theorems = ({"false_equation": false_equation} if has_false_theorem else {}) | {
        NAME: THEOREMS[NAME]
    }
    monkeypatch.setattr(cli, "THEOREMS", theorems)
    assert run_cli() == int(has_false_theorem)
    output = capsys.readouterr().out
    assert f"ok      {NAME}  diagonal" in output
    assert (
        "FAILED  false_equation" in output and "left over: x − y" in output
    ) == has_false_theorem


def test_show_known_name_prints_derivation():
    command = [sys.executable, "-X", "utf8", "-m", "proofs", "show", NAME]
    output = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert "‖Y − Y V₁ V₁ᵀ‖² = tr(S₂²)" in output
    assert "[the trace is cyclic]" in output


def test_show_unknown_name_suggests_match(capsys):
    assert run_cli("show", "sum_of_discarded") == 2
    assert f"Did you mean {NAME}?" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("encoding", "arguments", "expected"),
    [
        ("cp1252", [], "theorems hold"),
        ("cp1252", ["show", NAME], "[the trace is cyclic]"),
        ("ascii", ["show", NAME], "[the trace is cyclic]"),
        ("ascii", ["audit", "--help"], "--timeout"),
    ],
)
def test_cli_legacy_stdout_encoding_succeeds(encoding, arguments, expected):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    command = [sys.executable, "-m", "proofs", *arguments]
    result = subprocess.run(command, capture_output=True, encoding=encoding, env=environment)
    assert (result.returncode, result.stderr) == (0, "")
    assert expected in result.stdout


def test_cli_import_does_not_load_hypothesis():
    code = "import sys, proofs.cli; sys.exit('hypothesis' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("content", "options", "expected_status", "expected_text"),
    [
        ("$(AB)^T = B^TA^T$", ["--strict"], 0, "notes.md:1: proved: (A B)ᵀ = Bᵀ Aᵀ"),
        ("$AB = BA$", [], 0, "1 step: 0 proved, 0 tested, 1 assumed"),
        ("$AB = BA$", ["--strict"], 1, "does not follow"),
        ("$AB = BA = BA$", [], 1, "the sides are"),
        ("No formulas.", [], 0, "nothing was checked"),
        ("No formulas.", ["--strict"], 1, "nothing was checked"),
    ],
)
def test_check_file_sets_exit_status(
    content, options, expected_status, expected_text, tmp_path, capsys
):
    (tmp_path / "notes.md").write_text(content)
    assert run_cli("check", str(tmp_path / "notes.md"), *options) == expected_status
    assert expected_text in capsys.readouterr().out


def test_check_missing_file_exits_2_and_checks_others(tmp_path, capsys):
    (tmp_path / "notes.md").write_text("$a + a = 2a$")
    assert run_cli("check", "missing.md", str(tmp_path / "notes.md"), "--json") == 2
    captured = capsys.readouterr()
    report = json.loads(captured.out)
    assert "missing.md" in captured.err
    assert report["ok"] is False
    assert report["steps"][0].items() >= {"line": 1, "latex": "a + a = 2a"}.items()


def test_check_output_is_independent_of_hash_seed():
    path = Path(__file__).parent / "documents" / "corrected_homework.md"
    command = [sys.executable, "-m", "proofs", "check", "--json", str(path)]
    environments = (os.environ | {"PYTHONHASHSEED": seed} for seed in "12")
    first, second = (subprocess.check_output(command, env=env) for env in environments)
    assert first == second
