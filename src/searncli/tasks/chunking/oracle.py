"""Optimal chunking policies, with costs in closed form.

Whatever came before, every true chunk that starts later can still be found, and finding it never raises
the loss. So a move's cost under F1 follows from the chunks that are matched and predicted once it is made.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from searncli.data import Spans
from searncli.metrics.spans import span_counts
from searncli.runtime.arrays import Bools, Floats, Ints, offsets_of, ranges, run_sums
from searncli.search.oracle import Oracle
from searncli.search.state import LegalActions
from searncli.tasks.chunking.labels import OUT, begins, continuation, continues, labels_of, spans_of
from searncli.tasks.chunking.state import LABEL, ChunkByChunk
from searncli.tasks.f1 import corpus_f1, f1_loss
from searncli.tasks.tagging.oracle import mistakes
from searncli.tasks.tagging.state import Labelling

L = TypeVar("L", bound=Labelling)


@dataclass(frozen=True)
class Tally:
    """The chunk counts of some partial outputs. Each array has a value for each state."""

    token: Ints  # the next word, as a token of the truth
    end: Ints  # the token after the sentence
    gold: Ints  # the sentence's true chunks
    begun: Ints  # chunks predicted so far
    matched: Ints  # the true ones among those, not counting one that ends at the latest word
    on_track: Bools  # whether a chunk ends at the latest word, and so far agrees with a true chunk


class ChunkOracle(Oracle[L]):
    """What the oracles of both spaces share: the true labels, the losses, and the counts so far."""

    def __init__(
        self, offsets: Ints, spans: Spans, types: Sequence[str], loss: str, smoothing: float
    ) -> None:
        self.offsets, self.loss_name, self.smoothing = offsets, loss, smoothing
        self.types = list(dict.fromkeys([*types, *spans.types]))
        # The extra label lets any token look at the next one. That is safe at a sentence's end too,
        # since no sentence starts inside a chunk.
        self.gold = labels_of(spans, types, int(offsets[-1]) + 1)
        # [token]; the number of true chunks that start earlier
        self.before = offsets_of(begins(self.gold).astype(np.int64))
        self.extent = np.zeros_like(self.gold)  # [token]; the length of the true chunk that starts there
        self.extent[spans.start] = spans.end - spans.start

    def loss(self, state: L) -> Floats:
        if self.loss_name == "f1":
            return self.f1_loss(*self._counts(state))
        wrong = run_sums(self._gold_of(state) != state.label, state.cells)
        return (wrong if self.loss_name == "hamming" else np.minimum(wrong, 1)).astype(np.float64)

    def statistics(self, state: L) -> Floats:
        if self.loss_name != "f1":
            return super().statistics(state)
        return np.stack(self._counts(state), axis=1).astype(np.float64)

    def score(self, totals: Floats) -> Floats:
        return corpus_f1(totals) if self.loss_name == "f1" else super().score(totals)

    def _gold_of(self, state: L) -> Ints:
        """Return the true label of each of the state's cells."""
        return self.gold[ranges(self.offsets[state.sentence], np.diff(state.cells))]

    def _counts(self, state: L) -> tuple[Ints, Ints, Ints]:
        """Return the numbers of matched, gold and predicted chunks of each finished row."""
        gold, predicted = spans_of(self._gold_of(state), self.types), spans_of(state.label, self.types)
        return span_counts(gold, predicted, state.cells)

    def f1_loss(self, matched: Ints, gold: Ints, predicted: Ints) -> Floats:
        return f1_loss(matched, gold, predicted, self.smoothing)

    def costs(self, state: L, actions: LegalActions) -> Floats:
        return self.move_costs(state, actions, self.tally(state, actions.rows))

    @abstractmethod
    def move_costs(self, state: L, actions: LegalActions, tally: Tally) -> Floats:
        """Return each legal move's cost, given the counts of the states before the move."""

    def tally(self, state: L, rows: Ints) -> Tally:
        """Count the chunks that these rows have predicted and matched so far."""
        first, end = self.offsets[state.sentence[rows]], self.offsets[state.sentence[rows] + 1]
        lengths = state.position[rows]
        offsets, chunks = offsets_of(lengths), spans_of(state.decided(rows), self.types)
        row = np.searchsorted(offsets, chunks.start, side="right") - 1
        start, length = first[row] + chunks.start - offsets[row], chunks.end - chunks.start
        agrees = (self.gold[start] == 2 * chunks.type + 1) & (length <= self.extent[start])
        last = chunks.end == offsets[row + 1]
        return Tally(
            token=first + lengths,
            end=end,
            gold=self.before[end] - self.before[first],
            begun=np.bincount(row, minlength=len(rows)),
            matched=np.bincount(row[agrees & ~last & (length == self.extent[start])], minlength=len(rows)),
            on_track=np.bincount(row[agrees & last], minlength=len(rows)) > 0,
        )

    def hamming_costs(self, state: L, rows: Ints, owner: Ints, added: Ints) -> Floats:
        """Return Hamming or 0-1 costs. `added` counts the wrong labels that each move makes certain."""
        if self.loss_name == "zero-one":
            spoilt = mistakes(state, rows, self.gold, self.offsets[state.sentence[rows]])
            added = np.minimum(added + spoilt[owner], 1)
        return added.astype(np.float64)


