"""A batch of the states of a space that labels words from left to right, as oracles read it."""

from dataclasses import dataclass

import numpy as np

from searncli.runtime.arrays import Ints, ranges
from searncli.search.compiled_state import CompiledState, Field
from searncli.tasks.tagging.space import LeftToRight


@dataclass
class Labelling(CompiledState):
    """The labels of the first words of each sentence."""

    space: LeftToRight
    position = Field()  # [row]; the next word
    label = Field()  # [cell]; -1 until decided

    def last_label(self, rows: Ints) -> Ints:
        """Return the label of the word before the next, or -1 at the start of a sentence."""
        word = self.position[rows] - 1
        return np.where(word >= 0, self.label[self.cells[rows] + word], -1)

    def decided(self, rows: Ints) -> Ints:
        """Return the labels so far of each of these rows, end to end."""
        return self.label[ranges(self.cells[rows], self.position[rows])]

    def writable_cells(self, rows: Ints) -> Ints | None:
        return self.position[rows]
