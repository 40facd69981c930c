"""Beam search, for any task."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic

import numpy as np

from searncli.data.shards import shards_of
from searncli.runtime.arrays import Bools, Floats, Ints, offsets_of
from searncli.runtime.random import derive
from searncli.runtime.ranking import best_of_groups
from searncli.search.lattice import START, Lattice, Path
from searncli.search.oracle import S
from searncli.search.policy import all_legal_actions
from searncli.search.row_copier import RowCopier
from searncli.search.state import DONE, LegalActions, State

MoveScorer = Callable[[State, LegalActions], Floats]  # [move]; scores that add up along a path

_WAIT = -2  # in place of a decision: a hypothesis that is ahead of the others stays as it is
_CELLS_AT_ONCE = 100_000  # This bounds a search's words times the beam's width.
# A sentence's beam with more bytes of cells than this takes longer to copy than to score.
_LONG_BEAM = 1 << 19


@dataclass(frozen=True)
class _Hypotheses(Generic[S]):
    """The contents of the beams of several sentences."""

    state: S
    total: Floats  # [row]; the sum of its moves' scores
    progress: Ints  # [row]
    node: Ints  # [row]; in the lattice, if one is kept


@dataclass(frozen=True)
class NBest(Generic[S]):
    """The best outputs as finished rows, ordered by sentence and then from the best down."""

    state: S
    total: Floats  # [row]
    dense_values: Floats  # [row, dense feature]; summed over its moves
    paths: Sequence[Path]  # [row]


def beam_search(start: S, score: MoveScorer, width: int, reach: int) -> S:
    """Return the best finished row for each row of `start`. `State.key` explains `reach`."""
    best = [
        beam.state.take(rows[best_of_groups(beam.total[rows], beam.state.sentence[rows], 1)])
        for shard in _shards(start, width)
        for beam, rows in _Beam(score, width, reach, None).finish(start.take(shard))
    ]
    result = start.take(np.zeros(0, np.int64)).joined(best)
    return result.take(np.argsort(result.sentence))


def n_best(start: S, score: MoveScorer, width: int, reach: int, count: int, dense_width: int = 0) -> NBest[S]:
    """Return the `count` best paths that the beam met for each sentence.

    If the moves have `dense_width` dense features, those are summed along each path, for MERT.
    """
    found: list[tuple[int, float, Path]] = []
    for shard in _shards(start, width):
        lattice = Lattice()
        for beam, rows in _Beam(score, width, reach, lattice).finish(start.take(shard)):
            for own in np.split(rows, np.flatnonzero(np.diff(beam.state.sentence[rows])) + 1):
                sentence = int(beam.state.sentence[own[0]])
                found += ((sentence, *each) for each in lattice.paths(beam.node[own].tolist(), count))
    found.sort(key=lambda each: each[0])
    state = start.take(np.array([sentence for sentence, _, _ in found], np.int64))
    paths = [path for _, _, path in found]
    sums = _replay(state, paths, dense_width)
    return NBest(state, np.array([total for _, total, _ in found]), sums, paths)


def _shards(start: State, width: int) -> list[Ints]:
    """Group the sentences that are searched together. A long one is searched alone, by a `RowCopier`."""
    long = _is_long(start, width)
    short = shards_of(np.flatnonzero(~long), np.diff(start.cells) + 1, max(_CELLS_AT_ONCE // width, 1))
    return [*short, *np.flatnonzero(long)[:, None]]


def _is_long(start: State, width: int) -> Bools:
    """Tell for each sentence whether its beam is worth a `RowCopier`, and can have one."""
    if start.writable_cells(np.zeros(0, np.int64)) is None:
        return np.zeros(len(start), bool)
    cell_bytes: int = sum(array[:1].nbytes for array in start.arrays("cell").values())
    long: Bools = np.diff(start.cells) * cell_bytes * width > _LONG_BEAM
    return long


def _replay(state: State, paths: Sequence[Path], dense_width: int) -> Floats:
    """Make each row's moves, and return the sums of their dense features."""
    sums, lengths = np.zeros((len(paths), dense_width)), np.array(list(map(len, paths)), np.int64)
    steps, firsts = np.concatenate([np.zeros((0, 2), np.int64), *paths]), offsets_of(lengths)
    for step in range(lengths.max(initial=0)):
        rows = np.flatnonzero(lengths > step)
        decisions, moves = steps[firsts[rows] + step].T
        for decision in np.unique(decisions).tolist():
            facing = decisions == decision
            made = LegalActions(decision, rows[facing], np.arange(facing.sum() + 1), moves[facing])
            if dense_width:
                sums[made.rows] += np.asarray(state.context(made).dense_values)
            state.step(decision, made.rows, made.moves)
    return sums


