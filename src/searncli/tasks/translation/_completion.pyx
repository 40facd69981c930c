"""The best completion of a prefix, under sentence BLEU or NIST.

A beam finds a good one. Depth-first branch and bound then betters it or proves it best, as far as the budget
goes. The bound is admissible because it lets every n-gram to come match, not only the unigrams.
"""

import numpy as np

from libc.math cimport INFINITY, exp, fabs, log
from libc.stdint cimport int32_t, int64_t, uint16_t, uint64_t
from libc.string cimport memcpy, memset

from searncli.features.buckets cimport find, scatter
from searncli.tasks.translation._moves cimport COPY, Coverage, Move, Moves, cover, number_of

cdef enum:
    ORDERS = 5
    WIDTH = 8  # of the beam

cdef double NIST_BETA = log(0.5) / log(1.5) ** 2
cdef double LIKELY = 0.6  # the probability of a match that the beam expects of each word to come


cdef struct Hypothesis:  # followed in memory by a uint16 for each of the references' n-grams: its uses so far
    Coverage coverage
    int64_t length, covered
    int64_t room  # the most words that the rest of the source can give
    int64_t opening  # the first of its moves
    uint64_t output  # a hash
    double promise
    double[ORDERS] matched
    int32_t[ORDERS] last  # its last n + 1 words as a node of the references, or -1


cdef inline uint16_t* uses(Hypothesis* hypothesis) noexcept nogil:
    return <uint16_t*>(hypothesis + 1)


