"""The two transition systems. Each has a stack and a buffer, and gives an arc its label in a move of its own.

There is no artificial root: the word that is left on the stack is the root, so every output is one tree.
"""

from libc.stdint cimport int64_t

from searncli.search.space cimport DONE, NO_WORD, Hypothesis, Space, Span, list_allowed

cdef enum:  # These are the same as in `state.py`.
    MOVE = 0
    LABEL = 1
    LEFT = 0
    RIGHT = 1
    SHIFT = 2
    ROOT = -1
    MOST_COUNTED = 5  # features see a greater count as this
    PATHS = 7  # the places that each anchor leads to


cdef struct Header:
    int64_t front  # the first word of the buffer
    int64_t depth  # of the stack
    int64_t unlabelled  # the word whose arc awaits its label, or NO_WORD


cdef struct Cell:
    int64_t label  # -1 until decided
    int64_t lefts, rights  # how many dependents the word has on each side, up to MOST_COUNTED
    int64_t head  # ROOT until attached
    int64_t leftmost, rightmost  # of its dependents, or NO_WORD
    int64_t inner  # the sibling that was outermost before this word was attached
    int64_t stack  # not of this word: the cells hold the stack from the bottom up, and then NO_WORD


cdef struct Arc:
    Py_ssize_t head, dependent


cdef inline Header* header(const Hypothesis* state) noexcept nogil:
    return <Header*>state.header


cdef inline Cell* cells(const Hypothesis* state) noexcept nogil:
    return <Cell*>state.cells


cdef inline Py_ssize_t stacked(const Hypothesis* state, Py_ssize_t down) noexcept nogil:
    """Return the word that lies so far below the top of the stack, or NO_WORD."""
    return cells(state)[header(state).depth - 1 - down].stack if down < header(state).depth else NO_WORD


cdef inline Py_ssize_t front(const Hypothesis* state) noexcept nogil:
    return header(state).front if header(state).front < state.length else NO_WORD


cdef inline void push(Hypothesis* state, Py_ssize_t word) noexcept nogil:
    cells(state)[header(state).depth].stack = word
    header(state).depth += 1


cdef inline Py_ssize_t pop(Hypothesis* state) noexcept nogil:
    cdef Py_ssize_t top = stacked(state, 0)
    header(state).depth -= 1
    cells(state)[header(state).depth].stack = NO_WORD
    return top


cdef void attach(Hypothesis* state, Arc arc) noexcept nogil:
    """Make an arc, and take its dependent off the stack, where it is the top word or the one under it."""
    cdef Cell* head = &cells(state)[arc.head]
    cdef Cell* dependent = &cells(state)[arc.dependent]
    if pop(state) != arc.dependent:
        pop(state)
        push(state, arc.head)
    if arc.dependent < arc.head:
        dependent.inner, head.leftmost = head.leftmost, arc.dependent
        head.lefts += head.lefts < MOST_COUNTED
    else:
        dependent.inner, head.rightmost = head.rightmost, arc.dependent
        head.rights += head.rights < MOST_COUNTED
    dependent.head, header(state).unlabelled = arc.head, arc.dependent


cdef inline void describe_anchor(const Cell* words, Py_ssize_t word, int64_t* places) noexcept nogil:
    """Write a word and the places below it, in the order of `state.PATHS`."""
    cdef Py_ssize_t left = NO_WORD if word < 0 else words[word].leftmost
    cdef Py_ssize_t right = NO_WORD if word < 0 else words[word].rightmost
    places[0], places[1], places[4] = word, left, right
    places[2] = NO_WORD if left < 0 else words[left].inner
    places[3] = NO_WORD if left < 0 else words[left].leftmost
    places[5] = NO_WORD if right < 0 else words[right].inner
    places[6] = NO_WORD if right < 0 else words[right].rightmost


cdef inline int64_t distance(Py_ssize_t one, Py_ssize_t other) noexcept nogil:
    """Return the bucket of `state.DISTANCES` that the distance of two words is in, or -1 if one is no word."""
    cdef Py_ssize_t apart = max(one - other, other - one)
    if one < 0 or other < 0:
        return -1
    return min(apart, 6) - 1 + (apart >= 8) + (apart >= 11) + (apart >= 16) + (apart >= 26)


