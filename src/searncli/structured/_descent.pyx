"""The inner loops of `Weights`: summing the weights of features, and taking an AdaGrad step."""

import numpy as np

from libc.math cimport fabs, sqrtf
from libc.stdint cimport int32_t

from searncli.runtime.prefetch cimport prefetch

cdef double NEGLIGIBLE = 1e-3  # Smaller slopes are skipped. Most of a soft objective's gradient is nearly 0.


def sum_dense(const int32_t[:, ::1] ids, const float[:, ::1] weights):
    cdef Py_ssize_t row, slot, column, columns = weights.shape[1]
    cdef const float* source
    cdef float* total
    result = np.zeros((ids.shape[0], columns), np.float32)
    cdef float[:, ::1] totals = result
    with nogil:
        for row in range(ids.shape[0]):
            total = &totals[row, 0]
            for slot in range(ids.shape[1]):
                if row + 1 < ids.shape[0]:
                    prefetch(&weights[0, 0] + ids[row + 1, slot] * columns)
                if ids[row, slot] >= 0:
                    source = &weights[ids[row, slot], 0]
                    for column in range(columns):
                        total[column] += source[column]
    return result


def descend(
    const int32_t[:, ::1] ids,
    const double[:, ::1] gradient,
    float[:, ::1] weights,
    float[:, :, ::1] history,
    float rate,
    float time,
):
    cdef Py_ssize_t row, slot, column, feature
    cdef float slope, step
    with nogil:
        for row in range(ids.shape[0]):
            for column in range(gradient.shape[1]):
                slope = gradient[row, column]
                if fabs(slope) < NEGLIGIBLE:
                    continue
                for slot in range(ids.shape[1]):
                    feature = ids[row, slot]
                    if feature >= 0:
                        history[feature, column, 0] += slope * slope
                        step = -rate * slope / sqrtf(history[feature, column, 0])
                        weights[feature, column] += step
                        history[feature, column, 1] += time * step
