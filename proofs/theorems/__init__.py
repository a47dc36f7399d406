"""The theorems, one topic to a file. `THEOREMS` lists them so that a lemma comes before its use."""

from collections.abc import Mapping
from types import MappingProxyType

from proofs.tactics.derivation import Proposition
from proofs.theorems import (
    centering,
    computation,
    covariance,
    existence,
    low_rank,
    minimax,
    norms,
    optimality,
    perturbation,
    projection,
    reconstruction_error,
    signs,
    singular_vectors,
    svd,
)

_TOPICS = (
    singular_vectors,
    svd,
    signs,
    centering,
    covariance,
    projection,
    reconstruction_error,
    optimality,
    computation,
    existence,
    norms,
    minimax,
    low_rank,
    perturbation,
)

THEOREMS: Mapping[str, Proposition] = MappingProxyType(
    {
        item.name: item
        for topic in _TOPICS
        for item in vars(topic).values()
        if isinstance(item, Proposition)
    }
)
