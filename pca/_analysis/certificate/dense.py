"""Passes over dense blocks that count their roundings. `base` documents the methods."""

import numpy as np

from pca._analysis.certificate.base import ColumnSums, RoundedOperator, ScoreProducts, Standardizer
from pca._analysis.certificate.shift import ZERO_EXPONENT, ShiftMap
from pca._core.types import Array, BlockReducer, Sums
from pca._linalg.rounding import GRAM_PANEL_LENGTH, Rounded, multiply_gram, multiply_panels
from pca._sources.base import BlockSource, get_cache_block_length

_ALL = slice(None)


class DensePasses:
    def __init__(self, source: BlockSource) -> None:
        self.is_transposed = source.shape[0] < source.shape[1]
        self.source = source.T if self.is_transposed else source
        self.size = self.source.shape[1]
        panel_count = max(get_cache_block_length(self.size) // GRAM_PANEL_LENGTH, 1)
        self.gram_block_length = panel_count * GRAM_PANEL_LENGTH

    def choose_shift(self, mean: Array) -> Array:
        return mean

    def sum_columns(self, shift_map: ShiftMap, with_gram: bool) -> ColumnSums:
        is_transposed = self.is_transposed
        with_gram = with_gram and not is_transposed

        def reduce_block(block: Array, span: slice) -> Sums:
            block, block_map, _ = _orient_block(block, span, is_transposed, shift_map)
            A, ones = block_map.apply(block), np.ones((1, len(block)))
            sqrt_weights = block_map.sqrt_weights
            sums = multiply_panels(ones if sqrt_weights is None else sqrt_weights.T, A)
            if with_gram:
                products = multiply_gram(A)
                is_nonzero = products.value.diagonal() != 0
            else:
                products = multiply_panels(ones, np.square(A, out=A))
                is_nonzero = products.value[0] != 0
            if len(zeros := np.flatnonzero(~is_nonzero)):  # their squares may have underflowed
                is_different = block_map.select(_ALL, zeros).find_differences(block[:, zeros])
                is_nonzero[zeros] = is_different.any(axis=0)
            if is_transposed:
                return [sums], [products], [is_nonzero]
            return sums, products, is_nonzero

        sums, products, is_nonzero = self.reduce_blocks(
            reduce_block, with_gram * self.gram_block_length
        )
        if is_transposed:
            sums, products, is_nonzero = *map(_concatenate, (sums, products)), np.hstack(is_nonzero)
        gram = products.value if with_gram else None
        squares = products.value[0] if gram is None else gram.diagonal().copy()
        return ColumnSums(
            Rounded(sums.value[0], sums.depth), Rounded(squares, products.depth), is_nonzero, gram
        )

    def find_exponents(self, shift_map: ShiftMap) -> Array:
        is_transposed = self.is_transposed

        def reduce_block(block: Array, span: slice) -> Sums:
            block, block_map, _ = _orient_block(block, span, is_transposed, shift_map)
            return ([block_map.compute_exponents(block).max(axis=0, initial=ZERO_EXPONENT)],)

        (maxima,) = self.reduce_blocks(reduce_block)
        return np.hstack(maxima) if is_transposed else np.maximum.reduce(maxima)

    def create_operator(self, standardizer: Standardizer) -> RoundedOperator:
        return DenseOperator(self, standardizer)

    def reduce_blocks(self, work: BlockReducer, length: int = 0) -> Sums:
        def reduce_block(block: Array, span: slice) -> Sums:
            with np.errstate(all="ignore"):  # overflow and NaN show in the sums
                return work(block, span)

        return self.source.reduce_blocks(reduce_block, length)


class DenseOperator:
    def __init__(self, passes: DensePasses, standardizer: Standardizer) -> None:
        self.passes, self.standardizer, self.size = passes, standardizer, passes.size

    def compute_gram(self) -> Rounded:
        sums = self._reduce(lambda M, _: (multiply_gram(M),), self.passes.gram_block_length)
        return sums[0]  # type: ignore[no-any-return]

    def multiply_scores(
        self, vectors: Array, panel_length: int, with_images: bool
    ) -> ScoreProducts:
        def reduce_block(M: Array, _: slice) -> Sums:
            Z = multiply_panels(M, vectors.T, panel_length)
            images = multiply_panels(Z.value.T, M[:, : with_images * M.shape[1]])
            return multiply_gram(Z.value), images, [Z.depth]

        gram, images, depths = self._reduce(reduce_block, self.passes.gram_block_length)
        return ScoreProducts(gram, images, max(depths))

    def apply_normal(self, vectors: Array) -> Rounded:
        def reduce_block(M: Array, _: slice) -> Sums:
            scores = multiply_panels(vectors, M.T)
            images = multiply_panels(scores.value, M)
            return (Rounded(images.value, images.depth + scores.depth),)

        return self._reduce(reduce_block)[0]  # type: ignore[no-any-return]

    def apply_scatter(self, vectors: Array) -> Rounded:
        if not self.passes.is_transposed:
            return self.apply_normal(vectors)
        (scores,) = self._reduce(lambda M, span: (multiply_panels(vectors[:, span], M),))
        images = _concatenate(self._reduce(lambda M, _: ([multiply_panels(scores.value, M.T)],))[0])
        return Rounded(images.value, images.depth + scores.depth)

    def _reduce(self, work: BlockReducer, length: int = 0) -> Sums:
        # The closure holds no source, since Dask sends it to the workers.
        is_transposed = self.passes.is_transposed
        shift_map, offset, multipliers = self.standardizer

        def reduce_block(block: Array, span: slice) -> Sums:
            block, block_map, columns = _orient_block(block, span, is_transposed, shift_map)
            Y = block_map.apply(block, offset[columns])
            Y *= multipliers[columns]
            return work(Y.T if is_transposed else Y, span)

        return self.passes.reduce_blocks(reduce_block, length)


def _orient_block(
    block: Array, span: slice, is_transposed: bool, shift_map: ShiftMap
) -> tuple[Array, ShiftMap, slice]:
    """The block with observations as rows, its map, and its range of columns."""
    rows, columns = (_ALL, span) if is_transposed else (span, _ALL)
    return block.T if is_transposed else block, shift_map.select((rows, None), columns), columns


def _concatenate(parts: list[Rounded]) -> Rounded:
    return Rounded(np.hstack([part.value for part in parts]), max(part.depth for part in parts))
