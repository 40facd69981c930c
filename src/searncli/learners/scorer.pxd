from searncli.features.reader cimport View


cdef class Scorer:
    cdef readonly Py_ssize_t columns

    cdef void score(self, const View* view, float* totals) noexcept nogil
