# The contract of a compiled search space. `space.pyx` says what each method must do.

from libc.stdint cimport int64_t, uint64_t

cdef enum:
    DONE = -1  # in place of a decision
    NO_WORD = -1  # these two are in place of a word, as in `features/context.py`
    OUTSIDE = -2


cdef struct Hypothesis:  # one search state, which is a partial output for one sentence
    int64_t* header  # the fields of the whole state
    int64_t* cells  # the fields of each word in turn; a word's marks come first, in the schema's order
    Py_ssize_t length  # of the sentence
    Py_ssize_t first_token  # the index of the sentence's first word among all the words of the input


cdef struct Span:
    Py_ssize_t start, end


cdef class Space:
    cdef readonly tuple header_fields, cell_fields
    cdef readonly Py_ssize_t most_moves
    cdef readonly bint has_keys

    cdef void start(self, Hypothesis* state) noexcept nogil
    cdef int next_decision(self, const Hypothesis* state) noexcept nogil
    cdef Py_ssize_t legal(self, const Hypothesis* state, int decision, int64_t* moves) noexcept nogil
    cdef void describe(self, const Hypothesis* state, int decision, int64_t move, int64_t* slots) noexcept nogil
    cdef void apply(self, Hypothesis* state, int decision, int64_t move) noexcept nogil
    cdef Span subjects(self, const Hypothesis* state, int decision, int64_t move) noexcept nogil
    cdef int64_t progress(self, const Hypothesis* state, int decision, int64_t move) noexcept nogil
    cdef uint64_t key(self, const Hypothesis* state, Py_ssize_t reach) noexcept nogil


cdef class Batch:
    cdef Space space
    cdef int64_t[:, ::1] headers, cells
    cdef const int64_t[::1] first_cells, sentences, first_tokens

    cdef Hypothesis row(self, Py_ssize_t row) noexcept nogil


cdef inline Py_ssize_t list_range(int64_t* moves, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """List the moves from `start` to before `end`, and return their number."""
    cdef Py_ssize_t move
    for move in range(start, end):
        moves[move - start] = move
    return end - start


cdef inline Py_ssize_t list_allowed(int64_t* moves, const unsigned char* allowed, Py_ssize_t count) noexcept nogil:
    """List those of `count` moves that are set in a mask, and return their number."""
    cdef Py_ssize_t move, found = 0
    for move in range(count):
        moves[found] = move
        found += allowed[move] != 0
    return found