@dataclass(frozen=True)
class _Beam:
    """One beam search over several sentences at once. Each has a stack for each amount of progress."""

    score: MoveScorer
    width: int
    reach: int
    lattice: Lattice | None

    def finish(self, start: S) -> Iterator[tuple[_Hypotheses[S], Ints]]:
        """Run the search. Whenever some sentences are finished, yield the beam and their rows in it."""
        # `alive` is the rows that pruning kept; the others are dropped with the next copy.
        alive = np.arange(len(start))
        take = RowCopier(start).take if _is_long(start, self.width).any() else type(start).take
        beam = _Hypotheses(start, np.zeros(len(alive)), np.zeros_like(alive), np.full_like(alive, START))
        while len(alive):
            sentence = np.searchsorted(start.sentence, beam.state.sentence[alive])
            unfinished = beam.state.next_decision(alive) != DONE
            over = np.bincount(sentence[unfinished], minlength=len(start))[sentence] == 0
            if over.any():
                yield beam, alive[over]
            alive = alive[~over]
            if len(alive):
                beam, alive = self._advance(beam, alive, unfinished[~over], take)

    def _advance(
        self, beam: _Hypotheses[S], rows: Ints, unfinished: Bools, take: Callable[[S, Ints], S]
    ) -> tuple[_Hypotheses[S], Ints]:
        """Extend each sentence's least advanced hypotheses, and keep the best `width` at each progress."""
        state = beam.state
        sentence = state.sentence - state.sentence.min()
        least = np.full(sentence.max() + 1, np.iinfo(np.int64).max)
        np.minimum.at(least, sentence[rows[unfinished]], beam.progress[rows[unfinished]])
        behind = unfinished & (beam.progress[rows] == least[sentence[rows]])

        waiting = rows[~behind]
        stay = np.full(len(waiting), _WAIT)
        entries = [(waiting, stay, stay, beam.total[waiting], beam.progress[waiting])]
        for actions in all_legal_actions(state, rows[behind]):
            parent = actions.rows[actions.owner]
            total = beam.total[parent] + self.score(state, actions)
            progress = beam.progress[parent] + state.progress(actions)
            entries.append((parent, np.full(len(parent), actions.decision), actions.moves, total, progress))
        parent, decision, move, total, progress = map(np.concatenate, zip(*entries, strict=True))

        ahead = np.maximum(progress - least[sentence[parent]], 0)
        stack = sentence[parent] * (ahead.max() + 1) + ahead
        # Twice the width is stepped, so that the beam is still full after merging.
        kept = best_of_groups(total, stack, 2 * self.width)
        beam = _Hypotheses(take(state, parent[kept]), total[kept], progress[kept], beam.node[parent[kept]])
        decision, move = decision[kept], move[kept]
        for kind in np.unique(decision[decision != _WAIT]).tolist():
            moved = np.flatnonzero(decision == kind)
            beam.state.step(kind, moved, move[moved])
            if self.lattice is not None:
                beam.node[moved] = self.lattice.extend(beam.node[moved], kind, move[moved], beam.total[moved])
        return beam, self._prune(beam, stack[kept])

    def _prune(self, beam: _Hypotheses[S], stack: Ints) -> Ints:
        """Return the best distinct rows of each stack. A stack's rows must come from the best down."""
        distinct, key = np.arange(len(stack)), beam.state.key(self.reach)
        if key is not None:
            _, first, twin = np.unique(derive(key, stack), return_index=True, return_inverse=True)
            beaten, distinct = first[twin] != distinct, np.sort(first)
            if self.lattice is not None:
                self.lattice.merge(beam.node[beaten], beam.node[first[twin][beaten]])
        return distinct[best_of_groups(beam.total[distinct], stack[distinct], self.width)]
