"""The saved model: an ``.npz`` archive of plain arrays, and one JSON string for the settings."""

import os
from typing import Any

import numpy as np

FORMAT_VERSION = 1

# Each array's axes: k components, d features, t entries in the tail.
_ARRAY_AXES = {"components": "kd", "singular_values": "k", "tail_values": "t", "tail_counts": "t"}
_ARRAY_AXES |= dict.fromkeys(["mean", "mean_remainder", "scale", "column_norms"], "d")
_SETTINGS = ("n_samples", "feature_names", "centered", "epsilon", "missing")


def write_archive(path: str | os.PathLike[str], fields: dict[str, Any]) -> None:
    import json

    from pca._core.files import open_atomic

    arrays = {name: fields.pop(name) for name in _ARRAY_AXES}
    with open_atomic(path) as file:
        settings = json.dumps(fields)
        np.savez(file, allow_pickle=False, format=FORMAT_VERSION, settings=settings, **arrays)


def read_archive(path: str | os.PathLike[str]) -> dict[str, Any]:
    with open(path, "rb") as file:
        try:
            with np.load(file, allow_pickle=False) as archive:
                # numpy stops at the end of an array, so it may never reach a member's checksum.
                if member := archive.zip.testzip():
                    raise ValueError(f"the checksum of {member} is wrong")
                if (version := int(archive["format"])) <= FORMAT_VERSION:
                    return _read_fields(archive, version)
        except Exception as error:  # damage surfaces as nearly any error of zipfile, numpy or json
            raise ValueError(
                f"{os.fspath(path)} is damaged, or is not a model that Model.save wrote. "
                "Restore it from a copy, or fit and save again."
            ) from error
    raise ValueError(
        f"{os.fspath(path)} is in format {version}, and this release reads up to format "
        f"{FORMAT_VERSION}. Upgrade proven-pca to open this newer file."
    )


def _read_fields(archive: Any, version: int) -> dict[str, Any]:
    import json

    settings, sizes = json.loads(str(archive["settings"])), dict[str, int]()
    fields = {name: settings[name] for name in _SETTINGS}
    for name, axes in _ARRAY_AXES.items():
        array = fields[name] = archive[name].astype(np.float64, casting="equiv")
        shape = tuple(map(sizes.setdefault, axes, array.shape, strict=True))
        if array.shape != shape or not np.isfinite(array).all():
            raise ValueError(f"{name} has the wrong shape, or is not finite")
    if (names := fields["feature_names"]) is not None:
        names = fields["feature_names"] = tuple(map(str, names))
    inflation = fields["variance_inflation"] = tuple(settings.get("variance_inflation", ()))
    if not (
        version == FORMAT_VERSION
        and (names is None or len(names) == sizes["d"])
        and len(inflation) in (0, sizes["k"] + sizes["t"])
        and all(1 <= factor < np.inf for factor in inflation)
        and fields["n_samples"] > 1
        and fields["missing"] in ("raise", "impute")
        and (fields["scale"] > 0).all()
        and (fields["singular_values"] >= 0).all()
    ):
        raise ValueError("the settings are impossible")
    return fields
