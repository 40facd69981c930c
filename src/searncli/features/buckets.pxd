# Linear probing in a `FeatureIndex.table`, shared by every kernel that reads one.
#
# A bucket is two numbers: a key, and an id plus 1, which is 0 if the bucket is empty. The number of buckets is
# a power of two, and `mask` is that number less 1. Saved models hold such tables, so the hash must not change.

from libc.stdint cimport uint64_t


cdef inline uint64_t scatter(uint64_t key) noexcept nogil:
    """Hash a key, by multiplying with 2**64 over the golden ratio and folding the high bits down."""
    key = (key ^ (key >> 32)) * 0x9E3779B97F4A7C15ULL
    return key ^ (key >> 32)


cdef inline uint64_t find(const uint64_t* table, uint64_t mask, uint64_t key) noexcept nogil:
    """Return the bucket that holds the key, or else the empty bucket where it would go."""
    cdef uint64_t bucket = scatter(key) & mask
    while table[2 * bucket + 1] != 0 and table[2 * bucket] != key:
        bucket = (bucket + 1) & mask
    return bucket
