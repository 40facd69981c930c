"""Oracles: the only objects that know the truth."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

import numpy as np

from searncli.runtime.arrays import Bools, Floats, above_least
from searncli.search.state import LegalActions, State

S = TypeVar("S", bound=State)

TOLERANCE = 1e-9  # losses that differ by less are equal but for rounding


def regrets_of(costs: Floats, actions: LegalActions) -> Floats:
    """[move]; its cost less that of its state's cheapest move, exactly 0 for all the cheapest."""
    regrets = above_least(costs, actions.offsets)
    return np.where(regrets > TOLERANCE, regrets, 0.0)


class Oracle(ABC, Generic[S]):
    @abstractmethod
    def loss(self, state: S) -> Floats:
        """[row]; the loss of a batch of finished rows, by way of the scorer rather than of `costs`."""

    @abstractmethod
    def costs(self, state: S, actions: LegalActions) -> Floats:
        """[move]; the least loss that can be reached after it, up to a constant for each state."""

    def choices(self, state: S, actions: LegalActions) -> Bools:
        """[move]; whether the optimal policy may make it."""
        return np.equal(regrets_of(self.costs(state, actions), actions), 0)

    def favourites(self, state: S, actions: LegalActions) -> Bools:
        """[move]; without random ties, the policy prefers these among its choices, and then the first."""
        return np.zeros(len(actions.moves), bool)

    def statistics(self, state: S) -> Floats:
        """[row, statistic]; what finished rows add to a corpus's score."""
        return self.loss(state)[:, None]

    def score(self, totals: Floats) -> Floats:
        """A corpus's score from its summed statistics, on the last axis. Higher is better."""
        return -totals[..., 0]
