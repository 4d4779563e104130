cimport cython

cdef unsigned char[::1] _STAYS

@cython.locals(character=Py_UCS4, code=Py_ssize_t)
cpdef str fold(str text)
