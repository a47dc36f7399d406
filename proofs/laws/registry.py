"""Every law, by name: first those with theorems, then the floating-point laws."""

from collections.abc import Mapping
from types import MappingProxyType

from proofs.laws import approximation, decomposition, floating_point, perturbation
from proofs.laws.law import Law

LAWS: Mapping[str, Law] = MappingProxyType(
    {
        item.name: item
        for module in (decomposition, approximation, perturbation, floating_point)
        for item in vars(module).values()
        if isinstance(item, Law)
    }
)


def get_law(name: str) -> Law:
    if name not in LAWS:
        raise ValueError(f"There is no law {name!r}. The laws are: {', '.join(LAWS)}.")
    return LAWS[name]
