"""The output files of a command, and the rule for replacing existing ones."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from pca._core.files import open_atomic
from pca._io.dataset import STDIN
from pca._model import Model, load

# The first bytes of each kind of output. A report's scores of k = 0 have no PC column to tell them
# from a user's table, so they do not match.
_SIGNATURES = {
    "page": rb'<!doctype html>\n<html lang="en">\n<head>\n(<meta .*\n){2}'
    rb'<meta http-equiv="Content-Security-Policy" content="default-src .*\n<title>PCA of ',
    "scores": rb'\xef\xbb\xbfrow,(("([^"]|"")*"|[^,\n]*),)?'
    rb"(PC1(,PC[0-9]+)*|(PC[0-9]+,)*t2,residual,flagged)\r\n",
    "loadings": rb"\xef\xbb\xbffeature,supplementary(,PC[0-9]+_(weight|correlation))*\r\n",
}
_SIGNATURE_BYTES = 1 << 22  # holds the header of 100,000 components' loadings


class Outputs:
    """The path of each kind of output. Raises at once if one cannot be written."""

    def __init__(self, inputs: Sequence[Path | None], force: bool, **paths: Path | None) -> None:
        # Standard input may be a redirected file.
        self.inputs = [Path("/dev/stdin") if path == STDIN else path for path in inputs if path]
        self.force, self.paths = force, {kind: path for kind, path in paths.items() if path}
        self._validate()

    @contextmanager
    def open_files(self, model: Model) -> Iterator[dict[str, IO[bytes]]]:
        """Yield a file by kind, then save `model`. None is replaced until all are written."""
        self._validate()  # a file may have been created during the fit
        with ExitStack() as stack:
            kinds = [kind for kind in self.paths if kind != "model"]
            yield {kind: stack.enter_context(open_atomic(self.paths[kind])) for kind in kinds}
            if "model" in self.paths:
                model.save(self.paths["model"])

    def _validate(self) -> None:
        """Raise if an output cannot be written, or would replace an input or a user's file."""
        if len({path.resolve() for path in self.paths.values()}) < len(self.paths):
            raise ValueError(f"the outputs ({', '.join(self.paths)}) each need a file of their own")
        inputs = [file for path in self.inputs for file in (path, *path.rglob("*.[aA][sS][fF]"))]
        for kind, path in self.paths.items():
            if not path.parent.is_dir():
                raise ValueError(f"cannot write {path}: there is no directory {path.parent}")
            if not path.exists():
                continue
            if not path.is_file():
                raise ValueError(f"cannot write {path}: it is not a regular file")
            if any(file.exists() and path.samefile(file) for file in inputs):
                raise ValueError(f"writing {path} would overwrite the input: choose another name")
            if not (self.force or _is_own_output(path, kind)):
                raise ValueError(
                    f"{path} exists and is not a {kind} file written by this program. "
                    "Choose another output name, or pass --force to replace it"
                )


def _is_own_output(path: Path, kind: str) -> bool:
    if kind in _SIGNATURES:
        with path.open("rb") as file:
            return re.match(_SIGNATURES[kind], file.read(_SIGNATURE_BYTES)) is not None
    try:
        load(path)
    except ValueError:
        return False
    return True
