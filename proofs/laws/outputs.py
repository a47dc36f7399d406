"""Enumerate the numeric arrays in a target's result, each with a label and an accessor."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from proofs.laws.assertions import Array
from proofs.laws.calling import Caller, Result, Signature, list_parameters, unwrap_partial

#: Maps a result and k to one of its values.
type Accessor = Callable[[Result, int], Any]

#: The attributes of scikit-learn's estimator and of `pca.Model`, whose names fix their meaning.
DOCUMENTED_NAMES = [
    stem + suffix
    for stem in (
        "components",
        "mean",
        "explained_variance",
        "explained_variance_ratio",
        "singular_values",
    )
    for suffix in ("_", "")
]
#: A longer list is a matrix of nested lists: the probe has more rows than this.
_MAX_TUPLE_LENGTH = 10
_GETTER_NAME = re.compile(
    r"(get_)?(principal_|explained_)?"
    r"(component|eig|varian|singular|mean|score|transform|project|reduce|reconstruct)\w*"
)


@dataclass(frozen=True)
class Output:
    """One array of the probe's result. An attribute, unlike a returned value, may be internal."""

    label: str
    name: str
    value: Array
    get_value: Accessor
    is_attribute: bool


def list_outputs(caller: Caller, result: Result, k: int) -> list[Output]:
    """The arrays in `result`: tuple elements, dictionary entries, attributes and getters."""
    target = unwrap_partial(caller.target)
    method = getattr(result.model, caller.method_name or "", None)
    outputs = list(_list_members(result, k, lambda result, k: result.model, "", target))
    if result.returned is not None:
        label = f"{caller.method_name}()"
        outputs += _list_members(result, k, lambda result, k: result.returned, label, method)
    return outputs


def _list_members(
    result: Result, k: int, get_container: Accessor, label: str, function: Any
) -> Iterator[Output]:
    container = get_container(result, k)
    members: list[tuple[str, str, Callable[[Any, int], Any]]] = []
    is_attribute = False
    if isinstance(container, Mapping):
        members = [(f"{label}[{key!r}]", str(key), _make_item_getter(key)) for key in container]
    elif isinstance(container, tuple | list) and len(container) <= _MAX_TUPLE_LENGTH:
        names = getattr(container, "_fields", None) or _read_return_names(function, len(container))
        for index, name in enumerate(names):
            members.append((f"{label}[{index}] {name}".strip(), name, _make_item_getter(index)))
    elif _convert_to_array(container) is not None:
        members = [(label or "the result", "", lambda container, k: container)]
    else:
        is_attribute = True
        members = [
            (f"{label}.{name}", name, getter)
            for name in dict.fromkeys(DOCUMENTED_NAMES + dir(container))
            if (getter := _make_attribute_getter(container, name))
        ]
    for member_label, name, getter in members:
        accessor = _compose_accessor(getter, get_container)
        with suppress(Exception):  # A property may need options that this fit lacks.
            if (value := _convert_to_array(accessor(result, k))) is not None:
                yield Output(member_label, name, value, accessor, is_attribute)


def _compose_accessor(getter: Callable[[Any, int], Any], get_container: Accessor) -> Accessor:
    return lambda result, k: getter(get_container(result, k), k)


def _make_item_getter(key: Any) -> Callable[[Any, int], Any]:
    return lambda container, k: container[key]


def _make_attribute_getter(container: Any, name: str) -> Callable[[Any, int], Any] | None:
    if name.startswith("__"):
        return None
    get_attribute = attrgetter(name)
    if not inspect.isfunction(inspect.getattr_static(container, name, None)):
        return lambda container, k: get_attribute(container)
    signature = Signature.from_callable(get_attribute(container), needs_data=False, needs_k=False)
    parameter_count = len(list_parameters(get_attribute(container)))
    if _GETTER_NAME.fullmatch(name) and parameter_count == signature.accepts("k"):
        return lambda container, k: signature.call(get_attribute(container), None, k)
    return None


def _convert_to_array(value: Any) -> Array | None:
    """A copy of the real part, or None if `value` is not numeric."""
    with suppress(TypeError, ValueError):
        if (array := np.asarray(value)).dtype.kind in "fciu":
            return np.array(array.real)
    return None


def _read_return_names(function: Any, count: int) -> list[str]:
    """The variables in the last `return a, b[:k], c.T` of this length, or else empty names."""
    names = [""] * count
    with suppress(OSError, TypeError, SyntaxError):
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))):
            match node:
                case ast.Return(ast.Tuple(elements) | ast.List(elements)) if len(elements) == count:
                    names = list(map(_get_variable_name, elements))
    return names


def _get_variable_name(node: ast.expr) -> str:
    match node:
        case ast.Subscript(value) | ast.Attribute(value, "T" | "real"):
            return _get_variable_name(value)
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return ""
