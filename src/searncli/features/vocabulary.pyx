"""Find the numbers of strings in a list, by a hash table over their bytes.

A dictionary would need a Python string for every word of a model, which would slow the start of a command.
"""

import numpy as np

from cpython.unicode cimport PyUnicode_AsEncodedString, PyUnicode_DATA
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcmp

from searncli.features.buckets cimport scatter

from searncli.features.packed_words import PackedWords

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object)

cdef enum:
    MISSING = -1  # as in `data/corpus.py`


cdef class Vocabulary:
    """A mapping from words to their indexes. Its table is built when the first word is looked up."""

    cdef object words
    cdef bytes lines  # each word, followed by a line feed
    cdef const int64_t[::1] ends  # [word]; where that line feed is
    cdef int32_t[::1] table  # a word's index, or MISSING in an empty bucket

    def __init__(self, words):
        self.words = words

    def __reduce__(self):
        return Vocabulary, (self.words,)

    cdef build(self):
        # Another thread may run during a call to NumPy, so nothing is set until those calls are over.
        if isinstance(self.words, PackedWords):
            lines, ends = self.words.lines, self.words.ends
        else:
            encoded = [word.encode("utf-8", "surrogatepass") + b"\n" for word in self.words]
            lines, ends = b"".join(encoded), np.cumsum([len(each) for each in encoded], dtype=np.int64) - 1
        table = np.full(1 << (2 * len(ends)).bit_length(), MISSING, np.int32)
        self.lines, self.ends, self.table = lines, ends, table
        cdef const char* data = self.lines
        cdef Py_ssize_t number, start = 0
        for number in range(self.ends.shape[0]):
            self.table[self.bucket_of(data + start, self.ends[number] - start)] = number
            start = self.ends[number] + 1

    cdef inline Py_ssize_t bucket_of(self, const char* word, Py_ssize_t size) noexcept:
        """Return the bucket that holds the word, or else the empty one where it would go."""
        cdef const char* data = self.lines
        cdef uint64_t hash = 0xCBF29CE484222325ULL  # FNV-1a
        cdef Py_ssize_t n, start, bucket, mask = self.table.shape[0] - 1
        for n in range(size):
            hash = (hash ^ <unsigned char>word[n]) * 0x100000001B3ULL
        bucket = scatter(hash) & mask
        while (n := self.table[bucket]) != MISSING:
            start = self.ends[n - 1] + 1 if n else 0
            if self.ends[n] - start == size and memcmp(data + start, word, size) == 0:
                break
            bucket = (bucket + 1) & mask
        return bucket

    cpdef Py_ssize_t number(self, word) except -2:
        if word is None:
            return MISSING
        if self.lines is None:
            self.build()
        if PyUnicode_IS_ASCII(<str?>word):  # Such a string's characters are its bytes already.
            return self.table[self.bucket_of(<const char*>PyUnicode_DATA(word), len(<str>word))]
        cdef bytes encoded = PyUnicode_AsEncodedString(word, "utf-8", "surrogatepass")
        return self.table[self.bucket_of(encoded, len(encoded))]

    def numbers(self, column):
        return np.array([self.number(word) for word in column.values] + [MISSING], np.int64)[column.ids]


cdef class SpellingNumbers:
    """A function from a word to the numbers of some of its spellings, each in a vocabulary of its own."""

    cdef list steps, look_ups

    def __init__(self, steps, look_ups):
        self.steps, self.look_ups = steps, look_ups

    def __call__(self, word):
        cdef list spelt = [word]
        cdef Vocabulary known
        for source, spelling in self.steps:
            spelt.append(None if spelt[source] is None else spelling(spelt[source]))
        # Known values count from 1, since 0 stands for "no word".
        return [known.number(spelt[step]) + 1 or MISSING for step, known in self.look_ups]
