import json
from dataclasses import dataclass

import pytest

from pca._cli import main


@dataclass
class Command:
    """A subcommand of `pca`, run in this process from an empty directory."""

    capsys: pytest.CaptureFixture
    name: str = "report"

    def __call__(self, *arguments):
        status = main([self.name, *map(str, arguments)])
        out, err = self.capsys.readouterr()
        assert (status, err) == (0, "")
        return out

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def error(self, *arguments):
        status = main([self.name, *map(str, arguments)])
        out, err = self.capsys.readouterr()
        assert (status, out) == (1, "")
        assert err.startswith("pca: ")
        assert err.count("\n") == 1
        return err


@pytest.fixture
def report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")
    return Command(capsys)


@pytest.fixture
def transform(report):
    return Command(report.capsys, "transform")
