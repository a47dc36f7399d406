"""Every law against pca, through each of its solvers and interfaces, under the contract."""

from collections import deque

import dask.array
import numpy as np
import pytest
from scipy.sparse import csr_array

import pca
from pca import coursework
from pca._solvers.base import Status
from proofs.laws import LAWS, Contract, assert_holds, between, cases, run
from proofs.laws.planted import DEFAULT_CASES
from tests.solvers.runner import fit_stream, solve_with


class Converted:
    """A model that is handed each matrix in another container."""

    def __init__(self, convert, model):
        self.convert, self.model = convert, model

    def transform(self, X, whiten=False):
        return self.model.transform(self.convert(X), whiten)

    def __getattr__(self, name):
        return getattr(self.model, name)


def split_rows(X):
    return np.split(X, [1, len(X) // 2])


def fit_converted(convert, X, k):
    return Converted(convert, pca.fit(convert(X), k))


def convert_to_dask(X):
    return dask.array.from_array(X, [length // 2 + 1 for length in X.shape])


def fit_moments(X, k):
    return pca.fit(sum(pca.Moments.of(rows) for rows in split_rows(X) if len(rows)), k)


def create_estimator(n_components, whiten=False):
    return pca.sklearn.PCA(n_components, whiten=whiten)


def make_solver_fit(solver, results, convert=np.asarray):
    def fit_with_solver(X, k):
        model, result = solve_with(solver, convert(X), k)
        results.append(result)
        return Converted(convert, model)

    return fit_with_solver


TALL = between((12, 300), (2, 12)) | between((40, 120), (13, 40))
WIDE = between((2, 11), (12, 300)) | between((12, 39), (40, 120))
ITERATED = cases(between((64, 100), (64, 100)), most_components=12)
GRADED = cases(TALL | WIDE, spectra=["zeros", "plateau", "graded", "steep"])

# The solver, the input conversion, the cases, and the pass count that shows the path was taken.
SOLVER_CASES = {
    "tall-gram": ("gram", np.asarray, cases(TALL), 1),
    "wide-gram": ("gram", np.asarray, cases(WIDE), 2),
    "refinement": ("gram", np.asarray, GRADED, 3),
    "float32-gram": ("fast-gram", np.asarray, cases(TALL, dtypes=["float32"]), 1),
    "uncentered-gram": ("fast-gram", np.asarray, cases(TALL, dtypes=["float64"]), 1),
    "krylov": ("krylov", np.asarray, ITERATED, 3),
    "krylov-sparse": ("krylov", csr_array, ITERATED, 3),
    "gram-lanczos": ("gram-lanczos", np.asarray, ITERATED, 1),
}
IMPLEMENTATIONS = {
    "default": (pca.fit, DEFAULT_CASES),
    "sparse": (lambda X, k: fit_converted(csr_array, X, k), DEFAULT_CASES),
    "stream": (lambda X, k: fit_stream(split_rows(X), k), DEFAULT_CASES),
    "moments": (fit_moments, DEFAULT_CASES),
    "dask": (lambda X, k: fit_converted(convert_to_dask, X, k), cases(TALL | WIDE)),
    "digits": (coursework.PCA, DEFAULT_CASES),
    "faces": (coursework.get_principle_components, DEFAULT_CASES),
    "estimator": (create_estimator, DEFAULT_CASES),
} | {
    name: (make_solver_fit(solver, deque(maxlen=0), convert), strategy)
    for name, (solver, convert, strategy, _) in SOLVER_CASES.items()
}


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("name", IMPLEMENTATIONS)
def test_law_each_solver_and_interface_holds(name, law, examples):
    implementation, strategy = IMPLEMENTATIONS[name]
    with dask.config.set(scheduler="synchronous"):
        assert_holds(law, implementation, accuracy=Contract, cases=strategy, examples=examples)


@pytest.mark.parametrize("name", SOLVER_CASES)
def test_law_cases_reach_their_solver(name):
    (solver, convert, strategy, pass_count), results = SOLVER_CASES[name], []
    run(
        "variances_are_accurate",
        make_solver_fit(solver, results, convert),
        cases=strategy,
        examples=30,
    )
    assert sum(r.status is Status.CONVERGED and r.pass_count >= pass_count for r in results) >= 3


@pytest.mark.parametrize(
    ("implementation", "skipped"),
    [
        (pca.fit, {"fit_transform_is_fit_then_transform", "error_function_is_exact_for_pixels"}),
        (create_estimator, {"absorbing_signs_gives_svd", "error_function_is_exact_for_pixels"}),
        (
            coursework.PCA,
            {
                "absorbing_signs_gives_svd",
                "model_outlives_its_input",
                "more_rows_never_lower_a_singular_value",
                "near_rotations_scale_variances_within_their_factor",
                "new_rows_use_the_fitted_mean",
                "perturbations_move_variances_within_their_norm",
                "shares_are_of_the_total_variance",
                "variances_are_accurate",
                "whitened_scores_have_unit_covariance",
                "whitening_only_rescales",
            },
        ),
        (
            coursework.get_principle_components,
            {
                "absorbing_signs_gives_svd",
                "error_function_is_exact_for_pixels",
                "fit_transform_is_fit_then_transform",
                "shares_are_of_the_total_variance",
                "whitened_scores_have_unit_covariance",
                "whitening_only_rescales",
            },
        ),
    ],
)
def test_law_each_interface_skips_only_inapplicable(implementation, skipped):
    statuses = {law: run(law, implementation, examples=1).status for law in LAWS}
    assert {law for law in LAWS if statuses[law] == "not applicable"} == skipped
