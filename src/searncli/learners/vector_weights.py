"""A classifier's weights on an encoder's vectors.

Before a search, each word's vector is multiplied by the weights of each place. A step then only adds rows.

How a matrix product is rounded depends on the size of the batch. These products are therefore of whole
numbers, which are small enough that every sum is exact in a float32.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from searncli.data.word_vectors import Bytes, WordVectors
from searncli.features.encoded import EncodedWords
from searncli.runtime.arrays import Reals, is_within

_EXACT = 2**24  # A float32 holds every whole number up to this.
_BLOCK = 768  # A longer sum is taken in blocks, so that the weights keep about nine bits.
_LARGEST_BYTE, _LARGEST_PROJECTED = 127, 511
_LARGEST_WEIGHT = 1e6
_TOKENS_AT_ONCE = 2048


@dataclass(frozen=True)
class VectorWeights:
    """A linear function of the vectors at some places. All places may share a projection to fewer numbers."""

    weights: Reals  # [dimension, place, column]
    projection: Reals | None = None  # [dimension of the encoder, dimension of `weights`]

    def by_token(self, vectors: WordVectors) -> Reals:
        """Return [token, place, column]: what each token adds to each column if it stands at each place."""
        totals = np.empty((len(vectors), *self.weights.shape[1:]), np.float32)
        for first in range(0, len(vectors), _TOKENS_AT_ONCE):
            some = slice(first, first + _TOKENS_AT_ONCE)
            totals[some] = self._times(vectors.table[vectors.rows[some]])
        return totals

    def by_place(self, words: EncodedWords) -> Reals:
        """Return [row, place, column]: what the word at each place of each row adds."""
        used, numbers = np.unique(words.tokens, return_inverse=True)
        totals = self._times(words.vectors.at(used))
        return totals[numbers.reshape(words.tokens.shape), np.arange(words.tokens.shape[1])]

    def totals(self, words: EncodedWords) -> Reals:
        """Return [row, column]: what all the words of each row add."""
        totals = np.empty((len(words.tokens), self.weights.shape[2]), np.float32)
        for first in range(0, len(totals), _TOKENS_AT_ONCE):
            some = slice(first, first + _TOKENS_AT_ONCE)
            totals[some] = self.by_place(words.take(some)).sum(axis=1)
        return totals

    def arrays(self) -> dict[str, NDArray[Any]]:
        projection = {} if self.projection is None else {"projection": self.projection}
        return {"vector_weights": self.weights, **projection}

    def _times(self, vectors: Bytes) -> Reals:
        values, steps = vectors.astype(np.float32), np.ones((len(vectors), 1), np.float32)
        if self.projection is not None:
            values = self._whole_projection.times(values)
            steps = np.abs(values).max(axis=1, keepdims=True, initial=1e-20) / _LARGEST_PROJECTED
            values = np.rint(values / steps)
        totals = self._whole_weights.times(values)
        totals *= steps
        return totals.reshape(len(vectors), *self.weights.shape[1:])

    @cached_property
    def _whole_projection(self) -> _WholeMatrix:
        assert self.projection is not None
        return _WholeMatrix(self.projection, _LARGEST_BYTE)

    @cached_property
    def _whole_weights(self) -> _WholeMatrix:
        largest = _LARGEST_BYTE if self.projection is None else _LARGEST_PROJECTED
        return _WholeMatrix(self.weights.reshape(len(self.weights), -1), largest)


def check_vector_weights(found: VectorWeights | None, width: int, places: int, columns: int) -> None:
    """Raise ValueError unless these are sound weights for vectors of this width, or none is needed."""
    if found is None and not places:
        return
    if found is None or not places or found.weights.shape[1:] != (places, columns) or not found.weights.size:
        raise ValueError("a classifier does not fit the words whose vectors it reads")
    shape = (len(found.weights),) * 2 if found.projection is None else found.projection.shape
    if shape != (width, len(found.weights)):
        raise ValueError("a classifier does not fit its encoder")
    for array in found.arrays().values():
        if array.dtype != np.float32 or not is_within(array, -_LARGEST_WEIGHT, _LARGEST_WEIGHT):
            raise ValueError("a classifier has a weight that is out of range")


class _WholeMatrix:
    """A matrix as whole numbers, for exact products with whole numbers up to `largest_value` in size."""

    def __init__(self, matrix: Reals, largest_value: int) -> None:
        self._blocks: list[tuple[Reals, Reals]] = []  # each one's numbers, and the unit of each column
        for block in np.split(matrix, range(_BLOCK, len(matrix), _BLOCK)):
            room = _EXACT // largest_value - len(block)  # Rounding adds less than 1 to each weight.
            units = np.maximum(np.abs(block).sum(axis=0) / room, np.float32(1e-30))
            self._blocks.append((np.rint(block / units), units))

    def times(self, values: Reals) -> Reals:
        """Return `values @ matrix`."""
        totals = np.zeros((len(values), len(self._blocks[0][1])), np.float32)
        for number, (block, units) in enumerate(self._blocks):
            totals += (values[:, number * _BLOCK : (number + 1) * _BLOCK] @ block) * units
        return totals
