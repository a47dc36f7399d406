import numpy as np
import pytest
import scipy.io
from numpy.testing import assert_allclose

from pca import coursework as course

WIDE = np.random.default_rng(0).normal(size=(5, 8)) + 3


@pytest.fixture(scope="module")
def faces(data_file):
    shapes, _ = course.face_shape_data(data_file("imm"))
    return shapes, *course.get_principle_components(shapes)


def get_cumulative_ratios(ax):
    (line,) = ax.lines
    return line.get_ydata()


@pytest.mark.parametrize(
    ("k", "error"), [(10, 155351.47), (50, 41024.86), (100, 14285.81), (200, 1371.41)]
)
def test_pca_class_usps_gives_reference_errors(data_file, k, error):
    A = scipy.io.loadmat(data_file("usps/USPS.mat"))["A"]
    fitted = course.PCA(A, k)
    assert (fitted.Up.shape, fitted.Xp.shape) == ((256, k), (3000, k))
    reconstructed = fitted.reconstruction(fitted.get_reduced())
    assert round(course.reconstruct_error(A, reconstructed), 2) == error


def test_do_pca_returns_components_and_scores():
    fitted = course.PCA(WIDE, 3)
    Up, Xp = fitted._do_pca()
    assert_allclose(Xp, (WIDE - WIDE.mean(axis=0)) @ Up, atol=1e-13)
    assert (fitted.X is WIDE, fitted.n_components) == (True, 3)


def test_reconstruct_error_uint8_does_not_overflow():
    assert course.reconstruct_error(np.uint8([[0, 255]]), np.uint8([[255, 0]])) == 2 * 255**2


def test_face_shape_data_gives_centered_shapes(data_file):
    shapes, names = course.face_shape_data(str(data_file("imm")))
    assert shapes.shape == (120, 146)
    assert np.linalg.matrix_rank(shapes - shapes.mean(axis=0)) == 119
    assert names[:2] == ["01_01.jpg", "01_02.jpg"]
    assert_allclose(shapes.reshape(120, 73, 2).mean(axis=1), 0, atol=1e-15)


def test_get_principle_components_faces_give_reference_eigenvalues(faces):
    _, _, eigenvalues, _ = faces
    assert_allclose(eigenvalues[:3], [3.17015998e-3, 2.40741401e-3, 9.46388073e-4], rtol=5e-9)


@pytest.mark.parametrize(
    ("k", "rmse"), [(1, 0.07333133), (5, 0.03273881), (10, 0.01447672), (50, 0.00327843)]
)
def test_reconstruction_error_faces_give_reference_rmse(faces, k, rmse):
    shapes, components, _, mu = faces
    assert round(course.reconstruction_error(shapes, components[:, :k], mu), 8) == rmse


@pytest.mark.parametrize(("ratio", "k"), [(0.9, 6), (0.95, 8), (0.99, 17), (1, 119)])
def test_variance_plot_includes_component_reaching_max(faces, ratio, k):
    assert len(get_cumulative_ratios(course.variance_proportion_plot(faces[2], max=ratio))) == k


def test_variance_plot_exact_ratio_counts_as_reached():
    ax = course.variance_proportion_plot([0.7, 0.1, 0.1, 0.1], 0.8)
    assert get_cumulative_ratios(ax) == pytest.approx([0.7, 0.8])


def test_get_principle_components_wide_input_gives_complete_basis():
    components, eigenvalues, mu = course.get_principle_components(WIDE)
    assert_allclose(components.T @ components, np.eye(8), atol=1e-13)
    assert_allclose(np.cov(WIDE.T) @ components, components * eigenvalues, atol=1e-12)
    assert (np.diff(eigenvalues) <= 0).all()
    assert eigenvalues[-1] == 0
    assert_allclose(mu, WIDE.mean(axis=0))


@pytest.mark.parametrize("rows", [WIDE, WIDE[0]])
def test_latent_space_round_trip_gives_mean_or_rows(rows):
    components, _, mu = course.get_principle_components(WIDE)
    for k, expected in (0, np.broadcast_to(mu, rows.shape)), (8, rows):
        v = course.transform_to_latent_space(rows, components[:, :k], mu)
        assert v.shape == (*rows.shape[:-1], k)
        assert_allclose(course.transform_from_latent_space(v, components[:, :k], mu), expected)


def test_error_plot_draws_k_components_at_k():
    components, eigenvalues, mu = course.get_principle_components(WIDE)
    k, error = course.reconstruction_error_plot(WIDE, components, mu).lines[0].get_data()
    assert k.tolist() == list(range(9))
    assert_allclose(error, [np.sqrt(eigenvalues[j:].sum() * 4 / 5) for j in range(9)], atol=1e-13)


@pytest.mark.parametrize("magnitude", [1e-200, 1, 1e200])
def test_error_plot_any_basis_matches_reconstruction_error(magnitude):
    columns = np.random.default_rng(0).normal(size=(8, 5))
    X, mu = WIDE * magnitude, np.full(8, magnitude)
    _, errors = course.reconstruction_error_plot(X, columns, mu).lines[0].get_data()
    assert_allclose(errors, [course.reconstruction_error(X, columns[:, :k], mu) for k in range(6)])


def test_plot_many_faces_inverts_y_axis(faces):
    ax = course.plot_many_faces(faces[0][:7])
    assert ax.yaxis_inverted()
    assert sum(line.get_linestyle() == "-" for line in ax.lines) == 7


def test_latent_space_components_as_rows_raise():
    components, _, mu = course.get_principle_components(WIDE)
    with pytest.raises(ValueError, match="the components have 3 rows"):
        course.transform_to_latent_space(WIDE, components[:3], mu)
