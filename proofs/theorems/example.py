"""Sign absorption worked by sympy for Λ = diag(3, −2, 1) and a symbolic Q."""

from typing import NamedTuple

import numpy as np
from sympy import Matrix, diag, symbols

from proofs.evaluation import Interpreter
from proofs.kernel import Refused
from proofs.theorems import signs


class WorkedExample(NamedTuple):
    Q: Matrix
    Lambda: Matrix
    U: Matrix
    Sigma: Matrix
    Vt: Matrix


def worked_example(eigenvalues: tuple[int, ...] = (3, -2, 1)) -> WorkedExample:
    """Evaluate the U, Σ and V of `absorbing_signs_gives_svd`, and multiply them out again."""
    size = len(eigenvalues)
    q = Matrix(size, size, symbols(f"q_(1:{size + 1})(1:{size + 1})", real=True))
    spectrum = diag(*eigenvalues)
    values = {"Q": np.array(q), "Lambda": np.diag(eigenvalues).astype(object)}
    exact = Interpreter(values, {"n": size})
    u, sigma, vt = (Matrix(exact.value(term)) for term in (signs.U, signs.Sigma, signs.V.T))
    if not (u * sigma * vt - q * spectrum * q.T).expand().is_zero_matrix:
        raise Refused(f"UΣVᵀ differs from QΛQᵀ for the eigenvalues {eigenvalues}")
    return WorkedExample(q, spectrum, u, sigma, vt)
