# Look one slot up for a run of rows, whose branches go alike. Ask early, so that the buckets arrive in time.

from libc.stdint cimport int32_t, int64_t, uint64_t

from searncli.features.buckets cimport scatter
from searncli.runtime.prefetch cimport prefetch

cdef enum:
    RUN = 32


cdef struct Run:
    const uint64_t* table
    uint64_t mask
    const int32_t* atoms  # of its first row
    Py_ssize_t rows, row_step, column_step


cdef struct Keys:
    uint64_t keys[RUN]
    uint64_t buckets[RUN]  # where the search for each begins
    int32_t signs[RUN]  # negative where an atom is unknown


cdef inline void ask(
    const Run* run, Keys* asked, uint64_t template, const int64_t* bounds, const int64_t* columns, const uint64_t* strides
) noexcept nogil:
    cdef Py_ssize_t terms = bounds[1] - bounds[0]
    columns, strides = columns + bounds[0], strides + bounds[0]
    # With a constant number of terms, the compiler unrolls their loop and keeps them in registers.
    if terms == 1:
        ask_with(run[0], asked, template, 1, columns, strides)
    elif terms == 2:
        ask_with(run[0], asked, template, 2, columns, strides)
    elif terms == 3:
        ask_with(run[0], asked, template, 3, columns, strides)
    elif terms == 4:
        ask_with(run[0], asked, template, 4, columns, strides)
    else:
        ask_with(run[0], asked, template, terms, columns, strides)


cdef inline void ask_with(
    Run run, Keys* asked, uint64_t template, Py_ssize_t terms, const int64_t* columns, const uint64_t* strides
) noexcept nogil:
    cdef Py_ssize_t row, term
    cdef uint64_t key, bucket
    cdef int32_t signs
    for row in range(run.rows):
        key, signs = template, 0
        for term in range(terms):
            key += <uint64_t>run.atoms[columns[term] * run.column_step] * strides[term]
            signs |= run.atoms[columns[term] * run.column_step]
        bucket = scatter(key) & run.mask
        asked.keys[row], asked.buckets[row], asked.signs[row] = key, bucket, signs
        prefetch(run.table + 2 * bucket)
        run.atoms += run.row_step


cdef inline int32_t answer(const Run* run, const Keys* asked, Py_ssize_t row) noexcept nogil:
    """The feature's id, or -1."""
    cdef uint64_t bucket = asked.buckets[row], key = asked.keys[row]
    # As `find`, with one branch: a hit and a miss are equally hard to foresee, and both end the search.
    while min(run.table[2 * bucket + 1], run.table[2 * bucket] ^ key):
        bucket = (bucket + 1) & run.mask
    return (<int32_t>run.table[2 * bucket + 1] - 1) | (asked.signs[row] >> 31)
