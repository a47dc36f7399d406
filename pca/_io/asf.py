"""AAM shape files: the landmarks of one face each."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pca._io.dataset import Dataset, Outline, ReadOptions, translate_parse_errors

_CLOSED = 0


class _Face(NamedTuple):
    points: NDArray[np.float64]
    outline: Outline
    photo: str


def read_dataset(path: Path, options: ReadOptions) -> Dataset:
    # macOS leaves a hidden "._name" beside each file that it copies.
    files = [file for file in path.rglob("[!.]*") if file.suffix.lower() == ".asf"]
    if not files:
        raise ValueError("the directory holds no .asf files")
    return read_faces(files)


def read_faces(files: Iterable[Path]) -> Dataset:
    """A row x0, y0, x1, y1, … for each file, minus its centroid, sorted by name."""
    files = sorted(files, key=lambda file: (file.name, file))
    faces = [_read_face(file) for file in files]
    for file, face in zip(files, faces, strict=True):
        if len(face.points) != len(faces[0].points):
            raise ValueError(
                f"{file.name} has {len(face.points)} landmarks, "
                f"but {files[0].name} has {len(faces[0].points)}"
            )
    return Dataset(
        np.array([(face.points - face.points.mean(axis=0)).ravel() for face in faces]),
        feature_names=tuple(f"{axis}{i}" for i in range(len(faces[0].points)) for axis in "xy"),
        row_names=np.array([face.photo for face in faces]),
        outline=faces[0].outline,
        notes=("Each face's centroid is subtracted.",),
    )


def _read_face(file: Path) -> _Face:
    lines = map(str.strip, file.read_text("utf-8-sig", errors="replace").splitlines())
    with translate_parse_errors(f"an AAM shape file: {file.name}"):
        landmark_count, *rows, photo = (line for line in lines if line and not line.startswith("#"))
        if len(rows) != int(landmark_count):
            raise ValueError(f"expected {landmark_count} landmarks and then a photo's name")
        table = np.loadtxt(rows, usecols=range(4), ndmin=2)
        if not np.isfinite(table).all():
            raise ValueError("a landmark is not finite")

    outline = []
    for polyline_id in np.unique(table[:, 0]):
        points = np.flatnonzero(table[:, 0] == polyline_id).tolist()
        is_closed = table[points[0], 1] == _CLOSED
        outline.append((*points, points[0]) if is_closed else tuple(points))
    return _Face(table[:, 2:], tuple(outline), photo)
