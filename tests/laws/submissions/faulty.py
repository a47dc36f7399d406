"""Faulty submissions in different styles, each with the code of its diagnosis."""

import numpy as np

FAULTY = {}


def register_faulty(code):
    def decorate(target):
        FAULTY[target.__name__] = target, code
        return target

    return decorate


@register_faulty("not_centered")
def uncentered_tuple(X, k):
    _, s, Vt = np.linalg.svd(X, full_matrices=False)
    return X @ Vt[:k].T, Vt[:k], s[:k] ** 2 / (len(X) - 1)


@register_faulty("not_centered")
def uncentered_scores_only(X, k):
    U, s, _ = np.linalg.svd(X, full_matrices=False)
    return (U * s)[:, :k]


@register_faulty("not_centered")
def projects_raw_data(X, k):
    W = np.linalg.eigh(np.cov(X.T))[1][:, ::-1][:, :k]
    return X @ W, W


@register_faulty("ascending_order")
def keeps_eigh_order(X, n_components):
    Y = X - X.mean(axis=0)
    values, vectors = np.linalg.eigh(np.cov(Y.T))
    return {"scores": Y @ vectors[:, :n_components], "eigenvalues": values[:n_components]}


@register_faulty("unsorted")
def keeps_eig_order(X, k):
    Y = X - X.mean(axis=0)
    values, vectors = np.linalg.eig(np.cov(Y.T))
    return values[:k], vectors[:, :k]


@register_faulty("rows_for_columns")
class SortsRows:
    def __init__(self, k):
        self.k = k

    def fit(self, X):
        self.mean = X.mean(axis=0)
        values, vectors = np.linalg.eigh(np.cov(X.T))
        self.components = vectors[np.argsort(-values)][: self.k]

    def transform(self, X):
        return (X - self.mean) @ self.components.T


@register_faulty("mean_not_restored")
def returns_centered_reconstruction(X, k):
    Y = X - X.mean(axis=0)
    V = np.linalg.svd(Y, full_matrices=False).Vh[:k].T
    return Y @ V, V, Y @ V @ V.T


@register_faulty("sigma_not_squared")
def returns_sigma_as_variances(X, k):
    Y = X - X.mean(axis=0)
    _, variances, Vt = np.linalg.svd(Y, full_matrices=False)
    return Y @ Vt[:k].T, Vt[:k], variances[:k]


@register_faulty("integer_overflow")
def squares_integers(X, k):
    mu = X.mean(axis=0)
    V = np.linalg.eigh(X.T @ X / len(X) - np.outer(mu, mu))[1][:, ::-1][:, :k]
    return (X - mu) @ V, V


@register_faulty("unstable_at_large_offset")
def subtracts_mean_last(X, k):
    X = X.astype(float)
    mu = X.mean(axis=0)
    values, vectors = np.linalg.eigh(X.T @ X / len(X) - np.outer(mu, mu))
    return values[::-1][:k], vectors[:, ::-1][:, :k]


@register_faulty("not_orthonormal")
def sorts_eig(X, k):
    Y = X - X.mean(axis=0)
    values, vectors = np.linalg.eig(np.cov(Y.T))
    order = np.argsort(values)[::-1][:k]
    return Y @ vectors[:, order], vectors[:, order], values[order]


@register_faulty("wrong_component_count")
def ignores_k(X, k):
    Y = X - X.mean(axis=0)
    return Y @ np.linalg.svd(Y, full_matrices=False).Vh.T


@register_faulty("not_centered")
class StoresUnusedMean:
    def __init__(self, n_components):
        self.n_components = n_components

    def fit(self, X):
        self.mu = X.mean(axis=0)
        w, v = np.linalg.eigh(X.astype(float).T @ X / (len(X) - 1))
        self.eigvals, self.eigvecs = w[::-1], v[:, ::-1]

    def project(self, X):
        return (X - self.mu) @ self.eigvecs[:, : self.n_components]


@register_faulty("ascending_order")
def takes_last_columns(data, dim):
    Y = data - data.mean(axis=0)
    return Y @ np.linalg.eigh(Y.T @ Y)[1][:, -dim:]


@register_faulty("rows_for_columns")
def slices_columns_of_vt(X, k):
    Y = X - X.mean(axis=0)
    _, s, V = np.linalg.svd(Y)
    return {"projected": Y @ V[:, :k], "directions": V[:, :k], "s": s[:k]}


@register_faulty("mean_not_restored")
class DecodesWithoutMean:
    def __init__(self, X, k):
        self.average = X.mean(axis=0)
        self.P = np.linalg.svd(X - self.average, full_matrices=False).Vh[:k]

    def compress(self, X):
        return (X - self.average) @ self.P.T

    def decompress(self, Z):
        return Z @ self.P


@register_faulty("sigma_not_squared")
def ratios_of_sigma(X, n_components):
    U, S, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return U[:, :n_components] * S[:n_components], Vt[:n_components], S / S.sum()


@register_faulty("unsorted")
class SortsOnlyEigenvalues:
    def __init__(self, k):
        self.k = k

    def fit(self, X):
        self.mean_ = X.mean(axis=0)
        values, vectors = np.linalg.eig(np.cov(X, rowvar=False))
        self.explained_variance_ = np.sort(values.real)[::-1][: self.k]
        self.components_ = vectors.real[:, : self.k].T


@register_faulty("integer_overflow")
def centers_in_input_type(images, k):
    Y = images - images.mean(axis=0).astype(images.dtype)
    U, s, _ = np.linalg.svd(Y, full_matrices=False)
    return U[:, :k] * s[:k]
