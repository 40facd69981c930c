"""The loops behind the language model."""

import numpy as np

from libc.math cimport isnan
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from searncli.tasks.translation.tables.ngrams cimport Ngrams, advance, longest_match


cdef Ngrams view(model) except *:
    """Return pointers into the model's arrays. They are valid as long as the model lives."""
    cdef const uint64_t[:, ::1] table = model.table
    cdef const float[::1] log_probability = model.log_probability, backoff = model.backoff
    cdef const int32_t[::1] shorter = model.shorter, following = model.following
    return Ngrams(
        &table[0, 0], table.shape[0] - 1, &log_probability[0], &backoff[0], &shorter[0], &following[0]
    )


def connect(model, const int64_t[::1] contexts, const int64_t[::1] words):
    """Fill in `shorter`, `following` and missing probabilities, as Aho and Corasick find failure links."""
    cdef Ngrams ngrams = view(model)
    cdef float[::1] log_probability = model.log_probability
    cdef int32_t[::1] shorter = model.shorter, following = model.following
    cdef uint8_t[::1] extended = (np.bincount(contexts, minlength=len(contexts)) > 0).view(np.uint8)
    cdef int32_t node
    cdef int64_t context
    cdef bint matters
    cdef float backoff
    with nogil:
        for node in range(1, contexts.shape[0]):
            context = contexts[node]
            if context != 0:
                shorter[node] = longest_match(&ngrams, shorter[context], words[node], &backoff)
                if isnan(log_probability[node]):
                    log_probability[node] = ngrams.backoff[context] + backoff + log_probability[shorter[node]]
            matters = extended[node] or ngrams.backoff[node] != 0
            following[node] = node if matters else following[shorter[node]]


def unigram(model, int64_t word):
    """Return the node of the word's unigram, or -1."""
    cdef Ngrams ngrams = view(model)
    cdef float backoff
    return longest_match(&ngrams, 0, word, &backoff)


def score(model, const int64_t[::1] offsets, const int64_t[::1] words):
    cdef Ngrams ngrams = view(model)
    result = np.zeros(offsets.shape[0] - 1)
    cdef double[::1] totals = result
    cdef int64_t run, token
    cdef int32_t state
    with nogil:
        for run in range(totals.shape[0]):
            state = 0
            for token in range(offsets[run], offsets[run + 1]):
                totals[run] += advance(&ngrams, &state, words[token])
    return result
