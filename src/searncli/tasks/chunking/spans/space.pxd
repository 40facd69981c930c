from libc.stdint cimport int64_t

from searncli.search.space cimport Hypothesis, Space

cdef enum:
    OPENING = 0  # the decisions
    EXTENDING = 1
    TYPING = 2
    DROP = 0  # the move of TYPING that gives no type; x + 1 gives the type x


cdef struct Header:
    int64_t decision
    int64_t start  # the word to open a span at, or else the first word of the open span
    int64_t end  # the word after the open span
    int64_t parent  # the span that is being searched for inner ones, counted from 1, or else 0
    int64_t count  # of the spans that have a type
    int64_t drops  # how many spans were opened in vain


cdef struct Typed:  # a span that has its type
    int64_t start, end, type
    int64_t parent  # as in Header


cdef class TypeLast(Space):
    cdef readonly Py_ssize_t types, longest, stacked, lookback, spans_per_word

    cdef Typed* span(self, const Hypothesis* state, Py_ssize_t number) noexcept nogil
    cdef Py_ssize_t limit(self, const Hypothesis* state, Py_ssize_t parent) noexcept nogil
    cdef Py_ssize_t stack_height(self, const Hypothesis* state, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef Py_ssize_t furthest_end(self, const Hypothesis* state) noexcept nogil
    cdef Py_ssize_t first_type(self, const Hypothesis* state, Py_ssize_t end) noexcept nogil
    cdef Py_ssize_t after_drop(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef void add_span(self, Hypothesis* state, int64_t kind) noexcept nogil
    cdef void move_on(self, Hypothesis* state, Py_ssize_t word) noexcept nogil
