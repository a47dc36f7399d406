"""Find the methods by which a fitted model projects and reconstructs."""

import inspect
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from proofs.laws.calling import Signature, get_member
from proofs.laws.probe import RECOGNITION_PROBE as PROBE

_INVERSE_NAME = re.compile(r"inver|recon|decode|decompress|back|restore|unproject|untransform")
_TRANSFORM_NAME = re.compile(r"transform|project|encode|reduce|compress")
#: Methods that are never called: they have side effects, or another purpose.
_EXCLUDED_NAME = re.compile(
    r"^_|fit|train|learn|update|plot|show|draw|print|save|load|write|dump|export|set_|error|loss"
)


class Method(NamedTuple):
    name: str
    signature: Signature

    def call(self, model: Any, data: Any, k: int, whiten: bool = False) -> Any:
        return self.signature.call(get_member(model, self.name), data, k, whiten)


def find_methods(model: Any, X: Any, needs_k: bool) -> dict[str, Method]:
    """The methods in the roles "transform", "inverse" and "round_trip", as far as they exist.

    A method with a conventional name has its role even if it raises: the laws report that.
    """
    candidates = list(_list_methods(model, needs_k))
    inverses = [method for method in candidates if _INVERSE_NAME.search(method.name)]
    others = [method for method in candidates if method not in inverses]
    transforms = [method for method in others if _TRANSFORM_NAME.search(method.name)]
    unnamed = [method for method in others if method not in transforms]

    def has_shape(method: Method, data: Any, column_count: int) -> bool:
        with suppress(Exception):
            shape: tuple[int, ...] = np.shape(method.call(model, data.copy(), PROBE.k))
            return shape == (PROBE.n, column_count)
        return False

    methods = {}
    if matches := transforms or [method for method in unnamed if has_shape(method, X, PROBE.k)]:
        methods["transform"] = matches[0]
    scores = PROBE.Y @ PROBE.V[:, : PROBE.k]
    for method in inverses or [method for method in unnamed if has_shape(method, scores, PROBE.d)]:
        takes_rows = (
            method.name != "inverse_transform"
            and not needs_k
            and not has_shape(method, scores, PROBE.d)
            and has_shape(method, X, PROBE.d)
        )
        methods.setdefault("round_trip" if takes_rows else "inverse", method)
    return methods


def _list_methods(model: Any, needs_k: bool) -> Iterator[Method]:
    if hasattr(model, "__array__"):  # A data frame of scores has an unrelated `transform`.
        return
    if isinstance(model, Mapping):
        names = list(map(str, model))
    else:  # Names come from the class, so that no property is evaluated.
        names = [
            name
            for name in dir(model)
            if inspect.isfunction(inspect.getattr_static(model, name, None))
        ]
    for name in dict.fromkeys(["transform", "inverse_transform", *names]):
        if not _EXCLUDED_NAME.search(name) and callable(function := get_member(model, name)):
            signature = Signature.from_callable(function, needs_data=True, needs_k=needs_k)
            if signature.accepts("data"):
                yield Method(name, signature)