cdef class Completer:
    """Searches for the completions of prefixes that score best against the references."""

    cdef Moves moves
    cdef const uint64_t[:, ::1] table
    cdef const int64_t[::1] roots, limits, length_offsets, lengths, copies
    cdef const double[::1] worths
    cdef const double[:, ::1] totals, dearest
    cdef int64_t[::1] room
    cdef Py_ssize_t orders, budget
    cdef double slack
    cdef bint nist, shortcuts
    # The search in hand.
    cdef Py_ssize_t sentence, stride, left
    cdef char* memory
    cdef Move* legal
    cdef double best
    cdef int64_t best_opening

    def __init__(self, Moves moves, grams, copies, nist, slack, budget, shortcuts):
        cdef int64_t token, size, entry, first, last, word, words
        self.moves, self.copies, self.nist, self.slack = moves, copies, nist, slack
        self.orders, self.budget, self.shortcuts = grams.totals.shape[1], budget, shortcuts
        self.table, self.roots, self.limits = grams.table, grams.roots, grams.limits
        self.worths, self.totals, self.dearest = grams.worths, grams.totals, grams.dearest
        self.length_offsets, self.lengths = grams.length_offsets, grams.lengths
        # [token]; its share, rounded up, of the longest target of any phrase that holds it.
        self.room = np.zeros(moves.nodes.shape[0], np.int64)
        for token in range(moves.nodes.shape[0]):
            for size in range(1, moves.nodes.shape[1] + 1):
                moves.span(token, size, &first, &last)
                for entry in range(first, last):
                    words = moves.offsets[entry + 1] - moves.offsets[entry]
                    for word in range(token, token + size):
                        self.room[word] = max(self.room[word], (words + size - 1) // size)

    cdef inline Hypothesis* slot(self, Py_ssize_t number) noexcept nogil:
        return <Hypothesis*>(self.memory + number * self.stride)

    cdef inline int64_t node(self, int64_t parent, int64_t word) noexcept nogil:
        cdef Py_ssize_t bucket = find(&self.table[0, 0], self.table.shape[0] - 1, parent << 32 | word)
        return <int64_t>self.table[bucket, 1] - 1

    cdef bint add_words(self, Hypothesis* hypothesis, int64_t entry, int64_t token) noexcept nogil:
        """Append an entry's target words. Tell whether each matched a reference word not yet used."""
        cdef int64_t place, word, order, node, root = self.roots[self.sentence]
        cdef bint fresh = True
        for place in range(self.moves.offsets[entry], self.moves.offsets[entry + 1]):
            word = self.copies[token] if entry == COPY else self.moves.words[place]
            for order in range(self.orders - 1, -1, -1):
                node = hypothesis.last[order - 1] if order else root
                node = hypothesis.last[order] = self.node(node, word) if node >= 0 else -1
                if node >= 0 and uses(hypothesis)[node - root] < self.limits[node]:
                    uses(hypothesis)[node - root] += 1
                    hypothesis.matched[order] += self.worths[node]
                elif order == 0:
                    fresh = False
            hypothesis.length += 1
            hypothesis.output = scatter(hypothesis.output + word + 1)
        return fresh

    cdef bint extend(self, const Hypothesis* parent, Hypothesis* child, const Move* move) noexcept nogil:
        cdef int64_t word
        memcpy(child, parent, self.stride)
        cover(&child.coverage, move)
        child.covered += move.end - move.start
        for word in range(move.start, move.end):
            child.room -= self.room[child.coverage.first + word]
        return self.add_words(child, move.entry, child.coverage.first + move.start)

    cdef Py_ssize_t options(self, Hypothesis* parent, Hypothesis* scratch, Move* moves) noexcept nogil:
        """Write the legal moves to `moves`, and return their number.

        The report's shortcut keeps only the moves that add unused reference words, if there are any.
        """
        cdef Py_ssize_t place, kept = 0, count = self.moves.legal(&parent.coverage, moves)
        for place in range(count * self.shortcuts):
            if self.extend(parent, scratch, &moves[place]):
                moves[kept] = moves[place]
                kept += 1
        return kept or count

    cdef double reference_length(self, double length, bint shortest) noexcept nogil:
        """Return the references' mean length for NIST. For BLEU, return the closest or the shortest."""
        cdef int64_t place, first = self.length_offsets[self.sentence]
        cdef int64_t last = self.length_offsets[self.sentence + 1]
        cdef double total = 0, closest = self.lengths[first]
        for place in range(first, last):
            total += self.lengths[place]
            if not shortest and fabs(self.lengths[place] - length) < fabs(closest - length):
                closest = self.lengths[place]
        return total / (last - first) if self.nist else closest

    cdef double combine(
        self, const double* matched, const double* lengths, double length, bint bound
    ) noexcept nogil:
        """Return the score, from each order's matches in an output of `lengths[order]` words."""
        cdef Py_ssize_t order
        cdef double total = 0, product = 1, reference = self.reference_length(length, bound) + self.slack
        if length == 0 or reference == self.slack:
            return 0
        if self.nist:
            for order in range(self.orders):
                total += matched[order] / max(lengths[order] - order, 1)
            return total if length >= reference else total * exp(NIST_BETA * log(length / reference) ** 2)
        if matched[0] == 0:
            return 0
        for order in range(self.orders):
            product *= (matched[order] + (order > 0)) / (max(lengths[order] - order, 0) + (order > 0))
        return 100 * exp(log(product) / self.orders + min(1 - reference / length, 0))

    cdef double forecast(self, const Hypothesis* hypothesis) noexcept nogil:
        """Estimate the final score of a hypothesis. For a finished one, the estimate is exact."""
        cdef double[ORDERS] matched, lengths
        cdef Py_ssize_t order
        cdef double reference = max(self.reference_length(0, True), 1)
        cdef double share = 1 - hypothesis.covered / <double>hypothesis.coverage.length, found = share
        for order in range(self.orders):
            found *= LIKELY
            matched[order] = hypothesis.matched[order] + found * self.totals[self.sentence, order]
            lengths[order] = hypothesis.length + share * reference
        return self.combine(matched, lengths, lengths[0], False)

    cdef double bound(self, const Hypothesis* hypothesis) noexcept nogil:
        """Bound every completion's score from above, by giving each factor the length that suits it."""
        cdef double[ORDERS] matched, lengths
        cdef Py_ssize_t order
        cdef double free, dearest, added
        for order in range(self.orders):
            free = self.totals[self.sentence, order] - hypothesis.matched[order]
            dearest = self.dearest[self.sentence, order]
            added = min(hypothesis.room, free / dearest) if dearest > 0 and free > 0 else 0
            matched[order] = hypothesis.matched[order] + added * dearest
            lengths[order] = hypothesis.length + added
            if self.shortcuts and order > 0:  # the report's heuristic: the free unigrams, and nothing longer
                matched[order], lengths[order] = hypothesis.matched[order], lengths[0]
        return self.combine(matched, lengths, hypothesis.length + hypothesis.room, True)

    cdef inline bint finishes(self, const Hypothesis* hypothesis) noexcept nogil:
        """Tell whether a hypothesis is complete, and record it if it is the best so far."""
        if hypothesis.covered < hypothesis.coverage.length:
            return False
        cdef double score = self.forecast(hypothesis)
        if score > self.best:
            self.best, self.best_opening = score, hypothesis.opening
        return True

    cdef void offer(self, Hypothesis* child, Py_ssize_t stack, int64_t* size) noexcept nogil:
        """Put a hypothesis in the stack that starts at slot `stack`, unless it is a duplicate or too poor."""
        cdef Py_ssize_t place, worst = 0
        cdef Hypothesis* other
        child.promise = self.forecast(child)
        for place in range(size[0]):
            other = self.slot(stack + place)
            if (
                other.output == child.output
                and other.coverage.gap == child.coverage.gap
                and other.coverage.beyond == child.coverage.beyond
                and other.coverage.end == child.coverage.end
            ):
                return
            if other.promise < self.slot(stack + worst).promise:
                worst = place
        if size[0] < WIDTH:
            worst = size[0]
            size[0] += 1
        elif child.promise <= self.slot(stack + worst).promise:
            return
        memcpy(self.slot(stack + worst), child, self.stride)

    cdef void beam(self, int64_t* sizes) noexcept nogil:
        """Complete slot 0. Slot 1 is scratch, and the stacks, one for each count of covered words, follow."""
        cdef Hypothesis* child = self.slot(1)
        cdef Hypothesis* parent
        cdef Py_ssize_t covered, member, place, first = self.slot(0).covered
        memset(sizes, 0, self.slot(0).coverage.length * sizeof(int64_t))
        self.offer(self.slot(0), 2 + first * WIDTH, sizes + first)
        for covered in range(first, self.slot(0).coverage.length):
            for member in range(sizes[covered]):
                parent = self.slot(2 + covered * WIDTH + member)
                for place in range(self.options(parent, child, self.legal)):
                    self.extend(parent, child, &self.legal[place])
                    if covered == first:
                        child.opening = number_of(&self.legal[place], parent.coverage.gap)
                    if not self.finishes(child):
                        self.offer(child, 2 + child.covered * WIDTH, sizes + child.covered)

    cdef void branch(self, Py_ssize_t depth) noexcept nogil:
        """Search depth first from the hypothesis in slot `depth`, until the budget is spent."""
        cdef Hypothesis* parent = self.slot(depth)
        cdef Hypothesis* child = self.slot(depth + 1)
        cdef Move* moves = self.legal + depth * self.moves.most
        cdef Py_ssize_t place
        for place in range(self.options(parent, child, moves)):
            if self.left <= 0:
                return
            self.left -= 1
            self.extend(parent, child, &moves[place])
            if depth == 0:
                child.opening = number_of(&moves[place], parent.coverage.gap)
            if not self.finishes(child) and self.bound(child) > self.best:
                self.branch(depth + 1)

    def complete(
        self,
        const int64_t[:, ::1] front,
        const int64_t[::1] cells,
        const int64_t[::1] phrases,
        const int64_t[::1] entry,
        const int64_t[::1] origin,
    ):
        """Return the score and the first move of the best completion found for each row of a `Prefix`."""
        cdef Py_ssize_t row, place, grams, longest = np.diff(cells).max(initial=0)
        cdef Hypothesis* prefix
        cdef Coverage coverage
        scores, openings = np.empty(front.shape[0]), np.empty(front.shape[0], np.int64)
        cdef double[::1] best = scores
        cdef int64_t[::1] opening = openings, sizes = np.empty(longest + 1, np.int64)
        move_type = np.dtype("i8, i8, i8, f4", align=True)
        cdef Move[::1] legal = np.empty((longest + 1) * self.moves.most, move_type)
        cdef Py_ssize_t widest = sizeof(Hypothesis) // 8 + 1 + np.diff(self.roots).max(initial=0) // 4
        cdef int64_t[::1] memory = np.empty((2 + longest * WIDTH) * widest, np.int64)
        self.memory, self.legal = <char*>&memory[0], &legal[0]
        with nogil:
            for row in range(front.shape[0]):
                self.sentence, coverage = front[row, 0], self.moves.coverage(front, row)
                grams = self.roots[self.sentence + 1] - self.roots[self.sentence]
                self.stride = sizeof(Hypothesis) + 8 * (1 + grams // 4)
                prefix = self.slot(0)
                memset(prefix, 0, self.stride)
                memset(prefix.last, -1, sizeof(prefix.last))
                prefix.coverage, prefix.covered = coverage, coverage.length
                for place in range(coverage.length - coverage.gap):
                    if place >= 64 or not coverage.beyond >> place & 1:
                        prefix.covered -= 1
                        prefix.room += self.room[coverage.first + coverage.gap + place]
                for place in range(cells[row], cells[row] + phrases[row]):
                    self.add_words(prefix, entry[place], coverage.first + origin[place])
                self.best, self.left = -INFINITY, self.budget
                if not self.finishes(prefix):
                    if not self.shortcuts:  # the report's search stands on its heuristic alone
                        self.beam(&sizes[0])
                    self.left += self.shortcuts * coverage.length  # enough to reach one completion
                    self.branch(0)
                best[row], opening[row] = self.best, self.best_opening
        return scores, openings
