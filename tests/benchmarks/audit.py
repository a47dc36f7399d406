"""The time to audit one submission, from process start to exit."""

import compileall
import statistics
import subprocess
import sys
import time

import proofs

TARGETS = {
    "tests.laws.submissions.correct:tuple_from_svd": 0,
    "tests.laws.correct:SvdPCA": 0,
    "tests.laws.submissions.faulty:uncentered_tuple": 1,
    "tests.laws.faulty:MeanNotAddedBack": 1,
    "sklearn.decomposition:PCA": 1,
}


def measure_audit(target, expected_status):
    start = time.perf_counter()
    process = subprocess.run([sys.executable, "-m", "proofs", "audit", target], capture_output=True)
    assert process.returncode == expected_status, process.stderr
    return time.perf_counter() - start


def run(repeat_count=3):
    compileall.compile_dir(proofs.__path__[0], quiet=1)  # as installing does
    print("\n| Audited target | Median time |\n| --- | --- |")
    for target, expected_status in TARGETS.items():
        times = [measure_audit(target, expected_status) for _ in range(repeat_count)]
        print(f"| `{target}` | {statistics.median(times):.1f} s |", flush=True)
