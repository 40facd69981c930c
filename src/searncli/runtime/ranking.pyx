"""Find the highest scores within runs or groups. Ties go to the earlier entry."""

import numpy as np

from libc.stdint cimport int64_t


def best_of_runs(const double[::1] scores, const int64_t[::1] offsets):
    """Return the index of each run's highest score. No run may be empty."""
    cdef Py_ssize_t run, entry, best
    result = np.empty(offsets.shape[0] - 1, np.int64)
    cdef int64_t[::1] found = result
    with nogil:
        for run in range(found.shape[0]):
            best = offsets[run]
            for entry in range(best + 1, offsets[run + 1]):
                if scores[entry] > scores[best]:
                    best = entry
            found[run] = best
    return result


def best_of_groups(const double[::1] scores, const int64_t[::1] groups, Py_ssize_t count):
    """Return the indices of each group's `count` highest scores, by group and then from the best down."""
    sizes = np.minimum(np.bincount(groups), count)
    result = np.empty(sizes.sum(), np.int64)
    cdef int64_t[::1] found = result, starts = np.cumsum(sizes) - sizes, filled = np.zeros_like(sizes)
    cdef Py_ssize_t entry, group, first, place
    with nogil:
        for entry in range(scores.shape[0]):
            group = groups[entry]
            first = starts[group]
            if filled[group] < count:
                filled[group] += 1
            elif not scores[entry] > scores[found[first + count - 1]]:
                continue
            # One step of insertion sort. In a full group, the entry displaces the worst.
            place = first + filled[group] - 1
            while place > first and scores[found[place - 1]] < scores[entry]:
                found[place] = found[place - 1]
                place -= 1
            found[place] = entry
    return result
