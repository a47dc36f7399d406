"""``python -m tests.benchmarks [PART]...`` prints Markdown tables."""

import platform
import sys
from importlib import import_module
from importlib.metadata import version

PARTS = ["workloads", "everyday", "large", "interfaces"]
PARTS += ["certificate", "analyst", "tables", "documents", "audit"]

if __name__ == "__main__":
    import numpy  # noqa: F401 (loads the BLAS described below)
    from threadpoolctl import threadpool_info

    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"No benchmark is called {unknown.pop()}. Choose from {', '.join(PARTS)}.")
    blas = threadpool_info()[0]
    print(
        f"Python {platform.python_version()},",
        *(f"{name} {version(name)}," for name in ("numpy", "scipy", "scikit-learn")),
        f"{blas['internal_api']} ({blas.get('architecture')}) on {blas['num_threads']} threads",
    )
    for part in sys.argv[1:] or PARTS:
        import_module(f"tests.benchmarks.{part}").run()
