# Look up the features of a row of atoms.
#
# A look-up is two reads that seldom find the cache: the key's bucket, and then the feature's weights. So the
# work goes in phases, and each prefetches what the next one will read. Between two phases, the caller can work
# on other rows while the memory answers.

from libc.stdint cimport int32_t, int64_t, uint64_t

from searncli.features.buckets cimport scatter
from searncli.runtime.prefetch cimport prefetch


cdef struct Index:  # a `FeatureIndex`
    const uint64_t* table
    uint64_t mask


cdef struct Plan:  # a `KeyPlan`
    const uint64_t* templates
    const int64_t* offsets
    const int64_t* atoms
    const uint64_t* strides


cdef struct Probe:
    uint64_t key
    uint64_t bucket  # where the search for the key begins


cdef inline Plan plan_of(key_plan):
    """Return pointers into a `KeyPlan`, which the caller must keep alive."""
    cdef const uint64_t[::1] templates = key_plan.templates, strides = key_plan.strides
    cdef const int64_t[::1] offsets = key_plan.offsets, atoms = key_plan.atoms
    return Plan(&templates[0], &offsets[0], &atoms[0], &strides[0])


cdef inline bint key_of(Plan plan, const int32_t* atoms, Py_ssize_t slot, uint64_t* key) noexcept nogil:
    """Compute a slot's key. Return false if it gives no feature, since an atom is unknown, which is negative."""
    cdef Py_ssize_t term
    cdef uint64_t total = plan.templates[slot]
    cdef int32_t signs = 0
    for term in range(plan.offsets[slot], plan.offsets[slot + 1]):
        total += <uint64_t>atoms[plan.atoms[term]] * plan.strides[term]
        signs |= atoms[plan.atoms[term]]
    key[0] = total
    return signs >= 0


cdef inline bint ask(Index index, Plan plan, const int32_t* atoms, Py_ssize_t slot, Probe* probe) noexcept nogil:
    """Make the probe of a slot, and prefetch its bucket. Return whether the slot can have a feature."""
    cdef bint known = key_of(plan, atoms, slot, &probe.key)
    probe.bucket = scatter(probe.key) & index.mask & -<uint64_t>known  # so that nothing is fetched in vain
    prefetch(index.table + 2 * probe.bucket)
    return known


cdef inline int32_t answer(Index index, Probe probe) noexcept nogil:
    """Return the id of a probe's feature, or -1 if it is not in the index."""
    # This is `find` with a single branch: the minimum is 0 both at an empty bucket and at the key's own.
    # Hits and misses are hard to predict, so a branch that told them apart would be slow.
    while min(index.table[2 * probe.bucket + 1], index.table[2 * probe.bucket] ^ probe.key):
        probe.bucket = (probe.bucket + 1) & index.mask
    return <int32_t>index.table[2 * probe.bucket + 1] - 1
