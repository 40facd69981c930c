"""Optimal parsing policies. They are exact against the training tree, which is projective with one root."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from searncli.data.dependencies import ROOT, UNKNOWN
from searncli.metrics.attachment import right_heads
from searncli.runtime.arrays import Bools, Floats, Ints, offsets_of, owners, ranges, run_sums
from searncli.search.oracle import Oracle
from searncli.search.state import LegalActions
from searncli.tasks.dependency._table import reachable_arcs
from searncli.tasks.dependency.state import LABEL, LEFT, MOVE, RIGHT, SHIFT, Parse

# A wrong label costs this much under an unlabelled loss, so labels are learned but never outweigh an arc.
LABEL_TIE_BREAK = 2.0**-20


class ParseOracle(Oracle[Parse]):
    """What the oracles of both transition systems share: the loss, and the costs of labels.

    Where the true head or label is UNKNOWN, any prediction of it costs nothing.
    """

    def __init__(self, offsets: Ints, heads: Ints, labels: Ints, loss: str) -> None:
        self.offsets, self.heads, self.labels = offsets, heads, labels
        self.undirected = loss == "undirected"
        self.label_price = 1.0 if loss == "labeled" else LABEL_TIE_BREAK

    def loss(self, state: Parse) -> Floats:
        tokens = ranges(self.offsets[state.sentence], np.diff(state.cells))
        directed, undirected = right_heads(self.heads[tokens], state.head, state.cells)
        free, labels = self.heads[tokens] == UNKNOWN, self.labels[tokens]
        wrong_heads = ~(undirected if self.undirected else directed) & ~free
        wrong_labels = (directed | free) & (labels != state.label) & (labels != UNKNOWN)
        return run_sums(wrong_heads, state.cells) + self.label_price * run_sums(wrong_labels, state.cells)

    def costs(self, state: Parse, actions: LegalActions) -> Floats:
        if actions.decision == MOVE:
            return self.lost_arcs(state, actions).astype(np.float64)
        word = state.unlabelled[actions.rows]
        token = self.offsets[state.sentence[actions.rows]] + word
        attached = self.heads[token] == state.head[state.cells[actions.rows] + word]
        attached = (attached | (self.heads[token] == UNKNOWN)) & (self.labels[token] != UNKNOWN)
        wrong: Bools = actions.moves != self.labels[token][actions.owner]
        return np.where(wrong & attached[actions.owner], self.label_price, 0.0)

    @abstractmethod
    def lost_arcs(self, state: Parse, actions: LegalActions) -> Ints:
        """Count the true arcs that each move puts out of reach, up to a constant for each state."""

    def true_head(self, state: Parse, rows: Ints, words: Ints) -> Ints:
        return self.heads.take(self.offsets[state.sentence[rows]] + words, mode="clip")


class ArcHybridOracle(ParseOracle):
    """The dynamic oracle of the arc-hybrid system (Goldberg and Nivre 2013).

    Arcs that can each be reached can all be reached together, so a move's lost arcs are counted one by one.
    """

    def lost_arcs(self, state: Parse, actions: LegalActions) -> Ints:
        rows = actions.rows
        front, depth = state.front[rows], state.depth[rows]
        top, under = state.stacked(rows, 0), state.stacked(rows, 1)  # ROOT, in effect, under the bottom
        top_head, front_head = self.true_head(state, rows, top), self.true_head(state, rows, front)

        orphans = self._dependents_from(self.offsets[state.sentence[rows]], top, front)
        stacked, offsets = state.stack[ranges(state.cells[rows], depth)], offsets_of(depth)
        owner = owners(offsets)
        buried = run_sums(self.true_head(state, rows[owner], stacked) == front[owner], offsets)
        head_is_deep = (run_sums(stacked == front_head[owner], offsets) > 0) | (front_head == ROOT)

        lost = np.empty((len(rows), 3), np.int64)
        lost[:, LEFT] = orphans + ((top_head == under) | (top_head > front))
        lost[:, RIGHT] = orphans + (top_head >= front)
        lost[:, SHIFT] = buried + (head_is_deep & (front_head != top))
        return lost[actions.owner, actions.moves]

    def _dependents_from(self, first_token: Ints, head: Ints, word: Ints) -> Ints:
        """Count each head's true dependents from this word on. `first_token` is that of their sentence."""
        tokens = len(self.heads)
        row = (first_token + head) * tokens
        start = np.searchsorted(self._arcs, row + first_token + word)
        return np.searchsorted(self._arcs, row + tokens) - start

    @cached_property
    def _arcs(self) -> Ints:
        """Return the true arcs in order, as indices into a table [head's token, dependent's token]."""
        dependents = np.flatnonzero(self.heads >= 0)
        heads = self.offsets[owners(self.offsets)[dependents]] + self.heads[dependents]
        return np.sort(heads * len(self.heads) + dependents)


class ShiftReduceOracle(ParseOracle):
    """The dynamic oracle of the shift-reduce (arc-standard) system.

    Reachable arcs can exclude one another here, so each move's cost needs the dynamic program in
    `_table.pyx`.
    """

    def lost_arcs(self, state: Parse, actions: LegalActions) -> Ints:
        after = state.after(actions)
        truth = self.offsets[after.sentence], self.heads
        later = reachable_arcs(after.stack, after.cells, after.depth, after.front, *truth, self.undirected)
        return -later - self.makes_true_arc(state, actions)

    def makes_true_arc(self, state: Parse, actions: LegalActions) -> Bools:
        """Tell for each move whether the arc that it makes is true. A shift makes no arc."""
        top, under = state.stacked(actions.rows, 0), state.stacked(actions.rows, 1)
        true = np.zeros((len(actions.rows), 3), bool)
        true[:, LEFT] = self.true_head(state, actions.rows, under) == top
        true[:, RIGHT] = self.true_head(state, actions.rows, top) == under
        if self.undirected:
            true[:, [LEFT, RIGHT]] = true.any(axis=1, keepdims=True)
        return true[actions.owner, actions.moves]


class PaperOracle(ShiftReduceOracle):
    """The policy of the report's equation 5, with the loss so far as a move's cost.

    Neither the policy nor the cost sees that a move can put later arcs out of reach.
    """

    def lost_arcs(self, state: Parse, actions: LegalActions) -> Ints:
        return np.where((actions.moves == SHIFT) | self.makes_true_arc(state, actions), 0, 1)

    def choices(self, state: Parse, actions: LegalActions) -> Bools:
        if actions.decision == LABEL:
            return super().choices(state, actions)
        true = self.makes_true_arc(state, actions)
        has_arc, can_shift = run_sums(true, actions.offsets) > 0, state.rest(actions.rows) > 0
        return np.where(has_arc[actions.owner], true, (actions.moves == SHIFT) == can_shift[actions.owner])
