cimport cython
from libc.stdint cimport int32_t, uint32_t

@cython.final
cdef class KeyTable:
    cdef const uint32_t[::1] _keys
    cdef const int32_t[::1] _starts
    cdef int _shift

    @cython.locals(row=Py_ssize_t)
    cpdef Py_ssize_t row(self, uint32_t key) except -2

    @cython.locals(wanted=uint32_t[::1], row_of=Py_ssize_t[::1])
    cpdef rows(self, keys)
