"""The cost of the other interfaces: the maps, frames, the estimator, import and report."""

import compileall
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import pca
from tests.benchmarks.data import create_decaying
from tests.benchmarks.everyday import SEED
from tests.benchmarks.generator import KINDS, draw_input
from tests.benchmarks.measurement import format_milliseconds, print_header, print_row, time_calls


def make_python_call(*arguments):
    return partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)


def benchmark_maps():
    print_header("64 features, k = 16", "pca", "vs scikit-learn")
    for dtype in ("float64", "float32"):
        X, _ = create_decaying(1_000_000, 64, dtype=dtype)
        library, baseline = pca.fit(X, 16), PCA(16).fit(X)
        for method, data in [("transform", X), ("inverse_transform", library.transform(X))]:
            for size, rows in [("one row", data[:1]), ("a million rows", data)]:
                time, other = time_calls(
                    *(partial(getattr(m, method), rows) for m in (library, baseline))
                )
                print_row(
                    f"`{method}`, {dtype}, {size}",
                    format_milliseconds(time),
                    f"{other / time:.2f}×",
                )


def benchmark_wrappers():
    print_header("Time as a multiple of `pca.fit`'s", "Estimator", "pandas", "Polars", "Arrow")
    for shape in [(100_000, 20), (100_000, 100), (1_000_000, 20)]:
        X, _ = create_decaying(*shape)
        columns = {f"x{index}": column.copy() for index, column in enumerate(X.T)}
        frames = (make(columns) for make in (pd.DataFrame, pl.DataFrame, pa.table))
        array_time, *others = time_calls(
            partial(pca.fit, X, 5),
            partial(pca.sklearn.PCA(5).fit, X),
            *(partial(pca.fit, frame, 5) for frame in frames),
            rounds=15,
        )
        print_row("{:,} × {}".format(*shape), *(f"{time / array_time:.2f}" for time in others))


def benchmark_methods():
    """Against what a scikit-learn user would run for the same result."""
    print_header("Call", "Input", "pca", "Baseline", "Speed-up")
    for shape in "small", "tall", "wide":
        options = KINDS["Plot, float64"] | {"shape": shape}
        X = draw_input(np.random.default_rng(SEED), shape, **options).X
        model, estimator = pca.fit(X, 4), PCA(4).fit(X)
        incomplete = np.where(np.random.default_rng(0).random(X.shape) < 0.02, np.nan, X)
        mean_imputation = make_pipeline(SimpleImputer(), PCA(4))
        ported, baseline = pca.sklearn.PCA(4), PCA(4)
        impute = partial(pca.fit, k=4, missing="impute")
        for name, data, call, baseline_name, baseline_call in [
            ("Estimator `fit`", X, ported.fit, "`fit`", baseline.fit),
            ("`fit_transform`", X, ported.fit_transform, "`fit_transform`", baseline.fit_transform),
            ("`verify`", X, model.verify, "`pca.fit`", partial(pca.fit, k=4)),
            ("`outliers`", X, model.outliers, "In numpy", partial(compute_distances, estimator)),
            ('`missing="impute"`', incomplete, impute, "Means, then one fit", mean_imputation.fit),
        ]:
            time, baseline_time = time_calls(partial(call, data), partial(baseline_call, data))
            cells = "{:,} × {:,}".format(*X.shape), format_milliseconds(time), baseline_name
            print_row(name, *cells, f"{baseline_time / time:.2f}×")


def compute_distances(estimator, X):
    scores = estimator.transform(X)
    residuals = X - estimator.inverse_transform(scores)
    return scores**2 @ (1 / estimator.explained_variance_), (residuals**2).sum(axis=1)


def benchmark_processes():
    compileall.compile_dir(Path(pca.__file__).parent, quiet=1)  # as installing does
    print_header("A whole process", "Time", "Compared with")
    library, baseline_time = time_calls(
        make_python_call("-c", "import pca"), make_python_call("-c", "import numpy"), rounds=15
    )
    print_row(
        "`import pca`",
        format_milliseconds(library),
        f"{format_milliseconds(library - baseline_time)} more than `import numpy`",
    )
    X, _ = create_decaying(1_000_000, 20)
    benchmark_report("1,000,000 × 20 CSV", X)
    X[np.random.default_rng(0).random(X.shape) < 0.01] = np.nan
    benchmark_report("the same with 1% missing values", X)


def benchmark_report(name, X):
    with tempfile.TemporaryDirectory() as directory:
        table, page = Path(directory) / "table.csv", Path(directory) / "report.html"
        pl.DataFrame(X).fill_nan(None).write_csv(table, float_precision=6)
        command = "import sys, pca._cli; sys.exit(pca._cli.program())"
        library, baseline_time = time_calls(
            make_python_call("-c", command, "report", table, "-o", page),
            make_python_call("-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", table),
            rounds=9,
        )
        name = f"`pca report`, {name} ({page.stat().st_size / 1e6:.2f} MB page)"
        ratio = f"{library / baseline_time:.2f} times `pandas.read_csv` alone"
        print_row(name, format_milliseconds(library), ratio)


def run():
    benchmark_maps()
    benchmark_wrappers()
    benchmark_methods()
    benchmark_processes()
