"""A cache of the attributes of words, so that a word is analysed once however many batches it occurs in."""

from collections.abc import Callable
from itertools import repeat

import numpy as np

from searncli.data.corpus import MISSING, Column
from searncli.runtime.arrays import Ids

# These two limits keep memory constant on endless input. A full cache starts again from empty.
_MOST_WORDS = 200_000
_MOST_MEAN_LENGTH = 100  # in characters, over the new words of a batch
# Adding words copies the whole cache. That pays only if it copies fewer entries than this per new word.
_COPIES_PER_NEW_WORD = 1000


class WordMemory:
    """A bounded cache from a word to a row of `width` integers."""

    def __init__(self, width: int) -> None:
        # The cache is a pair: each word's line, and the table of lines, whose last line serves MISSING.
        # The pair is replaced whole and never changed in place, so that threads may share a model.
        self._empty: tuple[dict[str, int], Ids] = {}, np.full((1, width), MISSING, np.int32)
        self._memory = self._empty

    def rows(self, column: Column, compute: Callable[[Column], Ids]) -> Ids:
        """Return [token, width]. `compute` is called for the rows of the words that are not cached."""
        lines, table = self._memory if len(self._memory[0]) < _MOST_WORDS else self._empty
        found = np.fromiter(map(lines.get, column.values, repeat(MISSING)), np.int64, len(column.values))
        rows = table.take(found, axis=0)
        places = np.flatnonzero(found == MISSING)
        if len(places):
            new = [column.values[place] for place in places.tolist()]
            rows[places] = compute(Column(new, np.arange(len(new))))
            worth_copying = len(new) * _COPIES_PER_NEW_WORD > len(lines)
            if worth_copying and sum(map(len, new)) < _MOST_MEAN_LENGTH * len(new):
                numbers = dict(zip(new, range(len(lines), len(lines) + len(new)), strict=True))
                self._memory = lines | numbers, np.vstack([table[:-1], rows[places], table[-1:]])
        return np.vstack([rows, table[-1:]]).take(column.ids, axis=0)
