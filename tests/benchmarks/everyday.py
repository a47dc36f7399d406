"""Inputs that the solvers were not tuned on, and real data, against scikit-learn's default."""

import os
from functools import partial
from itertools import chain
from statistics import geometric_mean

import numpy as np

import pca
from tests.benchmarks.generator import KINDS, Input, draw_inputs
from tests.benchmarks.measurement import compute_error_ratio, print_header, print_row, time_calls
from tests.benchmarks.workloads import fit_baseline
from tests.reference import CONTRACT, EPSILON

#: Tuning uses seed 0, through PCA_BENCHMARK_SEED. The published figures use this one.
SEED = int(os.environ.get("PCA_BENCHMARK_SEED", 2027))


def load_real_inputs():
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    yield Input("USPS", pca.datasets.usps().data, 50)
    yield Input("The bundled digits", pca.datasets.digits().data, None)
    path = hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "model.safetensors")
    with safe_open(path, "numpy") as file:
        yield Input(
            "MiniLM token embeddings", file.get_tensor("embeddings.word_embeddings.weight"), 64
        )


def fit_library(X, n_components):
    return pca.fit(X, **{"variance" if isinstance(n_components, float) else "k": n_components})


def is_accurate(estimator, model, X):
    """Whether σ and the squared error are within twice the contract of a certified model's."""
    k, relative = model.n_components, CONTRACT["float32" if X.dtype == np.float32 else "float64"][0]
    if estimator.n_components_ != k:
        return False
    discarded_count, expected = min(X.shape) - k, model.squared_error()
    error = float(estimator.noise_variance_) * discarded_count * (len(X) - 1)
    absolute = discarded_count * (100 * EPSILON * model.singular_values[0]) ** 2
    tolerance = 2 * relative * expected + 2 * np.sqrt(absolute * expected) + absolute
    error_ratio = compute_error_ratio(estimator.singular_values_, (model.singular_values, relative))
    return error_ratio <= 2 and abs(error - expected) <= 2 * tolerance


def compare_with_accurate_solver(X, n_components, model):
    """The ratio against scikit-learn's fastest solver that meets the contract."""
    solvers = ["full", *["covariance_eigh"] * (X.shape[1] <= 3000)]
    solvers += ["arpack"] * (isinstance(n_components, int) and n_components < min(X.shape))
    accurate = [s for s in solvers if is_accurate(fit_baseline(X, n_components, s), model, X)]
    calls = [partial(fit_baseline, X, n_components, solver) for solver in accurate]
    time, *others = time_calls(partial(fit_library, X, n_components), *calls, rounds=3)
    return "{:.2f}× {}".format(
        *min(zip(np.divide(others, time), accurate, strict=True), default=(np.nan, "none"))
    )


def run():
    print_header(
        "Input", "Shape", "Type", "k", "vs default", "Default meets the contract", "Certificate"
    )
    ratios = []
    for name, X, n_components in chain(draw_inputs(SEED), load_real_inputs()):
        calls = partial(fit_library, X, n_components), partial(fit_baseline, X, n_components)
        time, baseline_time = time_calls(*calls)
        ratios.append(baseline_time / time)
        model = calls[0]()
        accuracy = "yes" if is_accurate(calls[1](), model, X) else "no"
        if ratios[-1] < 1 and accuracy == "no":
            accuracy += f"; {compare_with_accurate_solver(X, n_components, model)}"
        layout = X.dtype.name + ", Fortran" * (not X.flags.c_contiguous)
        shape, certificate = (
            "{:,} × {:,}".format(*X.shape),
            "holds" if model.verify(X).ok else "FAILS",
        )
        print_row(
            name, shape, layout, n_components or "all", f"{ratios[-1]:.2f}×", accuracy, certificate
        )
    for label, group in ("named kinds", ratios[: len(KINDS)]), ("all", ratios):
        print_row(
            f"**Geometric mean, {label}**", "", "", "", f"**{geometric_mean(group):.2f}×**", "", ""
        )
