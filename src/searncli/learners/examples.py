"""Cost-sensitive examples: for each state, its features and the regret of each move."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from searncli.features.encoded import EncodedText
from searncli.features.rows import Rows
from searncli.runtime.arrays import Floats, Hashes, Ids, Ints, Reals, offsets_of, ranges, select_runs
from searncli.runtime.random import derive, seeds_of


@dataclass(frozen=True)
class Examples:
    """The examples of one decision. Example n has the moves from `offsets[n]` to `offsets[n + 1]`."""

    classes: int | None  # None where moves are candidates
    sentence: Ints  # [example]
    rows: Rows  # a row for each example; for candidates, a row for each move
    offsets: Ints  # [example + 1]
    moves: Ids  # [move]
    regrets: Reals  # [move]; 0 for an example's cheapest moves
    target: Ints  # [example]; the cheapest move to be taught, counted from the example's first
    visits: Ints  # [example]; how often it was met

    def __len__(self) -> int:
        return len(self.sentence)

    @classmethod
    def concatenate(cls, parts: Sequence[Examples]) -> Examples:
        """Join examples. They keep only the positions of words in `Rows.atoms`, and no encoder's vectors."""
        return cls(
            parts[0].classes,
            np.concatenate([part.sentence for part in parts]),
            Rows(
                np.concatenate([part.rows.atoms for part in parts]),
                np.concatenate([part.rows.dense_values for part in parts]),
            ),
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.moves for part in parts]),
            np.concatenate([part.regrets for part in parts]),
            np.concatenate([part.target for part in parts]),
            np.concatenate([part.visits for part in parts]),
        )

    def check(self, classes: int | None, atoms: int, dense_values: int) -> None:
        """Raise ValueError unless the arrays fit each other and a decision of this size."""
        count, moves, lengths = len(self), len(self.moves), np.diff(self.offsets)
        rows = moves if classes is None else count
        shapes = [
            *((each, (count,)) for each in (self.sentence, self.target, self.visits, lengths)),
            *((each, (moves,)) for each in (self.moves, self.regrets)),
            (self.rows.atoms, (rows, atoms)),
            (self.rows.dense_values, (rows, dense_values)),
        ]
        if self.classes != classes or any(array.shape != shape for array, shape in shapes):
            raise ValueError("some examples have the wrong shape")
        within = [
            self.offsets[[0, -1]] == (0, moves),
            (self.target >= 0) & (self.target < lengths),
            (self.moves >= 0) & (self.moves < classes) if classes else True,
            np.isfinite(self.regrets),
        ]
        if not all(map(np.all, within)):
            raise ValueError("some examples do not fit their moves")

    def take(self, examples: Ints) -> Examples:
        offsets, moves = select_runs(self.offsets, examples)
        return Examples(
            self.classes,
            self.sentence[examples],
            self.rows.take(moves if self.classes is None else examples),
            offsets,
            self.moves[moves],
            self.regrets[moves],
            self.target[examples],
            self.visits[examples],
        )

    def without_atoms(self) -> Examples:
        return replace(self, rows=Rows(np.empty((0, 0), np.int32), self.rows.dense_values))

    def with_vectors(self, text: EncodedText | None) -> Examples:
        """Return the examples with the words whose vectors they read, in the text that they come from."""
        if text is None:
            return self
        words = text.words(self.rows.atoms, self.row_sentences())
        return replace(self, rows=Rows(self.rows.atoms, self.rows.dense_values, words))

    def by_sentence(self) -> Examples:
        return self.take(np.argsort(self.sentence, kind="stable"))

    def updated(self, newer: Examples) -> Examples:
        """Return these examples and the newer ones, ordered by sentence.

        Most states are met in every roll-in. Each is stored once, as last seen, with its visits added up:
        without those, the states after a mistake would come to seem as common as the others.
        """
        both = Examples.concatenate([newer, self])
        _, kept, same = np.unique(both._states(), return_index=True, return_inverse=True)
        order = np.lexsort((kept, both.sentence[kept]))
        return replace(both.take(kept[order]), visits=np.bincount(same, both.visits)[order].astype(np.int64))

    def _states(self) -> Hashes:
        """Return a hash of each example's sentence, features and regrets."""
        rows = _hashes(np.hstack([self.rows.atoms, self.rows.dense_values.view(np.int32)]))
        moves = derive(_hashes(self.regrets.view(np.int32)[:, None]), ranges(0, np.diff(self.offsets)))
        if self.classes is None:
            moves, rows = derive(moves, rows), np.zeros(len(self), np.uint64)
        return derive(np.add.reduceat(moves, self.offsets[:-1]), rows, self.sentence)

    @property
    def weights(self) -> Ints:
        """Return each example's weight, which is its visits less one, and at least 1.

        Nearly every state on the true path is met twice in two roll-ins. The discount lets the states after
        a mistake count as much, which is better on dev, and it fades as visits add up.
        """
        return np.maximum(self.visits - 1, 1)

    def taught_moves(self) -> Ids:
        """Return the move that each example teaches."""
        return self.moves.take(self.offsets[:-1] + self.target)

    def mean_regrets(self) -> Floats:
        """Return each example's mean regret over the moves that have any."""
        dearer = np.add.reduceat(self.regrets > 0, self.offsets[:-1], dtype=np.int32)
        means: Floats = np.add.reduceat(self.regrets, self.offsets[:-1]) / np.maximum(dearer, 1)
        return means

    def row_sentences(self) -> Ints:
        """Return the sentence that each row of features comes from."""
        return np.repeat(self.sentence, np.diff(self.offsets)) if self.classes is None else self.sentence


def _hashes(values: Ids) -> Hashes:
    """Return a hash of each row of a matrix."""
    return values.astype(np.uint64) @ seeds_of(0, np.arange(values.shape[1]))