cdef class Transitions(Space):
    """What the systems share. They differ only in the arc that LEFT makes."""

    cdef const unsigned char[:, ::1] legal_labels

    def __init__(self, legal_labels):
        super().__init__(
            ("front", "depth", "unlabelled"),
            ("label", "lefts", "rights", "head", "leftmost", "rightmost", "inner", "stack"),
            most_moves=max(3, legal_labels.shape[1]),
            has_keys=False,
        )
        self.legal_labels = legal_labels

    cdef Arc left_arc(self, const Hypothesis* state) noexcept nogil:
        """Return the arc that LEFT would make. The move is illegal if either end is NO_WORD."""
        return Arc(NO_WORD, NO_WORD)

    cdef void start(self, Hypothesis* state) noexcept nogil:
        cdef Py_ssize_t word
        header(state).unlabelled = NO_WORD
        for word in range(state.length):
            cells(state)[word] = Cell(-1, 0, 0, ROOT, NO_WORD, NO_WORD, NO_WORD, NO_WORD)

    cdef int next_decision(self, const Hypothesis* state) noexcept nogil:
        if header(state).unlabelled != NO_WORD:
            return LABEL
        return MOVE if front(state) != NO_WORD or header(state).depth > 1 else DONE

    cdef Py_ssize_t legal(self, const Hypothesis* state, int decision, int64_t* moves) noexcept nogil:
        cdef unsigned char allowed[3]
        cdef bint is_root
        cdef Arc left
        if decision == LABEL:
            is_root = cells(state)[header(state).unlabelled].head == ROOT
            return list_allowed(moves, &self.legal_labels[<int>is_root, 0], self.legal_labels.shape[1])
        left = self.left_arc(state)
        allowed[<int>LEFT] = left.head != NO_WORD and left.dependent != NO_WORD
        allowed[<int>RIGHT] = header(state).depth > 1
        allowed[<int>SHIFT] = front(state) != NO_WORD
        return list_allowed(moves, allowed, 3)

    cdef void describe(self, const Hypothesis* state, int decision, int64_t move, int64_t* slots) noexcept nogil:
        cdef Py_ssize_t down, dependent = header(state).unlabelled
        cdef Py_ssize_t head = NO_WORD if dependent < 0 else cells(state)[dependent].head
        cdef int64_t* facts = slots + 7 * PATHS
        for down in range(4):
            describe_anchor(cells(state), stacked(state, down), slots + down * PATHS)
        describe_anchor(cells(state), front(state), slots + 4 * PATHS)
        describe_anchor(cells(state), head, slots + 5 * PATHS)
        describe_anchor(cells(state), dependent, slots + 6 * PATHS)
        facts[0] = distance(stacked(state, 0), front(state))
        facts[1] = distance(stacked(state, 1), stacked(state, 0))
        facts[2] = distance(head, dependent)
        facts[3] = -1 if head < 0 else head < dependent  # `side`
        facts[4] = min(header(state).depth, <int64_t>MOST_COUNTED)
        facts[5] = min(state.length - header(state).front, <int64_t>MOST_COUNTED)  # `rest`

    cdef void apply(self, Hypothesis* state, int decision, int64_t move) noexcept nogil:
        if decision == LABEL:
            cells(state)[header(state).unlabelled].label = move
            header(state).unlabelled = NO_WORD
        elif move == SHIFT:
            push(state, header(state).front)
            header(state).front += 1
        else:
            attach(state, self.left_arc(state) if move == LEFT else Arc(stacked(state, 1), stacked(state, 0)))
        if header(state).depth == 1 and header(state).unlabelled == NO_WORD and front(state) == NO_WORD:
            header(state).unlabelled = pop(state)  # the root, which needs only its label

    cdef Span subjects(self, const Hypothesis* state, int decision, int64_t move) noexcept nogil:
        """Return the word that is labelled or attached, or that a shift leaves to wait."""
        cdef Py_ssize_t word = header(state).unlabelled
        if decision == MOVE:
            word = self.left_arc(state).dependent if move == LEFT else stacked(state, 0)
        return Span(0, 0) if word == NO_WORD else Span(word, word + 1)

    cdef int64_t progress(self, const Hypothesis* state, int decision, int64_t move) noexcept nogil:
        # A shift counts as much as an arc with its label, so that a beam compares equal numbers of moves.
        return 2 if decision == MOVE and move == SHIFT else 1


cdef class ArcHybrid(Transitions):
    """LEFT attaches the top of the stack to the front of the buffer (Kuhlmann et al. 2011)."""

    cdef Arc left_arc(self, const Hypothesis* state) noexcept nogil:
        return Arc(front(state), stacked(state, 0))


cdef class ShiftReduce(Transitions):
    """The report's system, arc-standard: both arcs join the top two words of the stack."""

    cdef Arc left_arc(self, const Hypothesis* state) noexcept nogil:
        return Arc(stacked(state, 0), stacked(state, 1))
