"""The search space: a stack of adjacent spans. Shift a word or combine the top two, then label the top.

A span that is left unlabelled gives its children to the span that it is combined into. That makes phrases
of any number of children, with no head rules and no binarisation to undo.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from searncli.data.corpus import Corpus
from searncli.features.context import NO_WORD, OnDemand, StateContext
from searncli.runtime.arrays import Hashes, Ints, offsets_of, owners, ranges
from searncli.runtime.random import derive
from searncli.search.state import DONE, LegalActions, PerCell, PerRow, State
from searncli.tasks.constituency.chains import NO_LABEL, Phrases

STRUCTURE, LABEL = range(2)
SHIFT, COMBINE = range(2)

VISIBLE_SPANS = 4
SIZES = (1, 2, 3, 4, 5, 7, 10, 15, 25)  # features see a count as the greatest of these that it reaches


@dataclass
class SpanStack(State):
    """Words are counted within their sentence. Unused cells hold 0, so that equal states look equal."""

    position: PerRow  # the next word to shift
    depth: PerRow  # of the stack
    decision: PerRow

    # The stack, with its bottom in the row's first cell. A span ends where the next begins.
    first: PerCell  # its first word
    chain: PerCell
    children: PerCell  # how many words and phrases it is directly made of
    left: PerCell  # the last word of its first child
    right: PerCell  # the first word of its last child

    # The tree so far, by word. No two phrases of several words have last children that begin at one word.
    word_chain: PerCell  # of the phrase that is this word alone
    parent_chain: PerCell  # of the longer phrase whose last child begins here, and that phrase's span:
    parent_start: PerCell
    parent_end: PerCell
    opens: PerCell  # the chain of the longest phrase that begins here
    closes: PerCell  # and of the longest that ends here

    classes: int

    @classmethod
    def start(cls, corpus: Corpus, classes: int) -> Self:
        rows = np.arange(len(corpus))
        stack = ("first", "chain", "children", "left", "right")
        tree = ("word_chain", "parent_chain", "parent_start", "parent_end", "opens", "closes")
        fields = {name: np.zeros_like(rows) for name in ("position", "depth", "decision")}
        fields |= {name: np.zeros(corpus.tokens, np.int64) for name in (*stack, *tree)}
        return cls(rows, corpus.offsets, classes=classes, **fields)

    def next_decision(self, rows: Ints) -> Ints:
        unfinished = (self.decision[rows] == LABEL) | (self.remaining(rows) > 0) | (self.depth[rows] > 1)
        return np.where(unfinished, self.decision[rows], DONE)

    def legal(self, decision: int, rows: Ints) -> LegalActions:
        if decision == LABEL:
            return LegalActions.every(decision, rows, self.classes)
        return LegalActions.of(
            decision, rows, np.stack([self.remaining(rows) > 0, self.depth[rows] > 1], axis=1)
        )

    def context(self, actions: LegalActions) -> StateContext:
        rows = actions.rows
        return StateContext(
            self.sentence[rows],
            OnDemand(lambda name: self._place(rows, name)),
            {"opens": self.opens, "closes": self.closes},
            self.cells[rows],
            OnDemand(lambda name: self._fact(rows, name)),
        )

    def step(self, decision: int, rows: Ints, moves: Ints) -> None:
        if decision == LABEL:
            self._label(rows[moves != NO_LABEL], moves[moves != NO_LABEL])
        else:
            self._shift(rows[moves == SHIFT])
            self._combine(rows[moves == COMBINE])
        self.decision[rows] = STRUCTURE if decision == LABEL else LABEL

    def subjects(self, decision: int, rows: Ints, moves: Ints) -> tuple[Ints, Ints]:
        """The last word so far, where the phrases that are decided now would end."""
        return np.arange(len(rows)), np.maximum(self.position[rows] - 1, 0)

    def key(self, reach: int) -> Hashes | None:
        # Any span may come to the top again, so all count. What merges is the orders of combining children.
        seen = (self.first, self.chain, self.children, self.left, self.right, self.opens, self.closes)
        cells = derive(ranges(0, np.diff(self.cells)).astype(np.uint64), *seen)
        return np.diff(np.concatenate([np.zeros(1, np.uint64), np.cumsum(cells)])[self.cells])

    def remaining(self, rows: Ints) -> Ints:
        return self.cells[rows + 1] - self.cells[rows] - self.position[rows]

    def top(self, rows: Ints) -> Ints:
        """The cell of the span on top of the stack."""
        return self.cells[rows] + self.depth[rows] - 1

    def phrases(self, rows: Ints, origins: Ints) -> tuple[Ints, Phrases]:
        """Each phrase so far, with words counted from its row's origin, after its index into `rows`."""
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

    def _shift(self, rows: Ints) -> None:
        top = self.top(rows) + 1
        self.first[top] = self.left[top] = self.right[top] = self.position[rows]
        self.children[top] = 1
        self.position[rows] += 1
        self.depth[rows] += 1

    def _combine(self, rows: Ints) -> None:
        top = self.top(rows)
        below = top - 1
        # A labelled span becomes one child, and an unlabelled one hands over its own.
        top_whole, below_whole = self.chain[top] != NO_LABEL, self.chain[below] != NO_LABEL
        self.left[below] = np.where(below_whole, self.first[top] - 1, self.left[below])
        self.right[below] = np.where(top_whole, self.first[top], self.right[top])
        self.children[below] = np.where(below_whole, 1, self.children[below])
        self.children[below] += np.where(top_whole, 1, self.children[top])
        self.chain[below] = NO_LABEL
        for field in (self.first, self.chain, self.children, self.left, self.right):
            field[top] = 0
        self.depth[rows] -= 1

    def _label(self, rows: Ints, chains: Ints) -> None:
        origin, top = self.cells[rows], self.top(rows)
        start, end, cell = self.first[top], self.position[rows], origin + self.right[top]
        self.chain[top] = self.opens[origin + start] = self.closes[origin + end - 1] = chains
        long = end - start > 1
        self.word_chain[cell[~long]] = chains[~long]
        self.parent_chain[cell[long]] = chains[long]
        self.parent_start[cell[long]], self.parent_end[cell[long]] = start[long], end[long]

    def _place(self, rows: Ints, name: str) -> Ints:
        if name == "b":
            return np.where(self.remaining(rows) > 0, self.position[rows], NO_WORD)
        edge, down = name[0], int(name[1:])
        if edge == "e":
            word = (self._of_span(self.first, rows, down - 1) if down else self.position[rows]) - 1
        else:
            word = self._of_span({"s": self.first, "l": self.left, "r": self.right}[edge], rows, down)
        return np.where(self.depth[rows] > down, word, NO_WORD)

    def _fact(self, rows: Ints, name: str) -> Ints:
        kind, down = name[:-1], int(name[-1])
        if kind == "label":
            value = self._of_span(self.chain, rows, down)
        elif kind == "children":
            value = _size(self._of_span(self.children, rows, down))
        else:
            value = _size(self._place(rows, f"e{down}") - self._place(rows, f"s{down}") + 1)
        return np.where(self.depth[rows] > down, value, -1)

    def _of_span(self, field: Ints, rows: Ints, down: int) -> Ints:
        """A field of the span so far below the top; arbitrary where the stack is not that deep."""
        return field.take(self.top(rows) - down, mode="clip")


def _size(counts: Ints) -> Ints:
    return np.searchsorted(SIZES, counts, side="right") - 1
