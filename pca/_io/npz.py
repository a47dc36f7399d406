"""NumPy's .npz archives, including the sparse matrices that SciPy saves in them."""

from pathlib import Path

import numpy as np
import scipy.sparse

from pca._io.dataset import Dataset, ReadOptions, translate_parse_errors
from pca._io.mat import select_dataset


def read_dataset(path: Path, options: ReadOptions) -> Dataset:
    with translate_parse_errors("a .npz archive of numbers"), np.load(path) as archive:
        if {"format", "shape", "data"} <= archive.keys():
            return Dataset(scipy.sparse.csr_array(scipy.sparse.load_npz(path)))
        variables = dict(archive)
    return select_dataset(variables, options)
