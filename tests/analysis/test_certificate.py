import os
import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import scipy.io
import scipy.sparse
import scipy.stats
from numpy.testing import assert_array_equal

import pca
from pca._analysis.certificate import probabilistic
from pca._analysis.certificate.dispatch import MAX_GRAM_SIZE, enclose_data
from pca._sources.dispatch import open_source
from proofs import THEOREMS
from tests.generators import GENERATORS, each_data_kind
from tests.properties.exact import assert_bounds_hold, assert_bounds_narrow, compute_exact_pca
from tests.reference import CONTRACT, EPSILON, compute_reference, create_planted


@pytest.fixture(params=[(200, 8), (30, 1100)], ids=["tall", "wide"])
def data(request):
    return create_planted(*request.param, 0.7 ** np.arange(8)) + 1e3


def get_failed_checks(model, X):
    return {check.name for check in model.verify(X).checks if not check.ok}


def select_components(model, indices):
    discarded = np.delete(model.singular_values, indices)
    return replace(
        model,
        components=model.components[indices],
        singular_values=model.singular_values[indices],
        tail_values=discarded,
        tail_counts=np.ones(len(discarded)),
    )


def assert_encloses(certificate, values, error=1e-18, is_narrow=True):
    """``values`` are all the singular values, each within ``error``·σ₁."""
    (lower, upper), slack = certificate.singular_value_bounds.T, error * values[0]
    kept, discarded = np.pad(values, (0, len(lower)))[: len(lower)], values[len(lower) :]
    assert np.all((lower <= kept + slack) & (kept - slack <= upper))
    assert not is_narrow or np.all(upper - lower <= 1e-8 * kept + 1e-10 * values[0])
    assert certificate.squared_error_bounds[0] <= ((discarded + slack) ** 2).sum()
    assert certificate.squared_error_bounds[1] >= ((discarded - slack).clip(0) ** 2).sum()


@pytest.mark.parametrize("convert", [np.asarray, np.float32, scipy.sparse.csr_array])
def test_verify_fitted_model_passes(data, convert):
    for options in ({"k": 3}, {}, {"k": 2, "scale": True}, {"k": 2, "center": False}):
        certificate = pca.fit(convert(data), **options).verify(convert(data))
        assert certificate.ok
        assert certificate.is_rigorous
        assert "every check holds" in repr(certificate)
        assert {check.theorem for check in certificate.checks} <= set(THEOREMS)


@each_data_kind
@pytest.mark.parametrize("shape", [(120, 20), (15, 70)], ids=["tall", "wide"])
def test_verify_hard_data_encloses_reference(kind, shape):
    X, weights = GENERATORS[kind](*shape), np.arange(shape[0]) % 3 * 1.5
    for options in {}, {"scale": True}, {"center": False}, {"weights": weights}:
        values = compute_reference(X, **options).singular_values
        for k in 4, None:
            certificate = pca.fit(X, k, **options).verify(X, options.get("weights"))
            assert certificate.ok
            assert_encloses(certificate, values)


def test_verify_float32_tripled_small_column_fails():
    X = (np.random.default_rng(0).normal(size=(1000, 4)) * [5e4, 10, 0.2, 0.05]).astype("f4")
    wrong = pca.fit(X * np.float32([1, 1, 3, 1]))
    assert "singular values" in get_failed_checks(wrong, X)
    assert wrong.verify(X).guaranteed_digits == 0
    assert_encloses(wrong.verify(X), compute_reference(X).singular_values)
    assert pca.fit(X).verify(X).ok


@pytest.mark.parametrize("indices", [[2, 0], [0, 2], [1, 0], [1]])
def test_verify_skipped_or_reordered_components_fail(data, indices):
    model = select_components(pca.fit(data), indices)
    assert get_failed_checks(model, data) == {"singular values", "error identity"}
    assert not model.verify(data)
    assert model.verify(data).angle_bounds[-1] == 1


