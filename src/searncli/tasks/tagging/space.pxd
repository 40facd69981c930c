from searncli.search.space cimport Hypothesis, Space


cdef class LeftToRight(Space):
    cdef readonly Py_ssize_t classes


cdef inline Py_ssize_t position(const Hypothesis* state) noexcept nogil:
    """Return the next word. It is the first field of the header in every subclass."""
    return state.header[0]
