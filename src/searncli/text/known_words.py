"""The words that a model was trained on, as splitting and respelling text consult them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from searncli.data import Corpus
from searncli.data.hashed_words import HashedWords, sentence_numbers
from searncli.data.typography import plain_spelling
from searncli.data.vocabulary import Vocabulary
from searncli.text.word_traits import SavedTraits, WordTraits

_SHORT = re.compile(r"[^\W\d]{1,3}\.")  # as `Mr.` and `St.` are
_BARE_USES = 4  # A longer word that has so many uses without a stop for each with one is no abbreviation.
_LONGEST_WORD = 24  # characters, in a script with no spaces
# Each of these begins a kind of variant.
_FOLDED, _ABBREVIATION, _FOLDED_ABBREVIATION, _LENGTH = "f", "a", "b", "n"


@dataclass(frozen=True)
class KnownWords:
    """A model's words. It keeps their variants and traits too, if the words themselves are hashed."""

    words: Sequence[str]
    traits: WordTraits | SavedTraits
    variants: Sequence[str] | None = None

    @classmethod
    def of(cls, words: Sequence[str] = (), patterns: Collection[str] = ()) -> KnownWords:
        """Return these distinct words, spelt out."""
        return cls(words, WordTraits(words, patterns))

    @classmethod
    def hashed(cls, corpus: Corpus, patterns: Collection[str]) -> KnownWords:
        """Return a corpus's words in the form that a model keeps."""
        form = corpus.column("form").sorted()
        return cls(
            HashedWords.of_column(form, sentence_numbers(corpus)),
            SavedTraits.of(WordTraits(form.values, patterns)),
            HashedWords.of(sorted(set(_variants_of(form.values, _with_stray_stops(form.counts()))))),
        )

    @property
    def spelt_out(self) -> Sequence[str]:
        """Return those of the words that can be written."""
        return self.words.common if isinstance(self.words, HashedWords) else self.words

    @cached_property
    def exact(self) -> Vocabulary:
        return Vocabulary(self.words)

    def has(self, word: str) -> bool:
        """Return whether the model knows the word, in any case and with any quotes."""
        return _FOLDED + plain_spelling(word).lower() in self._variants

    def has_abbreviation(self, word: str) -> bool:
        """Return whether the model knows this word with its stop.

        `No.` says nothing of `no.`, which is a word too. But `Mr.` shows that `mr.` and `MR.` go on.
        """
        if _ABBREVIATION + word in self._variants:
            return True
        return _FOLDED_ABBREVIATION + word.lower() in self._variants and word[:-1].lower() not in self.exact

    def may_be_abbreviation(self, word: str) -> bool:
        """Return whether a word with its stop is a known abbreviation, or is short and is no common word."""
        return self.has_abbreviation(word) or (is_short(word) and word[:-1].lower() not in self.exact)

    def lengths_from(self, letter: str) -> list[int]:
        """Return the lengths above 1 of the words that begin with a letter outside ASCII, longest first."""
        return [size for size in range(_LONGEST_WORD, 1, -1) if f"{_LENGTH}{letter}{size}" in self._variants]

    @cached_property
    def _variants(self) -> Vocabulary | frozenset[str]:
        return frozenset(_variants_of(self.words)) if self.variants is None else Vocabulary(self.variants)


def _with_stray_stops(counts: Mapping[str, int]) -> set[str]:
    """Return the words such as `Texas.` whose stop is a slip of tokenising, since they mostly have none."""
    stopped = (word for word in counts if word.endswith(".") and not is_short(word))
    return {word for word in stopped if counts.get(word[:-1], 0) >= _BARE_USES * counts[word]}


def _variants_of(words: Sequence[str], strays: Collection[str] = ()) -> Iterator[str]:
    for word in words:
        plain = plain_spelling(word)
        yield _FOLDED + plain.lower()
        if word[-1:] == "." and word[0].isalpha() and word not in strays:
            yield _ABBREVIATION + plain
            yield _FOLDED_ABBREVIATION + plain.lower()
        if word > "\x7f":
            yield f"{_LENGTH}{word[0]}{len(word)}"


def is_short(word: str) -> bool:
    """Return whether a word is up to three letters and a full stop, as many abbreviations are."""
    return _SHORT.fullmatch(word) is not None
