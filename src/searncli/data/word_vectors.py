"""The vectors that an encoder gave the tokens of a corpus."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from searncli.runtime.arrays import Ints

Bytes = NDArray[np.int8]
DEVIATION = 28  # A dimension's standard deviation is stored as this, so a byte reaches 4.5 deviations.


@dataclass(frozen=True)
class WordVectors:
    """A standardised vector for each token, at one byte a dimension.

    A part of a corpus shares the table of the whole, so `take` copies no vector.
    """

    table: Bytes  # [row, dimension]
    rows: Ints  # [token]; its row of the table

    @classmethod
    def of(cls, table: Bytes) -> WordVectors:
        """Return the vectors of tokens that have one row each, in order."""
        return cls(table, np.arange(len(table)))

    def __len__(self) -> int:
        return len(self.rows)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle only the rows in use, so that a worker is sent no more than its own sentences."""
        is_whole = np.array_equal(self.rows, np.arange(len(self.table)))
        return WordVectors.of, (self.table if is_whole else self.table[self.rows],)

    @property
    def width(self) -> int:
        return int(self.table.shape[1])

    def take(self, tokens: Ints) -> WordVectors:
        return WordVectors(self.table, self.rows[tokens])

    def at(self, tokens: Ints) -> Bytes:
        """Return the vectors of these tokens, along a new last axis. The token -1 has a vector of zeros."""
        vectors = self.table[self.rows[tokens]]
        vectors[tokens < 0] = 0
        return vectors
