"""Find what `module:name`, `file.py:name` or `file.ipynb:name` refers to."""

import sys
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from proofs.laws.assertions import LoadError
from proofs.laws.notebook import run_definitions


def load_target(target: str) -> Any:
    location, _, name = target.rpartition(":")
    if not (location and name):
        raise LoadError("write it as module:name or file.py:name, as in my_pca.py:PCA")
    is_file = location.lower().endswith((".py", ".ipynb"))
    module = _import_file(Path(location), name) if is_file else import_module(location)
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        defined_names = [key for key, item in vars(module).items() if _is_defined_in(module, item)]
        hint = f". It defines {', '.join(defined_names)}" if defined_names else ""
        raise LoadError(f"{location} has no {name}{hint}") from None


def _import_file(path: Path, target_name: str) -> ModuleType:
    if not path.is_file():
        raise LoadError(f"there is no file {path}")
    path = path.resolve()
    sys.path.insert(0, str(path.parent))
    # Under its own name, a student's pca.py would shadow the library.
    module = sys.modules["audited"] = ModuleType("audited")
    module.__file__ = str(path)
    if path.suffix.lower() == ".ipynb":
        run_definitions(path, target_name.partition(".")[0], module)
    else:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _is_defined_in(module: ModuleType, item: Any) -> bool:
    return callable(item) and getattr(item, "__module__", None) == module.__name__
