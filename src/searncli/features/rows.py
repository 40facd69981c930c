"""The extracted features of a batch of states, in the form that learners fit and score."""

from __future__ import annotations

from msgspec import Struct

from searncli.features.encoded import EncodedWords
from searncli.runtime.arrays import Ids, Ints, Reals


class Rows(Struct, frozen=True):
    """The values of the atoms and of the dense features, with a row for each state or candidate move.

    Atoms are stored in place of features because they are fewer. The extractor's `KeyPlan` says which of
    them combine into each feature. Checkpoints hold rows, so the order of the columns must not change.
    """

    atoms: Ids  # [row, atom]; 0 for no word or no decision, values from 1, and -1 if unknown or missing
    dense_values: Reals  # [row, dense feature]
    encoded: EncodedWords | None = None  # the words that the last atoms point at, if an encoder is read

    def take(self, rows: Ints) -> Rows:
        return Rows(self.atoms[rows], self.dense_values[rows], self.encoded and self.encoded.take(rows))
