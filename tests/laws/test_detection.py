"""The laws pass every correct implementation and detect every faulty one."""

import sys
from pathlib import Path
from types import ModuleType

import pytest

from proofs.laws import LAWS, assert_holds, run
from proofs.laws.command import AUDIT_EXAMPLE_COUNT
from tests.laws import correct, coursework
from tests.laws.faulty import FAULTY

CORRECT = [correct.SvdPCA, correct.CovariancePCA, correct.InputPrecisionPCA]

MUTATIONS = [
    ("PCA", "Xp @ self.Up.T + self.mean", "Xp @ self.Up.T"),
    ("PCA", "svd(self.X - self.mean,", "svd(self.X,"),
    ("PCA", "return Up, (self.X - self.mean) @ Up", "return Up, self.X @ Up"),
    ("PCA", "A.astype(float) - B", "A - B"),
    ("PCA", "** 2).sum()", "** 2).sum() ** 0.5"),
    ("get_principle_components", "vectors[:, order]", "vectors[order]"),
    ("get_principle_components", "vectors[:, order]", "vectors[:, order[: len(X)]]"),
    ("get_principle_components", "np.linalg.eigh", "np.linalg.eig"),
    ("get_principle_components", ".sum(axis=1).mean()", ".mean()"),
    ("get_principle_components", "(X - mu) @", "(X - X.mean(axis=0)) @"),
]


def is_detected(implementation):
    """With an audit's default number of examples. A short first pass only saves time."""
    return any(
        run(law, implementation, examples=examples, shrink=False).status == "failed"
        for examples in (3, AUDIT_EXAMPLE_COUNT)
        for law in reversed(LAWS)
    )


@pytest.mark.parametrize(
    "implementation", [*CORRECT, coursework.PCA, coursework.get_principle_components]
)
def test_laws_correct_implementation_passes(implementation, examples):
    for law in LAWS:
        assert_holds(law, implementation, examples=examples)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", FAULTY)
def test_laws_faulty_implementation_fails(name):
    assert is_detected(FAULTY[name])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("name", "line", "replacement"), MUTATIONS)
def test_laws_mutated_coursework_fails(name, line, replacement, monkeypatch):
    source, submission = Path(coursework.__file__).read_text(), ModuleType("submission")
    assert source.count(line) == 1
    monkeypatch.setitem(sys.modules, "submission", submission)
    exec(source.replace(line, replacement), vars(submission))
    assert is_detected(getattr(submission, name))