def test_verify_swapped_small_components_fail():
    X = create_planted(100, 3, [1, 1e-4, 1e-5])
    model = pca.fit(X)
    swapped = replace(model, components=model.components[[0, 2, 1]])
    assert get_failed_checks(swapped, X) == {"score variances"}


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("sign", [-1, 1])
def test_verify_singular_value_fails_just_beyond_contract(data, dtype, sign):
    X, r = data.astype(dtype), CONTRACT[dtype][0]
    values = compute_reference(X).singular_values.astype(float)
    model = replace(select_components(pca.fit(X), [0, 1, 2]), singular_values=values[:3])
    widths = np.ptp(model.verify(X).singular_value_bounds, axis=1)
    for change in sign * np.eye(3):
        tolerances = r * values[:3] + 100 * EPSILON * values[0]
        assert replace(model, singular_values=values[:3] + 0.99 * tolerances * change).verify(X)
        spoiled = replace(model, singular_values=values[:3] + 1.01 * (tolerances + widths) * change)
        assert "singular values" in get_failed_checks(spoiled, X)


@pytest.mark.parametrize("sign", [-1, 1])
def test_verify_squared_error_fails_just_beyond_contract(data, sign):
    model = pca.fit(data, 2)
    relative_width = np.ptp(model.verify(data).squared_error_bounds) / model.squared_error()
    for change, is_ok in (0.99 * 2e-9, True), (1.01 * (2e-9 + relative_width), False):
        changed = replace(model, tail_values=model.tail_values * np.sqrt(1 + sign * change))
        assert changed.verify(data).ok == is_ok


@pytest.mark.parametrize("angle", [1e-9, 1e-6, 1e-3])
def test_verify_rotated_components_bound_angle(data, angle):
    model = pca.fit(data, 2)
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    rotated = replace(model, components=rotation @ model.components)
    bounds = rotated.verify(data).angle_bounds
    assert np.all((bounds > 0.9999 * angle) & (bounds < 3 * angle))
    assert ("eigen-residuals" in get_failed_checks(rotated, data)) == (angle > 1e-7)


def test_verify_tie_gives_angle_bound_one():
    X = np.vstack([np.diag([3.0, 2, 2, 1]), np.diag([-3.0, -2, -2, -1])])
    assert (pca.fit(X).verify(X).angle_bounds == 1).tolist() == [False, True, True, False]
    assert pca.fit(X, 2).verify(X).angle_bounds[1] == 1


def test_verify_rescaled_component_fails(data):
    model = pca.fit(data, 2)
    longer = replace(model, components=model.components * [[1], [1 + 1e-10]])
    assert get_failed_checks(longer, data) == {"orthonormality"}


def test_verify_other_data_fails(data):
    model = pca.fit(data, 2)
    assert "mean" in get_failed_checks(model, data + 1e-8)
    assert "sample count" in get_failed_checks(model, np.vstack([data, model.mean]))
    assert "eigen-residuals" in get_failed_checks(model, data[:, ::-1])
    assert get_failed_checks(pca.fit(data, 2, scale=True), (data - 1e3) * 2 + 1e3) >= {"scale"}


@pytest.mark.parametrize("value", [0, np.nan, np.inf, -1e300])
@pytest.mark.parametrize("name", ["components", "singular_values", "mean", "scale", "tail_values"])
def test_verify_corrupted_field_fails_with_valid_bounds(data, name, value):
    model = pca.fit(data, 2, scale=True)
    certificate = replace(model, **{name: np.full_like(getattr(model, name), value)}).verify(data)
    assert not certificate.ok
    assert_encloses(certificate, compute_reference(data, scale=True).singular_values)
    assert name != "components" or np.all(certificate.angle_bounds == 1)


