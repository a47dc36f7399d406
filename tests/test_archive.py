import dataclasses
import os
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pca
from tests.reference import create_cloud

FIXTURES = Path(__file__).parent / "fixtures"
TABLE = pd.DataFrame(create_cloud() + 1e9, columns=["größe", "<b>", "c\0"])


MODEL = pca.fit(TABLE, 2, scale=True, missing="impute")


def assert_same(actual, expected, compare=assert_array_equal):
    for field in dataclasses.fields(expected):
        value = getattr(expected, field.name)
        if isinstance(value, np.ndarray):
            compare(getattr(actual, field.name), value)
        else:
            assert getattr(actual, field.name) == value


class PicklePayload:
    def __reduce__(self):
        return pytest.fail, ("loading ran code from the file",)


@pytest.mark.parametrize(
    "model",
    [
        MODEL,
        pca.fit(TABLE.mask(np.eye(1000, 3) > 0), 1, missing="impute"),
        pca.fit(create_cloud().astype("f"), 0, center=False, weights=np.full(1000, 0.0123)),
    ],
)
def test_load_saved_model_is_identical(model, tmp_path):
    model.save(tmp_path / "model")
    assert os.listdir(tmp_path) == ["model"]
    assert_same(pca.load(tmp_path / "model"), model)


def test_load_format_1_matches_fit():
    model = pca.load(FIXTURES / "format-1.npz")
    assert_same(model, MODEL, lambda actual, value: assert_allclose(actual, value, 1e-9, 1e-12))
    assert model.verify(TABLE).ok


def test_load_damaged_file_raises_or_is_identical(tmp_path):
    path = tmp_path / "model.npz"
    MODEL.save(path)
    content, rejected_count = path.read_bytes(), 0
    for offset in range(0, len(content), 13):
        for damaged in (
            content[:offset],
            content[:offset] + bytes([content[offset] ^ 0x41]) + content[offset + 1 :],
        ):
            path.write_bytes(damaged)
            try:
                assert_same(pca.load(path), MODEL)
            except ValueError as error:
                rejected_count += 1
                assert "damaged" in str(error)  # noqa: PT017
    assert rejected_count > len(content) / 13


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "format 2.*Upgrade"),
        ({"mean": np.array([PicklePayload()])}, "damaged"),
        ({"mean": np.zeros(4)}, "damaged"),
        ({"scale": np.zeros(3)}, "damaged"),
        ({"components": np.full((2, 3), np.nan)}, "damaged"),
    ],
)
def test_load_foreign_file_raises(change, message, tmp_path):
    path = tmp_path / "model.npz"
    MODEL.save(path)
    with np.load(path) as archive:
        arrays = dict(archive) | change
    np.savez(path, **arrays)
    with pytest.raises(ValueError, match=message):
        pca.load(path)


def test_load_absent_path_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        pca.load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError, match=r"no directory .*absent"):
        MODEL.save(tmp_path / "absent" / "model.npz")


def test_save_failure_keeps_old_file(tmp_path, monkeypatch):
    def raise_disk_full(file, **arrays):
        file.write(b"half")
        raise OSError("No space left on device")

    MODEL.save(tmp_path / "model.npz")
    monkeypatch.setattr(np, "savez", raise_disk_full)
    with pytest.raises(OSError, match="No space"):
        MODEL.truncate(1).save(tmp_path / "model.npz")
    assert os.listdir(tmp_path) == ["model.npz"]
    assert_same(pca.load(tmp_path / "model.npz"), MODEL)


def test_load_flipped_bit_in_array_header_raises(tmp_path):
    """The arrays exceed zipfile's read-ahead, so reading one does not reach its checksum."""
    path = tmp_path / "model.npz"
    pca.fit(np.random.default_rng(0).random((40, 3000)), 3).save(path)
    content = path.read_bytes()
    for match in re.finditer(b"\x93NUMPY", content):
        for bit in range(16):
            damaged = bytearray(content)
            damaged[match.start() + 8 + bit // 8] ^= 1 << bit % 8
            path.write_bytes(damaged)
            with pytest.raises(ValueError, match="damaged"):
                pca.load(path)


def test_pickle_from_first_release_loads():
    model, moments = pickle.loads((FIXTURES / "model-and-moments.pickle").read_bytes())
    assert_same(model, pca.fit([[3.0, 0], [-3, 0], [0, 2], [0, -2]], 1), assert_allclose)
    assert_allclose(pca.fit(moments, 1).transform([[5, 1]]), model.transform([[5, 1]]))
