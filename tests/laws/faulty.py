"""Faulty implementations, each with one common mistake."""

import numpy as np

from tests.laws.correct import SvdPCA

FAULTY = {}


def register_faulty(implementation):
    FAULTY[implementation.__name__] = implementation
    return implementation


# Centring


@register_faulty
class NoCentering(SvdPCA):
    def compute_mean(self, X):
        return np.zeros(X.shape[1])


@register_faulty
class CentersOnlyInTransform(SvdPCA):
    def center(self, X):
        return X


@register_faulty
class GrandMean(SvdPCA):
    def compute_mean(self, X):
        return np.full(X.shape[1], X.mean())


@register_faulty
class RowMeans(SvdPCA):
    def center(self, X):
        return X - X.mean(axis=1, keepdims=True)


@register_faulty
class Median(SvdPCA):
    def compute_mean(self, X):
        return np.median(X, axis=0)


@register_faulty
class MeanNotAddedBack(SvdPCA):
    def inverse_transform(self, Z):
        return Z @ self.components_


@register_faulty
class TransformDoesNotCenter(SvdPCA):
    def transform(self, X):
        return X @ self.components_.T / self.get_score_scale()


@register_faulty
class NewRowsCenteredOnBatchMean(SvdPCA):
    def transform(self, X):
        return (X - X.mean(axis=0)) @ self.components_.T / self.get_score_scale()


@register_faulty
class Standardizes(SvdPCA):
    def center(self, X):
        return (X - self.mean_) / np.where(X.std(axis=0) > 0, X.std(axis=0), 1)


# Choosing components


@register_faulty
class RowsForColumns(SvdPCA):
    def solve(self, Y):
        values, vectors = np.linalg.eigh(Y.T @ Y)
        return values[::-1], vectors[::-1]


@register_faulty
class Ascending(SvdPCA):
    def select_components(self, eigenvalues, Vt):
        return super().select_components(eigenvalues[::-1], Vt[::-1])


@register_faulty
class Unsorted(SvdPCA):
    def solve(self, Y):
        values, vectors = np.linalg.eig(Y.T @ Y)
        return values.real, vectors.real.T


@register_faulty
class SortsOnlyTheValues(SvdPCA):
    def solve(self, Y):
        values, vectors = np.linalg.eigh(Y.T @ Y)
        return values[::-1], vectors.T


@register_faulty
class TopKInReverse(SvdPCA):
    def select_components(self, eigenvalues, Vt):
        return eigenvalues[: self.k][::-1], Vt[: self.k][::-1]


@register_faulty
class OffByOneComponentCount(SvdPCA):
    def select_components(self, eigenvalues, Vt):
        return eigenvalues[: self.k - 1], Vt[: self.k - 1]


@register_faulty
class SkipsTheFirst(SvdPCA):
    def select_components(self, eigenvalues, Vt):
        return super().select_components(np.roll(eigenvalues, -1), np.roll(Vt, -1, axis=0))


@register_faulty
class ComponentsScaledBySigma(SvdPCA):
    def select_components(self, eigenvalues, Vt):
        return super().select_components(eigenvalues, Vt * np.sqrt(eigenvalues)[:, None])


@register_faulty
class SignsFixedEntryByEntry(SvdPCA):
    def select_components(self, eigenvalues, Vt):
        return super().select_components(eigenvalues, np.abs(Vt))


# Variances


@register_faulty
class SigmaForSigmaSquared(SvdPCA):
    def select_components(self, eigenvalues, Vt):
        return super().select_components(np.sqrt(eigenvalues), Vt)


@register_faulty
class NeverDivides(SvdPCA):
    def fit(self, X):
        self.ddof = len(X) - 1
        return super().fit(X)


@register_faulty
class RatiosOfKeptVariance(SvdPCA):
    def fit(self, X):
        super().fit(X)
        self.explained_variance_ratio_ /= self.explained_variance_ratio_.sum() or 1
        return self


@register_faulty
class WhitensByVariance(SvdPCA):
    def get_score_scale(self):
        return self.explained_variance_ if self.whiten else 1


