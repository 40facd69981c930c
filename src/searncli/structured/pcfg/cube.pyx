"""Cube pruning (Chiang 2007; Huang and Chiang 2007): approximate search under non-local features.

Each node of a pruned chart gets a list of up to k derivations, children before parents. An edge combines any
derivation of its left child with any of its right, which makes a grid. A heap, the frontier, starts with the
best corner of each edge's grid. Each derivation that is taken from it offers its neighbours in the grid.
Non-local features keep a grid from being sorted, so the k that are taken may not be the k best.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport free, malloc

from searncli.structured.forest cimport NONE
from searncli.structured.pcfg.features cimport MOST_FEATURES, Features, Subtree, build

from searncli.structured.pcfg.features import BUCKETS


cdef struct Derivation:
    double score
    int32_t edge, left_rank, right_rank  # the ranks of its children in their nodes' lists
    Subtree tree


cdef class Cube:
    cdef const uint64_t[:, ::1] tokens
    cdef const int32_t[:, ::1] items, children
    cdef const uint64_t[::1] labels
    cdef const int64_t[::1] offsets
    cdef const double[::1] scores
    cdef const float[::1] weights
    cdef Features found  # the features of the last call of `grow`
    cdef Derivation* lists  # all nodes' lists end to end, each from the best down
    cdef int64_t[::1] firsts  # [node + 1]; where each node's list starts
    cdef Derivation* candidates  # the derivations scored for the node that is being filled
    cdef int32_t[::1] frontier  # a binary max-heap of indexes into `candidates`
    cdef Py_ssize_t made, waiting  # the sizes of `candidates` and of `frontier`
    cdef readonly Py_ssize_t combinations

    def __init__(self, chart, scores, weights, Py_ssize_t k):
        if len(weights) != BUCKETS or len(scores) != len(chart.children) or k < 1:
            raise ValueError("cube pruning needs a weight for each bucket, a score for each edge, and a k")
        self.tokens, self.items, self.labels = chart.tokens, chart.items, chart.labels
        self.offsets, self.children, self.scores, self.weights = chart.offsets, chart.children, scores, weights
        self.found.word, self.found.tag = &self.tokens[0, 2], &self.tokens[1, 2]
        self.found.suffix = &self.tokens[2, 2]
        cdef Py_ssize_t node, nodes = len(chart.items), most = np.diff(chart.offsets).max() + 2 * k
        self.firsts, self.frontier = np.zeros(nodes + 1, np.int64), np.empty(most, np.int32)
        self.lists = <Derivation*>malloc(nodes * k * sizeof(Derivation))
        self.candidates = <Derivation*>malloc(most * sizeof(Derivation))
        if self.lists == NULL or self.candidates == NULL:
            raise MemoryError
        with nogil:
            for node in range(nodes):
                self.fill(node, k)

    def __dealloc__(self):
        free(self.lists)
        free(self.candidates)

    def best(self, Py_ssize_t count):
        cdef Py_ssize_t rank, root = self.items.shape[0] - 1
        return [
            (self.at(root, rank).score, self.edges(root, rank)) for rank in range(min(count, self.size(root)))
        ]

    def features(self, const int64_t[::1] edges):
        cdef Py_ssize_t step, place, depth = 0, count = 0
        cdef int64_t[::1] nodes = np.searchsorted(self.offsets, edges, side="right") - 1
        cdef int64_t[::1] orphans = np.empty(len(edges), np.int64)  # a stack of subtrees that await a parent
        cdef int64_t[::1] buckets = np.empty(len(edges) * MOST_FEATURES, np.int64)
        cdef unsigned char[::1] memory = np.empty(len(edges) * sizeof(Subtree), np.uint8)
        cdef Subtree* trees = <Subtree*>&memory[0]
        cdef const Subtree* below[2]
        # The edges come parents first, so going backwards builds each subtree after its children.
        for step in range(len(edges) - 1, -1, -1):
            for place in range(2):
                below[place] = NULL
                if self.children[edges[step], place] != NONE:
                    depth -= 1
                    below[place] = &trees[orphans[depth]]
            self.grow(&trees[step], nodes[step], below[0], below[1])
            orphans[depth] = step
            depth += 1
            for place in range(self.found.count):
                buckets[count + place] = self.found.buckets[place]
            count += self.found.count
        return np.array(buckets[:count])

    cdef void fill(self, Py_ssize_t node, Py_ssize_t k) noexcept nogil:
        """Make a node's list, by taking up to k derivations from the frontier."""
        cdef Py_ssize_t edge, place, size = 0
        cdef Derivation* own = &self.lists[self.firsts[node]]
        cdef const Derivation* taken
        self.made = self.waiting = 0
        for edge in range(self.offsets[node], self.offsets[node + 1]):
            self.offer(node, edge, 0, 0)
        while self.waiting and size < k:
            taken, place = self.pop(), size
            # Non-local features can make a later derivation the better one.
            while place and own[place - 1].score < taken.score:
                own[place] = own[place - 1]
                place -= 1
            own[place] = taken[0]
            size += 1
            if size < k:
                if taken.right_rank == 0:  # This reaches each pair of ranks by only one path.
                    self.offer(node, taken.edge, taken.left_rank + 1, 0)
                self.offer(node, taken.edge, taken.left_rank, taken.right_rank + 1)
        self.firsts[node + 1] = self.firsts[node] + size
        self.combinations += self.made

    cdef void offer(self, Py_ssize_t node, Py_ssize_t edge, int32_t left_rank, int32_t right_rank) noexcept nogil:
        """Score a combination and put it in the frontier, unless a child's list is too short for its rank."""
        cdef Py_ssize_t place, left = self.children[edge, 0], right = self.children[edge, 1]
        if left_rank >= self.size(left) or right_rank >= self.size(right):
            return
        cdef Derivation* new = &self.candidates[self.made]
        cdef const Subtree* left_tree = NULL
        cdef const Subtree* right_tree = NULL
        cdef double score = self.scores[edge]
        if left != NONE:
            left_tree = &self.at(left, left_rank).tree
            score += self.at(left, left_rank).score
        if right != NONE:
            right_tree = &self.at(right, right_rank).tree
            score += self.at(right, right_rank).score
        self.grow(&new.tree, node, left_tree, right_tree)
        for place in range(self.found.count):
            score += self.weights[self.found.buckets[place]]
        new.score, new.edge, new.left_rank, new.right_rank = score, edge, left_rank, right_rank
        self.push(self.made)
        self.made += 1

    cdef inline void grow(
        self, Subtree* tree, Py_ssize_t node, const Subtree* left, const Subtree* right
    ) noexcept nogil:
        """Build a node's subtree from its children, and leave the features of that step in `found`."""
        tree.start, tree.end, tree.kind = self.items[node, 0], self.items[node, 1], self.items[node, 2]
        tree.label = self.labels[node]
        build(tree, left, right, &self.found)

    cdef inline Py_ssize_t size(self, Py_ssize_t node) noexcept nogil:
        """Return the length of a node's list. An absent child counts as one derivation."""
        return 1 if node == NONE else self.firsts[node + 1] - self.firsts[node]

    cdef inline Derivation* at(self, Py_ssize_t node, Py_ssize_t rank) noexcept nogil:
        return &self.lists[self.firsts[node] + rank]

    cdef inline double priority(self, Py_ssize_t place) noexcept nogil:
        return self.candidates[self.frontier[place]].score

    cdef inline void push(self, Py_ssize_t candidate) noexcept nogil:
        cdef Py_ssize_t place = self.waiting
        while place and self.priority((place - 1) // 2) < self.candidates[candidate].score:
            self.frontier[place] = self.frontier[(place - 1) // 2]
            place = (place - 1) // 2
        self.frontier[place] = candidate
        self.waiting += 1

    cdef inline const Derivation* pop(self) noexcept nogil:
        cdef Py_ssize_t best = self.frontier[0], place = 0, child = 1
        self.waiting -= 1
        while child < self.waiting:
            child += child + 1 < self.waiting and self.priority(child + 1) > self.priority(child)
            if self.priority(child) <= self.priority(self.waiting):
                break
            self.frontier[place] = self.frontier[child]
            place, child = child, 2 * child + 1
        self.frontier[place] = self.frontier[self.waiting]
        return &self.candidates[best]

    cdef edges(self, Py_ssize_t node, Py_ssize_t rank):
        """Return the edges of a node's derivation of this rank, parents first."""
        cdef const Derivation* step
        edges, pending = [], [(node, rank)]
        while pending:
            node, rank = pending.pop()
            if node != NONE:
                step = self.at(node, rank)
                edges.append(step.edge)
                pending.append((self.children[step.edge, 1], step.right_rank))
                pending.append((self.children[step.edge, 0], step.left_rank))
        return np.array(edges, np.int64)
