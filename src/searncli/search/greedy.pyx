"""Greedy search: the one compiled loop, which runs any space under any scorers, without the GIL."""

import zlib

import numpy as np

from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint64_t, uintptr_t

from searncli.features.reader cimport View
from searncli.learners.scorer cimport Scorer
from searncli.runtime.interrupts cimport heed_signals
from searncli.runtime.random cimport derive, uniform
from searncli.search.space cimport DONE, Batch, Hypothesis, Space

cdef uint64_t MEMBER = zlib.crc32(b"member")  # the purpose of a draw, as in `policy.drawn_members`
cdef Py_ssize_t HEED_EVERY = 1 << 16  # moves


def finish(state, members, const double[::1] thresholds, const uint64_t[::1] seeds):
    _Search(state, members, thresholds).finish(state.batch, seeds)


cdef class _Search:
    """A policy over one space, with room for the work on one state."""

    cdef Space space
    cdef const double[::1] thresholds
    cdef const uintptr_t[:, ::1] scorers  # [member, decision]; borrowed from the caller's lists
    cdef const unsigned char[::1] has_candidates  # [decision]
    cdef int64_t[::1] moves, slots
    cdef float[::1] scores

    def __init__(self, state, members, thresholds):
        self.space, self.thresholds = state.space, thresholds
        self.scorers = np.array([[<uintptr_t><PyObject*><Scorer?>each for each in own] for own in members], np.uintp)
        self.has_candidates = bytes(state.has_candidates)
        self.moves = np.empty(self.space.most_moves, np.int64)
        self.slots = np.empty(state.slot_count, np.int64)
        self.scores = np.empty(max([each.columns for each in members[0]]), np.float32)

    cdef int finish(self, Batch batch, const uint64_t[::1] seeds) except -1:
        cdef Py_ssize_t row, step, made = 0
        cdef int decision
        cdef Hypothesis state
        cdef View view = View(&self.slots[0], NULL, batch.cells.shape[1], 0, 0, NULL, 0)
        cdef PyObject* scorer
        with nogil:
            for row in range(batch.headers.shape[0]):
                state = batch.row(row)
                view.cells, view.first_token, view.length = state.cells, state.first_token, state.length
                step, decision = 0, self.space.next_decision(&state)
                while decision != DONE:
                    scorer = <PyObject*>self.scorers[self.draw_member(derive(seeds[row], step)), decision]
                    self.space.apply(&state, decision, self.best_move(&state, decision, &view, <Scorer>scorer))
                    step, decision = step + 1, self.space.next_decision(&state)
                    made += 1
                    if made % HEED_EVERY == 0:
                        heed_signals()
        return 0

    cdef inline Py_ssize_t draw_member(self, uint64_t seed) noexcept nogil:
        cdef Py_ssize_t member = 0
        while member < self.thresholds.shape[0] and self.thresholds[member] <= uniform(seed, MEMBER):
            member += 1
        return member

    cdef inline int64_t best_move(
        self, const Hypothesis* state, int decision, const View* view, Scorer scorer
    ) noexcept nogil:
        """Return the first of the legal moves with the highest score."""
        cdef int64_t* moves = &self.moves[0]
        cdef float* scores = &self.scores[0]
        cdef Py_ssize_t n, count = self.space.legal(state, decision, moves)
        cdef bint by_class = not self.has_candidates[decision]
        cdef int64_t best = moves[0]
        cdef float score, highest = 0
        if count == 1:
            return best
        for n in range(count):
            if n == 0 or not by_class:  # classes share their features, and each candidate has its own
                self.space.describe(state, decision, moves[n], &self.slots[0])
                scorer.score(view, scores)
            score = scores[moves[n] if by_class else 0]
            if n == 0 or score > highest:
                best, highest = moves[n], score
        return best
