"""The splitter that is learned from documents with spans, so that every span can be made of whole tokens.

Such documents have no tokens to imitate. A token is therefore as small as is useful: a run of letters and
digits, one mark, or one character of a script with no spaces. `Lisbon-based` is then three tokens. Where
spans also start or end inside such runs, as they do before Korean particles, the splitter learns those cuts.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from searncli.data.blanks import SingleSpaced, code_points
from searncli.data.corpus import Corpus
from searncli.data.documents import Document
from searncli.data.split_text import column_of_slices, laid_end_to_end
from searncli.runtime.arrays import Bools, Ints, offsets_of, select_runs
from searncli.text.characters import DIGIT, LETTER, kinds_of
from searncli.text.runs import ends_run
from searncli.text.sentence_ends import sentence_ends
from searncli.text.splitter import gaps_after, starts_of

_REPEATED = code_points(".-_*=")  # marks whose runs are one token, as `...` and `--` are
_LONGEST_AFFIX = 12
_FEWEST_STEMS = 2  # that an affix must have been cut from
_LEAST_SHARE = 0.03  # of the distinct words with an affix must have been cut there, for all to be
_LEAST_OWN_SHARE = 0.1  # of one word's uses
_WRAPPED_SHARE = 0.002  # of spans must cross a line break, so that a slip among thousands changes nothing
_SHORT_TITLE = re.compile(r"[^\W\d]{1,3}\.")  # as `Mr.` and `St.` are, if it has a capital
_INNER_STOP = re.compile(r"(?<!\S)\S+[.!?](?=\s)")


@dataclass(frozen=True)
class SpanSplitter:
    """A `Splitter` that cuts text wherever the training data's spans suggest that a span may start or end."""

    wrapped: bool = False  # whether spans cross line breaks, which then end no sentence
    abbreviations: Sequence[str] = ()  # words that end in a stop, and had more of their span after them
    prefixes: Sequence[str] = ()  # cut from the start of any word
    suffixes: Sequence[str] = ()  # cut from the end of any word
    cuts: Mapping[str, Sequence[int]] = field(default_factory=dict)  # where particular words are cut

    def __post_init__(self) -> None:
        for word, places in self.cuts.items():
            if not all(first < second for first, second in pairwise([0, *places, len(word)])):
                raise ValueError("a word's cuts are out of order, or outside it")

    @classmethod
    def learn(cls, documents: Sequence[Document]) -> SpanSplitter:
        """Learn from the spans of those documents that do not come with their tokens."""
        documents = [each for each in documents if each.sentences is None]
        covered = [
            each.text[span.start : span.end]
            for each in documents
            for span in each.spans or ()
            if not span.parts
        ]
        crossing = sum("\n" in text or "\r" in text for text in covered)
        abbreviations = sorted({word for text in covered for word in _INNER_STOP.findall(text)})
        uses, cuts = _cuts_in_words(documents)
        return cls(
            crossing > _WRAPPED_SHARE * len(covered),
            abbreviations,
            [
                prefix[::-1]
                for prefix in _common_endings(
                    ((word[::-1], len(word) - place) for word, place, opens in cuts if opens),
                    (word[::-1] for word in uses),
                )
            ],
            _common_endings(((word, place) for word, place, opens in cuts if not opens), uses),
            _own_cuts(uses, cuts),
        )

    def split(self, text: str) -> tuple[Ints, Bools]:
        """See `Splitter.split`."""
        ends = _word_ends(text)
        if self.cuts or self.prefixes or self.suffixes:
            starts = starts_of(ends, gaps_after(text, ends))
            words = column_of_slices(text, starts, ends)
            find = self._cuts_in if self.prefixes or self.suffixes else self.cuts.get
            places = [each or () for each in map(find, words.values)]
            offsets, cuts = select_runs(offsets_of(np.array(list(map(len, places)), np.int64)), words.ids)
            inner = (
                np.repeat(starts, np.diff(offsets)) + np.fromiter(chain.from_iterable(places), np.int64)[cuts]
            )
            ends = np.insert(ends, ends.searchsorted(inner), inner)
        is_last = np.zeros(len(text), np.bool_)
        is_last[sentence_ends(text, self._is_abbreviation)] = True
        return ends, is_last[ends]

    def expand(self, tokens: Corpus) -> None:
        """It makes no multiword tokens."""
        return

    def _cuts_in(self, word: str) -> Sequence[int]:
        if word in self.cuts:
            return self.cuts[word]
        prefixes, suffixes = self._affixes
        sizes = range(min(len(word) - 1, _LONGEST_AFFIX), 0, -1)
        first = [size for size in sizes if word[:size] in prefixes][:1] if prefixes else []
        last = [len(word) - size for size in sizes if word[-size:] in suffixes][:1] if suffixes else []
        return sorted({*first, *last})

    def _is_abbreviation(self, word: str) -> bool:
        """A sentence that is left too long loses little, and one that ends inside a name loses the name."""
        return word in self._abbreviations or (word.istitle() and _SHORT_TITLE.fullmatch(word) is not None)

    @cached_property
    def _affixes(self) -> tuple[frozenset[str], frozenset[str]]:
        return frozenset(self.prefixes), frozenset(self.suffixes)

    @cached_property
    def _abbreviations(self) -> frozenset[str]:
        return frozenset(self.abbreviations)


