"""Read the atoms and the dense features of one state, by the tables that an `Extractor` has compiled."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uintptr_t
from libc.string cimport memcpy, memset

cdef enum:
    OUTSIDE = -2  # as in `context.py`


cdef class Views:
    """The arrays of a `StateContext`, from which kernels take one row at a time."""

    def __init__(self, context, slots, first_tokens):
        self.slots, self.sentences, self.first_tokens = slots, context.sentence, first_tokens
        self.cells, self.first_cells, self.dense_values = context.cells, context.first_cell, context.dense_values

    cdef View row(self, Py_ssize_t row) noexcept nogil:
        cdef Py_ssize_t first = self.first_tokens[self.sentences[row]]
        cdef View view = View(
            &self.slots[row, 0], NULL, 0, first, self.first_tokens[self.sentences[row] + 1] - first, NULL, 0
        )
        if self.cells is not None:
            view.cells, view.cell_width = &self.cells[self.first_cells[row], 0], self.cells.shape[1]
        if self.dense_values is not None:
            view.dense_values, view.dense_count = &self.dense_values[row, 0], self.dense_values.shape[1]
        return view


cdef inline Py_ssize_t word_at(const View* view, Py_ssize_t slot, Py_ssize_t offset) noexcept nogil:
    """Return the position of the word at an offset from a place, or -1 if there is none."""
    cdef Py_ssize_t place = view.slots[slot]
    return place + offset if (place >= 0) & (<size_t>(place + offset) < <size_t>view.length) else -1


cdef inline int32_t no_value(const View* view, Py_ssize_t slot) noexcept nogil:
    """Return an atom's value where it has no word: 0, or -1 at an unused member of a group, for no feature."""
    return -(view.slots[slot] == OUTSIDE)


cdef class Reader:
    """A reader of one decision's templates, over one encoded input."""

    def __init__(self, tables, tokens):
        self.words, self.attributes, self.marks, self.facts = tables.words, tables.attributes, tables.marks, tables.facts
        self.values, self.types, self.vectors = tokens.values, tokens.types, tables.vectors
        self.positions, self.atom_count, self.dense_count = tables.positions, tables.atom_count, tables.dense_count
        if tables.vector_names:
            self.vector_arrays = [np.ascontiguousarray(tokens.reals[name], np.float32) for name in tables.vector_names]
            self.vector_data = np.array([each.ctypes.data for each in self.vector_arrays], np.uintp)

    cdef void read_atoms(self, const View* view, int32_t* atoms) noexcept nogil:
        cdef Py_ssize_t line, word, atom
        cdef const int64_t* entry
        cdef const int64_t* attributes = &self.attributes[0]
        cdef const int32_t* values
        for line in range(self.words.shape[0]):
            entry = &self.words[line, 0]
            word = word_at(view, entry[0], entry[1])
            if word >= 0:
                values = &self.values[self.types[view.first_token + word], 0]
                for atom in range(entry[2], entry[3]):
                    atoms[atom] = values[attributes[atom]]
            else:
                for atom in range(entry[2], entry[3]):
                    atoms[atom] = no_value(view, entry[0])
        for line in range(self.marks.shape[0]):
            entry = &self.marks[line, 0]
            word = word_at(view, entry[0], entry[1])
            atoms[entry[3]] = view.cells[word * view.cell_width + entry[2]] + 1 if word >= 0 else no_value(view, entry[0])
        for line in range(self.facts.shape[0]):
            atoms[self.facts[line, 1]] = view.slots[self.facts[line, 0]] + 1
        for line in range(self.positions.shape[0]):
            atoms[self.positions[line, 2]] = word_at(view, self.positions[line, 0], self.positions[line, 1])

    cdef void read_dense(self, const View* view, float* values) noexcept nogil:
        """Write the task's own dense features and then the templates'. A place with no word gives zeros."""
        cdef Py_ssize_t line, word, width
        if view.dense_count:
            memcpy(values, view.dense_values, view.dense_count * sizeof(float))
            values += view.dense_count
        for line in range(self.vectors.shape[0]):
            word, width = word_at(view, self.vectors[line, 0], self.vectors[line, 1]), self.vectors[line, 2]
            if word >= 0:
                memcpy(values, <float*>self.vector_data[line] + (view.first_token + word) * width, width * sizeof(float))
            else:
                memset(values, 0, width * sizeof(float))
            values += width

    def rows(self, Views views):
        cdef Py_ssize_t row, count = views.slots.shape[0]
        own = 0 if views.dense_values is None else views.dense_values.shape[1]
        result = np.empty((count, self.atom_count), np.int32), np.empty((count, own + self.dense_count), np.float32)
        cdef int32_t[:, ::1] atoms = result[0]
        cdef float[:, ::1] dense_values = result[1]
        cdef View view
        with nogil:
            for row in range(count):
                view = views.row(row)
                self.read_atoms(&view, &atoms[row, 0])
                self.read_dense(&view, &dense_values[row, 0])
        return result
