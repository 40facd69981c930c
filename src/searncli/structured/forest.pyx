"""Packed forests, and the algorithms that every dynamic program shares.

A forest is an acyclic hypergraph, whose nodes are the items of a dynamic program. An edge is one way to build
a node, from up to two earlier nodes and at most one scored part. A subclass states only its recursion, in
`edges`, and edges are generated on demand, never stored. The passes over them are written here once, as in
semiring parsing (Goodman 1999): `inside` under max or log-sum-exp, `best` to trace the best derivation, and
`marginals` for the outside pass. `forest.pyi` documents the methods.
"""

import numpy as np

from libc.math cimport INFINITY, exp, log

from searncli.runtime.interrupts cimport HEED_EVERY, heed_signals

ROUNDING = 1e-16  # A term below this share of a sum is lost in double precision anyway.
EDGE = np.dtype("i8, i8, i8")  # the struct `Edge`, as NumPy sees it


cdef inline double weight(const Edge* edge, const double* values, const double* scores) noexcept nogil:
    """Return the score of an edge's part plus the values of its children."""
    cdef double total = scores[edge.part] if edge.part != NONE else 0
    if edge.left != NONE:
        total += values[edge.left]
    return total + values[edge.right] if edge.right != NONE else total


cdef class Forest:
    cdef Py_ssize_t edges(self, Py_ssize_t node, Edge* found) noexcept nogil:
        """Write a node's edges into `found`, which has room for `widest`, and return their number."""
        return 0

    def edges_of(self, Py_ssize_t node):
        found = np.empty(self.widest, EDGE)
        cdef Edge[::1] edges = found
        if not 0 <= node < self.nodes:
            raise IndexError(node)
        return found[: self.edges(node, &edges[0])].tolist()

    def inside(self, const double[::1] scores, bint summed, double negligible=ROUNDING):
        if scores.shape[0] != self.parts:
            raise ValueError("a forest needs a score for each of its parts")
        result = np.empty(self.nodes)
        cdef double[::1] values = result, terms = np.empty(self.widest)
        cdef Edge[::1] edges = np.empty(self.widest, EDGE)
        cdef Py_ssize_t node, edge, count
        cdef double largest, total, least = log(negligible)
        with nogil:
            for node in range(self.nodes):
                if (node + 1) % HEED_EVERY == 0:
                    heed_signals()
                count, largest = self.edges(node, &edges[0]), -INFINITY
                for edge in range(count):
                    terms[edge] = weight(&edges[edge], &values[0], &scores[0])
                    largest = max(largest, terms[edge])
                if summed and count > 1 and largest > -INFINITY:
                    total = 0
                    for edge in range(count):
                        if terms[edge] - largest > least:
                            total += exp(terms[edge] - largest)
                    largest += log(total)
                values[node] = largest
        return result

    def best(self, const double[::1] scores):
        cdef double[::1] values = self.inside(scores, False)
        cdef Edge[::1] edges = np.empty(self.widest, EDGE)
        cdef Py_ssize_t node, edge = 0
        parts, pending = [], [self.nodes - 1] if values[self.nodes - 1] > -INFINITY else []
        while pending:
            node = pending.pop()
            # In place of a back-pointer, find the first edge that attains the node's value. Equality is
            # exact, since `inside` computed the same sum.
            for edge in range(self.edges(node, &edges[0])):
                if weight(&edges[edge], &values[0], &scores[0]) == values[node]:
                    break
            if edges[edge].part != NONE:
                parts.append(edges[edge].part)
            if edges[edge].right != NONE:
                pending.append(edges[edge].right)
            if edges[edge].left != NONE:
                pending.append(edges[edge].left)
        return values[self.nodes - 1], np.array(parts, np.int64)

    def marginals(self, const double[::1] scores, double negligible=ROUNDING):
        cdef double[::1] values = self.inside(scores, True, negligible), shares = np.zeros(self.nodes)
        result = np.zeros(self.parts)
        cdef double[::1] marginals = result
        cdef Edge[::1] edges = np.empty(self.widest, EDGE)
        cdef Py_ssize_t node, edge
        cdef double share, least = log(negligible)
        # `shares[node]` is the probability that a derivation uses the node: inside times outside, over the
        # partition function. Each node divides it among its edges, in proportion to their inside weights.
        # Unlike outside scores, these need no log space.
        shares[self.nodes - 1] = values[self.nodes - 1] > -INFINITY
        with nogil:
            for node in range(self.nodes - 1, -1, -1):
                if (node + 1) % HEED_EVERY == 0:
                    heed_signals()
                if shares[node] < negligible:
                    continue
                for edge in range(self.edges(node, &edges[0])):
                    share = weight(&edges[edge], &values[0], &scores[0]) - values[node]
                    if share > least:
                        share = shares[node] * exp(share)
                        if edges[edge].part != NONE:
                            marginals[edges[edge].part] += share
                        if edges[edge].left != NONE:
                            shares[edges[edge].left] += share
                        if edges[edge].right != NONE:
                            shares[edges[edge].right] += share
        return values[self.nodes - 1], result
