"""One sentence's linear chain as arrays, with its best paths and its max-marginals."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from searncli.runtime.arrays import Bools, Floats, Ints
from searncli.structured.ilp.program import Solution
from searncli.structured.k_best import ranked
from searncli.structured.recursions import Chain
from searncli.structured.structure import part_scores


@dataclass(frozen=True)
class Trellis:
    """The scores of a chain.

    An edge is a triple of a word, what comes `before` it (0 for the start, else a label plus 1), and its
    label. A labelling is a path with one edge for each word.
    """

    own: Floats  # [word, label]; the score of a word's own label
    pairs: Floats  # [word, before, label]; the transitions' scores, with a single row if all words share them
    allowed: Bools  # [before, label]

    @classmethod
    def of(cls, scores: Floats, length: int, allowed: Bools) -> Trellis:
        """Return the trellis with these scores for the parts of a `Chain`."""
        own, pairs = np.split(scores, [length * allowed.shape[1]])
        return cls(own.reshape(length, -1), pairs.reshape(-1, *allowed.shape), allowed)

    def __len__(self) -> int:
        return len(self.own)

    def gains(self, word: Ints, before: Ints, label: Ints) -> Floats:
        """Return the scores of these edges, each a transition plus the word's own label."""
        return self.own[word, label] + self.pairs[word % len(self.pairs), before, label]

    def scored(self, labels: Ints) -> Solution:
        """Return a labelling's score, and the labelling."""
        return float(self.gains(np.arange(len(self)), np.append(0, labels[:-1] + 1), labels).sum()), labels

    def best(self) -> Ints:
        """Return [word]: the best labelling, or an empty array if there is none."""
        return self._labels(self._forest.best(part_scores([self.own, self.pairs]))[1])

    def ranked(self) -> Iterator[Solution]:
        """Yield all labellings, from the best down."""
        for score, parts in ranked(self._forest, part_scores([self.own, self.pairs])):
            yield score, self._labels(parts)

    def edges_within(self, margin: float) -> tuple[Ints, bool]:
        """Return the edges [3, edge] that lie on a path within `margin` of the best, by max-marginals.

        Also return whether those are all the edges that lie on any path.
        """
        ahead = np.zeros_like(self.own)  # [word, label]; the best score of the words after it
        for word in range(len(self) - 1, 0, -1):
            ahead[word - 1] = (self._step(word)[1:] + ahead[word]).max(axis=1)
        floor = (self._step(0)[0] + ahead[0]).max() - margin
        # [before]; the best score of the words before the current one
        behind = np.append(0, np.full(self.own.shape[1], -np.inf))
        edges, complete = [], True
        for word in range(len(self)):
            arriving = behind[:, None] + self._step(word)
            through = arriving + ahead[word]
            before, label = np.nonzero((through > -np.inf) & (through >= floor))
            edges.append(np.stack([np.full_like(label, word), before, label]))
            complete &= len(label) == int(np.count_nonzero(through > -np.inf))
            behind = np.append(-np.inf, arriving.max(axis=0))
        return np.concatenate(edges, axis=1), complete

    def _step(self, word: int) -> Floats:
        """Return [before, label]: the scores of a word's edges, which are -inf where forbidden."""
        return np.where(self.allowed, self.pairs[word % len(self.pairs)] + self.own[word], -np.inf)

    @cached_property
    def _forest(self) -> Chain:
        return Chain(len(self), self.allowed, len(self.pairs) == 1)

    def _labels(self, parts: Ints) -> Ints:
        labels: Ints = np.sort(parts[parts < self.own.size]) % self.own.shape[1]
        return labels
