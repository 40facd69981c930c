# The hash behind `random.py`, for kernels.

from libc.stdint cimport uint64_t


cdef inline uint64_t derive(uint64_t seed, uint64_t number) noexcept nogil:
    """Return SplitMix64's output (Steele, Lea and Flood 2014) after `number` further steps from `seed`."""
    seed += (number + 1) * 0x9E3779B97F4A7C15ULL
    seed = (seed ^ (seed >> 30)) * 0xBF58476D1CE4E5B9ULL
    seed = (seed ^ (seed >> 27)) * 0x94D049BB133111EBULL
    return seed ^ (seed >> 31)


cdef inline double uniform(uint64_t seed, uint64_t number) noexcept nogil:
    return (derive(seed, number) >> 11) / 9007199254740992.0  # 2**53
