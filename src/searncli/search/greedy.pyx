"""Greedy search: the one compiled loop, which runs any space under any scorers, without the GIL.

Scoring mostly waits for memory. So the loop keeps several sentences under way, each in a lane, and has their
states scored together. A sentence's moves do not depend on the other lanes.
"""

import zlib

import numpy as np

cimport cython
from cpython.ref cimport PyObject
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint64_t, uintptr_t

from searncli.features.reader cimport View
from searncli.learners.scorer cimport LANES, Scorer
from searncli.runtime.interrupts cimport heed_signals
from searncli.runtime.random cimport derive, uniform
from searncli.search.space cimport DONE, Batch, Hypothesis, Space

cdef uint64_t MEMBER = zlib.crc32(b"member")  # the purpose of a draw, as in `policy.drawn_members`
cdef Py_ssize_t HEED_EVERY = 1 << 13  # rounds


def finish(state, members, const double[::1] thresholds, const uint64_t[::1] seeds):
    _Search(state, members, thresholds).finish(state.batch, seeds)


cdef struct Lane:
    Hypothesis state
    uint64_t seed
    Py_ssize_t step  # how many moves were made
    int decision
    PyObject* scorer  # the one that was drawn for this decision
    int64_t* moves  # the legal ones
    Py_ssize_t move_count


@cython.final
cdef class _Search:
    """A policy over one space, with room for the work on its lanes."""

    cdef Space space
    cdef const double[::1] thresholds
    cdef const uintptr_t[:, ::1] scorers  # [member, decision]; borrowed from the caller's lists
    cdef const unsigned char[::1] has_candidates  # [decision]
    cdef int64_t[:, ::1] moves, slots  # a row for each lane, and for each view
    cdef float[::1] scores
    cdef Lane lanes[LANES]  # the busy ones come first
    cdef View views[LANES]

    def __init__(self, state, members, thresholds):
        self.space, self.thresholds = state.space, thresholds
        self.scorers = np.array([[<uintptr_t><PyObject*><Scorer?>each for each in own] for own in members], np.uintp)
        self.has_candidates = bytes(state.has_candidates)
        self.moves = np.empty((LANES, self.space.most_moves), np.int64)
        self.slots = np.empty((LANES, state.slot_count), np.int64)
        self.scores = np.empty(LANES * max([each.columns for each in members[0]]), np.float32)
        cdef Py_ssize_t n, cell_width = len(self.space.cell_fields)
        for n in range(LANES):
            self.lanes[n].moves = &self.moves[n, 0]
            self.views[n] = View(&self.slots[n, 0], NULL, cell_width, 0, 0, NULL, 0)

    cdef int finish(self, Batch batch, const uint64_t[::1] seeds) except -1:
        cdef Py_ssize_t row = 0, busy = 0, rounds = 0
        cdef Lane* lane
        with nogil:
            while busy or row < batch.headers.shape[0]:
                if busy < LANES and row < batch.headers.shape[0]:
                    lane = &self.lanes[busy]
                    lane.state, lane.seed, lane.step = batch.row(row), seeds[row], 0
                    busy, row = busy + self.reach_choice(lane), row + 1
                else:
                    busy, rounds = self.choose(busy), rounds + 1
                    if rounds % HEED_EVERY == 0:
                        heed_signals()
        return 0

    cdef bint reach_choice(self, Lane* lane) noexcept nogil:
        """Make the moves that are forced, and return false if that finishes the sentence."""
        while True:
            lane.decision = self.space.next_decision(&lane.state)
            if lane.decision == DONE:
                return False
            lane.move_count = self.space.legal(&lane.state, lane.decision, lane.moves)
            if lane.move_count > 1:
                lane.scorer = <PyObject*>self.scorers[self.draw_member(lane), lane.decision]
                return True
            self.make(lane, lane.moves[0])

    cdef inline Py_ssize_t draw_member(self, const Lane* lane) noexcept nogil:
        cdef Py_ssize_t member = 0
        while member < self.thresholds.shape[0] and self.thresholds[member] <= uniform(derive(lane.seed, lane.step), MEMBER):
            member += 1
        return member

    cdef inline void make(self, Lane* lane, int64_t move) noexcept nogil:
        self.space.apply(&lane.state, lane.decision, move)
        lane.step += 1

    cdef Py_ssize_t choose(self, Py_ssize_t busy) noexcept nogil:
        """Make a move in the first lane and in all that wait for the same scorer. Return how many stay busy."""
        cdef PyObject* scorer = self.lanes[0].scorer
        cdef Lane* chosen[LANES]
        cdef Py_ssize_t n, count = 1
        chosen[0] = &self.lanes[0]
        for n in range(1, busy):
            chosen[count] = &self.lanes[n]
            count += self.lanes[n].scorer == scorer
        if self.has_candidates[chosen[0].decision]:
            for n in range(count):
                self.make(chosen[n], self.best_candidate(chosen[n], <Scorer>scorer))
        else:
            for n in range(count):
                self.look(n, chosen[n], chosen[n].moves[0])
            (<Scorer>scorer).score(self.views, count, &self.scores[0])
            for n in range(count):
                self.make(chosen[n], best_class(chosen[n], &self.scores[n * (<Scorer>scorer).columns]))
        for n in reversed(range(count)):
            if not self.reach_choice(chosen[n]):
                busy -= 1
                chosen[n][0], self.lanes[busy] = self.lanes[busy], chosen[n][0]
        return busy

    cdef inline void look(self, Py_ssize_t n, const Lane* lane, int64_t move) noexcept nogil:
        """Make the nth view show a lane's state, with this move if the moves are candidates."""
        cdef View* view = &self.views[n]
        self.space.describe(&lane.state, lane.decision, move, &self.slots[n, 0])
        view.cells, view.first_token, view.length = lane.state.cells, lane.state.first_token, lane.state.length

    cdef int64_t best_candidate(self, const Lane* lane, Scorer scorer) noexcept nogil:
        """Return the first of the candidates with the highest score. Each has features of its own."""
        cdef Py_ssize_t n, count, first = 0
        cdef int64_t best = lane.moves[0]
        cdef float highest = -INFINITY
        while first < lane.move_count:
            count = min(lane.move_count - first, <Py_ssize_t>LANES)
            for n in range(count):
                self.look(n, lane, lane.moves[first + n])
            scorer.score(self.views, count, &self.scores[0])
            for n in range(count):
                if self.scores[n] > highest:
                    best, highest = lane.moves[first + n], self.scores[n]
            first += count
        return best


cdef inline int64_t best_class(const Lane* lane, const float* scores) noexcept nogil:
    """Return the first of the legal classes with the highest score."""
    cdef Py_ssize_t n
    cdef int64_t best = lane.moves[0]
    cdef float highest = scores[best]
    for n in range(1, lane.move_count):
        best = lane.moves[n] if scores[lane.moves[n]] > highest else best
        highest = max(highest, scores[lane.moves[n]])
    return best
