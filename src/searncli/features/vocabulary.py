"""Numbers for strings, with no wait before the first few."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from searncli.data.corpus import Column
from searncli.runtime.arrays import Ints

_SEARCHES = 200  # for single words in packed ones. So many cost about what indexing them all does


class PackedWords(Sequence[str]):
    """Strings as a model's file has them, a line each. They are split only once that is needed."""

    def __init__(self, lines: bytes) -> None:
        lines.decode()  # so that bad bytes show at once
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
    def _signs(self) -> Ints:
        """[word]; its size, first byte and last byte as one number, which rules most others out."""
        data, starts, ends = np.frombuffer(self._lines, np.uint8), self._ends[:-1] + 1, self._ends[1:]
        return _sign(ends - starts, data[starts], data[ends - 1])

    def place(self, word: str) -> int | None:
        line = f"{word}\n".encode(errors="surrogatepass")
        alike = np.flatnonzero(self._signs == _sign(len(line) - 1, line[0], line[max(len(line) - 2, 0)]))
        found = (n for n in alike[::-1].tolist() if self._lines.startswith(line, self._ends[n] + 1))
        return None if "\n" in word else next(found, None)


def _sign(size: Any, first: Any, last: Any) -> Ints:
    sign: Ints = (size * 256 + first) * 256 + last
    return sign


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self._words, self._searches = words, 0

    @cached_property
    def _index(self) -> dict[str, int]:
        return dict(zip(self._words, range(len(self._words)), strict=True))

    def numbers(self, column: Column) -> Ints:
        """Each token's place among the words, or MISSING."""
        self._searches += len(column.values)
        if isinstance(self._words, PackedWords) and self._searches <= _SEARCHES:
            places = zip(column.values, map(self._words.place, column.values), strict=True)
            return column.encode({word: place for word, place in places if place is not None})
        return column.encode(self._index)
