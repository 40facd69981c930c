"""The recursions of three dynamic programs, as forests: the linear chain, Eisner's, and free heads.

Each class says how its nodes are numbered. `recursions.pyi` says how its parts are.
"""

from searncli.structured.forest cimport NONE, Edge, Forest


cdef class Chain(Forest):
    """The trellis of a first-order linear chain.

    Each cell `word * labels + label` has two nodes, since an edge carries only one part. Node `2 * cell`
    holds the labellings that lead to the cell, with the transition into it. Node `2 * cell + 1` adds the
    cell's own part. The root acts as the first cell of a word past the end.
    """

    cdef Py_ssize_t length, labels
    cdef Py_ssize_t stride  # the distance between two words' transition parts; 0 if all words share them
    cdef const unsigned char[:, ::1] allowed

    def __init__(self, Py_ssize_t length, allowed, bint shared):
        self.allowed, self.length, self.labels = allowed, length, allowed.shape[1]
        if self.allowed.shape[0] != self.labels + 1:
            raise ValueError("a chain needs a line of `allowed` for the start and for each label")
        pairs = (self.labels + 1) * self.labels
        self.stride = 0 if shared else pairs
        self.widest = max(self.labels, 1)
        self.nodes = 2 * length * self.labels + 1
        self.parts = length * self.labels + pairs * (1 if shared else length)

    cdef Py_ssize_t edges(self, Py_ssize_t node, Edge* found) noexcept nogil:
        cdef Py_ssize_t before, count = 0, labels = self.labels
        if self.length == 0:
            found[0] = Edge(NONE, NONE, NONE)
            return 1
        if node % 2:
            found[0] = Edge(node - 1, NONE, node // 2)
            return 1
        cdef Py_ssize_t word = node // 2 // labels, label = node // 2 - word * labels
        cdef Py_ssize_t earlier = 2 * (word - 1) * labels + 1  # the previous word's finished node for label 0
        cdef Py_ssize_t pair = self.length * labels + word * self.stride + label  # the transition from the start
        if word == 0:
            found[0] = Edge(NONE, NONE, pair)
            return self.allowed[0, label]  # one edge, or none
        for before in range(labels):
            if word == self.length:
                found[count] = Edge(earlier + 2 * before, NONE, NONE)
                count += 1
            elif self.allowed[before + 1, label]:
                found[count] = Edge(earlier + 2 * before, NONE, pair + (before + 1) * labels)
                count += 1
        return count


# The four items of a span. The first two are Eisner's incomplete spans, which have an arc between their ends.
# The other two are complete spans, in which every word descends from the word at one end.
cdef enum:
    ARC_FROM_START, ARC_FROM_END, HEADED_AT_START, HEADED_AT_END, KINDS


cdef class Eisner(Forest):
    """Eisner's (1996) cubic-time recursion over projective dependency trees.

    Nodes are numbered by the span's width, then its start, then its kind, so children precede their parents.
    A span includes both its ends. The nodes of spans that would pass the sentence's end have no edges.
    """

    cdef Py_ssize_t length

    def __init__(self, length):
        self.length, self.widest = length, length + 1
        self.nodes, self.parts = length * length * KINDS + 1, length * length

    cdef inline Py_ssize_t node(self, Py_ssize_t start, Py_ssize_t end, Py_ssize_t kind) noexcept nogil:
        return ((end - start) * self.length + start) * KINDS + kind

    cdef Py_ssize_t edges(self, Py_ssize_t node, Edge* found) noexcept nogil:
        cdef Py_ssize_t split, step, length = self.length
        if length == 0:
            found[0] = Edge(NONE, NONE, NONE)
            return 1
        if node == self.nodes - 1:  # one word is the root, and heads all to its left and all to its right
            for split in range(length):
                found[split] = Edge(
                    self.node(0, split, HEADED_AT_END),
                    self.node(split, length - 1, HEADED_AT_START),
                    split * length + split,
                )
            return length
        cdef Py_ssize_t kind = node % KINDS, start = node // KINDS % length, end = start + node // KINDS // length
        if end >= length:
            return 0
        if start == end:
            found[0] = Edge(NONE, NONE, NONE)
            return kind >= HEADED_AT_START  # A single word is a complete span, and has no arc.
        for step in range(end - start):
            split = start + step
            if kind == HEADED_AT_START:
                found[step] = Edge(
                    self.node(start, split + 1, ARC_FROM_START), self.node(split + 1, end, HEADED_AT_START), NONE
                )
            elif kind == HEADED_AT_END:
                found[step] = Edge(self.node(start, split, HEADED_AT_END), self.node(split, end, ARC_FROM_END), NONE)
            else:
                found[step] = Edge(
                    self.node(start, split, HEADED_AT_START),
                    self.node(split + 1, end, HEADED_AT_END),
                    end * length + start if kind == ARC_FROM_START else start * length + end,
                )
        return end - start


cdef class FreeHeads(Forest):
    """An independent choice of head for each word. Node `n` holds the choices for the first `n` words."""

    cdef Py_ssize_t length

    def __init__(self, length):
        self.length, self.widest = length, length + 1
        self.nodes, self.parts = length + 1, length * length

    cdef Py_ssize_t edges(self, Py_ssize_t node, Edge* found) noexcept nogil:
        cdef Py_ssize_t head
        if node == 0:
            found[0] = Edge(NONE, NONE, NONE)
            return 1
        for head in range(self.length):
            found[head] = Edge(node - 1, NONE, (node - 1) * self.length + head)
        return self.length
