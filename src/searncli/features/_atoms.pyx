"""The inner loops of `Extractor.rows`, which copy words' attributes and marks into a [row, atom] array.

`_atoms.pyi` describes the arguments. Where there is no word, `-(place == OUTSIDE)` gives an atom the value 0,
which is "no word", or -1 for an unused member of a group, which gives no feature.
"""

from libc.stdint cimport int32_t, int64_t

cdef enum:  # the same values as in `context.py`
    NO_WORD = -1
    OUTSIDE = -2


def read_words(
    const int32_t[:, ::1] values,
    const int64_t[::1] types,
    const int64_t[::1] starts,
    const int64_t[::1] lengths,
    const int64_t[:, ::1] places,
    const int64_t[:, ::1] words,
    const int64_t[::1] attributes,
    int32_t[:, ::1] atoms,
):
    cdef Py_ssize_t row, step, atom
    cdef int64_t place, word
    cdef const int32_t* source
    cdef int32_t* target
    with nogil:
        for row in range(atoms.shape[0]):
            target = &atoms[row, 0]
            for step in range(words.shape[0]):
                place = places[words[step, 0], row]
                word = place + words[step, 1]
                if place >= 0 and 0 <= word < lengths[row]:
                    source = &values[types[starts[row] + word], 0]
                    for atom in range(words[step, 2], words[step, 3]):
                        target[atom] = source[attributes[atom]]
                else:
                    for atom in range(words[step, 2], words[step, 3]):
                        target[atom] = -(place == OUTSIDE)


def read_marks(
    const int64_t[::1] marks,
    const int64_t[::1] first_cells,
    const int64_t[::1] lengths,
    const int64_t[:, ::1] places,
    const int64_t[:, ::1] plan,
    int32_t[:, ::1] atoms,
):
    cdef Py_ssize_t row, step
    cdef int64_t place, word
    with nogil:
        for row in range(atoms.shape[0]):
            for step in range(plan.shape[0]):
                place = places[plan[step, 0], row]
                word = place + plan[step, 1]
                if place >= 0 and 0 <= word < lengths[row]:
                    atoms[row, plan[step, 2]] = marks[first_cells[row] + word] + 1
                else:
                    atoms[row, plan[step, 2]] = -(place == OUTSIDE)
