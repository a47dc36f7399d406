"""The certificate against exact arithmetic. PCA_CERTIFICATE_CASES=10000 is the full run."""

import os
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy.sparse
from hypothesis import event, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import pca
from tests.properties.exact import (
    assert_bounds_hold,
    assert_bounds_narrow,
    compute_exact_pca,
    convert_exactly,
    mp,
)
from tests.properties.strategies import seeded, seeds
from tests.reference import CONTRACT, EPSILON, create_planted

many_cases = settings(seeded, max_examples=int(os.environ.get("PCA_CERTIFICATE_CASES", 200)))

SPECTRA = {
    "random": lambda rng, count: rng.random(count),
    "graded": lambda rng, count: 10 ** (-rng.uniform(0, 5) * np.arange(count)),
    "tied": lambda rng, count: rng.choice([1, 0.5, 1 - 1e-13], count),
    "rank-deficient": lambda rng, count: rng.random(count) * (np.arange(count) < count // 2),
}


class Case(NamedTuple):
    rows: np.ndarray
    counts: np.ndarray  # how often each row is repeated
    weights: np.ndarray | None  # of the distinct rows
    options: dict
    is_sparse: bool
    k: int

    def expand(self):
        X = np.repeat(self.rows, self.counts, axis=0)
        weights = None if self.weights is None else np.repeat(self.weights, self.counts)
        return scipy.sparse.csr_array(X) if self.is_sparse else X, weights

    def compute_exact_pca(self):
        return compute_exact_pca(self.rows, self.counts, self.weights, **self.options)


def draw_planted_rows(draw, rng, shape):
    kind = draw(st.sampled_from(list(SPECTRA)))
    X = create_planted(*shape, SPECTRA[kind](rng, min(shape[0] - 1, shape[1])), draw(seeds))
    X += draw(st.sampled_from([0, 1, 1e6, 1e12, 1e16])) * rng.normal(size=shape[1])
    X *= 10 ** (draw(st.sampled_from([0, 0, 3, 8])) * rng.uniform(-1, 1, shape[1]))
    event(f"data: {kind}")
    if draw(st.integers(0, 3)) == 3:
        return (X * draw(st.sampled_from([1, 1e-40, 1e12]))).astype(np.float32)
    return X * draw(st.sampled_from([1, 1, 1e-170, 1e160, 1e-310, 1e-322, 1e270]))


def draw_extreme_rows(draw, rng, shape):
    """Any finite values, or ones that float64 cannot tell apart."""
    dtype = np.dtype(draw(st.sampled_from(["f8", "f4", "i8", "u8", "i1", "?", "g"])))
    event(f"data: extreme {dtype}")
    if dtype == np.longdouble:
        return (1 + rng.normal(size=shape).astype(dtype) * 1e-17) * 10 ** rng.uniform(-99, 99)
    if dtype.kind in "iu" and dtype.itemsize == 8 and draw(st.booleans()):
        return (2**62 + rng.integers(0, 10 ** rng.integers(1, 12), shape)).astype(dtype)
    limits = {"allow_nan": False, "allow_infinity": False} if dtype.kind == "f" else None
    return draw(arrays(dtype, shape, elements=limits))


@st.composite
def cases(draw, with_extremes):
    rng = np.random.default_rng(draw(seeds))
    n, d = draw(st.integers(2, 9)), draw(st.integers(1, 6))
    source = draw(st.integers(0, 2 + with_extremes))
    if source == 3:
        rows = draw_extreme_rows(draw, rng, (n, d))
    elif source == 2 and draw(st.booleans()):
        event("data: small integers, with exact ties and constant columns")
        rows = rng.integers(-1, 2, (n, d)) * rng.choice([0, 1, 1, 0.1], d) + 0.1 * rng.integers(2)
    else:
        rows = draw_planted_rows(draw, rng, (n, d))
    # Repeated rows round one way, which comes nearest to the dot-product bound.
    counts = np.full(n, draw(st.sampled_from([1, 1, 1, 300])))
    if is_sparse := draw(st.integers(0, 4)) == 4:
        rows, counts = (
            np.vstack([rows, np.zeros_like(rows[:1])]),
            np.append(counts, 20 * counts.sum()),
        )
    weights = None
    if (weighting := draw(st.integers(0, 3 + with_extremes))) >= 2:
        digits = [0, 6, 290][weighting - 2]
        weights = rng.integers(0, 4, len(rows)) * 10 ** (digits * rng.uniform(-1, 1, len(rows)))
        weights[rng.integers(n)] += 1.01
    options = {"center": draw(st.integers(0, 3)) < 3, "scale": draw(st.booleans())}
    k = draw(st.integers(0, min(d, len(rows) if weights is None else np.count_nonzero(weights))))
    return Case(rows, counts, weights, options, is_sparse, k)


def create_wrong_model(case, rng):
    """The model of unrelated data, with an arbitrary mean and scale."""
    width = case.rows.shape[1]
    model = pca.fit(rng.normal(size=(9, width)), case.k, **case.options)
    values = rng.choice([0, 1e-300, -2, 1e300, np.nan, np.inf], width)
    return replace(model, mean=values, scale=values if case.options["scale"] else model.scale)


def round_exact_model(template, exact):
    """The right model, to the precision of float64."""
    k, mean = template.n_components, exact.mean.astype(float)
    values = np.array([float(mp.sqrt(max(value, 0))) for value in exact.eigenvalues])
    return replace(
        template,
        components=np.array([list(v) for v in exact.eigenvectors], float)[:k],
        singular_values=values[:k],
        tail_values=values[k:],
        tail_counts=np.ones(len(values) - k),
        mean=mean,
        mean_remainder=(exact.mean - convert_exactly(mean)).astype(float),
        scale=exact.scale.astype(float),
        n_samples=float(exact.n_samples),
    )


@many_cases
@given(cases(with_extremes=True), seeds)
def test_verify_wrong_or_exact_model_encloses_exact_values(case, seed):
    model, exact = create_wrong_model(case, np.random.default_rng(seed)), case.compute_exact_pca()
    certificate = model.verify(*case.expand())
    assert_bounds_hold(certificate, model.components, exact)
    assert_bounds_narrow(certificate, exact)
    assert certificate.is_rigorous
    assert not certificate.ok
    model = round_exact_model(model, exact)
    # A model cannot hold a value that overflows, and counts as unscaled if every scale is 1.
    is_finite = np.isfinite([*model.scale, *model.singular_values, *model.tail_values]).all()
    if is_finite and np.any(model.scale != 1) == case.options["scale"]:
        certificate = model.verify(*case.expand())
        assert_bounds_hold(certificate, model.components, exact)
        assert certificate.ok, certificate


@many_cases
@given(cases(with_extremes=False), st.sampled_from([-1, 1]), seeds)
def test_verify_fitted_model_passes_until_spoiled(case, sign, seed):
    X, weights = case.expand()
    model = pca.fit(X, case.k, weights=weights, **case.options)
    if not np.any(model.scale != 1):  # nothing was divided, so the model is an unscaled one
        case = case._replace(options=case.options | {"scale": False})
    certificate, exact = model.verify(X, weights), case.compute_exact_pca()
    assert_bounds_hold(certificate, model.components, exact)
    assert_bounds_narrow(certificate, exact)
    # The fit rounds subnormal deviations, and then misses the contract.
    deviation = mp.sqrt(exact.eigenvalues[0] / model.n_samples) or 1
    is_subnormal = min(deviation, model.scale.min()) < 2.0**-1022
    assert certificate.ok or is_subnormal, certificate
    if case.k:
        index, values = seed % case.k, model.singular_values.copy()
        largest, value = (float(mp.sqrt(abs(exact.eigenvalues[i]))) for i in (0, index))
        r = CONTRACT["float32" if X.dtype == np.float32 else "float64"][0]
        width = np.ptp(certificate.singular_value_bounds[index])
        values[index] = value + sign * (
            1.01 * (r * value + 100 * EPSILON * largest + width) + 2e-323
        )
        assert not replace(model, singular_values=values).verify(X, weights).ok
