"""Pruning of a forest by max-marginals (Huang 2008), and the explicit forest that is left.

An edge's shortfall is how far the best structure that uses it scores below the best of all. One pass from the
root down finds the shortfalls from the inside scores, and never visits a node that has been pruned.
"""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from searncli.structured.forest cimport NONE, Edge, Forest


def near_best(Forest forest, const double[::1] scores, double threshold, Py_ssize_t most):
    cdef double[::1] inside = forest.inside(scores, False)
    # [node]; how far the best structure that uses it falls short of the best of all
    cdef double[::1] shortfalls = np.full(forest.nodes, INFINITY)
    cdef Edge[::1] edges = np.empty(forest.widest, "i8, i8, i8")
    cdef Edge edge
    cdef Py_ssize_t node, place
    cdef double weight, shortfall
    cdef bint full, keep
    kept = []
    shortfalls[forest.nodes - 1] = 0
    for node in range(forest.nodes - 1, -1, -1):
        if shortfalls[node] > threshold:
            continue
        full = len(kept) >= most
        for place in range(forest.edges(node, &edges[0]) - 1, -1, -1):
            edge = edges[place]
            # Summed as `inside` sums, so that a node's best edge adds exactly nothing, and is always kept.
            weight = scores[edge.part] if edge.part != NONE else 0
            if edge.left != NONE:
                weight += inside[edge.left]
            if edge.right != NONE:
                weight += inside[edge.right]
            shortfall = shortfalls[node] + (inside[node] - weight)
            keep = weight == inside[node] if full else shortfall <= threshold
            if keep:
                kept.append((node, edge.left, edge.right, edge.part))
                if edge.left != NONE:
                    shortfalls[edge.left] = min(shortfalls[edge.left], shortfall)
                if edge.right != NONE:
                    shortfalls[edge.right] = min(shortfalls[edge.right], shortfall)
                if full:
                    break
    return np.array(kept[::-1], np.int64).reshape(-1, 4)


cdef class ExplicitForest(Forest):
    """A forest whose edges are stored in arrays. `_pruning.pyi` describes them."""

    cdef const int64_t[::1] offsets
    cdef const int32_t[:, ::1] children

    def __init__(self, offsets, children):
        self.offsets, self.children = offsets, children
        self.nodes, self.parts, self.widest = len(offsets) - 1, len(children), np.diff(offsets).max()

    cdef Py_ssize_t edges(self, Py_ssize_t node, Edge* found) noexcept nogil:
        cdef Py_ssize_t edge, first = self.offsets[node]
        for edge in range(first, self.offsets[node + 1]):
            found[edge - first] = Edge(self.children[edge, 0], self.children[edge, 1], edge)
        return self.offsets[node + 1] - first
