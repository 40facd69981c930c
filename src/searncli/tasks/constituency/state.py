"""A batch of a constituency parser's states, as its oracle and its output read it."""

import numpy as np

from searncli.runtime.arrays import Ints, offsets_of, owners, ranges
from searncli.search.compiled_state import CompiledState, Field
from searncli.tasks.constituency.chains import Phrases

STRUCTURE, LABEL = range(2)
SHIFT, COMBINE = range(2)

VISIBLE_SPANS = 4
SIZES = (1, 2, 3, 4, 5, 7, 10, 15, 25)  # features see a count as the greatest of these that it reaches


class SpanStack(CompiledState):
    """A stack of adjacent spans, and the phrases so far. `space.pyx` describes the fields."""

    position, depth = Field(), Field()  # [row]
    first, right, word_chain = Field(), Field(), Field()  # [cell]
    parent_chain, parent_start, parent_end = Field(), Field(), Field()  # [cell]

    def remaining(self, rows: Ints) -> Ints:
        return self.cells[rows + 1] - self.cells[rows] - self.position[rows]

    def top(self, rows: Ints) -> Ints:
        """Return the cell of the span on top of the stack."""
        return self.cells[rows] + self.depth[rows] - 1

    def writable_cells(self, rows: Ints) -> Ints:
        words = self.first[self.top(rows)], self.right[self.top(rows)], self.position[rows] - 1
        return np.concatenate([*words, *(self.depth[rows] - down for down in range(3))])

    def phrases(self, rows: Ints, origins: Ints) -> tuple[Ints, Phrases]:
        """Return each phrase's index into `rows`, and the phrases, counted from their rows' origins."""
        shifted = self.position[rows]
        cells, owner = ranges(self.cells[rows], shifted), owners(offsets_of(shifted))
        short, long = np.flatnonzero(self.word_chain[cells]), np.flatnonzero(self.parent_chain[cells])
        word = cells[short] - self.cells[rows][owner[short]]
        owner = owner[np.concatenate([short, long])]
        return owner, Phrases(
            origins[owner] + np.concatenate([word, self.parent_start[cells[long]]]),
            origins[owner] + np.concatenate([word + 1, self.parent_end[cells[long]]]),
            np.concatenate([self.word_chain[cells[short]], self.parent_chain[cells[long]]]),
        )
