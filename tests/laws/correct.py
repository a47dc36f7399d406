"""Correct implementations, split into methods so that a faulty subclass overrides only one."""

import numpy as np


class SvdPCA:
    """Centre in float64, then take the SVD."""

    ddof = 1

    def __init__(self, n_components, whiten=False):
        self.k, self.whiten = n_components, whiten

    def convert_input(self, X):
        return np.asarray(X, float)

    def compute_mean(self, X):
        return X.mean(axis=0)

    def center(self, X):
        return X - self.mean_

    def solve(self, Y):
        _, s, Vt = np.linalg.svd(np.asarray_chkfinite(Y), full_matrices=False)
        return s**2, Vt

    def select_components(self, eigenvalues, Vt):
        return eigenvalues[: self.k], Vt[: self.k]

    def fit(self, X):
        X = self.convert_input(X)
        self.mean_ = self.compute_mean(X)
        eigenvalues, Vt = self.solve(self.center(X))
        kept_eigenvalues, self.components_ = self.select_components(eigenvalues, Vt)
        self.explained_variance_ = kept_eigenvalues / (len(X) - self.ddof)
        self.explained_variance_ratio_ = kept_eigenvalues / (eigenvalues.sum() or 1)
        return self

    def get_score_scale(self):
        return np.sqrt(self.explained_variance_) if self.whiten else 1

    def transform(self, X):
        return (X - self.mean_) @ self.components_.T / self.get_score_scale()

    def fit_transform(self, X):
        return self.fit(X).transform(X)

    def inverse_transform(self, Z):
        return (Z * self.get_score_scale()) @ self.components_ + self.mean_


class CovariancePCA(SvdPCA):
    """Other conventions: eigenvectors of the centred scatter matrix, other signs, division by n."""

    ddof = 0

    def solve(self, Y):
        values, vectors = np.linalg.eigh(Y.T @ Y)
        return values[::-1], -vectors.T[::-1]


class InputPrecisionPCA(SvdPCA):
    """Works in float32 if the data are float32."""

    def convert_input(self, X):
        return X if X.dtype == np.float32 else super().convert_input(X)
