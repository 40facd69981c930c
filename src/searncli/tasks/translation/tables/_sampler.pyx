"""A collapsed Gibbs sampler over word alignments in one direction.

Each target token has a run of cells: one for each source position in its window, then one for no word.
"""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

# Dirichlet priors. The lexical one is sparse, which keeps a rare word from collecting its neighbours' links.
cdef double LEXICAL_PRIOR = 0.001, JUMP_PRIOR = 0.5, FERTILITY_PRIOR = 0.5
cdef double UNLINKED_ODDS = 0.2
cdef double OVERFULL_ODDS = 1e-10  # of a link to a word that already has the highest fertility

cdef enum:
    FERTILITIES = 8


@cython.final
cdef class Sampler:
    """Holds the links and counts of one Markov chain at a time, and the marginals of all chains."""

    cdef const int64_t[::1] source_offsets, source_words, target_offsets
    cdef const int64_t[::1] firsts  # [target token]; the source position of its first cell
    cdef const int64_t[::1] cells  # [target token + 1]
    cdef int32_t[::1] pairs  # [cell]; numbers its source word together with its target word
    cdef float[::1] marginals  # [cell]; its probability, summed over the recorded sweeps of all chains
    cdef double[::1] weights  # [cell of one token]
    cdef int64_t no_word, reach, target_types

    # The state of a chain, and its counts.
    cdef uint64_t random
    cdef int64_t[::1] links  # [target token]; a source position, or -1
    cdef int32_t[::1] fertilities  # [source token]
    cdef int32_t[::1] pair_counts, word_counts  # [pair], [source word or no_word]
    cdef int32_t[:, ::1] fertility_counts  # [source word, fertility]
    cdef int64_t[::1] jump_counts  # [reach + distance]; longer jumps count as the longest
    cdef int64_t jump_total

    def __init__(self, source, target, firsts, cells, reach):
        self.source_offsets, self.source_words = source.offsets, source.words
        self.target_offsets = target.offsets
        self.firsts, self.cells, self.reach = firsts, cells, reach
        self.no_word, self.target_types = source.types, len(np.unique(target.words))
        self.pairs = np.empty(cells[len(firsts)], np.int32)
        self.marginals = np.zeros(len(self.pairs), np.float32)
        self.weights = np.empty(np.diff(cells).max())
        starts = np.repeat(source.offsets[: len(source)], target.lengths) + firsts
        pairs = self.number_pairs(target.words, np.argsort(target.words, kind="stable"), starts)
        self.links = np.empty(len(firsts), np.int64)
        self.fertilities = np.empty(len(source.words), np.int32)
        self.pair_counts = np.empty(pairs, np.int32)
        self.word_counts = np.empty(self.no_word + 1, np.int32)
        self.fertility_counts = np.empty((self.no_word, FERTILITIES), np.int32)
        self.jump_counts = np.empty(2 * reach + 1, np.int64)

    def number_pairs(self, const int64_t[::1] words, const int64_t[::1] order, const int64_t[::1] starts):
        """Number the pairs of a source word and a target word that share a cell, and return their count.

        Going through the tokens word by word needs no hashing, and puts a word's counts side by side.
        """
        cdef int64_t[::1] met_by = np.full(self.no_word + 1, -1), pair = np.empty(self.no_word + 1, np.int64)
        cdef int64_t place, token, cell, width, word, pairs = 0
        with nogil:
            for place in range(order.shape[0]):
                token = order[place]
                width = self.width(token)
                for cell in range(width + 1):
                    word = self.source_words[starts[token] + cell] if cell < width else self.no_word
                    if met_by[word] != words[token]:
                        met_by[word] = words[token]
                        pair[word] = pairs
                        pairs += 1
                    self.pairs[self.cells[token] + cell] = <int32_t>pair[word]
        return pairs

    def restart(self, uint64_t seed):
        """Begin a chain at uniformly random links."""
        cdef int64_t sentence, token, start, length, before
        self.random, self.jump_total = seed, 0
        self.fertilities[:] = 0
        self.pair_counts[:] = 0
        self.word_counts[:] = 0
        self.fertility_counts[:, :] = 0
        self.jump_counts[:] = 0
        with nogil:
            for token in range(self.source_words.shape[0]):
                self.fertility_counts[self.source_words[token], 0] += 1
            for sentence in range(self.source_offsets.shape[0] - 1):
                start, before = self.source_offsets[sentence], -1
                length = self.source_offsets[sentence + 1] - start
                for token in range(self.target_offsets[sentence], self.target_offsets[sentence + 1]):
                    self.link(token, <int64_t>(self.uniform() * (self.width(token) + 1)))
                    self.count_words(token, start, 1)
                    if self.links[token] >= 0:
                        self.count_jump(self.links[token] - before, 1)
                        before = self.links[token]
                self.count_jump(length - before, 1)

    def sweep(self, bint jumps, bint fertility, bint record):
        """Draw each link in turn, given all the others."""
        cdef int64_t sentence, token, start, length, end, ahead, before, after
        cdef double total
        with nogil:
            for sentence in range(self.source_offsets.shape[0] - 1):
                start, before, ahead = self.source_offsets[sentence], -1, 0
                length, end = self.source_offsets[sentence + 1] - start, self.target_offsets[sentence + 1]
                for token in range(self.target_offsets[sentence], end):
                    # Jumps pass over unlinked words, and run from edge to edge of the source.
                    while ahead <= token or (ahead < end and self.links[ahead] < 0):
                        ahead = max(ahead, token) + 1
                    after = self.links[ahead] if ahead < end else length
                    self.count_words(token, start, -1)
                    self.count_jumps(before, self.links[token], after, -1)
                    total = self.weigh(token, start, before, after, jumps, fertility)
                    if record:
                        self.record(token, total)
                    self.link(token, self.draw(self.width(token), total))
                    self.count_words(token, start, 1)
                    self.count_jumps(before, self.links[token], after, 1)
                    if self.links[token] >= 0:
                        before = self.links[token]

    def most_probable(self):
        """Return each token's most probable link by the recorded marginals. This ends the chain."""
        cdef int64_t token, cell, best
        with nogil:
            for token in range(self.links.shape[0]):
                best = self.cells[token]
                for cell in range(self.cells[token], self.cells[token + 1]):
                    if self.marginals[cell] > self.marginals[best]:
                        best = cell
                self.link(token, best - self.cells[token])
        return np.array(self.links)

    cdef inline double weigh(
        self, int64_t token, int64_t start, int64_t before, int64_t after, bint jumps, bint fertility
    ) noexcept nogil:
        """Set `weights` in proportion to the probability of each cell, and return their sum."""
        cdef const int32_t* pairs = &self.pairs[self.cells[token]]
        cdef const int32_t* seen
        cdef int64_t cell, position, word, links, width = self.width(token)
        cdef double above, below, total = 0, prior = LEXICAL_PRIOR * self.target_types
        for cell in range(width):
            position = self.firsts[token] + cell
            word = self.source_words[start + position]
            above, below = self.pair_counts[pairs[cell]] + LEXICAL_PRIOR, self.word_counts[word] + prior
            if jumps:
                above *= self.jump_weight(position - before) * self.jump_weight(after - position)
            if fertility:
                links, seen = self.fertilities[start + position], &self.fertility_counts[word, 0]
                if links + 1 < FERTILITIES:
                    above *= seen[links + 1] + FERTILITY_PRIOR
                    below *= seen[links] - 1 + FERTILITY_PRIOR  # less this very token
                else:
                    above *= OVERFULL_ODDS
            self.weights[cell] = above / below
            total += self.weights[cell]
        above = UNLINKED_ODDS * (self.pair_counts[pairs[width]] + LEXICAL_PRIOR)
        if jumps:  # one jump in place of two, so one of their normalisers is left over
            above *= self.jump_weight(after - before) * (self.jump_total + JUMP_PRIOR * (2 * self.reach + 1))
        self.weights[width] = above / (self.word_counts[self.no_word] + prior)
        return total + self.weights[width]

    cdef inline void record(self, int64_t token, double total) noexcept nogil:
        cdef int64_t cell
        for cell in range(self.width(token) + 1):
            self.marginals[self.cells[token] + cell] += <float>(self.weights[cell] / total)

    cdef inline int64_t draw(self, int64_t width, double total) noexcept nogil:
        cdef int64_t cell
        cdef double left = self.uniform() * total
        for cell in range(width):
            left -= self.weights[cell]
            if left < 0:
                return cell
        return width

    cdef inline void link(self, int64_t token, int64_t cell) noexcept nogil:
        self.links[token] = self.firsts[token] + cell if cell < self.width(token) else -1

    cdef inline void count_words(self, int64_t token, int64_t start, int32_t change) noexcept nogil:
        cdef int64_t word = self.no_word, cell = self.width(token), position = self.links[token]
        cdef int32_t* links
        if position >= 0:
            word, cell = self.source_words[start + position], position - self.firsts[token]
            links = &self.fertilities[start + position]
            self.fertility_counts[word, min(links[0], FERTILITIES - 1)] -= 1
            links[0] += change
            self.fertility_counts[word, min(links[0], FERTILITIES - 1)] += 1
        self.pair_counts[self.pairs[self.cells[token] + cell]] += change
        self.word_counts[word] += change

    cdef inline void count_jumps(self, int64_t before, int64_t via, int64_t after, int change) noexcept nogil:
        if via < 0:
            self.count_jump(after - before, change)
        else:
            self.count_jump(via - before, change)
            self.count_jump(after - via, change)

    cdef inline void count_jump(self, int64_t distance, int change) noexcept nogil:
        self.jump_counts[self.jump(distance)] += change
        self.jump_total += change

    cdef inline double jump_weight(self, int64_t distance) noexcept nogil:
        return self.jump_counts[self.jump(distance)] + JUMP_PRIOR

    cdef inline int64_t jump(self, int64_t distance) noexcept nogil:
        return self.reach + min(max(distance, -self.reach), self.reach)

    cdef inline int64_t width(self, int64_t token) noexcept nogil:
        return self.cells[token + 1] - self.cells[token] - 1

    cdef inline double uniform(self) noexcept nogil:
        """Return the next draw from [0, 1), by SplitMix64 (Steele, Lea and Flood 2014)."""
        self.random += 0x9E3779B97F4A7C15ULL
        cdef uint64_t bits = self.random
        bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
        bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
        return <double>((bits ^ (bits >> 31)) >> 11) / <double>(1ULL << 53)
