"""Sum the weights of each row's features."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t

from searncli.features.runs cimport RUN, Keys, Run, answer, ask
from searncli.runtime.prefetch cimport prefetch


cdef struct Entry:
    int32_t column
    float weight


cdef enum:
    TILE_CELLS = 1 << 15


cdef inline void add_run(float* total, const Entry* entry) noexcept nogil:
    while entry.column >= 0:
        total[entry.column] += entry.weight
        entry += 1
    total[~entry.column] += entry.weight


def sum_features(
    const uint64_t[:, ::1] table,
    const int32_t[:, ::1] atoms,
    const uint64_t[::1] templates,
    const int64_t[::1] offsets,
    const int64_t[::1] columns,
    const uint64_t[::1] strides,
    const int32_t[:, ::1] entries,
    Py_ssize_t width,
):
    result = np.zeros((atoms.shape[0], width), np.float32)
    cdef float[:, ::1] totals = result
    # Rows share many features. Taking one slot through a whole tile finds those still in the cache.
    cdef Py_ssize_t size = min(max(TILE_CELLS // (width + 4), RUN), atoms.shape[0])
    cdef int32_t[:, ::1] tile = np.empty((atoms.shape[1], size | 16), np.int32)  # [atom, row]
    cdef Run run = Run(&table[0, 0], table.shape[0] - 1, NULL, 0, 1, tile.shape[1])
    cdef Py_ssize_t start = 0, rows, row, atom, runs, step, slot, first, asked_first = 0, asked = 0, hit, hits = 0
    cdef const Entry* weights = <const Entry*>&entries[0, 0]
    cdef const Entry* sources[RUN]
    cdef float* targets[RUN]
    cdef int32_t feature
    cdef Keys keys[2]
    with nogil:
        while start < atoms.shape[0]:
            rows = min(size, atoms.shape[0] - start)
            runs = (rows + RUN - 1) // RUN
            for step in range(runs):
                for atom in range(atoms.shape[1]):
                    for row in range(step * RUN, min(step * RUN + RUN, rows)):
                        tile[atom, row] = atoms[start + row, atom]
            # Three runs are under way: one's buckets and another's weights are fetched while a third is added.
            for step in range(templates.shape[0] * runs + 2):
                slot, first = step // runs, step % runs * RUN
                run.atoms, run.rows = &tile[0, first], min(<Py_ssize_t>RUN, rows - first) * (slot < templates.shape[0])
                if run.rows:
                    ask(&run, &keys[step & 1], templates[slot], &offsets[slot], &columns[0], &strides[0])
                for hit in range(hits):
                    add_run(targets[hit], sources[hit])
                hits = 0
                for row in range(asked):
                    feature = answer(&run, &keys[~step & 1], row)
                    sources[hits], targets[hits] = weights + feature, &totals[start + asked_first + row, 0]
                    prefetch(weights + feature)
                    hits += feature >= 0
                asked_first, asked = first, run.rows
            start += rows
    return result


def pick_moves(const float[:, ::1] totals, const int64_t[::1] offsets, const int64_t[::1] moves):
    cdef Py_ssize_t row, move
    result = np.empty(moves.shape[0])
    cdef double[::1] scores = result
    with nogil:
        for row in range(totals.shape[0]):
            for move in range(offsets[row], offsets[row + 1]):
                scores[move] = totals[row, moves[move]]
    return result


def add_dense(float[:, ::1] totals, const float[:, ::1] measures, const float[:, ::1] weights):
    cdef Py_ssize_t row, measure, column
    cdef float total
    with nogil:
        for row in range(totals.shape[0] if measures.shape[1] else 0):
            for column in range(totals.shape[1]):
                total = 0
                for measure in range(measures.shape[1]):
                    total += measures[row, measure] * weights[measure, column]
                totals[row, column] += total


def add_words(float[:, ::1] totals, const int32_t[:, ::1] atoms, const int64_t[::1] types, const float[:, :, ::1] sums):
    cdef Py_ssize_t row, word, column
    cdef const float* source
    cdef float* total
    with nogil:
        for row in range(totals.shape[0]):
            total = &totals[row, 0]
            for word in range(types.shape[0]):
                if row + 2 < totals.shape[0]:
                    prefetch(&sums[word, atoms[row + 2, types[word]], 0])
                if atoms[row, types[word]] >= 0:
                    source = &sums[word, atoms[row, types[word]], 0]
                    for column in range(totals.shape[1]):
                        total[column] += source[column]
