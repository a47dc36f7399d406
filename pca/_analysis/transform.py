"""Rows to scores and back, for every kind of input."""

from collections.abc import Callable, Sequence
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from pca._analysis.row_imputer import RowImputer, get_row_imputer
from pca._core import validation
from pca._core.formatting import get_component_names
from pca._core.types import Array, is_float32
from pca._decomposition import Decomposition
from pca._operators.problem import create_operator
from pca._operators.standardization import Standardization
from pca._sources import frames
from pca._sources.base import BlockSource
from pca._sources.dispatch import open_source

# From this size, float32 arithmetic repays converting the map; it is then twice as fast.
_MIN_FLOAT32_SIZE = 2**14


class AffineMap(NamedTuple):
    """x ↦ (x − shift) · matrix + offset, where None skips a step."""

    shift: Array | None
    matrix: Array
    offset: Array | None

    def apply(self, block: Array, out: Array) -> None:
        dtype = self.matrix.dtype
        if self.shift is not None:
            block = Standardization(self.shift).apply(block)
        buffer = out if out.dtype == dtype else None
        product = np.matmul(block.astype(dtype, copy=False), self.matrix, out=buffer)
        if self.offset is not None:
            np.add(product, self.offset, out=out)
        elif product is not out:
            out[...] = product

    def match_precision(self, source: BlockSource) -> AffineMap:
        """The same map in float32, for a large float32 source, if no product can overflow."""
        if not is_float32(source.dtype) or source.shape[0] * source.shape[1] <= _MIN_FLOAT32_SIZE:
            return self
        magnitudes = [np.abs(part).max(initial=0) for part in self if part is not None]
        if max(magnitudes) >= 1e15 or np.abs(self.matrix).max(initial=0) <= 1e-15:
            return self
        shift, offset = None, np.zeros(self.matrix.shape[1]) if self.offset is None else self.offset
        if self.shift is not None:
            shift = self.shift.astype(np.float32)
            offset = offset + (shift - self.shift) @ self.matrix
        return AffineMap(shift, self.matrix.astype(np.float32), offset.astype(np.float32))


def compute_scores(model: Decomposition, X: Any, whiten: bool) -> Any:
    source, forward = open_rows(model, X), _get_maps(model, whiten)[0]
    if source.is_sparse and model.missing == "raise":
        if not np.isfinite(source.data.data).all():
            raise source.create_non_finite_error()
        operator = create_operator(source, get_standardization(model, source)._replace(scale=None))
        return np.ascontiguousarray(operator.matmat(forward.matrix.T).T, _get_output_type(source))
    if not whiten:  # whitening would magnify float32 rounding in the small components
        forward = forward.match_precision(source)
    scores = _map_rows(source, forward.apply, model.n_components, get_row_imputer(model))
    return _wrap_like(X, scores, lambda: get_component_names(model.n_components))


def invert_scores(model: Decomposition, Z: Any, whiten: bool) -> Any:
    if getattr(Z, "shape", ())[1:] == (0,):  # no components: every row is the mean
        return _wrap_like(Z, np.tile(model.mean, (Z.shape[0], 1)), lambda: model._column_names)
    names = frames.get_column_names(Z) if frames.is_frame(Z) else ()
    score_count = sum(name[:2] == "PC" and name[2:].isdigit() for name in names)
    source = open_source(Z, get_component_names(score_count) or None, "Z")
    if (count := source.shape[1]) > model.n_components:
        raise ValueError(
            f"Z has {count} columns, but the model has only {model.n_components} components. "
            "Pass the scores that transform returned, or their first columns."
        )
    source.missing_value_hint = "Drop those rows."
    backward = AffineMap(None, _get_maps(model, whiten)[1].matrix[:count], model.mean)
    rows = _map_rows(source, backward.match_precision(source).apply, model.n_features)
    return _wrap_like(Z, rows, lambda: model._column_names)


def reconstruct_rows(model: Decomposition, X: Any) -> Any:
    source, (forward, backward) = open_rows(model, X), _get_maps(model, False)

    def project_block(block: Array, out: Array) -> None:
        forward.apply(block, scores := np.empty((len(block), forward.matrix.shape[1])))
        backward.apply(scores, out)

    imputer = get_row_imputer(model)
    rows = _map_rows(source, project_block, model.n_features, imputer, not model.n_components)
    return _wrap_like(X, rows, lambda: source.column_names or ())


