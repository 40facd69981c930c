"""Work on a word's spelling, done once however many blocks of input the word comes in."""

from collections.abc import Callable
from itertools import repeat

import numpy as np

from searncli.data.corpus import MISSING, Column
from searncli.runtime.arrays import Ids

_MOST_REMEMBERED = 200_000  # words, so that endless input takes constant memory
_LONGEST_MEAN = 100  # characters, likewise
_COPIES_A_SPELLING = 1000  # remembering copies all earlier words, which a few new ones do not repay


class WordMemory:
    def __init__(self, width: int) -> None:
        # Replaced together, never changed, so that threads may share a model. The last line is for MISSING.
        self._empty: tuple[dict[str, int], Ids] = {}, np.full((1, width), MISSING, np.int32)
        self._memory = self._empty

    def rows(self, column: Column, work_out: Callable[[Column], Ids]) -> Ids:
        """[token, width]. `work_out` gives the rows of words that are new."""
        lines, table = self._memory if len(self._memory[0]) < _MOST_REMEMBERED else self._empty
        found = np.fromiter(map(lines.get, column.values, repeat(MISSING)), np.int64, len(column.values))
        rows = table.take(found, axis=0)
        if len(places := np.flatnonzero(found == MISSING)):
            new = [column.values[place] for place in places.tolist()]
            rows[places] = work_out(Column(new, np.arange(len(new))))
            if len(new) * _COPIES_A_SPELLING > len(lines) and sum(map(len, new)) < _LONGEST_MEAN * len(new):
                numbers = dict(zip(new, range(len(lines), len(lines) + len(new)), strict=True))
                self._memory = lines | numbers, np.vstack([table[:-1], rows[places], table[-1:]])
        return np.vstack([rows, table[-1:]]).take(column.ids, axis=0)
