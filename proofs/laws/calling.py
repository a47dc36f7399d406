"""How to call a target: which parameters take the data and k, and which method fits."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from proofs.laws.assertions import Array

_DATA_NAME = re.compile(r"[XA]|x|X_\w+|data\w*|matrix|samples|points|df")
_COUNT_NAMES = (
    re.compile(r"[kK]|\w*(comp(onent)?s?|component_count|_k|pcs?)"),
    re.compile(r"\w*(dims?|dimensions?|dimensionality|rank|keep)|[dlmnpqr]"),
)
_OPTION_NAME = re.compile(r"y|\w*(ddof|seed|state|iter|axis|size|verbose|tol)\w*")
_FIT_METHODS = ("fit", "fit_transform", "train", "learn", "run", "compute", "calculate")


def list_parameters(function: Any) -> dict[str, inspect.Parameter]:
    try:
        return dict(inspect.signature(function).parameters)
    except TypeError, ValueError:
        return {}


def unwrap_partial(target: Any) -> Any:
    return target.func if isinstance(target, partial) else target


def get_member(container: Any, name: str) -> Any:
    """An attribute or a dictionary entry, or None."""
    return container.get(name) if isinstance(container, Mapping) else getattr(container, name, None)


@dataclass(frozen=True)
class Signature:
    """What to pass to a callable: "data", "k" or "y" (None), by position and by keyword."""

    positional: tuple[str, ...]
    keywords: dict[str, str]
    has_whiten: bool

    @classmethod
    def from_callable(cls, function: Any, *, needs_data: bool, needs_k: bool) -> Signature:
        """Assign parameters by name. A needed argument otherwise takes the next free one."""
        parameters = list_parameters(function)
        free = {
            name: parameter
            for name, parameter in parameters.items()
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        }
        required = [name for name in free if free[name].default is inspect.Parameter.empty]
        arguments: dict[str, str] = {}

        def assign_first(argument: str, names: list[str]) -> None:
            if unassigned := [name for name in names if name not in arguments]:
                arguments[unassigned[0]] = argument

        eligible = list(free) if needs_k else required
        count_names = [n for pattern in _COUNT_NAMES for n in eligible if pattern.fullmatch(n)]
        assign_first("k", count_names)
        assign_first(
            "data", list(free) if needs_data else list(filter(_DATA_NAME.fullmatch, required))
        )
        if needs_k and not count_names:
            integers = [name for name in free if type(free[name].default) is int]
            assign_first("k", [n for n in required + integers if not _OPTION_NAME.fullmatch(n)])
        assign_first("y", [name for name in required if name == "y"])

        positional = []
        for name in free:
            if name not in arguments or free[name].kind is inspect.Parameter.KEYWORD_ONLY:
                break
            positional.append(arguments.pop(name))
        if parameters and not free:  # Only *args and **kwargs: use the documented forms.
            if needs_data:
                positional = ["data", "k"] if needs_k else ["data"]
            elif needs_k:
                arguments["n_components"] = "k"
        return cls(tuple(positional), arguments, "whiten" in free)

    def accepts(self, argument: str) -> bool:
        return argument in self.positional or argument in self.keywords.values()

    def call(self, function: Any, data: Any, k: int, whiten: bool = False) -> Any:
        values = {"data": data, "k": k, "y": None}
        keywords = {name: values[argument] for name, argument in self.keywords.items()}
        if whiten and self.has_whiten:
            keywords["whiten"] = True
        return function(*(values[argument] for argument in self.positional), **keywords)


class Result(NamedTuple):
    """The object that the target returned, and what its fit method returned, if anything else."""

    model: Any
    returned: Any = None


class Caller:
    """Runs a function, or a constructor and then the fit method of its instance."""

    def __init__(self, target: Any, convert_input: Callable[[Array], Any] = lambda X: X) -> None:
        self.target, self.convert_input = target, convert_input
        unwrapped, parameters = unwrap_partial(target), list(list_parameters(target))
        is_factory = parameters[:1] == ["n_components"] and not any(
            map(_DATA_NAME.fullmatch, parameters)
        )
        self.is_constructor = inspect.isclass(unwrapped) or is_factory
        method_names = [name for name in _FIT_METHODS if hasattr(unwrapped, name)]
        self.method_name = "fit" if is_factory else next(iter(method_names), None)
        self.signature = Signature.from_callable(
            target, needs_data=not self.method_name, needs_k=True
        )
        self.method_signature: Signature | None = None

    @property
    def accepts_k(self) -> bool:
        signatures = (self.signature, self.method_signature)
        return any(signature and signature.accepts("k") for signature in signatures)

    def call(self, X: Array, k: int, whiten: bool = False, model: Any = None) -> Result:
        """Fit X. If `model` is given, it is fitted again."""
        data = self.convert_input(X)
        if model is None:
            model = self.signature.call(self.target, data, k, whiten)
        if not self.method_name:
            return Result(model)
        method = getattr(model, self.method_name)
        self.method_signature = self.method_signature or Signature.from_callable(
            method,
            needs_data=not self.signature.accepts("data"),
            needs_k=not self.signature.accepts("k")
            and len(list_parameters(method)) > 0
            and not {"args", "kwargs"} >= set(list_parameters(method)),
        )
        returned = self.method_signature.call(method, data, k)
        return Result(model, None if returned is model else returned)
