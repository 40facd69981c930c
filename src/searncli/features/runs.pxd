# Feature look-up in two phases, which hides the latency of memory.
#
# A run is up to RUN consecutive rows of atoms. `ask` computes the keys of one slot for a whole run, and
# prefetches their buckets. The caller does other work, and then gets each row's id from `answer`. Taking one
# slot through many rows also makes the branches predictable.

from libc.stdint cimport int32_t, int64_t, uint64_t

from searncli.features.buckets cimport scatter
from searncli.runtime.prefetch cimport prefetch

cdef enum:
    RUN = 32


cdef struct Run:
    const uint64_t* table
    uint64_t mask
    const int32_t* atoms  # the atoms of the first row
    Py_ssize_t rows, row_step, column_step  # an atom is at `atoms[row * row_step + column * column_step]`


cdef struct Keys:  # what `ask` leaves for `answer`
    uint64_t keys[RUN]
    uint64_t buckets[RUN]  # where the search for each key begins
    int32_t signs[RUN]  # negative where an atom is unknown


cdef inline void ask(
    const Run* run, Keys* asked, uint64_t template, const int64_t* bounds, const int64_t* columns, const uint64_t* strides
) noexcept nogil:
    """Compute and prefetch the keys of one slot, whose terms run from `bounds[0]` to `bounds[1]`."""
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
    """Return the id of a row's feature, or -1 if it is not in the table or has an unknown atom."""
    cdef uint64_t bucket = asked.buckets[row], key = asked.keys[row]
    # This is `find` with a single branch: the minimum is 0 both at an empty bucket and at the key's own.
    # Hits and misses are hard to predict, so a branch that told them apart would be slow.
    while min(run.table[2 * bucket + 1], run.table[2 * bucket] ^ key):
        bucket = (bucket + 1) & run.mask
    return (<int32_t>run.table[2 * bucket + 1] - 1) | (asked.signs[row] >> 31)
