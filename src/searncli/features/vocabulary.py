"""Find the numbers of strings in a list, without the cost of indexing the list for only a few look-ups.

This keeps start-up short: a model that decodes one sentence never builds a dictionary of its vocabulary.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np

from searncli.data.corpus import MISSING, Column
from searncli.runtime.arrays import Ints

_MOST_SEARCHES = 200  # This many searches of packed words cost about as much as indexing them all.


class PackedWords(Sequence[str]):
    """A list of strings held as in a model file: UTF-8, one on each line. It is split only when needed."""

    def __init__(self, lines: bytes) -> None:
        lines.decode()  # Invalid UTF-8 must fail when the model is loaded, and not later.
        self._lines = b"\n" + lines
        self._ends = np.flatnonzero(np.frombuffer(self._lines, np.uint8) == ord("\n"))

    @cached_property
    def _words(self) -> list[str]:
        return self._lines.decode().split("\n")[1:-1]

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, place: Any) -> Any:
        return self._words[place]

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    @cached_property
    def _fingerprints(self) -> Ints:
        """[word]; each word's size, first byte and last byte as one number, which few other words share."""
        data, starts, ends = np.frombuffer(self._lines, np.uint8), self._ends[:-1] + 1, self._ends[1:]
        return _fingerprint(ends - starts, data[starts], data[ends - 1])

    def place(self, word: str) -> int:
        """Return the index of the word's last occurrence, or MISSING, without splitting the list."""
        if "\n" in word:
            return MISSING
        line = f"{word}\n".encode(errors="surrogatepass")
        wanted = _fingerprint(len(line) - 1, line[0], line[max(len(line) - 2, 0)])
        candidates = np.flatnonzero(self._fingerprints == wanted)[::-1].tolist()
        return next((n for n in candidates if self._lines.startswith(line, self._ends[n] + 1)), MISSING)


def _fingerprint(size: Any, first: Any, last: Any) -> Ints:
    fingerprint: Ints = (size * 256 + first) * 256 + last
    return fingerprint


class Vocabulary:
    """A mapping from words to their indexes. It searches packed words until a dictionary becomes cheaper."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._searches_left = _MOST_SEARCHES if isinstance(words, PackedWords) else 0

    @cached_property
    def _index(self) -> dict[str, int]:
        return dict(zip(self._words, range(len(self._words)), strict=True))

    def number(self, word: str | None) -> int:
        """Return the index of a word, or MISSING."""
        if word is None:
            return MISSING
        if self._searches_left:
            self._searches_left = max(self._searches_left - 1, 0)
            return cast(PackedWords, self._words).place(word)
        return self._index.get(word, MISSING)

    def numbers(self, column: Column) -> Ints:
        """Return [token]: the index of each token's value among the words, or MISSING."""
        if len(column.values) <= self._searches_left:
            return column.encode({word: self.number(word) for word in column.values})
        self._searches_left = 0
        return column.encode(self._index)
