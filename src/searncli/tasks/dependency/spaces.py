"""The two transition systems. Each has a stack and a buffer, and gives an arc its label in a move of its own.

There is no artificial root: the word that is left on the stack is the root, so every output is one tree.
"""

import re
from abc import abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from searncli.data.corpus import Corpus
from searncli.data.dependencies import ROOT
from searncli.features.context import NO_WORD, OnDemand, StateContext
from searncli.runtime.arrays import Bools, Ints
from searncli.search._masks import read_cells
from searncli.search.state import DONE, LegalActions, PerCell, PerRow, State

MOVE, LABEL = range(2)  # the decisions
MOVES = ("left", "right", "shift")  # a tie goes to the first, so words are attached as early as can be
LEFT, RIGHT, SHIFT = range(3)

# A place is a word of the stack or the buffer, or the head or dependent of the arc to label, followed by a
# path down the tree: its leftmost or rightmost dependent so far, or the second from that side.
_ANCHORS, _PATHS = ("s0", "s1", "s2", "s3", "b0", "h", "d"), ("", "l", "l2", "ll", "r", "r2", "rr")
PLACES = [anchor + path for anchor in _ANCHORS for path in _PATHS]
_PLACE = re.compile(r"(.*?)(l2|r2|l|r)")
_DISTANCES = np.array([1, 2, 3, 4, 5, 6, 8, 11, 16, 26])  # the least of each bucket
_BUCKETS = np.searchsorted(_DISTANCES, np.arange(_DISTANCES[-1] + 1), "right") - 1  # [distance]
COUNTS = ["0", "1", "2", "3", "4", "5+"]
FACTS = {
    **{name: [f"{least}+" for least in _DISTANCES] for name in ("s0_b0", "s1_s0", "h_d")},
    "side": ["left", "right"],
    "depth": COUNTS,
    "rest": COUNTS,
}


