"""A score taken apart by sentence: what the bootstrap resamples, and what a reader is shown."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from searncli.runtime.arrays import Floats


class Mark(NamedTuple):
    """One thing that a side says of a sentence: a tag, a span, an arc, or a word of a translation."""

    start: int  # a position in the sentence, from 0
    end: int  # exclusive
    label: str
    head: int | None = None  # of an arc; a position, or ROOT


class Pair(NamedTuple):
    """A true mark and the predicted one that answers it. At most one is absent."""

    gold: Mark | None
    predicted: Mark | None
    ranks: tuple[int, int] = (0, 0)  # of each on its own side, where a parent comes before its children

    @property
    def place(self) -> Mark:
        mark = self.gold or self.predicted
        assert mark is not None
        return mark

    @property
    def labels(self) -> tuple[str | None, str | None]:
        gold, predicted = (None if mark is None else mark.label for mark in (self.gold, self.predicted))
        return gold, predicted

    @property
    def error(self) -> str | None:
        """What is wrong with the prediction, if anything."""
        if self.gold is None or self.predicted is None:
            return "missed" if self.gold else "spurious"
        differences = {
            "boundary": self.gold[:2] != self.predicted[:2],
            "head": self.gold.head != self.predicted.head,
            "label": self.gold.label != self.predicted.label,
        }
        return "+".join(name for name, differs in differences.items() if differs) or None


@dataclass(frozen=True)
class Contrast:
    """One sentence, with both sides' marks."""

    file: str
    lines: Sequence[int]  # [position]
    words: Sequence[str]  # [position]; a translation's are the predicted ones, and empty where it has a gap
    pairs: Sequence[Pair]
    source: str | None = None  # only a translation has one, which is empty if it is not known

    @property
    def errors(self) -> int:
        return sum(pair.gold != pair.predicted for pair in self.pairs)


@dataclass(frozen=True)
class Breakdown:
    metric: str  # the figure of the report that `score` gives; higher is better
    statistics: Floats  # [sentence, statistic]; they add up
    score: Callable[[Floats], Floats]  # [...] from [..., statistic]
    contrast: Callable[[int], Contrast]  # of a sentence

    @cached_property
    def contrasts(self) -> list[Contrast]:
        return list(map(self.contrast, range(len(self.statistics))))

    def worst(self, most: int) -> list[Contrast]:
        """The sentences with errors, from the one without which the score would be highest."""
        without = self.score(self.statistics.sum(axis=0) - self.statistics)
        errors = np.array([contrast.errors for contrast in self.contrasts])
        order = np.lexsort((-errors, -without))
        return [self.contrasts[sentence] for sentence in order[errors[order] > 0][:most]]


# From the closest likeness to the loosest.
_LIKENESSES: Sequence[Callable[[Mark], Hashable]] = (
    lambda mark: mark,
    lambda mark: (mark.start, mark.end),
    lambda mark: (mark.start, mark.label),
    lambda mark: (mark.end, mark.label),
)


def paired(gold: Sequence[Mark], predicted: Sequence[Mark]) -> list[Pair]:
    """Equal spans, then those over the same words, then those with one label and one end in common."""
    pairs, ours, theirs = [], list(range(len(gold))), list(range(len(predicted)))
    for likeness in _LIKENESSES:
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for rank in theirs:
            waiting[likeness(predicted[rank])].append(rank)
        unanswered = []
        for rank in ours:
            if like := waiting.get(likeness(gold[rank])):
                answer = like.popleft()
                pairs.append(Pair(gold[rank], predicted[answer], (rank, answer)))
            else:
                unanswered.append(rank)
        ours, theirs = unanswered, sorted(rank for ranks in waiting.values() for rank in ranks)
    pairs += [Pair(gold[rank], None, (rank, 0)) for rank in ours]
    pairs += [Pair(None, predicted[rank], (0, rank)) for rank in theirs]
    return sorted(pairs, key=lambda pair: (pair.place.start, -pair.place.end))
