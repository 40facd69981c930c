"""The n-grams of reference translations, which BLEU, NIST and their oracles all count against."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from math import log2
from typing import TypeAlias

Ngram: TypeAlias = tuple[str, ...]

LONGEST = 5  # the longest n-gram that has an information weight


class References:
    """The tokenised reference translations of each sentence of a corpus. A sentence may have none."""

    def __init__(self, sentences: Sequence[Sequence[Sequence[str]]]) -> None:
        self.sentences = sentences  # [sentence][reference][word]
        self.lengths = [[len(reference) for reference in references] for references in sentences]
        self._counts: dict[tuple[int, int], dict[Ngram, int]] = {}

    def __len__(self) -> int:
        return len(self.sentences)

    def counts(self, sentence: int, order: int) -> dict[Ngram, int]:
        """Return how often each n-gram of up to `order` words may match in a translation of this sentence.

        That limit is its highest count in any one reference. Shorter n-grams come first.
        """
        if (sentence, order) not in self._counts:
            highest: Counter[Ngram] = Counter()
            for size in range(1, order + 1):
                for reference in self.sentences[sentence]:
                    highest |= Counter(_ngrams(reference, size))
            self._counts[sentence, order] = dict(highest)
        return self._counts[sentence, order]

    def matches(self, sentence: int, words: Sequence[str], order: int) -> list[list[Ngram]]:
        """Return the n-grams of `words` that match a reference, as a list for each n from 1 to `order`.

        Matches are clipped: an n-gram is listed no more often than `counts` allows.
        """
        unused = self.counts(sentence, order).copy()
        matched: list[list[Ngram]] = [[] for _ in range(order)]
        shifted = []  # words[0:], words[1:] and so on, which zip into the n-grams
        for shift, found in enumerate(matched):
            shifted.append(words[shift:])
            for ngram in filter(unused.get, zip(*shifted, strict=False)):
                unused[ngram] -= 1
                found.append(ngram)
            if not found:  # a longer match would contain a match of this size
                break
        return matched

    @cached_property
    def information(self) -> Mapping[Ngram, float]:
        """NIST's information weight of each n-gram, estimated from all references (Doddington 2002).

        The weight of `a b c` is log2(count(a b) / count(a b c)): the bits in its last word, given the others.
        """
        counts: Counter[Ngram] = Counter()
        for references in self.sentences:
            for reference in references:
                for size in range(1, LONGEST + 1):
                    counts.update(_ngrams(reference, size))
        words = sum(map(sum, self.lengths))
        # mteval treats the context `0` as empty, because that string is false in Perl. Published scores
        # include this quirk, so it is kept.
        return {
            ngram: log2((words if ngram[:-1] in ((), ("0",)) else counts[ngram[:-1]]) / count)
            for ngram, count in counts.items()
        }


def ngram_totals(length: int, order: int) -> list[int]:
    """Return how many n-grams a sentence of this length has, for each n from 1 to `order`."""
    return [length - shift if length > shift else 0 for shift in range(order)]


def _ngrams(words: Sequence[str], size: int) -> Iterator[Ngram]:
    return zip(*(words[shift:] for shift in range(size)), strict=False)
