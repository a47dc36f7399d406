"""The readers of .npy, .mat and .asf files."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.io

from pca._io.dataset import ReadOptions
from pca._io.formats import read_dataset
from tests.io.markers import MAT_VERSIONS, needs_hdf5

X = np.random.default_rng(0).normal(size=(6, 4))
TRIANGLE = """\
# a comment
3

0 0 0.0 0.0 0 2 1 0 0 0
0 0 0.6 0.0 1 0 2
0 0 0.0 0.3 2 1 0

{}
"""


def test_npy_matrix_is_memory_mapped(tmp_path):
    np.save(tmp_path / "x.npy", X)
    data = read_dataset(tmp_path / "x.npy").data
    np.testing.assert_array_equal(data, X)
    assert not data.flags.owndata
    assert not data.flags.writeable


def test_npy_image_stack_keeps_image_shape(tmp_path):
    np.save(tmp_path / "x.npy", X.reshape(4, 2, 3))
    dataset = read_dataset(tmp_path / "x.npy")
    assert (dataset.data.shape, dataset.image_shape) == ((4, 6), (2, 3))


@pytest.mark.parametrize("version", MAT_VERSIONS)
def test_mat_matrix_is_not_transposed(data_file, version):
    assert read_dataset(data_file(f"formats/{version}_array.mat")).data.tolist() == [[1, 3], [4, 2]]


def test_mat_version_4_is_read(data_file):
    data = read_dataset(data_file("formats/v4_testmatrix.mat")).data
    assert data[0].tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("version", MAT_VERSIONS)
def test_mat_sparse_variable_is_read_unless_complex(data_file, version):
    path = data_file(f"formats/{version}_sparse.mat")
    np.testing.assert_array_equal(
        read_dataset(path, ReadOptions(variable="sparse_eye")).data, np.eye(20)
    )
    with pytest.raises(ValueError, match="complex"):
        read_dataset(path, ReadOptions(variable="sparse_complex"))


def test_mat_struct_gives_matrix_and_text_labels(tmp_path):
    kinds = np.array(list("aabbcc"), dtype=object)
    scipy.io.savemat(tmp_path / "s.mat", {"study": {"X": X, "kind": kinds}, "n": 6})
    dataset = read_dataset(tmp_path / "s.mat")
    np.testing.assert_array_equal(dataset.data, X)
    assert (dataset.label_name, dataset.labels.tolist()) == ("study.kind", list("aabbcc"))


def test_mat_several_label_vectors_require_label(tmp_path):
    scipy.io.savemat(tmp_path / "s.mat", {"X": X, "a": [0, 1] * 3, "b": [0, 1, 2] * 2})
    assert read_dataset(tmp_path / "s.mat").labels is None
    assert read_dataset(tmp_path / "s.mat", ReadOptions(label="b")).labels.tolist() == [0, 1, 2] * 2


def test_mat_hdf5_on_python_315_names_python_314(data_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "pymatreader", None)
    monkeypatch.setattr("pca._io.mat.sys", SimpleNamespace(version_info=(3, 15, 0)))
    with pytest.raises(ImportError, match=r"HDF5 formats need Python 3\.14") as error:
        read_dataset(data_file("formats/v7.3_array.mat"))
    assert "pip install" not in str(error.value)


@needs_hdf5
def test_mat_missing_extra_names_install_command(data_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "pymatreader", None)
    with pytest.raises(ImportError, match=r'needs pymatreader.*pip install "\.\[tables\]"$'):
        read_dataset(data_file("formats/v7.3_array.mat"))


def test_asf_files_are_sorted_and_centered(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "b.asf").write_text(TRIANGLE.format("b.jpg"))
    (tmp_path / "sub" / "a.ASF").write_text(TRIANGLE.format("a.jpg"), newline="\r\n")
    (tmp_path / "._b.asf").write_bytes(b"\0\5\26\7")
    dataset = read_dataset(tmp_path)
    assert dataset.row_names.tolist() == ["a.jpg", "b.jpg"]
    assert dataset.data[0] == pytest.approx([-0.2, -0.1, 0.4, -0.1, -0.2, 0.2])
    assert dataset.outline == ((0, 1, 2, 0),)


@pytest.mark.parametrize("text", ["", TRIANGLE[:50], TRIANGLE.replace("0.6", "x")])
def test_asf_damaged_file_is_named(tmp_path, text):
    (tmp_path / "bad.asf").write_text(text)
    with pytest.raises(ValueError, match=r"damaged.*bad\.asf"):
        read_dataset(tmp_path)
