from libc.stdint cimport int32_t, uint32_t, uint64_t

cdef enum:
    MOST_FEATURES = 96  # of one step


cdef struct Subtree:  # all that features may know of a derivation
    int32_t start, end, kind
    int32_t anchor  # stands in for a head: the last of the words that open its leftmost phrase
    uint64_t label
    uint64_t rule, rules  # hashes of its children's labels, and of those with their own rules
    uint64_t left_path, right_path  # hashes of the labels down to its first word, and to its last
    const Subtree* last  # its last child
    const Subtree* before_last


cdef struct Features:
    const uint64_t* word  # these three reach two places past either end of the sentence
    const uint64_t* tag
    const uint64_t* suffix
    Py_ssize_t count
    uint32_t buckets[MOST_FEATURES]


cdef void build(Subtree* tree, const Subtree* left, const Subtree* right, Features* found) noexcept nogil
