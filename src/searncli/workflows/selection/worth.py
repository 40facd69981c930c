"""Rank a shortlist by what labelling each item would teach, for each word that must be read.

A word is worth the model's doubt about it. It is worth more if it is common in the pool, since the lesson is
then used again. It is worth less each time that it has been chosen already, since that lesson is learned.
That does not hold for spans: a doubt at "the" is about the phrase that follows, which is new each time.
"""

import heapq
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from searncli.data import Column
from searncli.runtime.arrays import Floats, Ints
from searncli.workflows.selection.shortlist import Candidate

_BUCKETS = 1 << 22  # words are counted by their hashes, since a pool's vocabulary has no bound
_COMMON = 7  # a word that the pool has so often has the full weight; one that it has once has a third
_DECAY = 0.25  # the share of a word's worth that is left after a wholly doubtful use of it is chosen


class WordCounts:
    """How often the pool has each word, in any case, up to the count at which a word is common."""

    def __init__(self) -> None:
        self._counts = np.zeros(_BUCKETS, np.uint8)

    def add(self, forms: Column) -> None:
        counts = forms.counts()
        buckets, places = np.unique(_buckets(counts), return_inverse=True)
        totals = self._counts[buckets] + np.bincount(places, list(counts.values()))
        self._counts[buckets] = np.minimum(totals, _COMMON)

    def weights(self, words: Iterable[str]) -> Floats:
        """Return [word]: a weight of at most 1, which grows as the logarithm of its count."""
        weights: Floats = np.log1p(self._counts[_buckets(words)].astype(np.float64)) / np.log1p(_COMMON)
        return weights


def ranked(
    candidates: Sequence[Candidate], counts: WordCounts, count: int, has_spans: bool
) -> list[tuple[Candidate, float]]:
    """Choose up to `count` candidates, each the worthiest given those before it. Return their worths too.

    A worth can only fall as others are chosen, so it is computed anew only at the top of the heap.
    """
    numbers: dict[str, int] = {}
    decay = 1.0 if has_spans else _DECAY
    lessons = [_lessons(each, numbers, decay) for each in candidates]
    weights = counts.weights(numbers)  # [word]; they decay as the word is chosen

    def entry(index: int) -> tuple[float, int]:
        words, shares, _ = lessons[index]
        return -float(shares @ weights[words]), index

    heap, chosen = sorted(map(entry, range(len(candidates)))), list[tuple[Candidate, float]]()
    while heap and len(chosen) < count:
        loss, index = current = entry(heapq.heappop(heap)[1])
        if heap and current > heap[0]:
            heapq.heappush(heap, current)
            continue
        chosen.append((candidates[index], -loss))
        words, _, doubts = lessons[index]
        weights[words] *= decay**doubts
    return chosen


def _lessons(candidate: Candidate, numbers: dict[str, int], decay: float) -> tuple[Ints, Floats, Floats]:
    """Return a candidate's distinct words by number, each one's share of its worth, and its total doubt."""
    shares: defaultdict[int, float] = defaultdict(float)
    doubts: defaultdict[int, float] = defaultdict(float)
    for word, doubt in zip(candidate.words, candidate.doubts.tolist(), strict=True):
        number = numbers.setdefault(word.lower(), len(numbers))
        shares[number] += doubt * decay ** doubts[number] / len(candidate.words)
        doubts[number] += doubt
    return np.array(list(shares)), np.array(list(shares.values())), np.array(list(doubts.values()))


def _buckets(words: Iterable[str]) -> Ints:
    hashes = (zlib.crc32(word.lower().encode(errors="replace")) for word in words)
    return np.fromiter(hashes, np.int64) % _BUCKETS
