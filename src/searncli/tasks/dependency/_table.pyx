"""The table of Goldberg, Sartorio and Satta (2014): how many true arcs an arc-standard parser can still make.

Subtrees of the buffer that await no word of the stack are joined to their heads at no loss. What is left of
the buffer forms a second stack. The top of the first then takes in the words of both, each stack in its own
order, and either side of each join may be the head.

Under undirected loss that is not enough from seven words on: it can pay to join a run of the second stack
against the true direction first. There the top takes in whole runs, scored as in Eisner's algorithm.
"""

import numpy as np

from libc.stdint cimport int64_t

cdef enum:
    ROOT = -1


cdef struct Stacks:
    const int64_t* words  # the stack from the bottom up, then what is left of the buffer
    Py_ssize_t top, size
    const int64_t* gold  # [word]; its true head
    bint undirected


cdef inline int64_t gain(const Stacks* stacks, Py_ssize_t head, Py_ssize_t dependent) noexcept nogil:
    cdef int64_t one = stacks.words[head], other = stacks.words[dependent]
    return stacks.gold[other] == one or (stacks.undirected and stacks.gold[one] == other)


cdef inline void take_in(
    const Stacks* stacks, const int64_t* before, int64_t* after,
    Py_ssize_t first, Py_ssize_t last, Py_ssize_t new, int64_t brought,
) noexcept nogil:
    """Raise `after[head]` by joining the tree over `first` to `last` with one that `new` heads."""
    cdef Py_ssize_t head
    for head in range(first, last + 1):
        after[new] = max(after[new], before[head] + brought + gain(stacks, new, head))
        after[head] = max(after[head], before[head] + brought + gain(stacks, head, new))


cdef void score_runs(const Stacks* stacks, int64_t* runs, int64_t* joined) noexcept nogil:
    """Set `runs[head, end]` to the most undirected arcs that give `head` all the words up to `end`."""
    cdef Py_ssize_t width, start, end, split, size = stacks.size
    cdef int64_t best, rightward, leftward
    for width in range(1, size - stacks.top - 1):
        for start in range(stacks.top + 1, size - width):
            end, best, rightward, leftward = start + width, 0, 0, 0
            for split in range(start, end):
                best = max(best, runs[start * size + split] + runs[end * size + split + 1])
            joined[start * size + end] = best + gain(stacks, start, end)
            for split in range(start, end):
                rightward = max(rightward, joined[start * size + split + 1] + runs[(split + 1) * size + end])
                leftward = max(leftward, runs[split * size + start] + joined[split * size + end])
            runs[start * size + end], runs[end * size + start] = rightward, leftward


cdef int64_t most_arcs(const Stacks* stacks, int64_t* table, const int64_t* runs) noexcept nogil:
    """Return the most true arcs that joining the two stacks can make.

    For one `first` after another, `table[last, head]` holds the best over the words `first` to `last`.
    """
    cdef Py_ssize_t first, last, start, head, top = stacks.top, size = stacks.size
    cdef int64_t best = 0
    cdef int64_t* cell
    for first in range(top, -1, -1):
        for last in range(top, size):
            cell = table + last * size
            if first < top:
                take_in(stacks, cell, cell, first + 1, last, first, 0)
            for start in range(top + 1 if stacks.undirected else max(last, top + 1), last + 1):
                for head in range(start, last + 1):
                    take_in(
                        stacks, table + (start - 1) * size, cell, first, start - 1,
                        head, runs[head * size + start] + runs[head * size + last],
                    )
    for head in range(size):
        best = max(best, table[(size - 1) * size + head] + (stacks.gold[stacks.words[head]] == ROOT))
    return best


def reachable_arcs(
    const int64_t[:] stack,
    const int64_t[::1] cells,
    const int64_t[:] depth,
    const int64_t[:] front,
    const int64_t[::1] tokens,
    const int64_t[::1] heads,
    bint undirected,
):
    """Return, for each row of a state, the most true arcs that it can still make."""
    cdef Py_ssize_t row, word, above, size
    result = np.zeros(depth.shape[0], np.int64)
    cdef int64_t[::1] arcs = result, words = np.empty(np.diff(cells).max(initial=0), np.int64)
    cdef int64_t[::1] awaited = np.full(words.shape[0], -1)  # [word]; the last row with a stack word below it
    cdef int64_t[:, ::1] tables = np.empty((3, 1024), np.int64)
    cdef Stacks stacks
    for row in range(depth.shape[0]):
        size = depth[row]
        if size == 0:  # a sentence of one word, which was taken as the root as soon as it was shifted
            arcs[row] = 1
            continue
        for word in range(size):
            words[word] = stack[cells[row] + word]
            above = heads[tokens[row] + words[word]]
            while above >= front[row] and awaited[above] != row:
                awaited[above] = row
                above = heads[tokens[row] + above]
        for word in range(front[row], cells[row + 1] - cells[row]):
            if heads[tokens[row] + word] < front[row] or awaited[word] == row:
                words[size] = word
                size += 1
            else:
                arcs[row] += 1
        if size * size > tables.shape[1]:
            tables = np.empty((3, 2 * size * size), np.int64)
        tables[:, : size * size] = 0
        stacks = Stacks(&words[0], depth[row] - 1, size, &heads[tokens[row]], undirected)
        if undirected:
            score_runs(&stacks, &tables[1, 0], &tables[2, 0])
        arcs[row] += most_arcs(&stacks, &tables[0, 0], &tables[1, 0])
    return result