@register_faulty
class WhitensByAnotherDivisor(SvdPCA):
    def fit(self, X):
        self.n = len(X)
        return super().fit(X)

    def get_score_scale(self):
        return super().get_score_scale() * (np.sqrt(1 - 1 / self.n) if self.whiten else 1)


# Floating point


@register_faulty
class Float32Accumulator(SvdPCA):
    def solve(self, Y):
        Y = Y.astype(np.float32)
        values, vectors = np.linalg.eigh((Y.T @ Y).astype(float))
        return values[::-1], vectors.T[::-1]


@register_faulty
class Float32Mean(SvdPCA):
    def compute_mean(self, X):
        return X.mean(axis=0, dtype=np.float32)


@register_faulty
class CentersAfterSquaring(SvdPCA):
    def center(self, X):
        return X

    def solve(self, X):
        values, vectors = np.linalg.eigh(X.T @ X - len(X) * np.outer(self.mean_, self.mean_))
        return values[::-1], vectors.T[::-1]


@register_faulty
class Unconverged(SvdPCA):
    def solve(self, Y):
        V = np.random.default_rng(0).normal(size=(Y.shape[1], min(Y.shape)))
        for _ in range(100):
            V = np.linalg.qr(Y.T @ (Y @ V)).Q
        return ((Y @ V) ** 2).sum(axis=0), V.T


@register_faulty
class SketchesLargeInput(SvdPCA):
    def solve(self, Y):
        if max(Y.shape) > 500:
            Q = np.linalg.qr(Y @ np.random.default_rng(0).normal(size=(Y.shape[1], self.k + 10))).Q
            Y = Q.T @ Y
        return super().solve(Y)


@register_faulty
class AbsoluteThreshold(SvdPCA):
    def select_components(self, eigenvalues, Vt):
        return super().select_components(np.where(eigenvalues > 1e-10, eigenvalues, 0), Vt)


@register_faulty
class GramTrickPastTheRank(SvdPCA):
    def solve(self, Y):
        if len(Y) >= Y.shape[1]:
            return super().solve(Y)
        values, vectors = np.linalg.eigh(Y @ Y.T)
        Vt = vectors.T[::-1] @ Y
        return values[::-1], Vt / np.maximum(np.linalg.norm(Vt, axis=1, keepdims=True), 1e-300)


@register_faulty
class KeepsTheIntegerType(SvdPCA):
    def convert_input(self, X):
        return X if X.dtype.kind in "iu" else super().convert_input(X)

    def center(self, X):
        return (X - self.mean_).astype(X.dtype)


# Programming


@register_faulty
class CentersInPlace(SvdPCA):
    def center(self, X):
        X -= self.mean_
        return X

    def fit_transform(self, X):
        return super().fit(X.copy()).transform(X)


@register_faulty
class AssumesRowMajor(SvdPCA):
    def convert_input(self, X):
        return super().convert_input(X.ravel(order="K").reshape(X.shape))


@register_faulty
class RandomSigns(SvdPCA):
    random = np.random.default_rng(0)

    def select_components(self, eigenvalues, Vt):
        return super().select_components(
            eigenvalues, Vt * self.random.choice([-1, 1], (len(Vt), 1))
        )


@register_faulty
class MeanSharedByAllInstances(SvdPCA):
    mean_ = property(
        lambda self: type(self).shared_mean, lambda self, mean: self.set_shared_mean(mean)
    )

    @classmethod
    def set_shared_mean(cls, mean):
        cls.shared_mean = mean


