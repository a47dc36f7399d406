"""Gram duality: from the eigenvectors of YYᵀ to those of YᵀY."""

import numpy as np

from pca._core.tolerances import FLOAT64
from pca._linalg.orthogonal import generate_random_rows, orthonormalize
from pca._operators.dense import CenteredOperator
from pca._solvers.spectrum import Spectrum


def compute_components(
    spectrum: Spectrum, operator: CenteredOperator, shift_error: float = 0
) -> Spectrum:
    """If the solver worked on Yᵀ, each eigenvector u gives the component Yᵀu / σ."""
    values = spectrum.eigenvalues
    if not operator.source.is_transposed:
        return spectrum
    if not len(values):
        return spectrum._replace(vectors=np.empty((0, operator.shape[0])))
    components = operator.matmat(
        spectrum.vectors / np.sqrt(np.where(values > 0, values, np.inf))[:, None]
    )
    # Division by σ magnifies rounding error, so the small components are orthogonalised again.
    if (count := FLOAT64.count_accurate(values, shift_error, margin=8)) < len(values):
        if null_count := int(np.count_nonzero(values == 0)):  # any remaining direction will do
            components[-null_count:] = generate_random_rows(null_count, operator.shape[0], count)
        components[count:] = orthonormalize(components[count:], components[:count])
    return spectrum._replace(vectors=components)
