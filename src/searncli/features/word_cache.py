"""A cache of the attributes of words, so that a word is analysed once however many calls it occurs in."""

from collections.abc import Callable, Sequence
from struct import pack

import numpy as np

from searncli.data.corpus import MISSING, Column
from searncli.runtime.arrays import Ids

# These two limits keep memory constant on endless input. A full cache starts again from empty.
_MOST_WORDS = 200_000
_LONGEST_WORD = 100  # characters


class WordCache(dict[str, bytes]):
    """A bounded cache from a word to the `width` integers that `analyse` gives it. Threads may share one."""

    def __init__(self, width: int, analyse: Callable[[str], Sequence[int]]) -> None:
        self._width, self._analyse, self._format = width, analyse, f"{width}i"
        self._no_value = pack(self._format, *[MISSING] * width)

    def __missing__(self, word: str) -> bytes:
        row = pack(self._format, *self._analyse(word))
        if len(self) >= _MOST_WORDS:
            self.clear()
        if len(word) <= _LONGEST_WORD:
            self[word] = row
        return row

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (self._width, self._analyse)  # a worker fills its own

    def rows(self, column: Column) -> Ids:
        """Return [token, width]. A token with no value gets MISSING throughout."""
        if len(column.values) > len(column.ids):  # such as a tagger's labels, few of which may be used
            found = [self._no_value if n == MISSING else self[column.values[n]] for n in column.ids.tolist()]
            return np.frombuffer(b"".join(found), np.int32).reshape(-1, self._width)
        table = b"".join([*map(self.__getitem__, column.values), self._no_value])
        return np.frombuffer(table, np.int32).reshape(-1, self._width).take(column.ids, axis=0)
