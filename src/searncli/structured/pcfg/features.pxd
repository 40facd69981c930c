from libc.stdint cimport int32_t, uint32_t, uint64_t

cdef enum:
    MOST_FEATURES = 96  # an upper bound on the features of one step


cdef struct Subtree:  # all that features may know of a derivation
    int32_t start, end, kind
    int32_t anchor  # a stand-in for the head word: the last of the bare words that open its leftmost phrase
    uint64_t label
    uint64_t rule  # a hash of its children's labels
    uint64_t rules  # a hash of its children's labels and of their own rules
    uint64_t left_path, right_path  # hashes of the labels down to its first word, and to its last
    const Subtree* last  # its last child
    const Subtree* before_last


cdef struct Features:
    # These hold a hash for each word, and can be read two positions past either end of the sentence.
    const uint64_t* word
    const uint64_t* tag
    const uint64_t* suffix
    Py_ssize_t count  # the number of buckets that the last step filled
    uint32_t buckets[MOST_FEATURES]


cdef void build(Subtree* tree, const Subtree* left, const Subtree* right, Features* found) noexcept nogil
