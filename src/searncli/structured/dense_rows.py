"""The dense features of a block's rows, as training holds them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from searncli.features.encoded import EncodedWords
from searncli.learners.linear.subspaces import vector_unit
from searncli.runtime.arrays import Reals


@dataclass(frozen=True)
class DenseRows:
    """Dense features, and the words whose vectors follow them. Vectors become floats a sentence at a time."""

    own: Reals  # [row, dense feature]
    words: EncodedWords | None

    def __getitem__(self, rows: slice) -> DenseRows:
        return DenseRows(self.own[rows], self.words and self.words.take(rows))

    def values(self) -> Reals:
        """Return [row, dense feature], with the dimensions of each place's vector last."""
        if self.words is None:
            return self.own
        vectors, tokens = self.words.vectors, self.words.tokens
        found = vectors.at(tokens) * np.float32(vector_unit(vectors.width))
        return np.hstack([self.own, found.reshape(len(tokens), tokens.shape[1] * vectors.width)])
