"""The names of what a parser's state shows, and a batch of its states as oracles read it."""

import numpy as np

from searncli.features.context import NO_WORD
from searncli.runtime.arrays import Ints
from searncli.search.compiled_state import CompiledState, Field

MOVE, LABEL = range(2)  # the decisions
MOVES = ("left", "right", "shift")  # a tie goes to the first, so words are attached as early as can be
LEFT, RIGHT, SHIFT = range(3)

# A place is a word of the stack or the buffer, or the head or dependent of the arc to label, followed by a
# path down the tree: its leftmost or rightmost dependent so far, or the second from that side.
ANCHORS, PATHS = ("s0", "s1", "s2", "s3", "b0", "h", "d"), ("", "l", "l2", "ll", "r", "r2", "rr")
PLACES = [anchor + path for anchor in ANCHORS for path in PATHS]
DISTANCES = (1, 2, 3, 4, 5, 6, 8, 11, 16, 26)  # the least of each bucket
COUNTS = ["0", "1", "2", "3", "4", "5+"]
FACTS = {
    **{name: [f"{least}+" for least in DISTANCES] for name in ("s0_b0", "s1_s0", "h_d")},
    "side": ["left", "right"],
    "depth": COUNTS,
    "rest": COUNTS,
}


class Parse(CompiledState):
    """A stack, a buffer and the arcs so far. `space.pyx` describes the fields."""

    front, depth, unlabelled = Field(), Field(), Field()  # [row]
    stack, head, label = Field(), Field(), Field()  # [cell]

    def rest(self, rows: Ints) -> Ints:
        """Return how many words the buffer holds."""
        return self.cells[rows + 1] - self.cells[rows] - self.front[rows]

    def stacked(self, rows: Ints, down: int) -> Ints:
        """Return the word that lies so far below the top of the stack, or NO_WORD."""
        height = self.depth[rows] - 1 - down
        return np.where(height >= 0, self.stack[self.cells[rows] + np.maximum(height, 0)], NO_WORD)

    def writable_cells(self, rows: Ints) -> Ints:
        words = self.stacked(rows, 0), self.stacked(rows, 1), self.front[rows], self.unlabelled[rows]
        return np.concatenate([*words, *(self.depth[rows] - down for down in range(3))])
