"""The chain, Eisner's algorithm and the free choice of heads, as forests."""

from searncli.structured.forest cimport NONE, Edge, Forest


cdef class Chain(Forest):
    cdef Py_ssize_t length, labels, stride
    cdef const unsigned char[:, ::1] allowed

    def __init__(self, Py_ssize_t length, allowed, bint shared):
        self.allowed, self.length, self.labels = allowed, length, allowed.shape[1]
        if self.allowed.shape[0] != self.labels + 1:
            raise ValueError("a chain needs a line of `allowed` for the start and for each label")
        pairs = (self.labels + 1) * self.labels
        self.stride, self.widest = 0 if shared else pairs, max(self.labels, 1)
        self.nodes, self.parts = 2 * length * self.labels + 1, length * self.labels + pairs * (1 if shared else length)

    cdef Py_ssize_t edges(self, Py_ssize_t node, Edge* found) noexcept nogil:
        """A word's label has two nodes: the labellings that lead to it, and those with its own part added."""
        cdef Py_ssize_t before, count = 0, labels = self.labels
        if self.length == 0:
            found[0] = Edge(NONE, NONE, NONE)
            return 1
        if node % 2:
            found[0] = Edge(node - 1, NONE, node // 2)
            return 1
        cdef Py_ssize_t word = node // 2 // labels, label = node // 2 - word * labels
        cdef Py_ssize_t earlier = 2 * (word - 1) * labels + 1, pair = self.length * labels + word * self.stride + label
        if word == 0:
            found[0] = Edge(NONE, NONE, pair)
            return self.allowed[0, label]
        for before in range(labels):
            if word == self.length:
                found[count] = Edge(earlier + 2 * before, NONE, NONE)
                count += 1
            elif self.allowed[before + 1, label]:
                found[count] = Edge(earlier + 2 * before, NONE, pair + (before + 1) * labels)
                count += 1
        return count


cdef enum:  # a span's nodes: with the arc between its ends, or complete; headed at its start or at its end
    ARC_FROM_START, ARC_FROM_END, HEADED_AT_START, HEADED_AT_END, KINDS


cdef class Eisner(Forest):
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
            return kind >= HEADED_AT_START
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
    cdef Py_ssize_t length

    def __init__(self, length):
        self.length, self.widest = length, length + 1
        self.nodes, self.parts = length + 1, length * length

    cdef Py_ssize_t edges(self, Py_ssize_t node, Edge* found) noexcept nogil:
        """A node is a head for each of so many first words."""
        cdef Py_ssize_t head
        if node == 0:
            found[0] = Edge(NONE, NONE, NONE)
            return 1
        for head in range(self.length):
            found[head] = Edge(node - 1, NONE, (node - 1) * self.length + head)
        return self.length
