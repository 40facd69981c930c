"""Finds the legal moves of translation, computes their dense features, and applies them."""

import numpy as np

from libc.stdlib cimport llabs

from searncli.features.buckets cimport find
from searncli.tasks.translation.tables.ngrams cimport advance

cdef enum:
    END_OF_SENTENCE = 2

cdef enum:  # the columns of a state's rows
    SENTENCE, GAP, BEYOND, START, END, ENTRY, CONTEXT

cdef enum:  # the columns of the dense features
    LANGUAGE_MODEL = 4
    WORDS = 5
    OF_PHRASE = 9  # and, in a phrase's scores, the column of their weighted sum
    DISTORTION = 9
    AFTER = 10
    BEFORE = 13
    SKIPS = 16
    OUTLOOK = 17
    MEASURES = 21

cdef float[OF_PHRASE + 1] NOTHING


cdef inline int64_t jump_back(const Coverage* before, const Move* move) noexcept nogil:
    """Return how much farther from the first untranslated word the move leaves the decoder."""
    cdef Coverage after = before[0]
    cover(&after, move)
    return llabs(after.end - after.gap) - llabs(before.end - before.gap)


cdef class Moves:
    """The phrases that match one batch of sentences. A state's "gap" is its first untranslated word."""

    def __init__(self, book, model, const int64_t[::1] source, sentences, longest, jump, most, distortion):
        cdef const uint64_t[:, ::1] trie = book.trie, table = model.table
        cdef const float[::1] log_probability = model.log_probability, backoff = model.backoff
        cdef const int32_t[::1] shorter = model.shorter, following = model.following
        cdef Py_ssize_t sentence, token, size
        cdef int64_t node, first, last
        cdef uint64_t key
        self.model = model  # keeps alive what `ngrams` points into
        self.ngrams.table, self.ngrams.mask = &table[0, 0], table.shape[0] - 1
        self.ngrams.log_probability, self.ngrams.backoff = &log_probability[0], &backoff[0]
        self.ngrams.shorter, self.ngrams.following = &shorter[0], &following[0]
        self.entries, self.offsets, self.words = book.entries, book.offsets, book.words
        self.scores, self.reordering = book.scores, book.reordering
        self.sentences, self.jump, self.most, self.distortion = sentences, jump, most, distortion
        # [token, size - 1]; the trie's node for the phrase that starts there, or 0.
        self.nodes = np.zeros((source.shape[0], longest), np.int64)
        # [token, size, score]; the best cover of so many words from there. Size 0 is all the rest.
        self.futures = np.empty((source.shape[0], jump + 1, OF_PHRASE + 1), np.float32)
        with nogil:
            for sentence in range(self.sentences.shape[0] - 1):
                first, last = self.sentences[sentence], self.sentences[sentence + 1]
                for token in range(first, last):
                    node = 0
                    for size in range(min(self.nodes.shape[1], last - token)):
                        if source[token + size] < 0:
                            break
                        key = node << 32 | source[token + size]
                        node = trie[find(&trie[0, 0], trie.shape[0] - 1, key), 1] - 1
                        if node < 0:
                            break
                        self.nodes[token, size] = node
                self.estimate_futures(first, last - first)

    cdef void span(self, int64_t token, int64_t size, int64_t* first, int64_t* last) noexcept nogil:
        """Set `first` and `last` to the range of entries for these words. A single word always has one."""
        cdef int64_t node = self.nodes[token, size - 1]
        first[0], last[0] = self.entries[node], self.entries[node + 1]
        if size == 1 and first[0] == last[0]:
            first[0], last[0] = COPY, COPY + 1

    cdef bint unknown(self, int64_t token) noexcept nogil:
        return self.entries[self.nodes[token, 0]] == self.entries[self.nodes[token, 0] + 1]

    cdef bint joined(self, const Coverage* coverage, int64_t word) noexcept nogil:
        """Tell whether a word must directly follow the one before. No feature could order unknown words."""
        cdef int64_t token = coverage.first + word
        return 0 < word < coverage.length and self.unknown(token) and self.unknown(token - 1)

    cdef bint strands(self, const Coverage* coverage, int64_t end) noexcept nogil:
        """Tell whether a skip to `end`, and the words that must follow, put the gap beyond a jump."""
        while end - coverage.gap <= self.jump and self.joined(coverage, end):
            end += 1
        return end - coverage.gap > self.jump

    cdef void estimate_futures(self, int64_t first, int64_t length) noexcept nogil:
        cdef int64_t start, size, extent, opening, entry, last, score
        cdef float* best
        cdef const float* rest
        for start in range(first + length - 1, first - 1, -1):
            for size in range(min(self.jump, first + length - start) + 1):
                extent, best = size or first + length - start, &self.futures[start, size, 0]
                for opening in range(1, min(extent, self.nodes.shape[1]) + 1):
                    self.span(start, opening, &entry, &last)
                    if entry == last:
                        continue
                    rest = &NOTHING[0]
                    if opening < extent:
                        rest = &self.futures[start + opening, size and size - opening, 0]
                    if opening == 1 or self.scores[entry, OF_PHRASE] + rest[OF_PHRASE] > best[OF_PHRASE]:
                        for score in range(OF_PHRASE + 1):
                            best[score] = self.scores[entry, score] + rest[score]

    cdef const float* future(self, const Coverage* coverage, int64_t start, int64_t end) noexcept nogil:
        if start == end:
            return &NOTHING[0]
        return &self.futures[coverage.first + start, 0 if end == coverage.length else end - start, 0]

    cdef void outlook(self, const Coverage* coverage, const Move* move, const float** parts) noexcept nogil:
        """Set `parts` to the future costs of the untranslated run around a move, and of its two ends."""
        cdef int64_t start = move.start, end = move.end
        while start > coverage.gap and not coverage.beyond >> (start - 1 - coverage.gap) & 1:
            start -= 1
        if coverage.beyond >> (end - coverage.gap) == 0:
            end = coverage.length
        else:
            while not coverage.beyond >> (end - coverage.gap) & 1:
                end += 1
        parts[0] = self.future(coverage, start, end)
        parts[1], parts[2] = self.future(coverage, start, move.start), self.future(coverage, move.end, end)

    cdef Py_ssize_t legal(self, const Coverage* coverage, Move* moves) noexcept nogil:
        """Write the best moves by an estimate that leaves out the context, from the best down."""
        cdef Py_ssize_t count = 0, place
        cdef int64_t start, end, entry, first, last, gap = coverage.gap
        cdef const float* parts[3]
        cdef float shared
        cdef Move move
        cdef bint in_run = self.joined(coverage, coverage.end)
        for start in range(gap, min(gap + self.jump + 1, coverage.length)):
            if start > gap and llabs(start - coverage.end) > self.jump:
                continue
            if start != coverage.end and (in_run or self.joined(coverage, start)):
                continue
            for end in range(start + 1, min(start + self.nodes.shape[1], coverage.length) + 1):
                # The gap must stay within a jump, so that no state is a dead end.
                if coverage.beyond >> (end - 1 - gap) & 1 or (start > gap and self.strands(coverage, end)):
                    break
                self.span(coverage.first + start, end - start, &first, &last)
                if first == last:
                    continue
                move.start, move.end = start, end
                self.outlook(coverage, &move, parts)
                shared = parts[1][OF_PHRASE] + parts[2][OF_PHRASE] - parts[0][OF_PHRASE]
                shared += self.distortion * (llabs(start - coverage.end) + jump_back(coverage, &move))
                for entry in range(first, last):
                    move.entry, move.estimate = entry, shared + self.scores[entry, OF_PHRASE]
                    if count == self.most and not move.estimate > moves[count - 1].estimate:
                        break
                    count += count < self.most
                    place = count - 1
                    while place > 0 and moves[place - 1].estimate < move.estimate:
                        moves[place] = moves[place - 1]
                        place -= 1
                    moves[place] = move
        return count

    cdef Coverage coverage(self, const int64_t[:, ::1] rows, Py_ssize_t row) noexcept nogil:
        cdef int64_t first = self.sentences[rows[row, SENTENCE]]
        cdef int64_t length = self.sentences[rows[row, SENTENCE] + 1] - first
        return Coverage(first, length, rows[row, GAP], rows[row, BEYOND], rows[row, END])

    cdef float fluency(self, int32_t* context, int64_t entry, bint last) noexcept nogil:
        """Return the language model's log-probability of an entry's words, and advance `context`."""
        cdef float total = 0
        cdef int64_t word
        for word in range(self.offsets[entry], self.offsets[entry + 1]):
            total += advance(&self.ngrams, context, self.words[word])
        return total + advance(&self.ngrams, context, END_OF_SENTENCE) if last else total

    def actions(self, const int64_t[:, ::1] rows):
        cdef Py_ssize_t row, place, count
        cdef Coverage coverage
        cdef Move[::1] moves = np.empty(self.most, np.dtype("i8, i8, i8, f4", align=True))
        offsets = np.zeros(rows.shape[0] + 1, np.int64)
        numbers = np.empty(rows.shape[0] * self.most, np.int64)
        cdef int64_t[::1] bounds = offsets, found = numbers
        with nogil:
            for row in range(rows.shape[0]):
                coverage = self.coverage(rows, row)
                count = self.legal(&coverage, &moves[0])
                for place in range(count):
                    found[bounds[row] + place] = number_of(&moves[place], coverage.gap)
                bounds[row + 1] = bounds[row] + count
        return offsets, numbers[: offsets[rows.shape[0]]]

    def dense_values(self, const int64_t[:, ::1] rows, const int64_t[::1] offsets, const int64_t[::1] numbers):
        result = np.zeros((numbers.shape[0], MEASURES), np.float32)
        cdef float[:, ::1] values = result
        cdef Py_ssize_t row, place, score, orientation
        cdef Coverage before, after
        cdef Move move
        cdef int32_t context
        cdef const float* parts[3]
        cdef float[OF_PHRASE + 1] change
        cdef float* value
        with nogil:
            for row in range(rows.shape[0]):
                before = self.coverage(rows, row)
                for place in range(offsets[row], offsets[row + 1]):
                    move, value = move_of(numbers[place], before.gap), &values[place, 0]
                    after, context = before, rows[row, CONTEXT]
                    cover(&after, &move)
                    self.outlook(&before, &move, parts)
                    for score in range(OF_PHRASE + 1):
                        change[score] = parts[1][score] + parts[2][score] - parts[0][score]
                    for score in range(OF_PHRASE):
                        value[score] = self.scores[move.entry, score] + change[score]
                    value[LANGUAGE_MODEL] = self.fluency(&context, move.entry, after.gap == after.length)
                    value[LANGUAGE_MODEL] += change[LANGUAGE_MODEL]

                    value[DISTORTION] = llabs(move.start - before.end) + jump_back(&before, &move)
                    orientation = 0 if move.start == before.end else 1 if move.end == rows[row, START] else 2
                    value[AFTER + orientation] = self.reordering[move.entry, orientation]
                    if before.end > 0:
                        value[BEFORE + orientation] = self.reordering[rows[row, ENTRY], 3 + orientation]
                    value[SKIPS] = move.start > before.gap

                    value[OUTLOOK], value[OUTLOOK + 1] = change[OF_PHRASE], change[LANGUAGE_MODEL]
                    value[OUTLOOK + 2], value[OUTLOOK + 3] = change[WORDS], move.end - move.start
        return result

    def step(self, int64_t[:, ::1] rows, const int64_t[::1] numbers):
        cdef Py_ssize_t row
        cdef Coverage coverage
        cdef Move move
        cdef int32_t context
        with nogil:
            for row in range(rows.shape[0]):
                coverage, context = self.coverage(rows, row), rows[row, CONTEXT]
                move = move_of(numbers[row], coverage.gap)
                cover(&coverage, &move)
                self.fluency(&context, move.entry, False)
                rows[row, GAP], rows[row, BEYOND], rows[row, CONTEXT] = coverage.gap, coverage.beyond, context
                rows[row, START], rows[row, END], rows[row, ENTRY] = move.start, move.end, move.entry
