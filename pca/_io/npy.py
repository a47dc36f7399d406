"""NumPy's .npy files, mapped so that they need not fit in memory."""

from pathlib import Path

import numpy as np

from pca._core.validation import as_matrix
from pca._io.dataset import Dataset, ReadOptions, translate_parse_errors


def read_dataset(path: Path, options: ReadOptions) -> Dataset:
    with translate_parse_errors("a .npy array of numbers"):
        array = np.lib.format.open_memmap(path, mode="r")
    if array.ndim == 3:
        count, height, width = array.shape
        pixels = as_matrix(array.reshape(count, height * width), "the array")
        return Dataset(pixels, image_shape=(height, width))
    return Dataset(as_matrix(array, "the array"))
