"""HDF5 and Zarr arrays, read in whole chunks so that none is decoded twice."""

from pca._core.reduction import split_by_size, sum_in_threads
from pca._core.types import BlockReducer, Sums
from pca._sources.base import BlockSource, reduce_chunk

_READ_SIZE = 2**21  # 16 MB of float64 per thread


class ChunkedSource(BlockSource):
    read_cost = 200.0

    def _reduce(self, work: BlockReducer, block_length: int) -> Sums:
        chunk_length = (self.data.chunks or (1, 1))[self.is_transposed]
        read_length = max(block_length, _READ_SIZE // self.shape[1])
        if isinstance(chunk_length, int) and chunk_length <= 8 * read_length:
            read_length = max(read_length // chunk_length, 1) * chunk_length
        return sum_in_threads(
            lambda rows: reduce_chunk(self.read_rows(rows), rows.start, work, block_length),
            lambda _: split_by_size(self.shape[0], read_length),
        )
