from libc.stdint cimport int32_t, int64_t, uintptr_t


cdef struct View:  # all that features may see of one state, or of one candidate move
    const int64_t* slots  # the places and then the facts, in the schema's order
    const int64_t* cells  # mark m of word i is `cells[i * cell_width + m]`
    Py_ssize_t cell_width
    Py_ssize_t first_token, length  # of the sentence, in the input
    const float* dense_values  # the task's own
    Py_ssize_t dense_count


cdef class Views:
    cdef const int64_t[:, ::1] slots, cells
    cdef const int64_t[::1] sentences, first_cells, first_tokens
    cdef const float[:, ::1] dense_values

    cdef View row(self, Py_ssize_t row) noexcept nogil


cdef class Reader:
    cdef const int64_t[:, ::1] words, marks, facts, vectors, positions
    cdef const int64_t[::1] attributes, types
    cdef const int32_t[:, ::1] values
    cdef uintptr_t[::1] vector_data
    cdef object vector_arrays
    cdef readonly Py_ssize_t atom_count, dense_count

    cdef void read_atoms(self, const View* view, int32_t* atoms) noexcept nogil
    cdef void read_dense(self, const View* view, float* values) noexcept nogil
