"""An encoder's vectors at the words that states point at.

A vector has a thousand numbers or more, so a row of features never holds one. The last columns of its atoms
hold the words' positions instead, one for each template such as `s0.encoder`.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from searncli.data.word_vectors import WordVectors
from searncli.runtime.arrays import Ids, Ints


@dataclass(frozen=True)
class EncodedWords:
    """The words whose vectors some rows of features read."""

    vectors: WordVectors
    tokens: Ints  # [row, place]; an index into `vectors`, or -1 for no word

    def take(self, rows: Ints | slice) -> EncodedWords:
        return EncodedWords(self.vectors, self.tokens[rows])


@dataclass(frozen=True)
class EncodedText:
    """The vectors of some sentences, and the number of places at which one decision reads them."""

    vectors: WordVectors
    offsets: Ints  # [sentence + 1]
    places: int

    def words(self, atoms: Ids, sentences: Ints) -> EncodedWords:
        """Return the words that these rows of atoms read, given the sentence of each row."""
        positions = atoms[:, -self.places :]
        tokens = np.where(positions < 0, -1, positions + self.offsets[sentences, None])
        return EncodedWords(self.vectors, tokens)
