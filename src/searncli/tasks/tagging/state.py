"""The search space of tagging: one move for each word."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from searncli.data.corpus import Corpus
from searncli.features.context import StateContext
from searncli.runtime.arrays import Hashes, Ints, ranges
from searncli.runtime.random import derive
from searncli.search.state import DONE, LegalActions, PerCell, PerRow, State


@dataclass
class Labelling(State):
    position: PerRow  # the next word
    label: PerCell  # -1 until decided
    classes: int

    @classmethod
    def start(cls, corpus: Corpus, classes: int, **more: Any) -> Self:
        rows = np.arange(len(corpus))
        return cls(rows, corpus.offsets, np.zeros_like(rows), np.full(corpus.tokens, -1), classes, **more)

    def next_decision(self, rows: Ints) -> Ints:
        return np.where(self.remaining(rows) > 0, 0, DONE)

    def legal(self, decision: int, rows: Ints) -> LegalActions:
        return LegalActions.every(decision, rows, self.classes)

    def context(self, actions: LegalActions) -> StateContext:
        rows = actions.rows
        return StateContext(
            self.sentence[rows], {"w": self.position[rows]}, {"label": self.label}, self.cells[rows]
        )

    def step(self, decision: int, rows: Ints, moves: Ints) -> None:
        self.label[self.cells[rows] + self.position[rows]] = moves
        self.position[rows] += 1

    def subjects(self, decision: int, rows: Ints, moves: Ints) -> tuple[Ints, Ints]:
        return np.arange(len(rows)), self.position[rows]

    def key(self, reach: int) -> Hashes | None:
        rows = np.arange(len(self))
        # The last label always counts, since it may decide what is legal.
        labels = (self.earlier(rows, back + 1) for back in range(max(reach, 1)))
        return derive(np.zeros(len(self), np.uint64), *labels)

    def remaining(self, rows: Ints) -> Ints:
        """How many words have no label yet."""
        return self.cells[rows + 1] - self.cells[rows] - self.position[rows]

    def earlier(self, rows: Ints, back: int | Ints) -> Ints:
        """The label so many words back; -1 before the first word."""
        word = self.position[rows] - back
        return np.where(word >= 0, self.label.take(self.cells[rows] + word, mode="clip"), -1)

    def decided(self, rows: Ints) -> Ints:
        """The labels so far of each of these rows, end to end."""
        return self.label[ranges(self.cells[rows], self.position[rows])]
