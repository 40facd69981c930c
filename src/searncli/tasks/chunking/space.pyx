"""The two search spaces of chunking. Neither has a move that makes the output ill formed.

Both give each word one of the labels that `labels.py` describes.
"""

from libc.stdint cimport int64_t, uint64_t

from searncli.runtime.random cimport derive
from searncli.search.space cimport DONE, NO_WORD, OUTSIDE, Hypothesis, Span, list_range
from searncli.tasks.tagging.space cimport LeftToRight, position

cdef enum:
    OUT = 0
    LENGTH = 0  # the decisions of `ChunkAtATime`
    LABEL = 1
    INNER = 8  # how many of a chunk's words after its first the place `in` ranges over

INNER_WORDS = INNER


cdef class WordAtATime(LeftToRight):
    """A move labels one word: out, begin X, or in X where a chunk of type X is open."""

    cdef Py_ssize_t legal(self, const Hypothesis* state, int decision, int64_t* moves) noexcept nogil:
        cdef int64_t last = state.cells[position(state) - 1] if position(state) else OUT
        cdef Py_ssize_t label, count = 0
        for label in range(self.classes):
            moves[count] = label
            count += label == OUT or label % 2 == 1 or label == last + last % 2
        return count


cdef struct Header:
    int64_t position  # the chunk's first word
    int64_t length  # of the chunk that awaits its label, or else 0
    int64_t previous  # the first word of the chunk before


cdef class ChunkAtATime(LeftToRight):
    """A chunk gets a length, and then a label: 0 for out, which covers a single word, or x + 1 for type x."""

    cdef Py_ssize_t longest

    def __init__(self, classes, longest):
        super().__init__(classes, ("position", "length", "previous"))
        self.longest, self.most_moves = longest, max(classes, longest)

    cdef int next_decision(self, const Hypothesis* state) noexcept nogil:
        if position(state) == state.length:
            return DONE
        return LABEL if (<Header*>state.header).length else LENGTH

    cdef Py_ssize_t legal(self, const Hypothesis* state, int decision, int64_t* moves) noexcept nogil:
        if decision == LENGTH:
            return list_range(moves, 1, min(state.length - position(state), self.longest) + 1)
        return list_range(moves, OUT if (<Header*>state.header).length == 1 else OUT + 1, self.classes)

    cdef void describe(self, const Hypothesis* state, int decision, int64_t move, int64_t* slots) noexcept nogil:
        cdef Span chunk = self.subjects(state, decision, move)
        cdef Py_ssize_t n
        slots[0], slots[1] = chunk.start, chunk.end - 1  # the places `w` and `e`
        for n in range(1, INNER + 1):  # the group `in`
            slots[1 + n] = chunk.start + n if chunk.start + n < chunk.end else OUTSIDE
        slots[2 + INNER] = (<Header*>state.header).previous if chunk.start else NO_WORD  # the place `p`
        slots[3 + INNER] = chunk.end - chunk.start - 1  # the fact `length`

    cdef void apply(self, Hypothesis* state, int decision, int64_t move) noexcept nogil:
        cdef Header* chunk = <Header*>state.header
        cdef Py_ssize_t word
        if decision == LENGTH:
            chunk.length = move
            return
        state.cells[chunk.position] = OUT if move == OUT else 2 * move - 1
        for word in range(chunk.position + 1, chunk.position + chunk.length):
            state.cells[word] = 2 * move
        chunk.previous = chunk.position
        chunk.position += chunk.length
        chunk.length = 0

    cdef Span subjects(self, const Hypothesis* state, int decision, int64_t move) noexcept nogil:
        return Span(position(state), position(state) + (move if decision == LENGTH else (<Header*>state.header).length))

    cdef int64_t progress(self, const Hypothesis* state, int decision, int64_t move) noexcept nogil:
        return 2 * move - 1 if decision == LENGTH else 1  # A word counts 2, and a chunk's label is its last 1.

    cdef uint64_t key(self, const Hypothesis* state, Py_ssize_t reach) noexcept nogil:
        cdef const Header* chunk = <Header*>state.header
        cdef uint64_t key = derive(derive(0, chunk.length), chunk.previous)
        cdef Py_ssize_t word
        for word in range(max(chunk.previous - reach, 0), min(chunk.previous + 1, state.length)):
            key = derive(key, state.cells[word])
        return key
