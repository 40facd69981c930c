"""What a model's vocabulary shows of how its training text was written and split."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from searncli.data.typography import plain_spelling
from searncli.text.characters import UNSPACED, kinds_of

_SHORT = re.compile(r"[^\W\d]{1,3}\.")  # as `Mr.` and `St.` are
_HYPHEN = r"[-\u2010\u2011]"
_INNER_HYPHEN = re.compile(rf"{_HYPHEN}(?<=\w.)(?=\w)")
_HYPHEN_BY_LETTER = re.compile(rf"{_HYPHEN}(?:(?<=[^\W\d].)(?=\w)|(?<=\w.)(?=[^\W\d]))")
_MOST_HYPHENATED = 0.003  # of the distinct words, in data that splits hyphens but for a few such as `e-mail`


@dataclass(frozen=True)
class KnownWords:
    """A model's words, which are looked up in their plain spelling."""

    words: Collection[str] = ()

    def has(self, word: str) -> bool:
        """Return whether the model knows the word, in any case."""
        return plain_spelling(word).lower() in self._folded

    def has_abbreviation(self, word: str) -> bool:
        """Return whether the model knows this word with its stop.

        `No.` says nothing of `no.`, which is a word too. But `Mr.` shows that `mr.` and `MR.` go on.
        """
        if word in self._abbreviations:
            return True
        return word.lower() in self._folded_abbreviations and word[:-1].lower() not in self._exact

    def may_be_abbreviation(self, word: str) -> bool:
        """Return whether a word with its stop is a known abbreviation, or is short and is no common word."""
        return self.has_abbreviation(word) or (is_short(word) and word[:-1].lower() not in self._exact)

    @cached_property
    def has_capitals(self) -> bool:
        joined = "".join(self.words)
        return joined != joined.lower()

    @cached_property
    def are_unspaced(self) -> bool:
        """Whether they are mostly in a script that has no spaces."""
        kinds = kinds_of("".join(self.words))
        return bool(2 * (kinds == UNSPACED).sum() > len(kinds))

    @cached_property
    def split_hyphens(self) -> re.Pattern[str] | None:
        """The pattern of the hyphens that the training data made tokens of, if there are such."""
        if "-" not in self._exact:
            return None
        joined = " ".join(self.words)
        for hyphens in _INNER_HYPHEN, _HYPHEN_BY_LETTER:
            if len(hyphens.findall(joined)) <= _MOST_HYPHENATED * len(self.words):
                return hyphens
        return None

    @cached_property
    def _exact(self) -> frozenset[str]:
        return frozenset(self.words)

    @cached_property
    def _folded(self) -> frozenset[str]:
        return frozenset(plain_spelling(word).lower() for word in self.words)

    @cached_property
    def _abbreviations(self) -> frozenset[str]:
        return frozenset(
            plain_spelling(each) for each in self.words if each[-1:] == "." and each[0].isalpha()
        )

    @cached_property
    def _folded_abbreviations(self) -> frozenset[str]:
        return frozenset(map(str.lower, self._abbreviations))


def is_short(word: str) -> bool:
    """Return whether a word is up to three letters and a full stop, as many abbreviations are."""
    return _SHORT.fullmatch(word) is not None
