import numpy as np
import pytest

import pca
from tests.reference import (
    assert_contract,
    compute_reference,
    create_planted,
)


@pytest.mark.parametrize("driver", ["eigh", "svd"])
def test_lapack_non_convergence_falls_back(driver, monkeypatch):
    X, calls = create_planted(50, 6, np.logspace(0, -10, 6)), []
    reference = compute_reference(X)

    def raise_linalg_error(*args, **kwargs):
        calls.append(args)
        raise np.linalg.LinAlgError("did not converge")

    monkeypatch.setattr(np.linalg, driver, raise_linalg_error)
    assert_contract(pca.fit(X), reference)
    assert calls


def test_lapack_lost_orthogonality_falls_back(monkeypatch):
    X, svd = create_planted(50, 6, np.logspace(0, -10, 6)), np.linalg.svd
    reference = compute_reference(X)

    def perturb_svd(*args, **kwargs):
        U, values, vectors = svd(*args, **kwargs)
        return U, values, vectors + 1e-9

    monkeypatch.setattr(np.linalg, "svd", perturb_svd)
    assert_contract(pca.fit(X), reference)
