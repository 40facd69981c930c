"""Hash runs of numbers into seeds. `_seeds.pyi` describes the function."""

import numpy as np

from libc.stdint cimport int64_t, uint64_t

from searncli.runtime.random cimport derive


def seeds_of_runs(const uint64_t[::1] hashes, const int64_t[:] ids, const int64_t[:] offsets):
    result = np.zeros(offsets.shape[0] - 1, np.uint64)
    cdef uint64_t[::1] seeds = result
    cdef Py_ssize_t run, place
    for run in range(seeds.shape[0]):
        for place in range(offsets[run], offsets[run + 1]):
            seeds[run] += derive(hashes[ids[place]], place - offsets[run])
    return result
