"""The time of ``model.verify`` against that of the fit, and what it guarantees."""

from functools import partial

import numpy as np

import pca
from tests.benchmarks.data import create_ill_conditioned
from tests.benchmarks.measurement import (
    format_milliseconds,
    measure_peak_megabytes,
    print_header,
    print_row,
    time_calls,
)
from tests.benchmarks.workloads import WORKLOADS

NAMES = "digits", "images", "narrow", "embeddings, float32", "middling, all", "wide", "sparse"
CASES = {name: WORKLOADS[name] for name in NAMES} | {
    "condition 1e10": (partial(create_ill_conditioned, 100_000, 100), None)
}


def measure_width(certificate):
    """The widest interval, as a fraction of the documented width."""
    lower, upper = certificate.singular_value_bounds.T
    return np.max((upper - lower) / (1e-8 * lower + 1e-10 * lower[0]))


def run():
    print_header(
        *["Workload", "Shape", "k", "fit", "verify", "Ratio", "Peak memory"],
        *["Width / limit", "Digits", "Bounds"],
    )
    for name, (create_data, k) in CASES.items():
        X, _ = create_data()
        verify = partial(pca.fit(X, k).verify, X)
        certificate = verify()
        assert certificate.ok, certificate
        fit_time, verify_time = time_calls(partial(pca.fit, X, k), verify)
        print_row(
            *[name, "{:,} × {:,}".format(*X.shape), k or "all"],
            *[
                format_milliseconds(fit_time),
                format_milliseconds(verify_time),
                f"{verify_time / fit_time:.1f}×",
            ],
            *[f"{measure_peak_megabytes(verify):.1f} MB", f"{measure_width(certificate):.1g}"],
            certificate.guaranteed_digits,
            "rigorous" if certificate.is_rigorous else "probabilistic",
        )