def test_verify_integers_above_2_53_are_not_rounded():
    offsets = np.random.default_rng(0).integers(0, 1000, (50, 3))
    X, exact_model = 2**60 + offsets, pca.fit(offsets)
    model = replace(exact_model, mean=np.full(3, 2.0**60), mean_remainder=exact_model.mean)
    assert model.verify(X).ok
    assert_encloses(model.verify(X), compute_reference(offsets).singular_values)
    assert not pca.fit(X.astype(float)).verify(X).ok


@pytest.mark.parametrize("is_transposed", [False, True])
@pytest.mark.parametrize("storage", ["array", "memmap", "dask", "sparse"])
def test_verify_many_blocks_encloses_exact_values(storage, is_transposed, tmp_path):
    """Uncentred, so that the transpose has the same singular values."""
    rows = np.vstack([create_planted(5, 4, [1, 1e-3, 1e-9]), np.zeros(4)])
    counts = np.append(np.full(5, 1500), 200_000) if storage == "sparse" else np.full(6, 30_001)
    X = np.repeat(rows, counts, axis=0)
    X = X.T if is_transposed else X
    model, exact = pca.fit(X, 3, center=False), compute_exact_pca(rows, counts, center=False)
    if storage == "memmap":
        np.save(tmp_path / "X.npy", X)
        X = np.load(tmp_path / "X.npy", mmap_mode="r")
    elif storage == "dask":
        X = pytest.importorskip("dask.array").from_array(X, 7001)
    elif storage == "sparse":
        X = scipy.sparse.csr_array(X)
    certificate = model.verify(X)
    assert certificate.ok
    assert_bounds_narrow(certificate, exact)
    assert_bounds_hold(certificate, None if is_transposed else model.components, exact)


@pytest.mark.parametrize(("smallest", "pass_count"), [(0.1, 1), (1e-6, 2)])
def test_verify_tall_data_reads_blocks_at_most_twice(smallest, pass_count):
    X = create_planted(100_000, 40, np.geomspace(1, smallest, 40)) + 5
    X[:, 3] = 0.1
    model, source = pca.fit(X, scale=True), open_source(X)
    tracemalloc.start()
    certificate = model.verify(source)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert certificate.ok
    assert len(source.passes) == pass_count
    assert peak < X.nbytes / 4 * (os.process_cpu_count() or 1)
    assert certificate.singular_value_bounds[-1].tolist() == [0, 0]


def create_large_sparse(values):
    """Centred, with these singular values, since each column holds one pair of opposite entries."""
    diagonal = scipy.sparse.diags_array(values / np.sqrt(2))
    return scipy.sparse.vstack([diagonal, -diagonal], format="csr")


LARGE_SPECTRA = {
    "decaying": lambda i: (1 + i) ** -0.7,
    "tied at k": lambda i: np.where(i < 20, 1, 0.9 / (1 + i)),
    "nearly flat": lambda i: 1 - 0.002 * np.minimum(i, 100),
    "one dominant value": lambda i: np.where(i < 1, 1e4, 1 / (1 + i)),
}


@pytest.mark.parametrize("kind", LARGE_SPECTRA)
@pytest.mark.parametrize("is_transposed", [False, True])
def test_verify_large_sparse_is_probabilistic(kind, is_transposed):
    values = LARGE_SPECTRA[kind](np.arange(MAX_GRAM_SIZE + 1.0))
    X = create_large_sparse(values).T if is_transposed else create_large_sparse(values)
    model = pca.fit(X, 4, center=not is_transposed)
    certificate = model.verify(X)
    assert certificate.ok
    assert not certificate.is_rigorous
    assert "probability" in repr(certificate)
    assert {check.theorem for check in certificate.checks} <= set(THEOREMS)
    assert_encloses(certificate, values, 2 * EPSILON)
    assert np.all(certificate.angle_bounds < 1e-2) == (kind != "tied at k")
    if kind != "tied at k":
        skipping = select_components(model, [0, 1, 3])
        assert "singular values" in get_failed_checks(skipping, X)


