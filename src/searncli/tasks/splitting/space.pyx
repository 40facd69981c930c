"""The search space of splitting prose: a label for each piece of text that has a choice of labels."""

from libc.stdint cimport int64_t

from searncli.search.space cimport Hypothesis, list_allowed
from searncli.tasks.tagging.space cimport LeftToRight, position


cdef class PieceByPiece(LeftToRight):
    """A piece with a single legal label gets it with no move, so most of a text costs no decision."""

    cdef const unsigned char[:, ::1] allowed
    cdef const unsigned char[::1] spaced

    def __init__(self, allowed, spaced):
        super().__init__(allowed.shape[1])
        self.allowed, self.spaced = allowed, spaced

    cdef void start(self, Hypothesis* state) noexcept nogil:
        LeftToRight.start(self, state)
        self.make_forced_moves(state)

    cdef Py_ssize_t legal(self, const Hypothesis* state, int decision, int64_t* moves) noexcept nogil:
        return list_allowed(moves, &self.allowed[state.first_token + position(state), 0], self.classes)

    cdef void describe(self, const Hypothesis* state, int decision, int64_t move, int64_t* slots) noexcept nogil:
        cdef Py_ssize_t before = position(state) - 1
        slots[0] = position(state)  # the place `w`
        # The fact `last` shows nothing that was decided before a space, so text may be cut at any space.
        slots[1] = -1 if before < 0 or self.spaced[state.first_token + before] else state.cells[before]

    cdef void apply(self, Hypothesis* state, int decision, int64_t move) noexcept nogil:
        LeftToRight.apply(self, state, decision, move)
        self.make_forced_moves(state)

    cdef void make_forced_moves(self, Hypothesis* state) noexcept nogil:
        cdef int64_t moves[3]  # a piece ends nothing, a token or a sentence
        while position(state) < state.length and self.legal(state, 0, moves) == 1:
            LeftToRight.apply(self, state, 0, moves[0])
