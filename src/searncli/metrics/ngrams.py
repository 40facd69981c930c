"""The n-grams of reference translations, which BLEU, NIST and their oracles all count against."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from math import log2
from typing import TypeAlias

Ngram: TypeAlias = tuple[str, ...]

LONGEST = 5  # the longest n-gram that has an information weight


class References:
    """For each sentence, its tokenised references. A sentence may have none."""

    def __init__(self, sentences: Sequence[Sequence[Sequence[str]]]) -> None:
        self.sentences = sentences
        self.lengths = [[len(reference) for reference in references] for references in sentences]
        self._counts: dict[tuple[int, int], dict[Ngram, int]] = {}

    def __len__(self) -> int:
        return len(self.sentences)

    def counts(self, sentence: int, order: int) -> dict[Ngram, int]:
        """How often each n-gram may match: its highest count in one reference. Shorter ones come first."""
        if (sentence, order) not in self._counts:
            highest: Counter[Ngram] = Counter()
            for size in range(1, order + 1):
                for reference in self.sentences[sentence]:
                    highest |= Counter(_ngrams(reference, size))
            self._counts[sentence, order] = dict(highest)
        return self._counts[sentence, order]

    def matches(self, sentence: int, words: Sequence[str], order: int) -> list[list[Ngram]]:
        """[n - 1]; the n-grams of `words` that match, each no more often than its count allows."""
        unused = self.counts(sentence, order).copy()
        matched: list[list[Ngram]] = [[] for _ in range(order)]
        shifted = []
        for shift, found in enumerate(matched):
            shifted.append(words[shift:])
            for ngram in filter(unused.get, zip(*shifted, strict=False)):
                unused[ngram] -= 1
                found.append(ngram)
            if not found:  # every longer match would hold a match of this size
                break
        return matched

    @cached_property
    def information(self) -> Mapping[Ngram, float]:
        """The bits in each n-gram's last word, given the others, over all references (Doddington 2002)."""
        counts: Counter[Ngram] = Counter()
        for references in self.sentences:
            for reference in references:
                for size in range(1, LONGEST + 1):
                    counts.update(_ngrams(reference, size))
        words = sum(map(sum, self.lengths))
        # mteval tests the context for truth, and in Perl the word `0` is false. Published scores have that.
        return {
            ngram: log2((words if ngram[:-1] in ((), ("0",)) else counts[ngram[:-1]]) / count)
            for ngram, count in counts.items()
        }


def ngram_totals(length: int, order: int) -> list[int]:
    """[n - 1]; how many n-grams a sentence of this length has."""
    return [length - shift if length > shift else 0 for shift in range(order)]


def _ngrams(words: Sequence[str], size: int) -> Iterator[Ngram]:
    return zip(*(words[shift:] for shift in range(size)), strict=False)
