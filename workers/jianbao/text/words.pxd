cimport cython

cdef object _ABSENT
cdef frozenset _ANY_NUMERAL, _OPENS_NUMBER

cdef class Segmenter:
    cdef frozenset _surnames, _common
    cdef double _unknown
    cdef dict _known

    @cython.locals(start=Py_ssize_t, singles=Py_ssize_t, end=Py_ssize_t)
    cpdef list cut(self, str shaped)

    @cython.locals(scores=double[::1], start=Py_ssize_t, end=Py_ssize_t, best_end=Py_ssize_t)
    cdef list _likeliest(self, str shaped)

    cdef list _new_words(self, str singles)
    cdef bint _is_phrase(self, str word)
