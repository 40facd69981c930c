"""The search space of translation: add a phrase to the prefix, until every source word is covered."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from searncli.data import Column
from searncli.features.context import StateContext
from searncli.runtime.arrays import Hashes, Ints, offsets_of, ranges, select_runs
from searncli.runtime.random import derive
from searncli.search.state import DONE, LegalActions, PerCell, PerRow, State
from searncli.tasks.translation._moves import Moves
from searncli.tasks.translation.phrasebook import COPY, Phrasebook

# The columns of `Prefix.front`: the first untranslated word, a bit for each translated word from there on,
# the last phrase's source words and entry, and the language model's state.
SENTENCE, GAP, BEYOND, START, END, ENTRY, CONTEXT = range(7)


def unpack(moves: Ints) -> tuple[Ints, Ints, Ints]:
    """Return each move's entry, its distance from the first untranslated word, and its source length."""
    return moves >> 12, moves >> 6 & 63, moves & 63


@dataclass
class Prefix(State):
    """A batch of partial translations, each with the source words that it has covered."""

    front: PerRow  # [row, column]; all that the next move's dense features depend on
    phrases: PerRow  # the number of phrases so far
    entry: PerCell  # each phrase's entry in the phrasebook, in the order of the output
    origin: PerCell  # each phrase's first source word
    moves: Moves
    book: Phrasebook
    vocabulary: NDArray[np.object_]  # [target word]
    source: Column
    sentences: Ints  # the offsets of `source`

    def next_decision(self, rows: Ints) -> Ints:
        return np.where(self.front[rows, GAP] < self.cells[rows + 1] - self.cells[rows], 0, DONE)

    def legal(self, decision: int, rows: Ints) -> LegalActions:
        return LegalActions(decision, rows, *self.moves.actions(self.front[rows]))

    def context(self, actions: LegalActions) -> StateContext:
        def find(name: str) -> Ints:
            _, skipped, size = unpack(actions.moves)
            first: Ints = self.front[actions.rows, GAP][actions.owner] + skipped
            return {"f": first, "e": first + size - 1, "length": size - 1, "skip": skipped}[name]

        dense_values = self.moves.dense_values(self.front[actions.rows], actions.offsets, actions.moves)
        return StateContext(self.sentence[actions.rows][actions.owner], find, dense_values=dense_values)

    def step(self, decision: int, rows: Ints, moves: Ints) -> None:
        front, cells = self.front[rows], self.cells[rows] + self.phrases[rows]
        self.moves.step(front, moves)
        self.front[rows], self.entry[cells], self.origin[cells] = front, front[:, ENTRY], front[:, START]
        self.phrases[rows] += 1

    def progress(self, actions: LegalActions) -> Ints:
        return unpack(actions.moves)[2]

    def key(self, reach: int) -> Hashes | None:
        return derive(np.zeros(len(self), np.uint64), *self.front.T[GAP:])

    def writable_cells(self, rows: Ints) -> Ints:
        return self.phrases[rows]

    def words(self) -> list[list[str]]:
        """Return the words of each row's output so far."""
        cells = ranges(self.cells[:-1], self.phrases)
        entry = self.entry[cells]
        offsets, places = select_runs(self.book.offsets, entry)
        words = self.vocabulary[self.book.words[places]]
        copied = (np.repeat(self.sentences[self.sentence], self.phrases) + self.origin[cells])[entry == COPY]
        words[offsets[:-1][entry == COPY]] = [
            self.source.values[word] for word in self.source.ids[copied].tolist()
        ]
        flat = words.tolist()
        return [flat[start:end] for start, end in pairwise(offsets[offsets_of(self.phrases)].tolist())]
