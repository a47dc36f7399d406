"""Matrix Market files. The coordinate format stays sparse."""

from pathlib import Path

import scipy.io
import scipy.sparse

from pca._core.validation import check_real
from pca._io.dataset import Dataset, ReadOptions, translate_parse_errors


def read_dataset(path: Path, options: ReadOptions) -> Dataset:
    with translate_parse_errors("a Matrix Market file"):
        matrix = scipy.io.mmread(path, spmatrix=False)
    check_real(matrix.dtype, "the matrix")
    return Dataset(matrix.tocsr() if scipy.sparse.issparse(matrix) else matrix)
