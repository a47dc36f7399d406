"""Correct submissions in different styles. Each public name is a target."""

from collections import namedtuple
from dataclasses import dataclass

import numpy as np
import pandas as pd

CORRECT = {}


def register_correct(target):
    CORRECT[target.__name__] = target
    return target


@register_correct
def tuple_from_svd(X, k):
    centered = X - X.mean(axis=0)
    _, s, Vt = np.linalg.svd(centered, full_matrices=False)
    scores, components, variances = centered @ Vt[:k].T, Vt[:k], s[:k] ** 2 / (len(X) - 1)
    return scores, components, variances


@register_correct
def tuple_from_covariance(data, n_components=2):
    mean = np.mean(data, axis=0)
    eigenvalues, eigenvectors = np.linalg.eigh(np.cov(data - mean, rowvar=False))
    order = np.argsort(eigenvalues)[::-1]
    W = eigenvectors[:, order[:n_components]]
    return eigenvalues[order], mean, W, (data - mean) @ W


@register_correct
def scores_only(X, num_dims):
    U, s, _ = np.linalg.svd(X - X.mean(0), full_matrices=False)
    return U[:, :num_dims] * s[:num_dims]


@register_correct
def scores_only_from_eigh(X, k):
    Y = X - X.mean(0)
    return Y @ np.linalg.eigh(Y.T @ Y)[1][:, ::-1][:, :k]


@register_correct
def dictionary(X, *, k):
    mu = X.mean(axis=0, keepdims=True)
    _, s, Vt = np.linalg.svd(X - mu, full_matrices=False)
    Z = (X - mu) @ Vt[:k].T
    return {"mu": mu, "axes": Vt[:k], "Z": Z, "X_hat": Z @ Vt[:k] + mu, "singular_values": s}


@register_correct
def all_components(X):
    Y = X - X.mean(axis=0)
    values, vectors = np.linalg.eigh(Y.T @ Y / len(X))
    return vectors[:, ::-1], values[::-1]


@register_correct
def svd_factors(A, r):
    U, s, Vt = np.linalg.svd(A - A.mean(axis=0), full_matrices=False)
    return U[:, :r], s[:r], Vt[:r]


Decomposition = namedtuple("Decomposition", "projected basis percent")


@register_correct
def named_tuple(k, X):
    Y = X - X.mean(axis=0)
    _, s, Vt = np.linalg.svd(Y, full_matrices=False)
    return Decomposition(Y @ Vt[:k].T, Vt[:k].T, 100 * s**2 / ((s**2).sum() or 1))


@register_correct
class FromScratch:
    def __init__(self, n_components):
        self.n_components = n_components
        self.components = self.mean = None

    def fit(self, X):
        self.mean = np.mean(X, axis=0)
        self.eigenvalues, self.eigenvectors = np.linalg.eigh(np.cov((X - self.mean).T))
        self.components = self.eigenvectors.T[::-1][: self.n_components]

    def transform(self, X):
        return np.dot(X - self.mean, self.components.T)


@register_correct
class FitsInConstructor:
    def __init__(self, data, dims):
        self.center = data.mean(axis=0)
        self.W = np.linalg.svd(data - self.center, full_matrices=False).Vh[:dims].T

    def encode(self, rows):
        return (rows - self.center) @ self.W

    def decode(self, codes):
        return codes @ self.W.T + self.center


@register_correct
@dataclass
class TruncatesInTransform:
    def fit(self, X):
        self._mu = X.mean(axis=0)
        _, self.s, self.Vt = np.linalg.svd(X - self._mu, full_matrices=False)
        return self

    def project(self, X, k):
        return (X - self._mu) @ self.Vt[:k].T

    def reconstruct(self, Z):
        return Z @ self.Vt[: Z.shape[1]] + self._mu


@register_correct
def data_frames(df, n_components):
    Y = (df - df.mean()).to_numpy()
    Vt = np.linalg.svd(Y, full_matrices=False).Vh[:n_components]
    return pd.DataFrame(Y @ Vt.T, index=df.index), pd.DataFrame(Vt, columns=df.columns)


@register_correct
class OnlyFitTransform:
    def __init__(self, num_components=2, verbose=False):
        self.num_components = num_components

    def fit_transform(self, X):
        X = np.asarray(X, dtype=float)
        self.mu = X.mean(axis=0)
        u, self.sigma, vh = np.linalg.svd(X - self.mu, full_matrices=False)
        self.loadings = vh.T[:, : self.num_components]
        return (u * self.sigma)[:, : self.num_components]


@register_correct
def returns_closures(points, target_dim):
    centroid = points.mean(axis=0)
    B = np.linalg.svd(points - centroid, full_matrices=False)[2][:target_dim]
    return {
        "basis": B,
        "project": lambda rows: (rows - centroid) @ B.T,
        "reconstruct": lambda Z: Z @ B + centroid,
    }


@dataclass
class PCAResult:
    rotation: np.ndarray
    sdev: np.ndarray
    center: np.ndarray
    x: np.ndarray


@register_correct
def like_prcomp(x, rank=None):
    center = x.mean(axis=0)
    _, d, vt = np.linalg.svd(x - center, full_matrices=False)
    return PCAResult(vt[:rank].T, d / np.sqrt(len(x) - 1), center, (x - center) @ vt[:rank].T)


@register_correct
class BlogPost:
    def __init__(self, n_components=None):
        self.n_components = n_components

    def fit(self, X, y=None):
        self.X_mean = X.mean(axis=0)
        self.X_centered = X - self.X_mean
        self.cov_matrix = self.X_centered.T @ self.X_centered / (X.shape[0] - 1)
        eig_vals, eig_vecs = np.linalg.eigh(self.cov_matrix)
        self.eig_pairs = sorted(zip(eig_vals, eig_vecs.T, strict=True), key=lambda p: -p[0])
        self.projection_matrix = np.column_stack(
            [v for _, v in self.eig_pairs[: self.n_components]]
        )
        self.explained_variance = [value / eig_vals.sum() for value, _ in self.eig_pairs]
        self.cum_explained_variance = np.cumsum(self.explained_variance)
        return self

    def transform(self, X):
        return (X - self.X_mean) @ self.projection_matrix

    def reconstruct(self, X):
        return self.transform(X) @ self.projection_matrix.T + self.X_mean


@register_correct
def returns_lists_and_error(X, k):
    mean = X.mean(axis=0)
    Vt = np.linalg.svd(X - mean, full_matrices=False).Vh[:k]
    Z = (X - mean) @ Vt.T
    approximation = Z @ Vt + mean
    return [Z.tolist(), Vt.tolist(), approximation, np.mean((X - approximation) ** 2)]


@register_correct
def scores_as_rows(X, m):
    from scipy.linalg import eigh

    D = (X - X.mean(axis=0)).T
    lam, P = eigh(D @ D.T)
    P, lam = np.fliplr(P)[:, :m], np.flip(lam)[:m]
    return P.T @ D, P, np.diag(lam)


@register_correct
def returns_data_frame(X, k):
    return pd.DataFrame(scores_only(X, k)).add_prefix("PC")
