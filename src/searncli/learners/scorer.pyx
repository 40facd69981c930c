"""The contract between a classifier and the compiled search."""

import numpy as np

from libc.stdint cimport int64_t

from searncli.features.reader cimport View, Views


cdef class Scorer:
    """A classifier that has been made ready for some sentences. Only one thread may use it at a time.

    A state's scores must not depend on the other sentences, or on what was scored before.
    """

    cdef void score(self, const View* view, float* totals) noexcept nogil:
        """Write a score for each of its `columns`: one for each class, or a single one for a candidate."""

    def totals(self, Views views):
        result = np.empty((views.slots.shape[0], self.columns), np.float32)
        cdef float[:, ::1] totals = result
        cdef Py_ssize_t row
        cdef View view
        with nogil:
            for row in range(totals.shape[0]):
                view = views.row(row)
                self.score(&view, &totals[row, 0])
        return result


def scores_of_moves(const float[:, ::1] totals, const int64_t[::1] offsets, const int64_t[::1] moves):
    cdef Py_ssize_t row, move
    result = np.empty(moves.shape[0])
    cdef double[::1] scores = result
    with nogil:
        for row in range(offsets.shape[0] - 1):
            for move in range(offsets[row], offsets[row + 1]):
                scores[move] = totals[move, 0] if totals.shape[1] == 1 else totals[row, moves[move]]
    return result
