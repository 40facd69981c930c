"""One sentence's chain as arrays, and what Viterbi's algorithm can tell about it."""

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
    """An edge is a word, what comes before it (0 for the start, else a label + 1), and its label."""

    own: Floats  # [word, label]
    pairs: Floats  # [word, before, label]; one row where all words share it
    allowed: Bools  # [before, label]

    @classmethod
    def of(cls, scores: Floats, length: int, allowed: Bools) -> Trellis:
        """From the scores of a `Chain`'s parts."""
        own, pairs = np.split(scores, [length * allowed.shape[1]])
        return cls(own.reshape(length, -1), pairs.reshape(-1, *allowed.shape), allowed)

    def __len__(self) -> int:
        return len(self.own)

    def gains(self, word: Ints, before: Ints, label: Ints) -> Floats:
        """The scores of these edges."""
        return self.own[word, label] + self.pairs[word % len(self.pairs), before, label]

    def scored(self, labels: Ints) -> Solution:
        return float(self.gains(np.arange(len(self)), np.append(0, labels[:-1] + 1), labels).sum()), labels

    def best(self) -> Ints:
        """[word]; the best labelling. Empty if there is none."""
        return self._labels(self._forest.best(part_scores([self.own, self.pairs]))[1])

    def ranked(self) -> Iterator[Solution]:
        for score, parts in ranked(self._forest, part_scores([self.own, self.pairs])):
            yield score, self._labels(parts)

    def edges_within(self, margin: float) -> tuple[Ints, bool]:
        """[3, edge]; those on a labelling at most so far below the best. And whether that is all edges."""
        ahead = np.zeros_like(self.own)  # [word, label]; the best score of the words after it
        for word in range(len(self) - 1, 0, -1):
            ahead[word - 1] = (self._step(word)[1:] + ahead[word]).max(axis=1)
        floor = (self._step(0)[0] + ahead[0]).max() - margin
        behind = np.append(0, np.full(self.own.shape[1], -np.inf))  # [before]; that of the words before it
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
        """[before, label]; the scores of a word's edges."""
        return np.where(self.allowed, self.pairs[word % len(self.pairs)] + self.own[word], -np.inf)

    @cached_property
    def _forest(self) -> Chain:
        return Chain(len(self), self.allowed, len(self.pairs) == 1)

    def _labels(self, parts: Ints) -> Ints:
        labels: Ints = np.sort(parts[parts < self.own.size]) % self.own.shape[1]
        return labels
