"""A unary chain is the labels of all the phrases over one span, written from the top down: `S VP`.

The parser gives a span its whole chain in one move.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from searncli.data import Column, Spans
from searncli.runtime.arrays import Ints, offsets_of, owners, select_runs

NO_LABEL = 0  # the number of the empty chain


@dataclass(frozen=True)
class Phrases:
    """Distinct spans with their chains."""

    start: Ints  # [phrase]
    end: Ints  # [phrase]; after its last word
    chain: Ints  # [phrase]; an index into a list of chains


class Chains:
    """A numbered list of unary chains, in which number 0 is the empty chain."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = ["", *names]
        members = [name.split(" ") if name else [] for name in self.names]
        self.sizes = np.array(list(map(len, members)), np.int64)  # [chain]; its brackets
        self._offsets = offsets_of(self.sizes)
        self._labels = Column.of([label for each in members for label in each])

    def __len__(self) -> int:
        return len(self.names)

    def overlaps(self) -> Ints:
        """Return how many brackets each two chains share, as [chain, chain].

        A repeated label counts as often as both chains have it.
        """
        counts = np.zeros((len(self), len(self._labels.values)), np.int64)
        np.add.at(counts, (owners(self._offsets), self._labels.ids), 1)
        return np.stack([np.minimum(row, counts).sum(axis=1) for row in counts])

    def brackets(self, phrases: Phrases) -> Spans:
        """Expand each phrase into a bracket for every label of its chain."""
        order = np.lexsort((-phrases.end, phrases.start))
        offsets, members = select_runs(self._offsets, phrases.chain[order])
        phrase = order[owners(offsets)]
        labels = self._labels.take(members)
        return Spans(labels.values, phrases.start[phrase], phrases.end[phrase], labels.ids)


def collapse(brackets: Spans, trained_chains: Sequence[str] = ()) -> tuple[Chains, Phrases]:
    """Merge the brackets over each span into one phrase, and return the chains and the phrases.

    The `trained_chains` are numbered first, then any others in alphabetical order.
    """
    tops = np.flatnonzero(np.diff(brackets.start, prepend=-1) | np.diff(brackets.end, prepend=-1))
    labels = brackets.names()
    found = Column.of([" ".join(labels[top:end]) for top, end in pairwise([*tops.tolist(), len(labels)])])
    chains = Chains(list(dict.fromkeys([*trained_chains, *sorted(found.values)])))
    numbers = {name: number for number, name in enumerate(chains.names)}
    return chains, Phrases(brackets.start[tops], brackets.end[tops], found.encode(numbers))
