"""Viterbi's algorithm over many sentences at once, for chains whose words share their transition scores.

This is a fast path. The `Chain` forest finds the same labels, several times more slowly. No back-pointers are
stored, so that the forward loop vectorises. The backward pass finds each best predecessor again.
"""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int64_t


def best_labels(const float[:, ::1] scores, const double[:, ::1] pairs, const int64_t[::1] offsets):
    cdef Py_ssize_t sentence, first, word, before, label, labels = scores.shape[1]
    result = np.empty(scores.shape[0], np.int64)
    cdef int64_t[::1] found = result
    # [word, label]; the score of the best labelling of the sentence so far that ends in this label
    cdef double[:, ::1] best = np.empty((np.diff(offsets).max(initial=0), labels))
    cdef double* row
    cdef const double* pair
    cdef double total, largest
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            first = offsets[sentence]
            for word in range(offsets[sentence + 1] - first):
                row = &best[word, 0]
                for label in range(labels):
                    row[label] = -INFINITY if word else pairs[0, label]
                for before in range(labels if word else 0):
                    total, pair = best[word - 1, before], &pairs[before + 1, 0]
                    for label in range(labels):
                        row[label] = max(row[label], pair[label] + total)
                for label in range(labels):
                    row[label] += scores[first + word, label]
            label = -1  # the label of the next word, of which the last word has none
            for word in range(offsets[sentence + 1] - first - 1, -1, -1):
                found[first + word], largest = 0, -INFINITY
                for before in range(labels):
                    total = best[word, before] + (pairs[before + 1, label] if label >= 0 else 0)
                    if total > largest:
                        found[first + word], largest = before, total
                label = found[first + word]
    return result
