"""The optimal tagging policy: whatever came before, produce the true label."""

import numpy as np

from searncli.data import Column, Corpus
from searncli.metrics.tags import wrong_tokens
from searncli.runtime.arrays import Bools, Floats, Ints, offsets_of, ranges, run_sums
from searncli.search.oracle import Oracle
from searncli.search.state import LegalActions
from searncli.tasks.tagging.state import Labelling


class TagOracle(Oracle[Labelling]):
    """The oracle of tagging, which is exact under Hamming loss and under 0-1 loss."""

    def __init__(self, truth: Corpus, role: str, labels: list[str], loss: str) -> None:
        self.truth, self.role, self.labels = truth.only(["form", role]), role, labels
        self.zero_one = loss == "zero-one"
        self.gold = truth.column(role).filled().encode({label: number for number, label in enumerate(labels)})

    def loss(self, state: Labelling) -> Floats:
        gold = self.truth.take(state.sentence)
        wrong = wrong_tokens(gold, gold.with_layers({self.role: Column(self.labels, state.label)}), self.role)
        return (np.minimum(wrong, 1) if self.zero_one else wrong).astype(np.float64)

    def costs(self, state: Labelling, actions: LegalActions) -> Floats:
        first = self.truth.offsets[state.sentence[actions.rows]]
        wrong: Bools = actions.moves != self.gold[first + state.position[actions.rows]][actions.owner]
        if self.zero_one:
            wrong |= (mistakes(state, actions.rows, self.gold, first) > 0)[actions.owner]
        return wrong.astype(np.float64)


def mistakes(state: Labelling, rows: Ints, gold: Ints, first: Ints) -> Ints:
    """Count each row's labels so far that differ from `gold`. Its sentence starts at the token `first`."""
    lengths = state.position[rows]
    return run_sums(state.decided(rows) != gold[ranges(first, lengths)], offsets_of(lengths))
