"""The two search spaces of chunking. Neither has a move that makes the output ill formed."""

from dataclasses import dataclass

import numpy as np

from searncli.features.context import NO_WORD, OUTSIDE, StateContext
from searncli.runtime.arrays import Hashes, Ints, offsets_of, ranges
from searncli.runtime.random import derive
from searncli.search.state import DONE, LegalActions, PerRow
from searncli.tasks.chunking.labels import OUT, continuation, continues
from searncli.tasks.tagging.state import Labelling

LENGTH, LABEL = range(2)
INNER_WORDS = 8  # how many of a chunk's words after its first the place `in` ranges over


@dataclass
class WordByWord(Labelling):
    """A move labels one word: out, begin X, or in X where a chunk of type X is open."""

    def legal(self, decision: int, rows: Ints) -> LegalActions:
        labels = np.arange(self.classes)
        return LegalActions.of(
            decision, rows, ~continues(labels) | (labels == continuation(self.earlier(rows, 1))[:, None])
        )


@dataclass
class ChunkByChunk(Labelling):
    """A length, then a label: 0 for out, which covers a single word, or x + 1 for type x."""

    length: PerRow  # of the chunk that awaits its label; else 0
    previous: PerRow  # the first word of the chunk before
    longest: int

    def next_decision(self, rows: Ints) -> Ints:
        return np.where(self.remaining(rows) == 0, DONE, np.where(self.length[rows] == 0, LENGTH, LABEL))

    def legal(self, decision: int, rows: Ints) -> LegalActions:
        if decision == LABEL:
            return LegalActions.of(
                decision, rows, (np.arange(self.classes) != OUT) | (self.length[rows, None] == 1)
            )
        counts = np.minimum(self.remaining(rows), self.longest)
        return LegalActions(decision, rows, offsets_of(counts), ranges(1, counts))

    def context(self, actions: LegalActions) -> StateContext:
        if actions.decision == LENGTH:
            rows, length = actions.rows[actions.owner], actions.moves
        else:
            rows, length = actions.rows, self.length[actions.rows]
        first, inner = self.position[rows], np.arange(1, INNER_WORDS + 1)[:, None]
        places = {
            "w": first,
            "e": first + length - 1,
            "in": np.where(inner < length, first + inner, OUTSIDE),
            "p": np.where(first > 0, self.previous[rows], NO_WORD),
        }
        return StateContext(
            self.sentence[rows], places, {"label": self.label}, self.cells[rows], {"length": length - 1}
        )

    def step(self, decision: int, rows: Ints, moves: Ints) -> None:
        if decision == LENGTH:
            self.length[rows] = moves
            return
        first, length = self.cells[rows] + self.position[rows], self.length[rows]
        self.label[ranges(first, length)] = np.repeat(2 * moves, length)
        self.label[first] -= moves != OUT
        self.previous[rows] = self.position[rows]
        self.position[rows] += length
        self.length[rows] = 0

    def subjects(self, decision: int, rows: Ints, moves: Ints) -> tuple[Ints, Ints]:
        length = moves if decision == LENGTH else self.length[rows]
        return np.repeat(np.arange(len(rows)), length), ranges(self.position[rows], length)

    def progress(self, actions: LegalActions) -> Ints:
        # A word counts 2, and a chunk that awaits its label is 1 short of its end.
        return 2 * actions.moves - 1 if actions.decision == LENGTH else np.ones_like(actions.moves)

    def key(self, reach: int) -> Hashes | None:
        rows = np.arange(len(self))
        before = (self.earlier(rows, self.position - self.previous + back) for back in range(reach + 1))
        return derive(np.zeros(len(self), np.uint64), self.length, self.previous, *before)
