"""Split prose by its punctuation, for a model that has not learned to."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from searncli.data.corpus import Corpus
from searncli.runtime.arrays import Bools, Ints
from searncli.text.prose import tokenize

_CLOSERS = "[)\\]}\"'”“’»«\u203a」』\uff09]*"
# A word's start is tried only once, so that a long one takes linear time.
_ENDING = re.compile(rf"(?<![^ \n])[^ \n]*[.!?…।؟]{_CLOSERS}(?= )|(?=\n)|[。\uff01\uff1f]+{_CLOSERS}")
_INITIALS = re.compile(r"\W*(?:[^\W\d]\.)+")
_OPENING = re.compile(r" [^\w \n]*(\w)")


@dataclass(frozen=True)
class Rules:
    known: Collection[str]  # the model's words, which show its abbreviations and where it cuts clitics
    words: bool = True  # False leaves punctuation attached, for a model that splits it off itself

    @cached_property
    def _abbreviations(self) -> frozenset[str]:
        return frozenset(word for word in self.known if word.endswith(".") and word[:1].isalpha())

    @cached_property
    def _folded(self) -> frozenset[str]:
        return frozenset(map(_fold, self.known))

    def split(self, text: str) -> tuple[Ints, Bools]:
        ends: list[int] = []
        closes, place = [], 0
        for stop in self._stops(text):
            sentence = text[place:stop].strip()
            for token in tokenize(sentence, self._recut) if self.words else sentence.split():
                start = text.index(token, place)
                place = start + len(token)
                if token == "." and place < stop and ends[-1:] == [start] and self._abbreviates(text, ends):
                    ends[-1] = place
                else:
                    ends.append(place)
                    closes.append(place == stop)
        return np.array(ends, np.int64), np.array(closes, bool)

    def expand(self, tokens: Corpus) -> None:
        return None

    def _recut(self, stem: str, clitic: str) -> tuple[str, str]:
        """Cut at the apostrophe, a letter before it or not at all, whichever leaves a known ending.

        Of several, one with a known stem wins, and then the longest. Any other cut would find `it's` in
        `bandit's`.
        """
        cuts = [(stem[:place], stem[place:] + clitic) for place in (0, len(stem) - 1, len(stem))]
        fitting = [cut for cut in cuts if _fold(cut[1]) in self._folded]
        return max(fitting, key=lambda cut: _fold(cut[0]) in self._folded, default=(stem, clitic))

    def _stops(self, text: str) -> Iterator[int]:
        for found in _ENDING.finditer(text):
            following = _OPENING.match(text, found.end())
            abbreviated = found[0].lstrip("([\"'“") in self._abbreviations or _INITIALS.fullmatch(found[0])
            if not (abbreviated or (following and following[1].islower())):
                yield found.end()

    def _abbreviates(self, text: str, ends: list[int]) -> bool:
        """Whether the last token and the full stop after it are one word."""
        return text[ends[-2] if len(ends) > 1 else 0 : ends[-1] + 1].strip() in self._abbreviations


def _fold(word: str) -> str:
    return word.lower().replace("’", "'")
