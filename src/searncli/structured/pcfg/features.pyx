"""The features of cube pruning, after those of forest reranking (Huang 2008).

A step builds one subtree from one or two children. Each feature fires at the first step that completes what
it describes. Features see the tree as it was before binarisation: a PREFIX subtree is a phrase that has only
its first children so far, and the next step carries on from it.

A feature is a template's number, some structure and some atoms, hashed to one of `BUCKETS` weights. Saved
models rely on these hashes, so a template's number and atoms must never change.
"""

from libc.stdlib cimport abs

from searncli.structured.pcfg.binarisation import Kind

cdef enum:
    BITS = 22

BUCKETS = 1 << BITS

cdef int TAG = Kind.TAG, PREFIX = Kind.PREFIX


cdef void build(Subtree* tree, const Subtree* left, const Subtree* right, Features* found) noexcept nogil:
    """Fill in a subtree whose span, kind and label are set, and list this step's features in `found`."""
    found.count = 0
    if left == NULL:
        tree.anchor, tree.last, tree.before_last = tree.start, NULL, NULL
        tree.rule = tree.rules = tree.left_path = tree.right_path = 0
        return
    if left.kind == PREFIX:
        tree.anchor, tree.last, tree.before_last = left.anchor, left.last, left.before_last
        tree.rule, tree.rules = left.rule, left.rules
        tree.left_path, tree.right_path = left.left_path, left.right_path
    else:
        tree.anchor, tree.last, tree.rule, tree.rules = left.anchor, NULL, 0, 0
        tree.left_path = mix(left.left_path, left.label)
        add_child(tree, left, found)
    if right != NULL:
        fire_split(tree, right, found)
        fire_anchors(tree, right, found)
        if tree.before_last != NULL and tree.last.kind == TAG:
            fire_conjuncts(tree.label, tree.before_last, tree.last, right, found)
        if right.kind == TAG and tree.last.kind == TAG and tree.anchor == tree.last.start:
            tree.anchor = right.start
        add_child(tree, right, found)
    if tree.kind != PREFIX:
        fire_rule(tree, found)
        fire_boundaries(tree, found)


cdef inline void add_child(Subtree* tree, const Subtree* child, Features* found) noexcept nogil:
    """Append a child to a phrase, and fire the features of the child under this parent."""
    cdef uint64_t pair = mix(tree.label, child.label)
    fire(found, 1, pair, found.word[child.anchor])
    if child.kind != TAG:
        fire(found, 2, pair, child.rule)
        fire(found, 3, pair, found.tag[child.anchor])
    tree.before_last, tree.last = tree.last, child
    tree.rule, tree.rules = mix(tree.rule, child.label), mix(mix(tree.rules, child.label), child.rule)
    tree.right_path = mix(child.right_path, child.label)


cdef inline void fire_split(const Subtree* tree, const Subtree* right, Features* found) noexcept nogil:
    """Fire the words and tags around the boundary between two siblings.

    They are conjoined with the siblings' labels, or with the whole paths down to the two adjacent words.
    """
    cdef const Subtree* left = tree.last
    cdef const uint64_t* word = found.word
    cdef const uint64_t* tag = found.tag
    cdef int32_t at = right.start
    cdef uint64_t siblings = mix(mix(tree.label, left.label), right.label)
    cdef uint64_t paths = mix(mix(tree.label, tree.right_path), mix(right.left_path, right.label))
    fire(found, 10, siblings, 0)
    fire(found, 11, siblings, word[at - 1])
    fire(found, 12, siblings, word[at])
    fire(found, 13, siblings, mix(tag[at - 1], tag[at]))
    fire(found, 14, siblings, mix(length_bucket(left.end - left.start), length_bucket(right.end - right.start)))
    fire(found, 15, siblings, left.rule)
    fire(found, 16, siblings, right.rule)
    fire(found, 17, paths, 0)
    fire(found, 18, paths, word[at])
    fire(found, 19, paths, mix(word[at - 1], word[at]))
    fire(found, 20, paths, mix(mix(word[at - 2], word[at - 1]), word[at]))
    fire(found, 21, paths, mix(mix(word[at - 1], word[at]), word[at + 1]))
    fire(found, 22, siblings, mix(mix(tag[at - 2], tag[at - 1]), tag[at]))
    fire(found, 23, siblings, mix(mix(tag[at - 1], tag[at]), tag[at + 1]))


