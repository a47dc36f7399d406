"""Generic, non-degenerate valuations that satisfy each theorem's hypotheses."""

import numpy as np
import pytest
from scipy.linalg import block_diag

from proofs import THEOREMS, Valuation
from proofs.notation import find_terms

parametrize_theorems = pytest.mark.parametrize("proposition", THEOREMS.values(), ids=list(THEOREMS))

# About 450 ε: the sums here have at most a few dozen terms.
TOLERANCE = 1e-13


def draw_orthonormal(rng, rows, cols):
    return np.linalg.qr(rng.normal(size=(rows, cols))).Q


def _draw_rank_deficient(rng, name, variables):
    U, V, S1 = (
        draw_orthonormal(rng, 6, 6),
        draw_orthonormal(rng, 5, 5),
        np.diag(rng.uniform(1, 3, 3)),
    )
    U1, U2, V1, V2 = U[:, :3], U[:, 3:], V[:, :3], V[:, 3:]
    return {"A": U1 @ S1 @ V1.T, "S1": S1, "U1": U1, "U2": U2, "V1": V1, "V2": V2}


def _draw_symmetric(rng, name, variables):
    spectrum = [1, -3, 0, 2] if name == "absorbing_signs_gives_svd" else [3, 2, 1, 0]
    Q, Lambda = draw_orthonormal(rng, 4, 4), np.diag(spectrum)
    return {"A": Q @ Lambda @ Q.T, "Q": Q, "Lambda": Lambda}


def _draw_approximate_eigenpairs(rng):
    C, V = np.cov(rng.normal(size=(5, 9))), draw_orthonormal(rng, 5, 2)
    eigenvalues, rotation = np.linalg.eigh(V.T @ C @ V)
    V, Lambda = V @ rotation, np.diag(eigenvalues)
    return {"C": C, "V": V, "Lambda": Lambda, "R": C @ V - V @ Lambda}


def _draw_fit(rng, name, variables):
    if name == "residual_is_backward_error":
        return _draw_approximate_eigenpairs(rng)
    n, d, k = 10, 8, 3
    blocks = [
        ("U1", "S1", "V1", k),
        ("u", "sigma", "v", 1) if "u" in variables else ("U2", "S2", "V2", 2),
    ]
    blocks += [("U3", "S3", "V3", 2)] if "U3" in variables else []
    rank = sum(column_count for *_, column_count in blocks)
    U = np.linalg.qr(np.c_[np.ones(n), rng.normal(size=(n, rank))]).Q[:, 1:]
    V, s = draw_orthonormal(rng, d, rank), np.sort(rng.uniform(1, 5, rank))[::-1]
    if name == "zero_singular_value_leaves_error":
        s[k] = 0
    values, start = {}, 0
    for left, middle, right, column_count in blocks:
        columns, start = slice(start, start + column_count), start + column_count
        values |= {left: U[:, columns], middle: np.diag(s[columns]), right: V[:, columns]}
    Y, mu = U @ block_diag(*(values[block[1]] for block in blocks)) @ V.T, rng.normal(size=d)
    X = Y + mu
    values |= {"X": X, "Y": Y, "mu": mu, "c": np.sqrt(n - 1)}
    values |= {"X_A": X[:4], "X_B": X[4:], "mu_A": X[:4].mean(0), "mu_B": X[4:].mean(0)}
    values["W"] = draw_orthonormal(rng, d, d if name == "full_basis_is_lossless" else k)
    free_shapes = {"Z": (n, k), "L": (n, k), "R": (d, k), "b": d, "a": k}
    values |= {label: rng.normal(size=shape) for label, shape in free_shapes.items()}
    if name == "rotation_keeps_reconstruction_and_variance":
        values["R"] = draw_orthonormal(rng, k, k)
    return values


def _draw_vectors(rng, name, variables):
    a, b, E = rng.normal(size=5), rng.normal(size=5), rng.normal(size=(4, 4))
    alpha, beta, eta = (1.1 * np.linalg.norm(x, 2) for x in (a, b, E + E.T))
    return {"a": a, "b": b, "alpha": alpha, "beta": beta, "E": E + E.T, "eta": eta}


def _draw_tall(rng, name, variables):
    return {"A": rng.normal(size=(6, 4)), "B": draw_orthonormal(rng, 6, 4) * [3, 2, 2, 1]}