def _word_ends(text: str) -> Ints:
    """Return the offsets at which tokens end, before any learned cuts."""
    kinds, codes = kinds_of(text), code_points(text)
    ending = ends_run(np.where(kinds == DIGIT, np.int8(LETTER), kinds))
    repeats = np.flatnonzero(ending & (codes[:-1] == codes[1:]))
    ending[repeats[np.isin(codes[repeats], _REPEATED)]] = False
    return np.flatnonzero(ending) + 1


def _cuts_in_words(documents: Sequence[Document]) -> tuple[Mapping[str, int], Counter[tuple[str, int, bool]]]:
    """Count each word's uses, and how often a span starts (True) or ends (False) at each place inside it."""
    original, origins = laid_end_to_end(documents)
    spaced = SingleSpaced.of(original, wrapped=True)
    ends = _word_ends(spaced.text)
    starts = starts_of(ends, gaps_after(spaced.text, ends))
    words = column_of_slices(spaced.text, starts, ends)
    edges = {
        (origin + edge, opens)
        for origin, document in zip(origins.tolist(), documents, strict=False)
        for span in document.spans or ()
        for edge, opens in ((span.start, True), (span.end, False))
    }
    cuts = Counter[tuple[str, int, bool]]()
    for edge, opens in sorted(edges):
        place = int(spaced.places.searchsorted(edge))
        word = int(starts.searchsorted(place, "right")) - 1
        if starts[word] < place < ends[word]:
            cuts[words.values[words.ids[word]], place - int(starts[word]), opens] += 1
    return words.counts(), cuts


def _own_cuts(uses: Mapping[str, int], cuts: Counter[tuple[str, int, bool]]) -> dict[str, list[int]]:
    """Return the places at which each word is cut, where that is more than a slip."""
    places = defaultdict[str, set[int]](set)
    for (word, place, _), count in cuts.items():
        if count >= _LEAST_OWN_SHARE * uses[word]:
            places[word].add(place)
    return {word: sorted(places[word]) for word in sorted(places)}


def _common_endings(cuts: Iterable[tuple[str, int]], words: Iterable[str]) -> list[str]:
    """Return the endings that were cut from enough of the distinct words that have them."""
    stems = Counter(word[place:] for word, place in set(cuts) if len(word) - place <= _LONGEST_AFFIX)
    common = {ending for ending, count in stems.items() if count >= _FEWEST_STEMS}
    sizes = set(map(len, common))
    met = Counter(word[-size:] for word in words for size in sizes if len(word) > size)
    return sorted(ending for ending in common if stems[ending] >= _LEAST_SHARE * met[ending])
