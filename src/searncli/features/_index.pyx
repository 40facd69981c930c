"""The inner loops of the feature index: building its hash table, looking keys up, and counting keys.

`index.py` describes the keys and the table, and `_index.pyi` the arguments.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t

from searncli.features.buckets cimport find
from searncli.features.runs cimport RUN, Keys, Run, answer, ask


cdef inline bint add_terms(
    uint64_t* key, const int32_t* row, const int64_t* bounds, const int64_t* columns, const uint64_t* strides
) noexcept nogil:
    """Add one slot's terms to its key. Return false if any of its atoms is unknown, which is negative."""
    cdef int64_t term
    cdef int32_t signs = 0
    for term in range(bounds[0], bounds[1]):
        signs |= row[columns[term]]
        key[0] += <uint64_t>row[columns[term]] * strides[term]
    return signs >= 0


def insert(uint64_t[:, ::1] table, const uint64_t[::1] keys, const int64_t[::1] ids):
    cdef Py_ssize_t feature
    cdef uint64_t bucket
    with nogil:
        for feature in range(keys.shape[0]):
            bucket = find(&table[0, 0], table.shape[0] - 1, keys[feature])
            table[bucket, 0] = keys[feature]
            table[bucket, 1] = ids[feature] + 1


def look_up(
    const uint64_t[:, ::1] table,
    const int32_t[:, ::1] atoms,
    const uint64_t[::1] templates,
    const int64_t[::1] offsets,
    const int64_t[::1] columns,
    const uint64_t[::1] strides,
):
    cdef Py_ssize_t number, row, slot, slots = templates.shape[0]
    result = np.empty((atoms.shape[0], slots), np.int32)
    cdef int32_t[:, ::1] ids = result
    cdef Keys keys[2]
    cdef Run run = Run(&table[0, 0], table.shape[0] - 1, NULL, 0, atoms.shape[1], 1)
    with nogil:
        for number in range((atoms.shape[0] + RUN - 1) // RUN):
            run.atoms, run.rows = &atoms[number * RUN, 0], min(<Py_ssize_t>RUN, atoms.shape[0] - number * RUN)
            # Ask for each slot before answering the one before it, so that the prefetches have time to finish.
            # The two slots in flight take turns in the two entries of `keys`.
            for slot in range(slots + 1):
                if slot < slots:
                    ask(&run, &keys[slot & 1], templates[slot], &offsets[slot], &columns[0], &strides[0])
                for row in range(run.rows if slot else 0):
                    ids[number * RUN + row, slot - 1] = answer(&run, &keys[~slot & 1], row)
    return result


def count(
    const int32_t[:, ::1] atoms,
    const int64_t[::1] sentence,
    uint64_t min_count,
    uint64_t template,
    const int64_t[::1] offsets,
    const int64_t[::1] columns,
    const uint64_t[::1] strides,
):
    cdef Py_ssize_t row, slot, size = 0, slots = offsets.shape[0] - 1, most = atoms.shape[0] * slots
    cdef uint64_t key, bucket, entry
    # These arrays have room for every key to be distinct. Only the pages that get written take memory.
    cdef uint64_t[:, ::1] table = np.zeros((1 << int(most + most // 2).bit_length(), 2), np.uint64)
    keys, counts = np.empty(most, np.uint64), np.zeros(most, np.uint64)
    cdef uint64_t[::1] found = keys, seen = counts
    cdef int64_t[::1] last = np.empty(most, np.int64)  # [key]; the last sentence that had it
    with nogil:
        for row in range(atoms.shape[0]):
            for slot in range(slots):
                key = template
                if not add_terms(&key, &atoms[row, 0], &offsets[slot], &columns[0], &strides[0]):
                    continue
                bucket = find(&table[0, 0], table.shape[0] - 1, key)
                if table[bucket, 1] == 0:
                    found[size] = key
                    last[size] = -1
                    size += 1
                    table[bucket, 0] = key
                    table[bucket, 1] = size
                entry = table[bucket, 1] - 1
                seen[entry] += last[entry] != sentence[row]
                last[entry] = sentence[row]
    return keys[:size][counts[:size] >= min_count]
