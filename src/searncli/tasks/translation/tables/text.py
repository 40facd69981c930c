"""Sentences and phrases as word ids."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from searncli.runtime.arrays import Ints, offsets_of, owners, select_runs

RESERVED = ["<unk>", "<s>", "</s>"]  # the first words of a target vocabulary
UNKNOWN, START, END = range(3)
_ESCAPES = {"<s>": " <s>", "</s>": " </s>"}  # no word holds a space, so none can be taken for these


@dataclass(frozen=True)
class Text:
    """A ragged array of word ids, with a run for each sentence or phrase."""

    offsets: Ints  # [sentence + 1]; a sentence may be empty
    words: Ints  # [token]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def types(self) -> int:
        """Return one more than the highest word id."""
        return int(self.words.max(initial=-1)) + 1

    def take(self, sentences: Ints) -> Text:
        """Return these sentences, in this order. A sentence may be taken several times."""
        offsets, tokens = select_runs(self.offsets, sentences)
        return Text(offsets, self.words[tokens])

    def room(self) -> Ints:
        """Return, for each token, the number of words from it to its sentence's end, itself included."""
        return self.offsets[owners(self.offsets) + 1] - np.arange(len(self.words))

    def ngrams(self, longest: int) -> Iterator[Ints]:
        """Yield, for n from 1 to `longest`, the number of the n-gram that starts at each token.

        The distinct n-grams of each length are numbered from 0, in lexicographic order. A token too near its
        sentence's end gets -1.
        """
        room, types = self.room(), self.types
        ngrams = np.zeros(len(self.words), np.int64)
        for last in range(longest):
            starts = np.flatnonzero(room > last)
            keys = ngrams[starts] * types + self.words[starts + last]
            ngrams = np.full(len(self.words), -1)
            ngrams[starts] = np.unique(keys, return_inverse=True)[1]
            yield ngrams


def number(sentences: Iterable[Sequence[str]], vocabulary: dict[str, int]) -> Text:
    """Return the sentences as ids, and add new words to the vocabulary.

    A literal `<s>` or `</s>` is escaped, so that it cannot pass for the edge of a sentence.
    """
    lengths: list[int] = []
    words: list[int] = []
    for sentence in sentences:
        lengths.append(len(sentence))
        words += [vocabulary.setdefault(_ESCAPES.get(word, word), len(vocabulary)) for word in sentence]
    return Text(offsets_of(np.array(lengths, np.int64)), np.array(words, np.int64))


def as_written(vocabulary: Iterable[str]) -> list[str]:
    """Return the words of a vocabulary with the escapes of `number` undone."""
    return [word.lstrip(" ") for word in vocabulary]


def tokens_of(line: str) -> list[str]:
    """Split a line into words in NFC. Only spaces and tabs separate: a word may hold a no-break space."""
    return list(filter(None, normalize("NFC", line).replace("\t", " ").split(" ")))
