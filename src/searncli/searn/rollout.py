"""What a move costs: the loss at the end, after the optimal policy or the current one finishes the job."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from searncli.runtime.arrays import Floats, Hashes
from searncli.runtime.random import derive, uniform
from searncli.search.classifier_policy import finish
from searncli.search.oracle import Oracle
from searncli.search.policy import Policy
from searncli.search.state import LegalActions, State

POLICY_SHARES = {"optimal": 0.0, "mixture": 0.5, "policy": 1.0}
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class RollOut:
    """Prices moves by the oracle's costs, or by running a policy to the end after each."""

    oracle: Oracle[Any]
    policy: Policy
    policy_share: float  # the probability that a state's moves are rolled out by the policy
    samples: int  # how many runs of the policy are averaged

    def costs(self, state: State, actions: LegalActions, seeds: Hashes) -> Floats:
        """Return the cost of each move, up to a constant for each state."""
        if not self.policy_share:
            return self.oracle.regrets(state, actions)
        by_policy = uniform(seeds, "roll-out") < self.policy_share
        costs = np.empty(len(actions.moves))
        if not by_policy.all():
            theirs, moves = actions.take(np.flatnonzero(~by_policy))
            costs[moves] = self.oracle.costs(state, theirs)
        states = np.flatnonzero(by_policy)
        if len(states):
            cells = np.cumsum(np.diff(state.cells)[actions.rows[states]] * np.diff(actions.offsets)[states])
            for batch in np.split(states, np.flatnonzero(np.diff(cells // _CELLS_AT_ONCE)) + 1):
                theirs, moves = actions.take(batch)
                losses = [
                    self._losses(state, theirs, derive(seeds[batch], "sample", n))
                    for n in range(self.samples)
                ]
                costs[moves] = np.mean(losses, axis=0)
        return costs

    def _losses(self, state: State, actions: LegalActions, seeds: Hashes) -> Floats:
        branches = state.after(actions)
        # All moves of a state get the same draws, so that luck cancels out of their regrets.
        finish(branches, self.policy, seeds[actions.owner])
        return self.oracle.loss(branches)
