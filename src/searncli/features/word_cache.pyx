"""A cache of the attributes of words, so that a word is analysed once however many calls it occurs in."""

from struct import Struct

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

cdef enum:
    MISSING = -1  # as in `data/corpus.py`
    # These two limits keep memory constant on endless input. A full cache starts again from empty.
    MOST_WORDS = 200_000
    LONGEST_WORD = 100  # characters


cdef class WordCache:
    """A bounded cache from a word to the `width` integers that `analyse` gives it. Threads may share one."""

    cdef readonly Py_ssize_t width
    cdef object analyse, pack
    cdef dict rows

    def __init__(self, width, analyse):
        self.width, self.analyse, self.pack, self.rows = width, analyse, Struct(f"{width}i").pack, {}

    def __reduce__(self):
        return WordCache, (self.width, self.analyse)  # a worker fills its own

    def __len__(self):
        return len(self.rows)

    cdef bytes row_of(self, word):
        row = self.rows.get(word)
        if row is None:
            row = self.pack(*self.analyse(word))
            if len(self.rows) >= MOST_WORDS:
                self.rows.clear()
            if len(word) <= LONGEST_WORD:
                self.rows[word] = row
        return row

    def fill(self, values, const int64_t[:] ids, int32_t[:, ::1] table, Py_ssize_t start):
        cdef list rows = [None] * len(values)
        cdef Py_ssize_t token, column
        for token in range(ids.shape[0]):
            if ids[token] == MISSING:
                for column in range(start, start + self.width):
                    table[token, column] = MISSING
            else:
                if rows[ids[token]] is None:
                    rows[ids[token]] = self.row_of(values[ids[token]])
                memcpy(&table[token, start], <const char*><bytes>rows[ids[token]], self.width * sizeof(int32_t))
