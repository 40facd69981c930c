# A step of the `LanguageModel` automaton, for every kernel that scores words.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from searncli.features.buckets cimport find


cdef struct Ngrams:
    const uint64_t* table
    uint64_t mask  # the number of buckets, less 1
    const float* log_probability
    const float* backoff
    const int32_t* shorter
    const int32_t* following


cdef inline int32_t longest_match(
    const Ngrams* model, int32_t context, int64_t word, float* backoff
) noexcept nogil:
    """Return the longest n-gram that ends the context plus the word, or -1, and set the back-off cost."""
    cdef uint64_t found
    backoff[0] = 0
    while True:
        found = model.table[2 * find(model.table, model.mask, <uint64_t>context << 32 | <uint32_t>word) + 1]
        if found != 0 or context == 0:
            return <int32_t>found - 1
        backoff[0] += model.backoff[context]
        context = model.shorter[context]


cdef inline float advance(const Ngrams* model, int32_t* state, int64_t word) noexcept nogil:
    """Return the word's log-probability in this state, and move the state past the word."""
    cdef float backoff
    cdef int32_t node = longest_match(model, state[0], word, &backoff)
    if node < 0:
        node = longest_match(model, state[0], 0, &backoff)  # UNKNOWN, which always has a unigram
    state[0] = model.following[node]
    return backoff + model.log_probability[node]
