"""Sum the weights of a state's features.

The order of the sums is fixed, so that a saved model rounds its scores alike in every release and batch:
the sparse features by slot, the dense features, the intercept, and then each summed word.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from searncli.features.probes cimport PROBES, Index, Plan, find_features
from searncli.features.reader cimport Reader, View
from searncli.learners.scorer cimport Scorer


cdef struct Entry:  # a row of `LinearClassifier.weights`
    int32_t column  # complemented in a feature's last entry
    float weight


cdef class _Features:
    """Some slots of a `KeyPlan`, with the weights of their features."""

    cdef Index index
    cdef Plan plan
    cdef const Entry* entries
    cdef Py_ssize_t slots
    cdef object owners  # of the memory that the pointers lead to

    def __init__(self, classifier, plan):
        cdef const uint64_t[:, ::1] table = classifier.index.table
        cdef const int32_t[:, ::1] entries = classifier.weights
        cdef const uint64_t[::1] templates = plan.templates, strides = plan.strides
        cdef const int64_t[::1] offsets = plan.offsets, atoms = plan.atoms
        self.entries, self.slots, self.owners = <const Entry*>&entries[0, 0], templates.shape[0], (classifier, plan)
        self.index = Index(&table[0, 0], table.shape[0] - 1)
        self.plan = Plan(&templates[0], &offsets[0], &atoms[0], &strides[0])

    cdef void add(self, const int32_t* atoms, Py_ssize_t start, Py_ssize_t end, float* totals) noexcept nogil:
        """Add the weights of the features that the slots from `start` to before `end` have in a row."""
        cdef int32_t found[PROBES]
        cdef Py_ssize_t n, count
        cdef const Entry* entry
        while start < end:
            count = find_features(
                self.index, self.plan, atoms, start, min(start + PROBES, end), self.entries, sizeof(Entry), found
            )
            for n in range(count):
                entry = self.entries + found[n]
                while entry.column >= 0:
                    totals[entry.column] += entry.weight
                    entry += 1
                totals[~entry.column] += entry.weight
            start += PROBES


cdef inline void add_row(float* totals, const float* row, Py_ssize_t columns) noexcept nogil:
    cdef Py_ssize_t column
    for column in range(columns):
        totals[column] += row[column]


cdef inline void add_products(
    float* totals, const float* values, const float* weights, Py_ssize_t count, Py_ssize_t columns, float* sums
) noexcept nogil:
    """Add `values @ weights`, which is first summed by itself in `sums`."""
    cdef Py_ssize_t feature, column
    memset(sums, 0, columns * sizeof(float))
    for feature in range(count):
        for column in range(columns):
            sums[column] += values[feature] * weights[feature * columns + column]
    add_row(totals, sums, columns)


cdef class LinearScorer(Scorer):
    """A linear classifier over some tokens. It remembers the summed weights of each word type that it meets."""

    cdef Reader reader
    cdef _Features features, word_features
    cdef const float[:, ::1] dense
    cdef const int64_t[::1] type_columns, word_offsets
    cdef float[:, :, ::1] word_sums  # [type + 1, word, column]; the first type stands for no word
    cdef unsigned char[:, ::1] is_summed  # [type + 1, word]
    cdef int32_t[::1] atoms, no_word  # room for one row; the attributes of no word
    cdef float[::1] scratch  # room for a sum for each column, and then for the dense features

    def __init__(self, classifier, extractor, tokens):
        split = extractor.by_word
        self.reader, self.dense = Reader(split.tables, tokens), classifier.dense
        self.features, self.word_features = _Features(classifier, split.plan), _Features(classifier, split.word_plan)
        self.columns, self.type_columns, self.word_offsets = self.dense.shape[1], split.types, split.word_offsets
        shape = self.reader.values.shape[0] + 1, self.type_columns.shape[0]
        self.word_sums, self.is_summed = np.empty((*shape, self.columns), np.float32), np.zeros(shape, np.uint8)
        self.atoms = np.empty(self.reader.atom_count, np.int32)
        self.no_word = np.zeros(self.reader.values.shape[1], np.int32)
        self.scratch = np.empty(self.columns + self.dense.shape[0], np.float32)

    cdef void score(self, const View* view, float* totals) noexcept nogil:
        cdef Py_ssize_t word, dense_count = self.dense.shape[0] - 1
        cdef int32_t* atoms = &self.atoms[0]
        cdef float* values = &self.scratch[self.columns]
        self.reader.read_atoms(view, atoms)
        memset(totals, 0, self.columns * sizeof(float))
        self.features.add(atoms, 0, self.features.slots, totals)
        if dense_count:
            self.reader.read_dense(view, values)
            add_products(totals, values, &self.dense[1, 0], dense_count, self.columns, &self.scratch[0])
        add_row(totals, &self.dense[0, 0], self.columns)
        for word in range(self.type_columns.shape[0]):
            if atoms[self.type_columns[word]] >= 0:
                add_row(totals, self.word_sum(word, atoms[self.type_columns[word]]), self.columns)

    cdef inline const float* word_sum(self, Py_ssize_t word, Py_ssize_t word_type) noexcept nogil:
        """Return the summed weights of the templates that read this word alone, where it has this type."""
        cdef float* sums = &self.word_sums[word_type, word, 0]
        if not self.is_summed[word_type, word]:
            memset(sums, 0, self.columns * sizeof(float))
            self.word_features.add(
                &self.reader.values[word_type - 1, 0] if word_type else &self.no_word[0],
                self.word_offsets[word],
                self.word_offsets[word + 1],
                sums,
            )
            self.is_summed[word_type, word] = True
        return sums


def sum_features(classifier, plan, const int32_t[:, ::1] atoms):
    result = np.zeros((atoms.shape[0], classifier.dense.shape[1]), np.float32)
    cdef float[:, ::1] totals = result
    cdef _Features features = _Features(classifier, plan)
    cdef Py_ssize_t row
    with nogil:
        for row in range(atoms.shape[0]):
            features.add(&atoms[row, 0], 0, features.slots, &totals[row, 0])
    return result


def add_dense(float[:, ::1] totals, const float[:, ::1] values, const float[:, ::1] weights):
    cdef float[::1] sums = np.empty(totals.shape[1], np.float32)
    cdef Py_ssize_t row
    with nogil:
        for row in range(totals.shape[0] if values.shape[1] else 0):
            add_products(&totals[row, 0], &values[row, 0], &weights[0, 0], values.shape[1], totals.shape[1], &sums[0])
