from libc.stdint cimport int32_t, int64_t, uint64_t

from searncli.tasks.translation.tables.ngrams cimport Ngrams

cdef enum:
    COPY = 0


cdef struct Coverage:
    int64_t first, length  # the sentence, as tokens of the batch
    int64_t gap  # its first word that is not translated
    uint64_t beyond  # bit i is set if the word `gap + i` is translated
    int64_t end  # the word after the last phrase


cdef struct Move:
    int64_t entry, start, end
    float estimate


cdef inline int64_t number_of(const Move* move, int64_t gap) noexcept nogil:
    return move.entry << 12 | (move.start - gap) << 6 | (move.end - move.start)


cdef inline Move move_of(int64_t number, int64_t gap) noexcept nogil:
    cdef int64_t start = gap + (number >> 6 & 63)
    return Move(number >> 12, start, start + (number & 63), 0)


cdef inline void cover(Coverage* coverage, const Move* move) noexcept nogil:
    coverage.beyond |= ((<uint64_t>1 << (move.end - move.start)) - 1) << (move.start - coverage.gap)
    coverage.end = move.end
    while coverage.beyond & 1:
        coverage.beyond >>= 1
        coverage.gap += 1


cdef class Moves:
    cdef object model
    cdef Ngrams ngrams
    cdef const int64_t[::1] sentences, entries, offsets
    cdef const int32_t[::1] words
    cdef const float[:, ::1] scores, reordering
    cdef int64_t[:, ::1] nodes
    cdef float[:, :, ::1] futures
    cdef Py_ssize_t jump, most
    cdef float distortion

    cdef void span(self, int64_t token, int64_t size, int64_t* first, int64_t* last) noexcept nogil
    cdef bint unknown(self, int64_t token) noexcept nogil
    cdef bint joined(self, const Coverage* coverage, int64_t word) noexcept nogil
    cdef bint strands(self, const Coverage* coverage, int64_t end) noexcept nogil
    cdef void estimate_futures(self, int64_t first, int64_t length) noexcept nogil
    cdef const float* future(self, const Coverage* coverage, int64_t start, int64_t end) noexcept nogil
    cdef void outlook(self, const Coverage* coverage, const Move* move, const float** parts) noexcept nogil
    cdef Py_ssize_t legal(self, const Coverage* coverage, Move* moves) noexcept nogil
    cdef Coverage coverage(self, const int64_t[:, ::1] rows, Py_ssize_t row) noexcept nogil
    cdef float fluency(self, int32_t* context, int64_t entry, bint last) noexcept nogil
