"""The inner loops of the feature index: building its hash table, looking keys up, and counting keys.

`index.py` describes the keys and the table, and `_index.pyi` the arguments.
"""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from searncli.features.buckets cimport find, scatter
from searncli.features.probes cimport Index, Plan, Probe, answer, ask, key_of, plan_of
from searncli.runtime.prefetch cimport prefetch


def insert(uint64_t[:, ::1] table, const uint64_t[::1] keys, const int64_t[::1] ids):
    cdef Py_ssize_t feature
    cdef uint64_t bucket
    with nogil:
        for feature in range(keys.shape[0]):
            bucket = find(&table[0, 0], table.shape[0] - 1, keys[feature])
            table[bucket, 0] = keys[feature]
            table[bucket, 1] = ids[feature] + 1


def look_up(const uint64_t[:, ::1] table, key_plan, const int32_t[:, ::1] atoms):
    cdef Index index = Index(&table[0, 0], table.shape[0] - 1)
    cdef Plan plan = plan_of(key_plan)
    cdef Py_ssize_t row, slot, slots = len(key_plan.templates)
    result = np.empty((atoms.shape[0], slots), np.int32)
    room = bytearray(slots * sizeof(Probe))
    cdef int32_t[:, ::1] ids = result
    cdef Probe* probes = <Probe*><char*>room
    with nogil:
        for row in range(atoms.shape[0] + 1):
            # A slot is answered a row after it was asked for, when its bucket has had time to arrive.
            for slot in range(slots):
                if row > 0:
                    ids[row - 1, slot] |= answer(index, probes[slot])
                if row < atoms.shape[0]:
                    ids[row, slot] = ask(index, plan, &atoms[row, 0], slot, &probes[slot]) - 1
    return result


cdef struct Tally:  # a bucket, laid out so that `find` can search it: its second half is 0 only if it is empty
    uint64_t key
    uint32_t sentences, last_sentence


@cython.final
cdef class KeyCounter:
    """A hash table that counts the sentences in which each key occurs, and grows as it fills."""

    cdef uint64_t[:, ::1] table
    cdef uint64_t[:, ::1] found  # [key]; the key and its template, in order of first use
    cdef Py_ssize_t size
    cdef uint32_t sentence

    def __init__(self):
        self.table, self.found = np.zeros((2, 2), np.uint64), np.empty((1, 2), np.uint64)

    cdef inline Tally* tally(self, uint64_t key) noexcept nogil:
        return <Tally*>&self.table[find(&self.table[0, 0], self.table.shape[0] - 1, key), 0]

    cdef grow(self):
        cdef uint64_t[:, ::1] old = self.table
        cdef Py_ssize_t bucket
        self.table = np.zeros((2 * old.shape[0], 2), np.uint64)
        self.found = np.concatenate([self.found, np.empty_like(self.found)])
        for bucket in range(old.shape[0]):
            if old[bucket, 1]:
                self.tally(old[bucket, 0])[0] = (<Tally*>&old[bucket, 0])[0]

    def add(self, key_plan, Py_ssize_t start, Py_ssize_t end, const int32_t[:, ::1] atoms, const int64_t[::1] sentence):
        cdef Plan plan = plan_of(key_plan)
        cdef uint64_t[::1] keys = np.empty(end, np.uint64)
        cdef unsigned char[::1] known = np.zeros(end, np.uint8)
        cdef Py_ssize_t row, slot
        cdef Tally* tally
        for row in range(atoms.shape[0] + 1):
            while self.size + end - start > self.found.shape[0]:
                self.grow()
            for slot in range(start, end):  # As in `look_up`, a key is counted a row after it was prefetched.
                if known[slot]:
                    tally = self.tally(keys[slot])
                    if tally.sentences == 0:
                        self.found[self.size, 0], self.found[self.size, 1] = keys[slot], plan.templates[slot]
                        self.size += 1
                    tally[0] = Tally(keys[slot], tally.sentences + (tally.last_sentence != self.sentence), self.sentence)
                if row < atoms.shape[0]:
                    known[slot] = key_of(plan, &atoms[row, 0], slot, &keys[slot])
                    prefetch(&self.table[scatter(keys[slot]) & (self.table.shape[0] - 1), 0])
            self.sentence += row == 0 or (row < atoms.shape[0] and sentence[row] != sentence[row - 1])

    def counts(self):
        result = np.empty(self.size, np.int64)
        cdef int64_t[::1] counts = result
        cdef Py_ssize_t n
        for n in range(self.size):
            counts[n] = self.tally(self.found[n, 0]).sentences
        return *np.asarray(self.found)[: self.size].T, result
