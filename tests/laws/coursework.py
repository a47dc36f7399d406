"""Correct solutions to both exercises. Tests mutate them one line at a time."""

import numpy as np


class PCA:
    def __init__(self, X, n_components):
        self.X, self.n_components = X, n_components
        self.Up, self.Xp = self._do_pca()

    def _do_pca(self):
        self.mean = self.X.mean(axis=0)
        Up = np.linalg.svd(self.X - self.mean, full_matrices=False).Vh[: self.n_components].T
        return Up, (self.X - self.mean) @ Up

    def get_reduced(self):
        return self.Xp

    def reconstruction(self, Xp):
        return Xp @ self.Up.T + self.mean


def reconstruct_error(A, B):
    return ((A.astype(float) - B) ** 2).sum()


def get_principle_components(X):
    mu = X.mean(axis=0)
    values, vectors = np.linalg.eigh(np.atleast_2d(np.cov(X.T)))
    order = np.argsort(-values)
    return vectors[:, order], values[order], mu


def transform_to_latent_space(X, principle_components, mu):
    return (X - mu) @ principle_components


def transform_from_latent_space(v, principle_components, mu):
    return v @ principle_components.T + mu


def reconstruction_error(X, principal_components, mu):
    v = transform_to_latent_space(X, principal_components, mu)
    difference = X - transform_from_latent_space(v, principal_components, mu)
    return np.sqrt((difference**2).sum(axis=1).mean())
