"""The search space that names a span's type last.

At each word, a move opens a span or passes on. An open span is extended a word at a time, and closed. It then
gets a type, or is dropped, and the search goes back to its second word. Where spans nest, the search runs
over the words of each typed span again, for the spans inside it.

Each word's cell holds its latest label, as `labels.py` numbers them, and then room for some typed spans. The
nth span to be typed lies in the nth such place, whichever words it covers.
"""

from libc.stdint cimport int64_t, uint64_t

from searncli.runtime.random cimport derive
from searncli.search.space cimport DONE, NO_WORD, OUTSIDE, Hypothesis, Space, Span, list_range

cdef enum:
    OUT = 0
    UNDECIDED = -1
    INNER = 6  # how many of a span's words after its first the place `in` ranges over
    LENGTHS = 12  # the fact `length` tells so many apart
    SPAN_FIELDS = 4

INNER_WORDS, LENGTH_COUNT, FIELDS_PER_SPAN = INNER, LENGTHS, SPAN_FIELDS


cdef inline Header* header(const Hypothesis* state) noexcept nogil:
    return <Header*>state.header


cdef class TypeLast(Space):
    def __init__(self, types, longest, stacked, lookback):
        # Nested spans over n words have fewer than 2n distinct extents.
        self.spans_per_word = max(2 * stacked, 1)
        self.types, self.longest, self.stacked, self.lookback = types, longest, stacked, lookback
        places = [f"{name}{n}" for n in range(self.spans_per_word) for name in ("start", "end", "type", "parent")]
        fields = ("decision", "position", "end", "parent", "count", "drops")
        super().__init__(fields, ("label", *places), max(types + 1, 2), True)

    cdef Typed* span(self, const Hypothesis* state, Py_ssize_t number) noexcept nogil:
        """Return a typed span, by its number from 1."""
        return <Typed*>&state.cells[SPAN_FIELDS * (number - 1) + (number - 1) // self.spans_per_word + 1]

    cdef Py_ssize_t limit(self, const Hypothesis* state, Py_ssize_t parent) noexcept nogil:
        """Return the word after this span, or after the sentence for 0."""
        return self.span(state, parent).end if parent else state.length

    cdef Py_ssize_t stack_height(self, const Hypothesis* state, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
        """Return how many of the spans around the present place have just these words."""
        cdef Py_ssize_t height = 0, parent = header(state).parent
        while parent and self.span(state, parent).start == start and self.span(state, parent).end == end:
            height, parent = height + 1, self.span(state, parent).parent
        return height

    cdef Py_ssize_t furthest_end(self, const Hypothesis* state) noexcept nogil:
        """Return the greatest end that the open span may have."""
        cdef const Header* now = header(state)
        cdef Py_ssize_t end = min(self.limit(state, now.parent), now.start + self.longest)
        return end - (now.parent != 0 and self.stack_height(state, now.start, end) == self.stacked)

    cdef Py_ssize_t first_type(self, const Hypothesis* state, Py_ssize_t end) noexcept nogil:
        """Return the least type that the open span may have with this end. Types on the same words must rise."""
        cdef const Header* now = header(state)
        return self.span(state, now.parent).type + 1 if self.stack_height(state, now.start, end) else 0

    cdef Py_ssize_t after_drop(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
        """Return where the search goes on after it drops this span."""
        return max(start + 1, end - self.lookback)

    cdef void start(self, Hypothesis* state) noexcept nogil:
        cdef Py_ssize_t word
        for word in range(state.length):
            state.cells[word * width(self)] = UNDECIDED

    cdef int next_decision(self, const Hypothesis* state) noexcept nogil:
        return DONE if header(state).start == state.length else header(state).decision

    cdef Py_ssize_t legal(self, const Hypothesis* state, int decision, int64_t* moves) noexcept nogil:
        if decision == OPENING:
            return list_range(moves, 0, 2)
        if decision == EXTENDING:
            return list_range(moves, 0, 1 + (header(state).end < self.furthest_end(state)))
        moves[0] = DROP
        return 1 + list_range(moves + 1, self.first_type(state, header(state).end) + 1, self.types + 1)

    cdef void describe(self, const Hypothesis* state, int decision, int64_t move, int64_t* slots) noexcept nogil:
        cdef const Header* now = header(state)
        cdef const Typed* parent = self.span(state, now.parent) if now.parent else NULL
        cdef Py_ssize_t n, end = now.start + 1 if decision == OPENING else now.end
        slots[0], slots[1] = now.start, end - 1  # the places `w` and `e`
        for n in range(1, INNER + 1):  # the group `in`
            slots[1 + n] = now.start + n if now.start + n < end else OUTSIDE
        slots[2 + INNER] = parent.end - 1 if parent else NO_WORD  # the place `p`
        slots[3 + INNER] = min(end - now.start, <Py_ssize_t>LENGTHS) - 1  # the fact `length`
        slots[4 + INNER] = parent.type + 1 if parent else 0  # the fact `parent`
        # The fact `edges` tells whether the span starts with its parent, and whether it ends with it.
        slots[5 + INNER] = 1 + (now.start == parent.start) + 2 * (end == parent.end) if parent else 0

    cdef void apply(self, Hypothesis* state, int decision, int64_t move) noexcept nogil:
        cdef Header* now = header(state)
        if decision == OPENING and not move:
            self.move_on(state, now.start + 1)
        elif decision == OPENING:
            now.decision, now.end = EXTENDING, now.start + 1
        elif decision == EXTENDING and move:
            now.end += 1
        elif decision == EXTENDING:
            now.decision = TYPING
        elif move == DROP:
            now.drops += 1
            self.move_on(state, self.after_drop(now.start, now.end))
        else:
            self.add_span(state, move - 1)

    cdef void add_span(self, Hypothesis* state, int64_t kind) noexcept nogil:
        """Give the open span this type, and go on inside it if another span can lie there."""
        cdef Header* now = header(state)
        cdef Py_ssize_t word
        for word in range(now.start, now.end):
            state.cells[word * width(self)] = 2 * kind + 1 + (word > now.start)
        now.count += 1
        self.span(state, now.count)[0] = Typed(now.start, now.end, kind, now.parent)
        now.parent = now.count
        if self.stacked and (now.end - now.start > 1 or self.stack_height(state, now.start, now.end) < self.stacked):
            self.move_on(state, now.start)
        else:
            self.move_on(state, now.end)

    cdef void move_on(self, Hypothesis* state, Py_ssize_t word) noexcept nogil:
        """Open no span before this word, and leave the spans that end there."""
        cdef Header* now = header(state)
        cdef Py_ssize_t passed
        for passed in range(now.start, now.start if now.parent else word):
            state.cells[passed * width(self)] = OUT
        now.decision, now.start, now.end = OPENING, word, 0
        while now.parent and word == self.limit(state, now.parent):
            now.parent = self.span(state, now.parent).parent

    cdef Span subjects(self, const Hypothesis* state, int decision, int64_t move) noexcept nogil:
        cdef const Header* now = header(state)
        return Span(now.start, now.start + 1 if decision == OPENING else now.end)

    cdef int64_t progress(self, const Hypothesis* state, int decision, int64_t move) noexcept nogil:
        # A word counts 3, whether it is passed over, joins a span, or has a span opened, closed and typed.
        return 3 if (decision == OPENING and not move) or (decision == EXTENDING and move) else 1

    cdef uint64_t key(self, const Hypothesis* state, Py_ssize_t reach) noexcept nogil:
        cdef const Header* now = header(state)
        cdef uint64_t key = derive(derive(derive(0, now.decision), now.start), now.end)
        cdef Py_ssize_t word, parent = now.parent
        cdef const Typed* span
        while parent:
            span = self.span(state, parent)
            key, parent = derive(derive(derive(key, span.start), span.end), span.type), span.parent
        for word in range(max(now.start - reach, 0), now.start):
            key = derive(key, state.cells[word * width(self)])
        return key


cdef inline Py_ssize_t width(TypeLast space) noexcept nogil:
    """Return the number of fields in a word's cell."""
    return 1 + SPAN_FIELDS * space.spans_per_word