class WordOracle(ChunkOracle[Labelling]):
    """The oracle of word-at-a-time chunking. It breaks ties as the report's equation 2 does."""

    def favourites(self, state: Labelling, actions: LegalActions) -> Bools:
        gold = self.gold[self.offsets[state.sentence[actions.rows]] + state.position[actions.rows]]
        possible = begins(gold) | (gold == continuation(state.last_label(actions.rows)))
        return np.equal(actions.moves, np.where(possible, gold, OUT)[actions.owner])

    def move_costs(self, state: Labelling, actions: LegalActions, tally: Tally) -> Floats:
        owner, move = actions.owner, actions.moves
        token = tally.token[owner]
        gold, following = self.gold[token], self.gold[token + 1]
        if self.loss_name != "f1":
            stranded = continues(following) & (continuation(move) != following)
            return self.hamming_costs(state, actions.rows, owner, (move != gold).astype(np.int64) + stranded)
        later = self.before[tally.end[owner]] - self.before[token + 1]
        # A chunk on track stays so if it goes on, or stops, just when the true one does.
        kept = tally.on_track[owner] & (continues(move) == continues(gold))
        matched = tally.matched[owner] + kept + (begins(move) & (move == gold)) + later
        return self.f1_loss(matched, tally.gold[owner], tally.begun[owner] + begins(move) + later)


class PaperOracle(WordOracle):
    """The report's equations 2, 3 and 4, as printed.

    The policy is optimal under F1, but the costs are not exact, since equation 4 counts a chunk twice.
    """

    def choices(self, state: Labelling, actions: LegalActions) -> Bools:
        return self.favourites(state, actions)

    def move_costs(self, state: Labelling, actions: LegalActions, tally: Tally) -> Floats:
        if self.loss_name != "f1":
            return super().move_costs(state, actions, tally)
        # The equations value a state, so they are read after the move: t is the next word.
        after = state.after(actions)
        tally = self.tally(after, np.arange(len(after)))
        inside, later = continues(self.gold[tally.token]), self.before[tally.end] - self.before[tally.token]
        n_i = tally.matched + tally.on_track + later
        n_h = tally.begun + later + inside
        return self.f1_loss(n_i, tally.gold, n_h)


class ChunkAtATimeOracle(ChunkOracle[ChunkByChunk]):
    """The oracle of chunk-at-a-time chunking.

    It is exact if no true chunk is longer than the longest move, which holds for the training data.
    """

    def move_costs(self, state: ChunkByChunk, actions: LegalActions, tally: Tally) -> Floats:
        owner = actions.owner
        if actions.decision == LABEL:
            return self._chunk_costs(
                state, actions.rows, tally, owner, state.length[actions.rows][owner], actions.moves
            )
        # A length costs what its best label does.
        labels = LegalActions.of(
            LABEL, owner, (np.arange(state.space.classes) != OUT) | (actions.moves[:, None] == 1)
        )
        costs = self._chunk_costs(
            state, actions.rows, tally, owner[labels.owner], actions.moves[labels.owner], labels.moves
        )
        return np.minimum.reduceat(costs, labels.offsets[:-1])

    def _chunk_costs(
        self, state: ChunkByChunk, rows: Ints, tally: Tally, owner: Ints, length: Ints, kind: Ints
    ) -> Floats:
        """Return the cost for each state `owner` of giving its next `length` words the label `kind`."""
        token, first = tally.token[owner], np.maximum(2 * kind - 1, OUT)
        if self.loss_name != "f1":
            inner = self.gold[ranges(token + 1, length - 1)] != np.repeat(2 * kind, length - 1)
            wrong = run_sums(inner, offsets_of(length - 1)) + (self.gold[token] != first)
            return self.hamming_costs(state, rows, owner, wrong + continues(self.gold[token + length]))
        later = self.before[tally.end[owner]] - self.before[token + length]
        finished = tally.matched + (tally.on_track & ~continues(self.gold[tally.token]))
        matched = finished[owner] + ((self.gold[token] == first) & (self.extent[token] == length)) + later
        return self.f1_loss(matched, tally.gold[owner], tally.begun[owner] + (kind != OUT) + later)
