import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data_file():
    """Resolve a path under PCA_DATA. Its absence skips the test, except in CI, where it fails."""

    def resolve_path(name):
        directory = os.environ.get("PCA_DATA")
        if directory and (Path(directory) / name).exists():
            return Path(directory).resolve() / name
        abort_test = pytest.fail if os.environ.get("CI") else pytest.skip
        return abort_test(f"needs {name} in the directory that PCA_DATA names")

    return resolve_path
