"""The optimal policy for F1 over plain labelled brackets, with costs in closed form.

A true phrase can be reached while its start is a boundary on the stack or lies ahead, and its end has not
been passed. True phrases do not cross, so all that can be reached can be reached together, with no false
one (Cross and Huang 2016). A move's cost is therefore the loss of the brackets so far plus those.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from searncli.data import Spans
from searncli.metrics.spans import span_counts
from searncli.runtime.arrays import Bools, Floats, Ints, owners, ranges, run_sums, select_runs
from searncli.runtime.random import seeds_of, uniform
from searncli.search.oracle import Oracle
from searncli.search.state import LegalActions
from searncli.tasks.constituency.chains import NO_LABEL, Phrases, collapse
from searncli.tasks.constituency.state import COMBINE, LABEL, SHIFT, SpanStack
from searncli.tasks.f1 import f1_loss


@dataclass(frozen=True)
class Prospects:
    """Counts of the true brackets that some states can still make. Each array has a value for each state."""

    gold: Ints
    reachable: Ints  # apart from those over the top span itself
    lost_by_shifting: Ints  # they end where the top span does, and begin before it
    lost_by_combining: Ints  # they begin where it does, and end after it


class BracketOracle(Oracle[SpanStack]):
    """The oracle of constituency parsing under F1.

    It is exact if every true chain is a move, which holds for the training data.
    """

    def __init__(self, offsets: Ints, brackets: Spans, chains: Sequence[str], smoothing: float) -> None:
        self.offsets, self.smoothing = offsets, smoothing
        self.chains, self.gold = collapse(brackets, chains)
        self.overlaps = self.chains.overlaps()
        self.runs = np.searchsorted(self.gold.start, offsets)  # [sentence + 1]; each one's true phrases
        # A last key above all others, so that a search for any span lands on an entry.
        self._keys = np.append(self._span_key(self.gold.start, self.gold.end), np.iinfo(np.int64).max)
        self._key_chains = np.append(self.gold.chain, NO_LABEL)

    def loss(self, state: SpanStack) -> Floats:
        runs, phrases = select_runs(self.runs, state.sentence)
        moved = (state.cells[:-1] - self.offsets[state.sentence])[owners(runs)]
        gold = self.gold
        truth = Phrases(gold.start[phrases] + moved, gold.end[phrases] + moved, gold.chain[phrases])
        _, made = state.phrases(np.arange(len(state)), state.cells)
        counts = span_counts(self.chains.brackets(truth), self.chains.brackets(made), state.cells)
        return f1_loss(*counts, self.smoothing)

    def costs(self, state: SpanStack, actions: LegalActions) -> Floats:
        rows, owner, moves = actions.rows, actions.owner, actions.moves
        prospects = self._prospects(state, rows)
        matched, predicted = (count[owner] for count in self._counts_so_far(state, rows))
        later = prospects.reachable[owner]
        if actions.decision == LABEL:
            matched += self.overlaps[self._top_chain(state, rows)[owner], moves]
            predicted += self.chains.sizes[moves]
        else:
            later -= np.where(
                moves == SHIFT, prospects.lost_by_shifting[owner], prospects.lost_by_combining[owner]
            )
        return f1_loss(matched + later, prospects.gold[owner], predicted + later, self.smoothing)

    def favourites(self, state: SpanStack, actions: LegalActions) -> Bools:
        """Mark the moves that win ties: the true chain, and shift or combine by a repeatable coin toss.

        The loss sees neither the order within a chain, nor the order in which children are combined. A tie
        teaches nothing, so a learned policy will combine children in any order, and must have met every order
        in training. `searn.ties: random` would do that too, but it would also shuffle the chains.
        """
        rows = actions.rows
        if actions.decision == LABEL:
            return np.equal(actions.moves, self._top_chain(state, rows)[actions.owner])
        coin = uniform(seeds_of(0, state.remaining(rows)), state.position[rows], state.depth[rows])
        return np.equal(actions.moves, np.where(coin < 0.5, SHIFT, COMBINE)[actions.owner])

    def _counts_so_far(self, state: SpanStack, rows: Ints) -> tuple[Ints, Ints]:
        """Return the numbers of matched and of predicted brackets that each row has made."""
        owner, made = state.phrases(rows, self.offsets[state.sentence[rows]])
        shared = self.overlaps[self._true_chain(made.start, made.end), made.chain]
        matched, predicted = (
            np.bincount(owner, counts, len(rows)).astype(np.int64)
            for counts in (shared, self.chains.sizes[made.chain])
        )
        return matched, predicted

    def _prospects(self, state: SpanStack, rows: Ints) -> Prospects:
        """Count the true brackets that each row can reach, and those that a shift or a combine would lose."""
        runs, phrases = select_runs(self.runs, state.sentence[rows])
        row = rows[owners(runs)]
        origin = self.offsets[state.sentence[row]]
        start, end = self.gold.start[phrases] - origin, self.gold.end[phrases] - origin
        position, top = state.position[row], state.first[np.maximum(state.top(row), 0)]

        boundary = np.zeros(state.cells[-1], np.bool_)  # [cell]; whether a span on the stack begins there
        depth, cells = state.depth[rows], state.cells[rows]
        boundary[np.repeat(cells, depth) + state.first[ranges(cells, depth)]] = True
        begun = boundary[state.cells[row] + start]
        ending = begun & (end == position) & (start < top)
        going_on = begun & (end > position)

        sizes = self.chains.sizes[self.gold.chain[phrases]]
        return Prospects(
            gold=run_sums(sizes, runs),
            reachable=run_sums(sizes * (ending | going_on | (start >= position)), runs),
            lost_by_shifting=run_sums(sizes * ending, runs),
            lost_by_combining=run_sums(sizes * (going_on & (start == top)), runs),
        )

    def _top_chain(self, state: SpanStack, rows: Ints) -> Ints:
        """Return the true chain of the span on top of each row's stack."""
        origin = self.offsets[state.sentence[rows]]
        return self._true_chain(origin + state.first[state.top(rows)], origin + state.position[rows])

    def _true_chain(self, start: Ints, end: Ints) -> Ints:
        """Return the true chain of each span of the truth's tokens, or NO_LABEL if it is no phrase."""
        keys = self._span_key(start, end)
        found = np.searchsorted(self._keys, keys)
        return np.where(self._keys[found] == keys, self._key_chains[found], NO_LABEL)

    def _span_key(self, start: Ints, end: Ints) -> Ints:
        """Return a number for each span that sorts spans in the order in which their brackets open."""
        return start * (int(self.offsets[-1]) + 1) - end