cdef inline void fire_anchors(const Subtree* tree, const Subtree* child, Features* found) noexcept nogil:
    """Fire a new child's anchor with its parent's, which approximates a dependency without head rules."""
    cdef uint64_t pair = mix(tree.label, child.label)
    cdef int32_t ours = tree.anchor, theirs = child.anchor
    fire(found, 30, pair, mix(found.word[ours], found.word[theirs]))
    fire(found, 31, pair, mix(found.word[ours], found.tag[theirs]))
    fire(found, 32, pair, mix(found.tag[ours], found.word[theirs]))
    fire(found, 33, pair, mix(mix(found.tag[ours], found.tag[theirs]), length_bucket(child.start - ours)))
    fire(found, 34, pair, mix(found.suffix[ours], found.word[theirs]))


cdef inline void fire_conjuncts(
    uint64_t parent, const Subtree* first, const Subtree* link, const Subtree* second, Features* found
) noexcept nogil:
    """Fire how alike two siblings are that one word separates. The weights learn which tags coordinate."""
    cdef uint64_t depth = 0, place = mix(parent, link.label)
    if first.label == second.label:
        depth = 1 + (first.rule == second.rule) + (first.rules == second.rules)
    cdef uint64_t alike = (
        (found.tag[first.start] == found.tag[second.start])
        + 2 * (found.tag[first.end - 1] == found.tag[second.end - 1])
        + 4 * (found.word[first.start] == found.word[second.start])
    )
    fire(found, 40, link.label, depth)
    fire(found, 41, place, depth)
    fire(found, 42, place, alike)
    fire(found, 43, place, length_bucket(abs((first.end - first.start) - (second.end - second.start))))
    fire(found, 44, place, mix(first.label, second.label))
    fire(found, 45, place, mix(found.tag[first.anchor], found.tag[second.anchor]))


cdef inline void fire_rule(const Subtree* tree, Features* found) noexcept nogil:
    """Fire a finished phrase's whole rule, which the Markovised grammar does not see."""
    cdef uint64_t whole = mix(tree.label, tree.rule)
    fire(found, 50, whole, 0)
    fire(found, 51, whole, found.word[tree.anchor])
    fire(found, 52, whole, found.tag[tree.start - 1])
    fire(found, 53, whole, found.tag[tree.end])
    fire(found, 54, tree.label, tree.rules)


cdef inline void fire_boundaries(const Subtree* tree, Features* found) noexcept nogil:
    """Fire a finished phrase's length, and the words and tags on both sides of its two ends."""
    cdef const uint64_t* word = found.word
    cdef const uint64_t* tag = found.tag
    cdef int32_t first = tree.start, last = tree.end - 1
    cdef uint64_t label = tree.label, length = length_bucket(tree.end - tree.start)
    fire(found, 60, label, length)
    fire(found, 61, label, mix(length, tag[last + 1]))
    fire(found, 62, label, word[first - 1])
    fire(found, 63, label, word[first])
    fire(found, 64, label, word[last])
    fire(found, 65, label, word[last + 1])
    fire(found, 66, label, mix(tag[first - 1], tag[first]))
    fire(found, 67, label, mix(tag[last], tag[last + 1]))
    fire(found, 68, label, mix(tag[first], tag[last]))
    fire(found, 69, label, mix(tag[first - 1], tag[last + 1]))
    fire(found, 70, label, mix(tag[last + 1], tag[last + 2]))
    fire(found, 71, label, mix(tag[first - 2], tag[first - 1]))
    fire(found, 72, label, mix(word[first - 1], tag[first]))
    fire(found, 73, label, mix(tag[first], word[last + 1]))


cdef inline void fire(Features* found, uint64_t template, uint64_t structure, uint64_t atoms) noexcept nogil:
    found.buckets[found.count] = mix(mix(template, structure), atoms) >> (64 - BITS)
    found.count += 1


cdef inline uint64_t mix(uint64_t earlier, uint64_t value) noexcept nogil:
    """Return the hash of a sequence, given its last value and the hash of the values before it."""
    return ((earlier ^ (earlier >> 29)) * 0xBF58476D1CE4E5B9ULL + value + 1) * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t length_bucket(int32_t words) noexcept nogil:
    """Return a length as it is below 5, and otherwise as one of 5-6, 7-9, 10-14, 15-24 and 25 or more."""
    return words if words < 5 else 5 + (words >= 7) + (words >= 10) + (words >= 15) + (words >= 25)
