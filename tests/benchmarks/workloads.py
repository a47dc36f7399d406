"""Twelve workloads, against scikit-learn's default and its fastest solver for each."""

from functools import partial
from statistics import geometric_mean

import scipy.sparse
from sklearn.decomposition import PCA

import pca
from tests.benchmarks.data import create_decaying, create_sparse
from tests.benchmarks.measurement import (
    compute_error_ratio,
    format_milliseconds,
    measure_peak_megabytes,
    print_header,
    print_row,
    time_call,
    time_calls,
)

WORKLOADS = {
    "tiny": (partial(create_decaying, 150, 4, 1.0), 2),
    "faces": (partial(create_decaying, 120, 146, 1.0), None),
    "digits": (partial(create_decaying, 3000, 256, 1.0), 50),
    "images": (partial(create_decaying, 70_000, 784), 50),
    "narrow": (partial(create_decaying, 2_000_000, 32), 8),
    "embeddings, float32": (partial(create_decaying, 200_000, 384, 0.5, "float32"), 64),
    "wide": (partial(create_decaying, 400, 20_000), 50),
    "wide, all": (partial(create_decaying, 400, 20_000), None),
    "middling, float32": (partial(create_decaying, 10_000, 2000, 0.7, "float32"), 50),
    "middling, all": (partial(create_decaying, 4000, 1000), None),
    "square": (partial(create_decaying, 5000, 5000), 20),
    "sparse": (partial(create_sparse, 50_000, 10_000, 3_400_000, 30), 30),
}


def list_solvers(X, k):
    """The solvers that accept this input, less those whose cubic cost rules them out."""
    dense = not scipy.sparse.issparse(X)
    return [
        solver
        for solver, is_applicable in [
            ("full", dense and X.shape[0] * X.shape[1] * min(X.shape) < 1e10),
            ("covariance_eigh", X.shape[1] <= 2000),
            ("randomized", dense and k),
            ("arpack", k),
        ]
        if is_applicable
    ]


def fit_baseline(X, k, solver="auto"):
    return PCA(k, svd_solver=solver, random_state=0).fit(X)


def run():
    print_header(
        *["Workload", "Shape", "k", "pca", "vs default", "vs best", "Best solver"],
        *["Peak memory", "Error", "Default's error", "Certificate"],
    )
    ratios = []
    for name, (make, k) in WORKLOADS.items():
        X, expected = make()
        library, default = partial(pca.fit, X, k), partial(fit_baseline, X, k)
        repeats = 1 if X.size > 1e6 else 10
        best = min(
            list_solvers(X, k), key=lambda solver: time_call(partial(default, solver), repeats)
        )
        time, *others = time_calls(library, default, partial(default, best))
        ratios.append((others[0] / time, min(others) / time))
        model = library()
        print_row(
            *[name, "{:,} × {:,}".format(*X.shape), k or "all", format_milliseconds(time)],
            *[f"{ratio:.2f}×" for ratio in ratios[-1]],
            *[best, f"{measure_peak_megabytes(library):.1f} MB"],
            f"{compute_error_ratio(model.singular_values, expected):.0e}",
            f"{compute_error_ratio(default().singular_values_, expected):.0e}",
            "holds" if model.verify(X).ok else "FAILS",
        )
    means = [f"**{geometric_mean(column):.2f}×**" for column in zip(*ratios, strict=True)]
    print_row("**Geometric mean**", "", "", "", *means, *[""] * 5)
