"""Inputs drawn from a seed: shape, type, spectrum, offset, units, layout and criterion."""

from typing import NamedTuple

import numpy as np

# Each shape's ranges of rows and columns.
SHAPES = {
    "small": ((100, 2000), (5, 60)),
    "tall": ((20_000, 200_000), (40, 500)),
    "square": ((1200, 3000), (1200, 3000)),
    "wide": ((100, 600), (4000, 30_000)),
}

# Kinds of input that users often bring. What a kind does not fix is drawn.
_FLOAT64, _TALL = {"dtype": "float64", "units": "equal"}, {"shape": "tall", "units": "equal"}
_DECAY = {"spectrum": "decay"}
KINDS = {
    "Pure noise": _FLOAT64 | {"shape": "square", "spectrum": "noise", "target": "small k"},
    "Embeddings": _TALL | _DECAY | {"dtype": "float32", "exponent": 0.8, "target": "d/6"},
    "Mixed units": _TALL | _FLOAT64 | _DECAY | {"units": "mixed", "target": None},
    "Exactly low rank": _TALL | _FLOAT64 | {"spectrum": "low rank", "target": "rank"},
    "One-hot columns": _TALL | _FLOAT64 | {"spectrum": "one-hot", "target": None},
    "Small table": _FLOAT64 | _DECAY | {"shape": "small", "target": None},
    "Variance, tall": _TALL | _FLOAT64 | _DECAY | {"target": 0.95},
    "Variance, square": _FLOAT64 | _DECAY | {"shape": "square", "target": 0.99},
    "Images": _TALL | _DECAY | {"dtype": "uint8", "target": "d/6"},
    "Plot, float64": _TALL | _FLOAT64 | _DECAY | {"target": 2},
    "Plot, float32": _TALL | _DECAY | {"dtype": "float32", "target": 2},
    "Sensors": _TALL | _DECAY | {"dtype": "int16", "target": "small k"},
}


class Input(NamedTuple):
    name: str
    X: np.ndarray
    n_components: int | float | None


def draw_input(rng, name, **fixed):
    def choose(key, *options):
        drawn = options[rng.integers(len(options))]
        return fixed.get(key, drawn)

    ranges = SHAPES[choose("shape", "small", "tall", "tall", "square", "wide")]
    n, d = (round(np.exp(rng.uniform(*np.log(bounds)))) for bounds in ranges)
    spectrum = choose("spectrum", "decay", "decay", "decay", "decay", "noise", "low rank")
    dtype = np.dtype(choose("dtype", "float64", "float64", "float32", "float32", "uint8", "int16"))
    rank = min(int(rng.integers(3, 20)), d // 2)
    X = _draw_centered(rng, n, d, spectrum, choose("exponent", *np.linspace(0.5, 1.1, 7)), rank)
    if spectrum != "one-hot":
        X = X / X.std() + choose("offset", 0, 0, 1, 3, 20) * rng.normal(size=d)
    if choose("units", "equal", "equal", "equal", "mixed") == "mixed" and dtype.kind == "f":
        X *= 10 ** rng.uniform(-3, 4, d)
    if dtype.kind != "f":
        limits = np.iinfo(dtype)
        X = np.rint(X / X.std() * limits.max / 5 + (limits.min + limits.max) / 2)
        X = X.clip(limits.min, limits.max)
    target = choose("target", 2, "small k", "d/6", None, 0.9, 0.95)
    counts = {"small k": min(int(rng.integers(3, 21)), d), "d/6": min(n, d) // 6 + 1, "rank": rank}
    X = X.astype(dtype, order=choose("order", "C", "C", "C", "F"))
    return Input(name or spectrum.capitalize(), X, counts.get(target, target))


def draw_inputs(seed):
    """One input of each kind, then as many with nothing fixed."""
    kinds = [*KINDS.items(), *[("", {})] * len(KINDS)]
    for index, (name, fixed) in enumerate(kinds):
        yield draw_input(np.random.default_rng([seed, index]), name, **fixed)


def _draw_centered(rng, n, d, spectrum, exponent, rank):
    if spectrum == "noise":
        return rng.normal(size=(n, d))
    if spectrum == "low rank":
        return rng.normal(size=(n, rank)) @ rng.normal(size=(rank, d))
    if spectrum == "one-hot":
        levels = np.array_split(np.arange(d), d // 10)
        return np.hstack([np.eye(len(x))[rng.zipf(1.5, n) % len(x)] for x in levels])
    size = min(n, d)
    rotation = np.linalg.qr(rng.normal(size=(size, size))).Q
    X = rng.normal(size=(max(n, d), size)) * np.arange(1.0, size + 1) ** -exponent @ rotation
    return X if n >= d else X.T
