"""Oracles say what each move costs. They alone know the truth, so no feature can see it."""

from abc import ABC, abstractmethod
from typing import Generic, Self, TypeVar

import numpy as np

from searncli.runtime.arrays import Bools, Floats, above_least
from searncli.search.state import LegalActions, State

S = TypeVar("S", bound=State)

TOLERANCE = 1e-9  # losses that differ by less are equal but for rounding


def regrets_of(costs: Floats, actions: LegalActions) -> Floats:
    """Return each move's cost less that of its state's cheapest move. All the cheapest get exactly 0."""
    regrets = above_least(costs, actions.offsets)
    return np.where(regrets > TOLERANCE, regrets, 0.0)


class Oracle(ABC, Generic[S]):
    """A dynamic oracle: it is right in any state, even after mistakes. It defines the optimal policy."""

    @abstractmethod
    def loss(self, state: S) -> Floats:
        """Return the loss of each row, all of which are finished. Roll-outs end with this."""

    @abstractmethod
    def costs(self, state: S, actions: LegalActions) -> Floats:
        """Return the least loss that can be reached after each move, up to a constant for each state."""

    def regrets(self, state: S, actions: LegalActions) -> Floats:
        """Return each move's cost less that of its state's cheapest move."""
        return actions.once(id(self), lambda: regrets_of(self.costs(state, actions), actions))

    def choices(self, state: S, actions: LegalActions) -> Bools:
        """Tell, for each move, whether the optimal policy may make it."""
        return np.equal(self.regrets(state, actions), 0)

    def teacher(self) -> Self:
        """Return the oracle whose costs a classifier learns from, which is this one as a rule.

        Where a later move can undo an earlier one at no loss, the teacher also charges for that detour.
        """
        return self

    def favourites(self, state: S, actions: LegalActions) -> Bools:
        """Tell, for each move, whether the policy prefers it in a tie. Any further tie goes to the first."""
        return np.zeros(len(actions.moves), bool)

    def statistics(self, state: S) -> Floats:
        """Return what each finished row adds to a corpus's score, as [row, statistic]. MERT sums these."""
        return self.loss(state)[:, None]

    def score(self, totals: Floats) -> Floats:
        """Return a corpus's score from its summed statistics, on the last axis. Higher is better."""
        return -totals[..., 0]
