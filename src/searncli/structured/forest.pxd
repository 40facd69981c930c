# What a kernel needs to subclass `Forest`. A subclass sets the three sizes and overrides `edges`.

from libc.stdint cimport int64_t

cdef enum:
    NONE = -1  # an absent child or part


cdef struct Edge:  # one way to build a node: from up to two earlier nodes, with at most one part
    int64_t left, right, part


cdef class Forest:
    cdef readonly Py_ssize_t nodes, parts
    cdef Py_ssize_t widest  # an upper bound on the number of edges of any node

    cdef Py_ssize_t edges(self, Py_ssize_t node, Edge* found) noexcept nogil
