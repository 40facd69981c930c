"""The search spaces of tagging: one move for each word, from left to right."""

from libc.stdint cimport int8_t, int64_t, uint64_t

from searncli.runtime.random cimport derive
from searncli.search.space cimport DONE, Hypothesis, Space, Span, list_range


cdef class LeftToRight(Space):
    """A move is the label of the next word. A word's cell is its label, which is -1 until it is decided."""

    def __init__(self, classes, header_fields=("position",)):
        super().__init__(header_fields, ("label",), classes, has_keys=True)
        self.classes = classes

    cdef void start(self, Hypothesis* state) noexcept nogil:
        cdef Py_ssize_t word
        for word in range(state.length):
            state.cells[word] = -1

    cdef int next_decision(self, const Hypothesis* state) noexcept nogil:
        return 0 if position(state) < state.length else DONE

    cdef Py_ssize_t legal(self, const Hypothesis* state, int decision, int64_t* moves) noexcept nogil:
        return list_range(moves, 0, self.classes)

    cdef void describe(self, const Hypothesis* state, int decision, int64_t move, int64_t* slots) noexcept nogil:
        slots[0] = position(state)  # the place `w`

    cdef void apply(self, Hypothesis* state, int decision, int64_t move) noexcept nogil:
        state.cells[position(state)] = move
        state.header[0] += 1

    cdef Span subjects(self, const Hypothesis* state, int decision, int64_t move) noexcept nogil:
        return Span(position(state), position(state) + 1)

    cdef uint64_t key(self, const Hypothesis* state, Py_ssize_t reach) noexcept nogil:
        cdef uint64_t key = 0
        cdef Py_ssize_t word
        # The last label always counts, since it may decide what is legal.
        for word in range(max(position(state) - max(reach, 1), 0), position(state)):
            key = derive(key, state.cells[word])
        return key


cdef class FromShortlists(LeftToRight):
    """A word may get only the labels on its shortlist. Each is a candidate, with features of its own."""

    cdef const int64_t[::1] offsets, labels
    cdef const int8_t[:, ::1] ranks

    def __init__(self, classes, offsets, labels, ranks):
        super().__init__(classes)
        self.offsets, self.labels, self.ranks = offsets, labels, ranks

    cdef Py_ssize_t legal(self, const Hypothesis* state, int decision, int64_t* moves) noexcept nogil:
        cdef Py_ssize_t n, token = state.first_token + position(state)
        cdef Py_ssize_t count = self.offsets[token + 1] - self.offsets[token]
        for n in range(count):
            moves[n] = self.labels[self.offsets[token] + n]
        return count

    cdef void describe(self, const Hypothesis* state, int decision, int64_t move, int64_t* slots) noexcept nogil:
        cdef Py_ssize_t source, candidate = self.offsets[state.first_token + position(state)]
        while self.labels[candidate] != move:
            candidate += 1
        slots[0], slots[1] = position(state), move  # the place `w`, and the fact `choice`
        for source in range(self.ranks.shape[1]):
            slots[2 + source] = self.ranks[candidate, source]