def impute_rows(model: Decomposition, X: Any) -> Any:
    source, imputer = open_rows(model, X), get_row_imputer(model, force=True)
    rows = _map_rows(source, lambda block, out: np.copyto(out, block), model.n_features, imputer)
    return _wrap_like(X, rows, lambda: source.column_names or ())


def as_rows(X: Any) -> Any:
    """``X`` itself, unless it is a single row. A pandas Series keeps its labels."""
    if isinstance(X, list | tuple):
        is_row = bool(X) and isinstance(X[0], Number | np.generic | None)
    else:
        is_row = not frames.is_frame(X) and len(getattr(X, "shape", ())) == 1
    if not is_row:
        return X
    if hasattr(X, "iloc"):
        return X.to_frame().T
    return X.reshape(1, -1) if hasattr(X, "tocsr") else validation.as_real(X, "X")[None]


def apply_to_rows(function: Callable[..., Any], model: Decomposition, X: Any, *args: Any) -> Any:
    """Call one of the functions above, so that a single row gives a single row."""
    result = function(model, rows := as_rows(X), *args)
    if rows is X:
        return result
    return result.iloc[0].rename(X.name) if hasattr(result, "iloc") else result[0]


def open_rows(model: Decomposition, X: Any) -> BlockSource:
    source = open_source(X, model.feature_names)
    if source.shape[1] != model.n_features:
        raise ValueError(
            f"X has {source.shape[1]} columns, but the model was fitted on {model.n_features}. "
            "Pass rows with the same features, in the same order."
        )
    return source


def get_standardization(
    model: Decomposition, source: BlockSource, scale_factor: float = 1
) -> Standardization:
    """That of the fit, with lengths in units of ``scale_factor``."""
    scale = model.scale * scale_factor
    steps = Standardization(model.mean, model.mean_remainder, None if (scale == 1).all() else scale)
    if not source.is_sparse:
        return steps
    deviations = model.column_norms * model.scale / np.sqrt(model.n_samples)
    return steps.move_shift(np.where(np.abs(model.mean) > deviations, model.mean, 0))


def _get_maps(model: Decomposition, whiten: bool) -> tuple[AffineMap, AffineMap]:
    """From rows to scores, and back."""
    if (key := ("maps", bool(whiten))) not in model._cache:
        forward, backward = (model.components / model.scale).T, model.components * model.scale
        if whiten:
            forward = forward / np.where(model.null, np.inf, model.standard_deviations)
            backward = backward * model.standard_deviations[:, None]
        # The mean's remainder matters only where it exceeds the scores' own rounding error.
        spacing = np.spacing(model.column_norms / np.sqrt(model.n_samples))
        has_offset = (np.abs(model.mean_remainder / model.scale) > 16 * spacing).any()
        offset = -model.mean_remainder @ forward if has_offset else None
        forward = np.ascontiguousarray(forward)
        model._cache[key] = (
            AffineMap(model.mean, forward, offset),
            AffineMap(None, backward, model.mean),
        )
    maps: tuple[AffineMap, AffineMap] = model._cache[key]
    return maps


def _map_rows(
    source: BlockSource,
    apply_map: Callable[[Array, Array], object],
    width: int,
    imputer: RowImputer | None = None,
    check_input: bool = False,
) -> Any:
    context = source.name, source.column_names, source.missing_value_hint

    def map_block(block: Array, rows: slice, out: Array) -> None:
        apply_map(block := imputer.impute(block) if imputer else block, out)
        # NaN and infinity propagate through a product, so check the smaller side.
        if not np.isfinite(out if 0 < width <= block.shape[1] and not check_input else block).all():
            _, first = validation.find_non_finite(block, rows.start)
            raise validation.create_non_finite_error(len(first), first, *context)

    return source.map_blocks(map_block, width, _get_output_type(source))


def _get_output_type(source: BlockSource) -> type:
    return np.float32 if is_float32(source.dtype) else np.float64


def _wrap_like(X: Any, result: Any, get_names: Callable[[], Sequence[str]]) -> Any:
    return frames.wrap_like(X, result, get_names()) if frames.is_frame(X) else result
