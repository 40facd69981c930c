"""The oracle for partly labelled data, in which a word may have any of several labels."""

from typing import TypeVar

import numpy as np

from searncli.runtime.arrays import Bools, Floats, Ints, ranges, run_sums
from searncli.search.oracle import Oracle
from searncli.search.state import LegalActions
from searncli.tasks.tagging.state import Labelling

L = TypeVar("L", bound=Labelling)


class PartialLabelOracle(Oracle[L]):
    """An oracle whose loss is the number of words with a label that is not permitted."""

    def __init__(self, offsets: Ints, permitted: Bools) -> None:
        self.offsets = offsets
        self.permitted = permitted  # [token, label]

    def loss(self, state: L) -> Floats:
        tokens = ranges(self.offsets[state.sentence], np.diff(state.cells))
        return run_sums(~self.permitted[tokens, state.label], state.cells).astype(np.float64)

    def costs(self, state: L, actions: LegalActions) -> Floats:
        return np.where(self.permitted[self.tokens(state, actions), actions.moves], 0.0, 1.0)

    def tokens(self, state: L, actions: LegalActions) -> Ints:
        """Return, for each move, the token of the truth that its state labels next."""
        return (self.offsets[state.sentence[actions.rows]] + state.position[actions.rows])[actions.owner]
