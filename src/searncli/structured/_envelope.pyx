"""Upper envelopes of sets of lines, for the exact line search of MERT (Och 2003).

The envelope is the pointwise maximum of the lines, and a corner is a point where the highest line changes. It
is found by the dual of quickhull. Given two lines of the envelope, look at the point where they cross. If no
line passes above it, it is a corner. Otherwise the highest line there is on the envelope too, and the search
recurs on both sides of it. Few lines are on an envelope, so this is faster than sorting them all.
"""

import numpy as np

from libc.stdint cimport int64_t


cdef struct Sweep:
    const double *intercepts  # [line]
    const double *slopes  # [line]
    double *places  # [corner]; its x coordinate
    int64_t *before  # [corner]; the highest line to its left
    int64_t *after  # [corner]; the highest line to its right
    Py_ssize_t corners  # how many have been found


cdef inline double height(const Sweep *sweep, int64_t line, double place) noexcept nogil:
    return sweep.intercepts[line] + place * sweep.slopes[line]


cdef void trace(Sweep *sweep, int64_t left, int64_t right, int64_t *lines, Py_ssize_t count) noexcept nogil:
    """Record the corners between two lines of the envelope, from left to right.

    Only the first `count` of `lines` can lie between the two. They are reordered in place.
    """
    cdef double low = sweep.slopes[left], high = sweep.slopes[right]
    if not low < high:
        return
    cdef double place = (sweep.intercepts[left] - sweep.intercepts[right]) / (high - low)
    cdef double floor = height(sweep, left, place), peak = floor, level
    cdef int64_t line, top = -1
    cdef Py_ssize_t entry, kept = 0, flatter = 0
    # Keep the lines of intermediate slope that pass above the crossing. No other can be on the envelope here.
    for entry in range(count):
        line = lines[entry]
        lines[kept] = line
        kept += (
            (height(sweep, line, place) > floor) & (low < sweep.slopes[line]) & (sweep.slopes[line] < high)
        )
    for entry in range(kept):
        line = lines[entry]
        level = height(sweep, line, place)
        if level > peak or (level == peak and line < top):
            peak, top = level, line
    if top < 0:
        sweep.places[sweep.corners] = place
        sweep.before[sweep.corners], sweep.after[sweep.corners] = left, right
        sweep.corners += 1
        return
    # Move the lines that are flatter than `top` to the front, since only they can lie to its left.
    for entry in range(kept):
        line = lines[entry]
        lines[entry], lines[flatter] = lines[flatter], line
        flatter += sweep.slopes[line] < sweep.slopes[top]
    trace(sweep, left, top, lines, flatter)
    trace(sweep, top, right, lines + flatter, kept - flatter)


def upper_envelopes(
    const double[::1] intercepts, const double[::1] slopes, const int64_t[::1] offsets, double reach
):
    cdef Py_ssize_t size = slopes.shape[0], runs = offsets.shape[0] - 1, run
    firsts, places = np.empty(runs, np.int64), np.empty(size)
    before, after = np.empty(size, np.int64), np.empty(size, np.int64)
    cdef int64_t[::1] first = firsts, olds = before, news = after
    cdef int64_t[::1] lines = np.empty(np.diff(offsets).max(initial=1), np.int64)
    cdef double[::1] corners = places
    cdef Sweep sweep = Sweep(&intercepts[0], &slopes[0], &corners[0], &olds[0], &news[0], 0)
    cdef int64_t line, start, left, right
    cdef double leftmost, rightmost
    with nogil:
        for run in range(runs):
            # The highest lines at the two ends of the range are on the envelope.
            start = left = right = offsets[run]
            leftmost, rightmost = height(&sweep, start, -reach), height(&sweep, start, reach)
            for line in range(start, offsets[run + 1]):
                lines[line - start] = line
                if height(&sweep, line, -reach) > leftmost:
                    left, leftmost = line, height(&sweep, line, -reach)
                if height(&sweep, line, reach) > rightmost:
                    right, rightmost = line, height(&sweep, line, reach)
            first[run] = left
            trace(&sweep, left, right, &lines[0], offsets[run + 1] - start)
    return firsts, places[: sweep.corners], before[: sweep.corners], after[: sweep.corners]