@pytest.mark.parametrize("kind", ["decaying", "offset 1e6", "rank 3", "flat", "zeros", "huge"])
@pytest.mark.parametrize("convert", [np.asarray, scipy.sparse.csr_array])
def test_verify_probabilistic_bounds_overlap_rigorous_ones(kind, convert, monkeypatch):
    X, weights = GENERATORS[kind](600, 560), None if kind == "flat" else np.arange(600) % 3 + 0.5
    model = pca.fit(X, 4, weights=weights)
    rigorous = model.verify(X, weights)
    monkeypatch.setattr("pca._analysis.certificate.dispatch.MAX_GRAM_SIZE", 0)
    certificate = model.verify(convert(X), weights)
    assert certificate.ok
    assert not certificate.is_rigorous
    for name in "singular_value_bounds", "squared_error_bounds":
        (lower, upper), expected = getattr(certificate, name).T, getattr(rigorous, name).T
        assert np.all((lower <= expected[1]) & (expected[0] <= upper))


@pytest.mark.parametrize("fault", ["omitted", "rotated"])
def test_verify_wrong_lanczos_basis_keeps_bounds_valid(fault, monkeypatch):
    values = (1 + np.arange(MAX_GRAM_SIZE + 1.0)) ** -0.7
    X, basis = create_large_sparse(values), np.eye(12, len(values))
    if fault == "omitted":
        basis[0] = np.roll(basis[0], 100)
    else:
        basis[0, [0, 12]] = np.cos(1e-3), np.sin(1e-3)
    model = pca.fit(X, 4)
    monkeypatch.setattr(
        probabilistic,
        "_find_basis",
        lambda data, k: (basis, np.ldexp(values, -data.exponent)[:13] ** 2),
    )
    assert_encloses(model.verify(X), values, 2 * EPSILON, is_narrow=False)


def test_complement_norm_bound_finds_barely_larger_value():
    values = np.append(1.003, np.linspace(1, 0, 499))
    source = open_source(create_large_sparse(values))
    data, _ = enclose_data(source, None, None, False, 0)
    unit, basis = 2.0**-data.exponent, np.empty((0, 500))
    for _ in range(5):
        assert 1.003 < probabilistic.bound_complement_norm(data, basis, unit**2, 1.002) / unit < 1.1


def test_probe_failure_probability_is_under_1e_12():
    assert scipy.stats.chi2.cdf(probabilistic.MIN_PROBE_NORM**2, probabilistic.PROBE_COUNT) < 1e-12


@pytest.mark.parametrize(
    ("k", "error"), [(10, 155351.47), (50, 41024.86), (100, 14285.81), (200, 1371.41)]
)
def test_verify_usps_encloses_errors_to_eight_digits(data_file, k, error):
    X = scipy.io.loadmat(data_file("usps/USPS.mat"))["A"]
    certificate = pca.fit(X, k).verify(X)
    lower, upper = certificate.squared_error_bounds
    assert round(lower, 2) == round(upper, 2) == error
    assert upper - lower < 1e-8 * lower
    assert certificate.guaranteed_digits >= 8


def test_guaranteed_digits_count_error_of_model(data):
    model = pca.fit(data, 2)
    assert model.verify(data).guaranteed_digits >= 11
    wrong = replace(model, singular_values=model.singular_values * [1, 1 + 3e-6])
    assert wrong.verify(data).guaranteed_digits == 5
    X = np.column_stack([data[:, 0], data[:, 0], data[:, 1]])
    assert pca.fit(X).verify(X).guaranteed_digits >= 11


def test_certificate_pickles_with_read_only_arrays(data):
    certificate = pca.fit(data, 2).verify(data)
    copy = pickle.loads(pickle.dumps(certificate))
    assert copy.checks == certificate.checks
    assert_array_equal(copy.angle_bounds, certificate.angle_bounds)
    assert not copy.singular_value_bounds.flags.writeable