def _partition_columns(name, matrix, k):
    return {f"{name}1": matrix[:, :k], name.lower(): matrix[:, k], f"{name}2": matrix[:, k + 1 :]}


def _partition_diagonal(name, value_name, values, k):
    blocks = {f"{name}1": np.diag(values[:k]), f"{name}2": np.diag(values[k + 1 :])}
    return blocks | {value_name: values[k]}


def _partition_svd(matrix, k, left="U", middle="S", value_name="sigma", right="V"):
    U, s, Vt = np.linalg.svd(matrix, full_matrices=False)
    vectors = _partition_columns(left, U, k) | _partition_columns(right, Vt.T, k)
    return vectors | _partition_diagonal(middle, value_name, s, k)


def _partition_eigenpairs(matrix, k, middle="Lambda", value_name="lambda", right="V"):
    values, V = np.linalg.eigh(matrix)
    diagonal_blocks = _partition_diagonal(middle, value_name, values[::-1], k)
    return _partition_columns(right, V[:, ::-1], k) | diagonal_blocks


def _draw_eigenproblem(rng, name, variables):
    d, k = 6, 2
    A, F = rng.normal(size=(2, d, d))
    A, E = A + A.T, F.T @ F / 9 - (name != "eigenvalues_are_monotone") * np.eye(d) / 2
    values = {"A": A, "B": A + E, "E": E, "eta": 1.1 * np.linalg.norm(E, 2)}
    values |= _partition_eigenpairs(A, k) | _partition_eigenpairs(A + E, k, "M", "mu", "Q")
    if name == "davis_kahan":
        values |= {"V1": np.c_[values["V1"], values["v"]], "x": rng.normal(size=d)}
        values["Lambda1"] = block_diag(values["Lambda1"], values["lambda"])
        values["theta"] = values["lambda"] + 0.1
        values["delta"] = 0.9 * (values["theta"] - values["Lambda2"][0, 0])
    return values | {"W": draw_orthonormal(rng, d, k + 1)}


def _draw_perturbed_svd(rng, name, variables):
    if name == "eckart_young_frobenius":
        return _draw_fit(rng, name, variables)
    if "A" in variables:
        return _draw_eigenproblem(rng, name, variables)
    n, d, k = 8, 6, 0 if name == "frobenius_norm_bounds_spectral_norm" else 2
    Y, E = rng.normal(size=(n, d)), rng.normal(size=(n, d)) / 5
    W = draw_orthonormal(rng, d, d) + rng.normal(size=(d, d)) / 30
    L, R, C = rng.normal(size=(n, k)), *rng.normal(size=(2, d, k))
    perturbation = (
        W.T @ W - np.eye(d) if "W" in variables else Y - L @ R.T if "L" in variables else E
    )
    values = {"Y": Y, "E": E, "W": W, "L": L, "R": R, "C": C}
    values |= {"eta": 1.1 * np.linalg.norm(perturbation, 2), "alpha": 5, "beta": 2}
    values |= _partition_svd(Y, k)
    values |= _partition_svd(Y @ W if "W" in variables else Y + E, k, "P", "T", "tau", "Q")
    return values | {"x": values["v"] + values["V2"] @ rng.normal(size=d - k - 1)}


_GENERATORS_BY_TOPIC = {
    "singular_vectors": _draw_rank_deficient,
    "signs": _draw_symmetric,
    "existence": _draw_tall,
    "norms": _draw_vectors,
    "minimax": _draw_perturbed_svd,
    "low_rank": _draw_perturbed_svd,
    "perturbation": _draw_perturbed_svd,
}


def make_unconstrained_valuation(valuation, proposition):
    """Random values of the same shapes, for the steps that cite no reason."""
    rng = np.random.default_rng(0)
    values = {name: rng.normal(size=value.shape) for name, value in valuation.values.items()}
    return Valuation(proposition.claims, values, valuation.sizes)


def make_valuation(proposition, seed=0):
    claims = [*proposition.claims, *(step.claim for step in proposition.steps)]
    variables = {term.label for term in find_terms("variable", claims)}
    draw_values = _GENERATORS_BY_TOPIC.get(proposition.topic, _draw_fit)
    values = draw_values(np.random.default_rng(seed), proposition.name, variables)
    return Valuation(claims, {name: values[name] for name in variables})
