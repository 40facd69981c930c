"""The search space: a stack of adjacent spans. Shift a word or combine the top two, then label the top.

A span that is left unlabelled gives its children to the span that it is combined into. That makes phrases
of any number of children, with no head rules and no binarisation to undo.
"""

from libc.stdint cimport int64_t, uint64_t

from searncli.runtime.random cimport derive
from searncli.search.space cimport DONE, NO_WORD, Hypothesis, Space, Span, list_range

cdef enum:  # These are the same as in `state.py`.
    STRUCTURE = 0
    LABEL = 1
    SHIFT = 0
    COMBINE = 1
    NO_LABEL = 0
    VISIBLE_SPANS = 4


cdef struct Header:
    int64_t position  # the next word to shift
    int64_t depth  # of the stack
    int64_t decision
    uint64_t marks_hash  # of all the words' `opens` and `closes`, kept up to date for `key`


cdef struct StackedSpan:  # It ends where the next begins. Unused ones are all 0, so that equal states look equal.
    int64_t first  # its first word
    int64_t chain
    int64_t children  # how many words and phrases it is directly made of
    int64_t left  # the last word of its first child
    int64_t right  # the first word of its last child
    uint64_t below_hash  # of the spans under it, which cannot change while it is there


cdef struct Cell:
    int64_t opens, closes  # the chains of the longest phrases that begin and that end at this word
    int64_t word_chain  # of the phrase that is this word alone
    # The longer phrase whose last child begins here. There is never more than one.
    int64_t parent_chain, parent_start, parent_end
    StackedSpan span  # not of this word: the cells hold the stack from the bottom up


cdef inline Header* header(const Hypothesis* state) noexcept nogil:
    return <Header*>state.header


cdef inline Cell* cells(const Hypothesis* state) noexcept nogil:
    return <Cell*>state.cells


cdef inline StackedSpan* stacked(const Hypothesis* state, Py_ssize_t down) noexcept nogil:
    """Return the span that lies so far below the top of the stack, which must be that deep."""
    return &cells(state)[header(state).depth - 1 - down].span


cdef inline int64_t size(int64_t count) noexcept nogil:
    """Return the index of the greatest of `state.SIZES` that a count reaches."""
    return min(count, 5) - 1 + (count >= 7) + (count >= 10) + (count >= 15) + (count >= 25)


cdef uint64_t stack_hash(const Hypothesis* state) noexcept nogil:
    """Return a hash of all the spans on the stack."""
    if header(state).depth == 0:
        return 0
    cdef const StackedSpan* top = stacked(state, 0)
    cdef uint64_t key = derive(derive(derive(top.below_hash, top.first), top.chain), top.children)
    return derive(derive(key, top.left), top.right)


cdef inline void set_mark(Hypothesis* state, int64_t* mark, int64_t chain) noexcept nogil:
    """Set a word's `opens` or `closes`. The marks' hash is a sum, so only this mark's term changes."""
    cdef uint64_t place = derive(0, mark - state.cells)
    header(state).marks_hash += derive(place, chain) - derive(place, mark[0])
    mark[0] = chain


cdef void shift(Hypothesis* state) noexcept nogil:
    cdef int64_t word = header(state).position
    cdef uint64_t below_hash = stack_hash(state)
    header(state).position += 1
    header(state).depth += 1
    stacked(state, 0)[0] = StackedSpan(word, NO_LABEL, 1, word, word, below_hash)


cdef void combine(Hypothesis* state) noexcept nogil:
    """Join the top two spans. A labelled one becomes a single child, and an unlabelled one hands over its own."""
    cdef StackedSpan* top = stacked(state, 0)
    cdef StackedSpan* below = stacked(state, 1)
    if below.chain != NO_LABEL:
        below.left, below.children, below.chain = top.first - 1, 1, NO_LABEL
    below.right = top.right if top.chain == NO_LABEL else top.first
    below.children += top.children if top.chain == NO_LABEL else 1
    top[0] = StackedSpan(0, 0, 0, 0, 0, 0)
    header(state).depth -= 1


cdef void label(Hypothesis* state, int64_t chain) noexcept nogil:
    cdef StackedSpan* top = stacked(state, 0)
    cdef Cell* owner = &cells(state)[top.right]
    cdef int64_t end = header(state).position
    top.chain = chain
    set_mark(state, &cells(state)[top.first].opens, chain)
    set_mark(state, &cells(state)[end - 1].closes, chain)
    if end - top.first == 1:
        owner.word_chain = chain
    else:
        owner.parent_chain, owner.parent_start, owner.parent_end = chain, top.first, end


cdef class ShiftCombine(Space):
    """The transition system of Cross and Huang (2016). A label is the number of a unary chain."""

    def __init__(self, chains):
        super().__init__(
            ("position", "depth", "decision", "marks_hash"),
            ("opens", "closes", "word_chain", "parent_chain", "parent_start", "parent_end")
            + ("first", "chain", "children", "left", "right", "below_hash"),
            most_moves=chains,
            has_keys=True,
        )

    cdef int next_decision(self, const Hypothesis* state) noexcept nogil:
        cdef const Header* now = header(state)
        return now.decision if now.decision == LABEL or now.position < state.length or now.depth > 1 else DONE

    cdef Py_ssize_t legal(self, const Hypothesis* state, int decision, int64_t* moves) noexcept nogil:
        if decision == LABEL:
            return list_range(moves, 0, self.most_moves)
        cdef bint can_shift = header(state).position < state.length, can_combine = header(state).depth > 1
        return list_range(moves, SHIFT if can_shift else COMBINE, COMBINE + 1 if can_combine else COMBINE)

    cdef void describe(self, const Hypothesis* state, int decision, int64_t move, int64_t* slots) noexcept nogil:
        cdef Py_ssize_t down, end = header(state).position
        cdef const StackedSpan* span
        cdef int64_t* places
        cdef int64_t* facts  # `label`, `size` and `children`, each for all the visible spans
        slots[0] = end if end < state.length else NO_WORD  # the place `b`
        for down in range(VISIBLE_SPANS):
            places, facts = slots + 1 + 4 * down, slots + 1 + 4 * VISIBLE_SPANS + down
            if down < header(state).depth:
                span = stacked(state, down)
                places[0], places[1], places[2], places[3] = span.first, end - 1, span.left, span.right
                facts[0], facts[<int>VISIBLE_SPANS] = span.chain, size(end - span.first)
                facts[2 * VISIBLE_SPANS], end = size(span.children), span.first
            else:
                places[0] = places[1] = places[2] = places[3] = NO_WORD
                facts[0] = facts[<int>VISIBLE_SPANS] = facts[2 * VISIBLE_SPANS] = -1

    cdef void apply(self, Hypothesis* state, int decision, int64_t move) noexcept nogil:
        if decision == STRUCTURE and move == SHIFT:
            shift(state)
        elif decision == STRUCTURE:
            combine(state)
        elif move != NO_LABEL:
            label(state, move)
        header(state).decision = STRUCTURE if decision == LABEL else LABEL

    cdef Span subjects(self, const Hypothesis* state, int decision, int64_t move) noexcept nogil:
        """Return the last word so far, where the phrases that are decided now would end."""
        cdef Py_ssize_t word = max(header(state).position - 1, 0)
        return Span(word, word + 1)

    cdef uint64_t key(self, const Hypothesis* state, Py_ssize_t reach) noexcept nogil:
        # Any span may come to the top again, so all count. What merges is the orders of combining children.
        return derive(stack_hash(state), header(state).marks_hash)