@register_faulty
class DropsTheLastBatch(SvdPCA):
    def center(self, X):
        return super().center(X[: len(X) // 256 * 256 or None])


@register_faulty
class GuessesTheOrientation(SvdPCA):
    def convert_input(self, X):
        return super().convert_input(X.T if X.shape[1] > 3 * len(X) else X)


# Sign absorption


def register_sign_absorption(name, order, sign):
    def svd_from_eigh(eigenvalues, Q):
        values, U = eigenvalues[order(eigenvalues)], Q[:, order(eigenvalues)]
        return U, np.abs(values), (U * sign(values)).T

    FAULTY[name] = svd_from_eigh


def argsort_by_magnitude(values):
    return np.argsort(-np.abs(values))


register_sign_absorption("SignOfZeroIsZero", argsort_by_magnitude, np.sign)
register_sign_absorption("SignsDropped", argsort_by_magnitude, np.ones_like)
register_sign_absorption(
    "NotSortedAgain", lambda values: np.argsort(-values), lambda v: np.copysign(1, v)
)


# Rare paths and small errors


@register_faulty
class ShrinksTheCovariance(SvdPCA):
    def solve(self, Y):
        eigenvalues, Vt = super().solve(Y)
        return (1 - 1e-6) * eigenvalues + 1e-6 * eigenvalues.mean(), Vt


@register_faulty
class RoundsTheComponents(SvdPCA):
    def select_components(self, eigenvalues, Vt):
        return super().select_components(eigenvalues, Vt.round(10))


@register_faulty
class DropsRepeatedRows(SvdPCA):
    def solve(self, Y):
        distinct = np.unique(Y, axis=0)
        return super().solve(np.pad(distinct, ((0, len(Y) - len(distinct)), (0, 0))))


@register_faulty
class ClipsOutliers(SvdPCA):
    def center(self, X):
        return np.clip(X - self.mean_, -6 * X.std(axis=0), 6 * X.std(axis=0))


@register_faulty
class ClipsToTrainingRange(SvdPCA):
    def fit(self, X):
        self.range = X.min(), X.max()
        return super().fit(X)

    def inverse_transform(self, Z):
        return np.clip(super().inverse_transform(Z), *self.range)


@register_faulty
class LooksUpVectorsByValue(SvdPCA):
    def select_components(self, eigenvalues, Vt):
        return super().select_components(
            eigenvalues, Vt[[list(eigenvalues).index(value) for value in eigenvalues]]
        )


@register_faulty
class SqueezesASingleRow(SvdPCA):
    def transform(self, X):
        return super().transform(X[0] if len(X) == 1 else X)


@register_faulty
class MeanOfBatchMeans(SvdPCA):
    def compute_mean(self, X):
        return np.mean([X[i : i + 1000].mean(axis=0) for i in range(0, len(X), 1000)], axis=0)


@register_faulty
class KeepsTheFirstMeanOnRefit(SvdPCA):
    def compute_mean(self, X):
        return getattr(self, "mean_", X.mean(axis=0))


@register_faulty
class CachesScoresByShape(SvdPCA):
    def transform(self, X):
        if getattr(self, "cache", np.empty(0)).shape != (len(X), self.k):
            self.cache = super().transform(X)
        return self.cache


@register_faulty
class WhitensWithAFixedEpsilon(SvdPCA):
    def get_score_scale(self):
        return np.sqrt(self.explained_variance_ + 1e-12) if self.whiten else 1


@register_faulty
class InverseForgetsWhitening(SvdPCA):
    def inverse_transform(self, Z):
        return Z @ self.components_ + self.mean_


@register_faulty
class RescalesPixels(SvdPCA):
    def convert_input(self, X):
        return X / 255 if X.dtype == np.uint8 else super().convert_input(X)


@register_faulty
class FlipsSignsOnlyInFitTransform(SvdPCA):
    def fit_transform(self, X):
        Z = super().fit_transform(X)
        return Z * np.where(Z[0] < 0, -1, 1)


@register_faulty
class ZeroesComponentsPastTheRank(SvdPCA):
    def select_components(self, eigenvalues, Vt):
        return super().select_components(
            eigenvalues, Vt * (eigenvalues > 1e-28 * eigenvalues[0])[:, None]
        )


@register_faulty
class WhitensByBatchDeviation(SvdPCA):
    def transform(self, X):
        Z = (X - self.mean_) @ self.components_.T
        return Z / Z.std(axis=0, ddof=1) if self.whiten else Z


@register_faulty
class KeepsAViewOfTheInput(SvdPCA):
    def fit(self, X):
        self.X = X
        return super().fit(X)

    def inverse_transform(self, Z):
        return (Z * self.get_score_scale()) @ self.components_ + self.compute_mean(
            self.convert_input(self.X)
        )
