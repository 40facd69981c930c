"""The CKY chart of a sentence, as a forest.

An item is a symbol over the words from `start` up to, but not including, `end`. The constructor runs CKY as a
recogniser, without scores, and makes a node of each item that can be built. `edges` then lists a node's rules
and split points, for the algorithms in `forest.pyx` to score.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t

from searncli.runtime.interrupts cimport heed_signals
from searncli.structured.forest cimport NONE, Edge, Forest

cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static int lowest_bit(unsigned __int64 bits) { unsigned long at; _BitScanForward64(&at, bits); return at; }
    #else
    #define lowest_bit __builtin_ctzll
    #endif
    """
    int lowest_bit(uint64_t bits) noexcept nogil


cdef class Cky(Forest):
    cdef Py_ssize_t length, symbols, blocks
    cdef const int64_t[::1] offsets
    cdef const int64_t[:, ::1] children
    cdef const unsigned char[:, ::1] allowed
    cdef int32_t[:, ::1] numbers  # [span, symbol]; an item's node, which is garbage if it cannot be built
    cdef int32_t[:, ::1] _items  # [node, 3]; its start, its end and its symbol
    # These are bit sets of positions, in blocks of 64. `ends[start, block, symbol]` has a bit for each end of
    # an item with that start, and `starts[end, block, symbol]` a bit for each start of one with that end. The
    # split points of a binary rule are the bits that its left child's ends share with its right child's starts.
    cdef uint64_t[:, :, ::1] ends, starts

    def __init__(self, offsets, children, allowed):
        self.offsets, self.children, self.allowed = offsets, children, allowed
        self.length, self.symbols, self.blocks = len(allowed), len(offsets) - 1, len(allowed) // 64 + 1
        self.parts, self.widest = len(children) + allowed.size, np.diff(offsets).max() * self.length + 1
        spans = self.length * (self.length + 1) // 2
        if spans * self.symbols >= 2**31:
            raise MemoryError("the chart has too many items to number")
        self.numbers = np.empty((spans, self.symbols), np.int32)
        self._items = np.empty((spans * self.symbols + 1, 3), np.int32)  # only what is written takes memory
        self.ends, self.starts = np.zeros((2, self.length + 1, self.blocks, self.symbols), np.uint64)
        with nogil:
            self.recognise()

    @property
    def items(self):
        return np.asarray(self._items[: self.nodes])

    @property
    def parses(self):
        return self.length == 0 or self.holds(0, self.length, self.symbols - 1)

    cdef int recognise(self) except -1 nogil:
        """Number the items that can be built, shortest first. Most cannot, and later passes never see them.
        """
        cdef Py_ssize_t width, start, symbol
        for width in range(1, self.length + 1):
            heed_signals()
            for start in range(self.length - width + 1):
                for symbol in range(self.symbols - 1):
                    if self.can_build(start, start + width, symbol):
                        self.add(start, start + width, symbol)
        if self.length and self.can_build(0, self.length, self.symbols - 1):
            self.add(0, self.length, self.symbols - 1)
        else:
            self.append(0, self.length, self.symbols - 1)  # A forest needs a root, even one with no edges.
        return 0

    cdef inline void add(self, Py_ssize_t start, Py_ssize_t end, Py_ssize_t symbol) noexcept nogil:
        """Record that an item can be built, and make it the next node."""
        self.ends[start, end >> 6, symbol] |= 1ULL << (end & 63)
        self.starts[end, start >> 6, symbol] |= 1ULL << (start & 63)
        self.numbers[span(start, end), symbol] = self.nodes
        self.append(start, end, symbol)

    cdef inline void append(self, Py_ssize_t start, Py_ssize_t end, Py_ssize_t symbol) noexcept nogil:
        self._items[self.nodes, 0], self._items[self.nodes, 1], self._items[self.nodes, 2] = start, end, symbol
        self.nodes += 1

    cdef inline bint holds(self, Py_ssize_t start, Py_ssize_t end, Py_ssize_t symbol) noexcept nogil:
        """Return whether this item has been built."""
        return self.ends[start, end >> 6, symbol] >> (end & 63) & 1

    cdef inline bint can_build(self, Py_ssize_t start, Py_ssize_t end, Py_ssize_t symbol) noexcept nogil:
        """Return whether any rule builds this item from those built so far. A tag needs only its word."""
        cdef Py_ssize_t rule, block, left, right
        if symbol < self.allowed.shape[1]:
            return end == start + 1 and self.allowed[start, symbol]
        for block in range(start >> 6, (end >> 6) + 1):
            for rule in range(self.offsets[symbol], self.offsets[symbol + 1]):
                left, right = self.children[rule, 0], self.children[rule, 1]
                if right == NONE:
                    if self.holds(start, end, left):
                        return True
                elif self.ends[start, block, left] & self.starts[end, block, right]:
                    return True
        return False

    cdef Py_ssize_t edges(self, Py_ssize_t node, Edge* found) noexcept nogil:
        cdef Py_ssize_t start = self._items[node, 0], end = self._items[node, 1], symbol = self._items[node, 2]
        cdef Py_ssize_t rule, block, left, right, split, count = 0, tags = self.allowed.shape[1]
        cdef uint64_t splits
        if self.length == 0:
            found[0] = Edge(NONE, NONE, NONE)
            return 1
        if symbol < tags:
            found[0] = Edge(NONE, NONE, self.children.shape[0] + start * tags + symbol)
            return 1
        for rule in range(self.offsets[symbol], self.offsets[symbol + 1]):
            left, right = self.children[rule, 0], self.children[rule, 1]
            if right == NONE:
                if self.holds(start, end, left):
                    found[count] = Edge(self.numbers[span(start, end), left], NONE, rule)
                    count += 1
                continue
            for block in range(start >> 6, (end >> 6) + 1):
                splits = self.ends[start, block, left] & self.starts[end, block, right]
                while splits:
                    split = 64 * block + lowest_bit(splits)
                    splits &= splits - 1
                    found[count] = Edge(
                        self.numbers[span(start, split), left], self.numbers[span(split, end), right], rule
                    )
                    count += 1
        return count


cdef inline Py_ssize_t span(Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """Return a span's index in a triangular table that is ordered by end and then by start."""
    return (end * (end - 1) >> 1) + start
