# Look up the features of one row of atoms.
#
# A look-up is two reads that seldom find the cache: the key's bucket, and then the feature's weights. So the
# work goes in phases, and each prefetches for all slots what the next one will read.

from libc.stdint cimport int32_t, int64_t, uint64_t

from searncli.features.buckets cimport scatter
from searncli.runtime.prefetch cimport prefetch

cdef enum:
    PROBES = 128  # the most slots in one call


cdef struct Index:  # a `FeatureIndex`
    const uint64_t* table
    uint64_t mask


cdef struct Plan:  # a `KeyPlan`
    const uint64_t* templates
    const int64_t* offsets
    const int64_t* atoms
    const uint64_t* strides


cdef inline Py_ssize_t find_features(
    Index index, Plan plan, const int32_t* atoms, Py_ssize_t start, Py_ssize_t end,
    const void* weights, Py_ssize_t weight_size, int32_t* found,
) noexcept nogil:
    """List the ids of the features in the slots from `start` to before `end`, and return their number.

    The weights of feature n, which are prefetched, start `n * weight_size` bytes into `weights`.
    """
    cdef uint64_t keys[PROBES]
    cdef uint64_t buckets[PROBES]
    cdef uint64_t key, bucket
    cdef Py_ssize_t slot, term, n, asked = 0, count = 0
    cdef int32_t signs, feature
    for slot in range(start, end):
        key, signs = plan.templates[slot], 0
        for term in range(plan.offsets[slot], plan.offsets[slot + 1]):
            key += <uint64_t>atoms[plan.atoms[term]] * plan.strides[term]
            signs |= atoms[plan.atoms[term]]
        keys[asked], buckets[asked] = key, scatter(key) & index.mask
        prefetch(index.table + 2 * buckets[asked])
        asked += signs >= 0  # An unknown atom is negative, and gives no feature.
    for n in range(asked):
        key, bucket = keys[n], buckets[n]
        # This is `find` with a single branch: the minimum is 0 both at an empty bucket and at the key's own.
        # Hits and misses are hard to predict, so a branch that told them apart would be slow.
        while min(index.table[2 * bucket + 1], index.table[2 * bucket] ^ key):
            bucket = (bucket + 1) & index.mask
        found[count] = feature = <int32_t>index.table[2 * bucket + 1] - 1
        prefetch(<const char*>weights + feature * weight_size)
        count += feature >= 0
    return count
