"""Policies, and greedy search: run a policy to the end."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from searncli.learners.linear._scores import add_dense
from searncli.runtime.arrays import Floats, Hashes, Ints
from searncli.runtime.random import derive, uniform
from searncli.runtime.ranking import best_of_runs
from searncli.search.oracle import Oracle
from searncli.search.state import DONE, LegalActions, State


class Policy(Protocol):
    """A rule for choosing moves. In each state it makes the first of the moves with the highest score."""

    def scores(self, state: State, actions: LegalActions, seeds: Hashes) -> Floats:
        """Return a score for each move. Any random draw for a state must come from its seed."""


@dataclass(frozen=True)
class OptimalPolicy:
    """The policy that makes a move with no regret, by asking an oracle."""

    oracle: Oracle[Any]
    random_ties: bool = False

    def scores(self, state: State, actions: LegalActions, seeds: Hashes) -> Floats:
        ties = (
            uniform(seeds[actions.owner], "tie", actions.moves)
            if self.random_ties
            else self.oracle.favourites(state, actions)
        )
        return np.where(self.oracle.choices(state, actions), ties, -1.0)


@dataclass(frozen=True)
class DenseWeightsPolicy:
    """The policy that scores each candidate by fixed weights on its dense features."""

    weights: Sequence[float]

    def scores(self, state: State, actions: LegalActions, seeds: Hashes) -> Floats:
        dense_values = state.context(actions).dense_values
        totals = np.zeros((len(actions.moves), 1), np.float32)
        assert dense_values is not None
        add_dense(totals, dense_values, np.array(self.weights, np.float32).reshape(-1, 1))
        return totals.ravel().astype(np.float64)


@dataclass(frozen=True)
class RandomMember:
    """The policy that draws one of several policies for each move."""

    members: Sequence[Policy]
    thresholds: Floats  # the running sums of their shares, without the last

    def scores(self, state: State, actions: LegalActions, seeds: Hashes) -> Floats:
        drawn = drawn_members(self.thresholds, seeds)
        scores = np.empty(len(actions.moves))
        for member in np.unique(drawn).tolist():
            states = np.flatnonzero(drawn == member)
            theirs, moves = actions.take(states)
            scores[moves] = self.members[member].scores(state, theirs, seeds[states])
        return scores


def drawn_members(thresholds: Floats, seeds: Hashes) -> Ints:
    """Return the member of a `RandomMember` that moves in each state with these seeds."""
    return np.searchsorted(thresholds, uniform(seeds, "member"), side="right")


Visitor = Callable[[State, LegalActions, Floats, Hashes], None]


def all_legal_actions(state: State, rows: Ints) -> Iterator[LegalActions]:
    """Yield the legal actions of the unfinished ones among these rows, for one decision after another."""
    decisions = state.next_decision(rows)
    for decision in range(decisions.max(initial=DONE) + 1):
        facing = rows[decisions == decision]
        if len(facing):
            yield state.legal(decision, facing)


def run(state: State, policy: Policy, seeds: Hashes, visit: Visitor | None = None) -> int:
    """Finish every row in place, and return the most moves that any took.

    Rows with equal seeds get equal draws at each step. `visit` sees each state with its legal
    actions, the policy's scores and its seeds, before the move is made.
    """
    rows, steps = np.arange(len(state)), np.zeros(len(state), np.int64)
    decisions = state.next_decision(rows)
    while len(rows := rows[decisions[rows] != DONE]):
        # A row may make several decisions in one round, which makes for fewer and larger batches.
        for decision in range(decisions[rows].max() + 1):
            if len(facing := rows[decisions[rows] == decision]):
                actions = state.legal(decision, facing)
                draws = derive(seeds[facing], steps[facing])
                scores = policy.scores(state, actions, draws)
                if visit is not None:
                    visit(state, actions, scores, draws)
                state.step(decision, facing, actions.moves[best_of_runs(scores, actions.offsets)])
                decisions[facing] = state.next_decision(facing)
                steps[facing] += 1
    return int(steps.max(initial=0))
