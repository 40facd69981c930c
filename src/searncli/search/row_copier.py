"""Copy the rows of a beam over one long sentence, in time that does not depend on the sentence's length."""

from dataclasses import replace
from typing import Generic

import numpy as np

from searncli.runtime.arrays import Ints
from searncli.search.oracle import S


class RowCopier(Generic[S]):
    """A replacement for `State.take` that overwrites the old rows with the new.

    The hypotheses of a beam agree on nearly all of a long sentence's cells, so only the others are copied.
    """

    def __init__(self, start: S) -> None:
        """`start` must have a single row, and must know its `writable_cells`."""
        self._length = int(start.cells[-1])
        self._tables = {name: array[None] for name, array in start.arrays("cell").items()}  # [row, cell, ...]
        self._capacity = 1  # the tables' rows; those that are not in use hold copies of one that is
        self._disputed = np.zeros(0, np.int64)  # the cells in which the rows may differ

    def take(self, state: S, rows: Ints) -> S:
        """Return these rows of the state, each of which may then make one move.

        `state` is the start or the last result, and must not be used again.
        """
        if len(rows) > self._capacity:
            self._capacity = len(rows) + len(rows) // 4
            sources = np.resize(np.arange(len(state)), self._capacity)
            self._tables = {name: table[sources] for name, table in self._tables.items()}
        writable = state.writable_cells(rows)
        assert writable is not None
        self._copy_disputed(np.resize(rows, self._capacity))
        self._disputed = np.union1d(self._disputed, writable.clip(0, self._length - 1))
        arrays = {name: array[rows] for name, array in state.arrays("row").items()}
        for name, table in self._tables.items():
            arrays[name] = table[: len(rows)].reshape(-1, *table.shape[2:])
        return replace(state, cells=np.arange(len(rows) + 1) * self._length, **arrays)

    def _copy_disputed(self, sources: Ints) -> None:
        """Make each row equal to its source, and forget the cells on which all rows then agree."""
        differs = np.zeros(len(self._disputed), bool)
        for table in self._tables.values():
            table[:, self._disputed] = values = table[sources[:, None], self._disputed]
            differs |= (values != values[0]).any(axis=(0, *range(2, values.ndim)))
        self._disputed = self._disputed[differs]
