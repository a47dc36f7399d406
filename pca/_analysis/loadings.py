"""How the features make up the components."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from pca._analysis.varimax import compute_varimax_rotation
from pca._core.formatting import Table, Tabular, get_component_names
from pca._core.types import Array, Frozen
from pca._decomposition import Decomposition
from pca._linalg.orthogonal import normalize_signs
from pca._sources import frames

_MAX_PRINTED_FEATURES, _MAX_PRINTED_COMPONENTS = 40, 8


@dataclass(frozen=True, eq=False, repr=False)
class Loadings(Frozen, Tabular):
    """Three (d, k) arrays, a row for each feature.

    It prints as a table of the weights, or after a rotation of the correlations.
    """

    weights: Array
    """The direction in which a row moves as each score grows, as unit columns. These are the
    components; after a rotation they are no longer orthogonal."""
    correlations: Array
    """Of each feature with each score; 0 for a constant feature. Uncentred, they are cosines."""
    contributions: Array
    """Each feature's fraction of a component: the squared weights, which add up to 1."""
    feature_names: tuple[str, ...]
    """The model's names, or x0, x1, …"""
    rotation: Array | None = None
    """Orthogonal, (k, k), or None without a rotation. The rotated scores are
    ``model.transform(X, whiten=True) @ rotation``: uncorrelated, with variance 1."""
    explained_variance_ratio: Array | None = None
    """Each column's fraction of the total variance, (k,). A rotation keeps their sum."""

    def to_frame(
        self, values: Literal["weights", "correlations", "contributions"] | None = None
    ) -> Any:
        """One of the arrays as a pandas frame, indexed by feature name.

        Parameters
        ----------
        values : {"weights", "correlations", "contributions"}, optional
            By default, the one that is printed.

        Examples
        --------
        >>> model = pca.fit([[3, 4], [6, 8], [0, 0]], 1, feature_names=["a", "b"])
        >>> model.loadings().to_frame("contributions")
            PC1
        a  0.36
        b  0.64
        """
        if values not in (None, "weights", "correlations", "contributions"):
            raise ValueError(
                f'values must be "weights", "correlations" or "contributions", not {values!r}.'
            )
        array = getattr(self, values or self._default_values)
        columns = dict(zip(self._column_names, array.T, strict=True))
        return frames.create_frame(columns, list(self.feature_names))

    @property
    def _default_values(self) -> str:
        return "weights" if self.rotation is None else "correlations"

    @property
    def _column_names(self) -> list[str]:
        names = get_component_names(self.weights.shape[1])
        return names if self.rotation is None else [name.replace("P", "R") for name in names]

    def _create_table(self) -> Table:
        values = self._default_values
        printed = getattr(self, values)[:_MAX_PRINTED_FEATURES, :_MAX_PRINTED_COMPONENTS]
        rows = [
            [name, *(f"{value:z.4f}" for value in row)]
            for name, row in zip(self.feature_names, printed, strict=False)
        ]
        note = "… of {} features × {} components".format(*self.weights.shape)
        header = ["", *self._column_names[:_MAX_PRINTED_COMPONENTS]]
        return Table(
            f"Loadings ({values})", header, rows, note * (printed.size < self.weights.size)
        )


def compute_loadings(model: Decomposition, rotation: str | None = None) -> Loadings:
    if rotation not in (None, "varimax"):
        raise ValueError(f'rotation must be "varimax" or None, not {rotation!r}.')
    weights, ratios, matrix = model.components.T, model.explained_variance_ratio, None
    norms = np.where(model.column_norms > 0, model.column_norms, np.inf)
    correlations = weights * model.singular_values / norms[:, None]
    if rotation:
        # A null component has no whitened score, so it takes no part.
        indices, matrix = np.flatnonzero(~model.null), np.eye(model.n_components)
        weights, ratios = weights.copy(), ratios.copy()
        block = compute_varimax_rotation(correlations[:, indices])
        axes = block.T * np.sqrt(ratios[indices]) @ model.components[indices]
        lengths = np.linalg.norm(axes, axis=1)
        order = np.argsort(-lengths, kind="stable")
        normalize_signs(directions := axes[order] / lengths[order, None])
        signs = np.sign((directions * axes[order]).sum(axis=1))
        matrix[np.ix_(indices, indices)] = block[:, order] * signs
        weights[:, indices], ratios[indices] = directions.T, lengths[order] ** 2
        correlations = correlations @ matrix
    names = tuple(model._column_names)
    return Loadings(weights, correlations.clip(-1, 1), weights**2, names, matrix, ratios)