@dataclass
class Parse(State):
    front: PerRow  # the first word of the buffer
    depth: PerRow  # of the stack
    unlabelled: PerRow  # the word whose arc awaits its label, or NO_WORD
    stack: PerCell  # from the bottom up
    head: PerCell  # ROOT until attached
    label: PerCell  # -1 until decided
    leftmost: PerCell  # of a word's dependents, or NO_WORD
    rightmost: PerCell
    inner: PerCell  # the sibling that was outermost before this word was attached
    lefts: PerCell  # how many dependents a word has on that side, up to the last of COUNTS
    rights: PerCell
    legal_labels: Bools  # [2, label]; for other words, and for the root

    @classmethod
    def start(cls, corpus: Corpus, legal_labels: Bools) -> Self:
        rows, cells = np.zeros(len(corpus), np.int64), np.zeros(corpus.tokens, np.int64)
        return cls(
            sentence=np.arange(len(corpus)),
            cells=corpus.offsets,
            front=rows.copy(),
            depth=rows.copy(),
            unlabelled=rows + NO_WORD,
            stack=cells + NO_WORD,
            head=cells + ROOT,
            label=cells - 1,
            leftmost=cells + NO_WORD,
            rightmost=cells + NO_WORD,
            inner=cells + NO_WORD,
            lefts=cells.copy(),
            rights=cells.copy(),
            legal_labels=legal_labels,
        )

    @abstractmethod
    def can_left(self, rows: Ints) -> Bools: ...

    @abstractmethod
    def left_arc(self, rows: Ints) -> tuple[Ints, Ints]:
        """The head and the dependent of the arc that LEFT would make."""

    def right_arc(self, rows: Ints) -> tuple[Ints, Ints]:
        return self.stacked(rows, 1), self.stacked(rows, 0)

    def rest(self, rows: Ints) -> Ints:
        """How many words the buffer holds."""
        return self.cells[rows + 1] - self.cells[rows] - self.front[rows]

    def stacked(self, rows: Ints, down: int) -> Ints:
        """The word so far below the top of the stack."""
        return read_cells(self.stack, self.cells[rows], self.depth[rows] - (1 + down))

    def next_decision(self, rows: Ints) -> Ints:
        moving = (self.rest(rows) > 0) | (self.depth[rows] > 1)
        return np.where(self.unlabelled[rows] != NO_WORD, LABEL, np.where(moving, MOVE, DONE))

    def legal(self, decision: int, rows: Ints) -> LegalActions:
        if decision == LABEL:
            is_root = self.head[self.cells[rows] + self.unlabelled[rows]] == ROOT
            return LegalActions.of(decision, rows, self.legal_labels[is_root.astype(np.int64)])
        legal = np.stack([self.can_left(rows), self.depth[rows] > 1, self.rest(rows) > 0], axis=1)
        return LegalActions.of(decision, rows, legal)

    def step(self, decision: int, rows: Ints, moves: Ints) -> None:
        if decision == LABEL:
            self.label[self.cells[rows] + self.unlabelled[rows]] = moves
            self.unlabelled[rows] = NO_WORD
        else:
            left, right, shift = (rows[moves == move] for move in (LEFT, RIGHT, SHIFT))
            self._attach(left, *self.left_arc(left), self.leftmost, self.lefts)
            self._attach(right, *self.right_arc(right), self.rightmost, self.rights)
            self.stack[self.cells[shift] + self.depth[shift]] = self.front[shift]
            self.depth[shift] += 1
            self.front[shift] += 1
        last = rows[(self.depth[rows] == 1) & (self.unlabelled[rows] == NO_WORD) & (self.rest(rows) == 0)]
        self.unlabelled[last] = self._pop(last)

    def _attach(self, rows: Ints, head: Ints, dependent: Ints, outermost: Ints, counts: Ints) -> None:
        first, top = self.cells[rows], self._pop(rows)
        under = top != dependent  # the dependent was under the top, which takes its place
        self.stack[(first + self.depth[rows] - 1)[under]] = top[under]
        self.head[first + dependent], self.inner[first + dependent] = head, outermost[first + head]
        outermost[first + head] = dependent
        counts[first + head] = np.minimum(counts[first + head] + 1, len(COUNTS) - 1)
        self.unlabelled[rows] = dependent

    def _pop(self, rows: Ints) -> Ints:
        self.depth[rows] -= 1
        cells = self.cells[rows] + self.depth[rows]
        top: Ints = self.stack[cells]
        self.stack[cells] = NO_WORD
        return top

    def context(self, actions: LegalActions) -> StateContext:
        rows = actions.rows
        first, depth, rest = self.cells[rows], self.depth[rows], self.rest(rows)

        def place(name: str) -> Ints:
            if path := _PLACE.fullmatch(name):
                above, step = path.groups()
                if step.endswith("2"):
                    return read_cells(self.inner, first, places[above + step[0]])
                return read_cells(self.leftmost if step == "l" else self.rightmost, first, places[above])
            if name == "b0":
                return np.where(rest > 0, self.front[rows], NO_WORD)
            if name == "h":
                return read_cells(self.head, first, places["d"])
            return (
                self.unlabelled[rows]
                if name == "d"
                else read_cells(self.stack, first, depth - 1 - int(name[1]))
            )

        def fact(name: str) -> Ints:
            if name in ("depth", "rest"):
                return np.minimum(depth if name == "depth" else rest, len(COUNTS) - 1)
            one, other = (places[end] for end in ("h_d" if name == "side" else name).split("_"))
            value = one < other if name == "side" else _BUCKETS.take(abs(one - other), mode="clip")
            return np.where((one == NO_WORD) | (other == NO_WORD), -1, value)

        places = OnDemand(place)
        marks = {"label": self.label, "lefts": self.lefts, "rights": self.rights}
        return StateContext(self.sentence[rows], places, marks, first, OnDemand(fact))

    def subjects(self, decision: int, rows: Ints, moves: Ints) -> tuple[Ints, Ints]:
        """The word that is labelled or attached, or that a shift leaves to wait."""
        if decision == LABEL:
            return np.arange(len(rows)), self.unlabelled[rows]
        word = np.where(moves == LEFT, self.left_arc(rows)[1], self.stacked(rows, 0))
        return np.flatnonzero(word != NO_WORD), word[word != NO_WORD]

    def progress(self, actions: LegalActions) -> Ints:
        # A shift counts as much as an arc with its label, so that a beam compares equal numbers of moves.
        return np.where((actions.decision == MOVE) & (actions.moves == SHIFT), 2, 1)


class ArcHybrid(Parse):
    """LEFT attaches the top of the stack to the front of the buffer (Kuhlmann et al. 2011)."""

    def can_left(self, rows: Ints) -> Bools:
        return (self.depth[rows] > 0) & (self.rest(rows) > 0)

    def left_arc(self, rows: Ints) -> tuple[Ints, Ints]:
        return self.front[rows], self.stacked(rows, 0)


class ShiftReduce(Parse):
    """The report's system, arc-standard: both arcs join the top two words of the stack."""

    def can_left(self, rows: Ints) -> Bools:
        return self.depth[rows] > 1

    def left_arc(self, rows: Ints) -> tuple[Ints, Ints]:
        return self.stacked(rows, 0), self.stacked(rows, 1)
