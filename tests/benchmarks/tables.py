"""Growth of the time and memory of `pca.read_table` at ten times the rows or the columns."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.measurement import format_milliseconds, print_header, print_row

# A fresh process for each read. Its first read, of a tiny file, pays for the imports.
PROGRAM = """
import re, sys, time, pathlib, pca
def get_peak_kilobytes():
    return int(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
pca.read_table(sys.argv[1])
memory, start = get_peak_kilobytes(), time.process_time()
shape = pca.read_table(sys.argv[2]).data.shape
print(time.process_time() - start, (get_peak_kilobytes() - memory) / 1e3, *shape)
"""
# The suffix, the base shape, and the rows per subtotal.
CASES = {
    "CSV with a total": (".csv", (50_000, 20), None),
    "CSV with subtotals": (".csv", (2_000, 20), 20),
    "Excel with a total": (".xlsx", (2_000, 20), None),
    "Parquet with a total": (".parquet", (50_000, 20), None),
}


def write_table(path, shape, group_size=None):
    X = np.random.default_rng(0).gamma(4, 10, shape).round(2)
    groups = np.split(X, len(X) // (group_size or len(X)))
    rows = np.vstack([part for group in groups for part in (group, group.sum(axis=0).round(2))])
    frame = pd.DataFrame(rows).add_prefix("x")
    writers = {".csv": frame.to_csv, ".xlsx": frame.to_excel, ".parquet": frame.to_parquet}
    writers[path.suffix](path, index=False)
    return path


def measure_read(suffix, shape, group_size, repeat_count=3):
    """The least CPU seconds and megabytes of added peak memory."""
    with tempfile.TemporaryDirectory() as directory:
        tiny = write_table(Path(directory, f"tiny{suffix}"), (10, 3))
        table = write_table(Path(directory, f"table{suffix}"), shape, group_size)
        command = [sys.executable, "-c", PROGRAM, tiny, table]
        outputs = [subprocess.check_output(command).split() for _ in range(repeat_count)]
    seconds, megabytes, *actual_shape = np.array(outputs, dtype=float).min(axis=0)
    assert tuple(actual_shape) == shape
    return np.array([seconds, megabytes])


def run():
    print_header("`read_table`", "CPU time", "Memory", "10 × rows: time, memory", "10 × columns")
    for name, (suffix, (n, d), group_size) in CASES.items():
        shapes = (n, d), (10 * n, d), (n, 10 * d)
        base, *larger = (measure_read(suffix, shape, group_size) for shape in shapes)
        ratios = ("{:.1f}×, {:.1f}×".format(*result / base) for result in larger)
        print_row(
            f"{name}, {n:,} × {d}", format_milliseconds(base[0]), f"{base[1]:.0f} MB", *ratios
        )
