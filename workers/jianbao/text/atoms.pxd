cimport cython

cpdef str spoken(str text)
cpdef bint is_han(str text)

@cython.locals(at=Py_ssize_t)
cpdef bint is_all_han(str text)

cdef bint _is_common_han(str text, Py_ssize_t at)

@cython.locals(start=Py_ssize_t, at=Py_ssize_t)
cpdef list atom_spans(str text, Py_ssize_t most=*)

@cython.locals(folded=str, start=Py_ssize_t, end=Py_ssize_t)
cpdef list atom_keys(str text, list spans)

cpdef list gaps_after(str text, list spans)

@cython.locals(start=Py_ssize_t, end=Py_ssize_t, token=str)
cpdef list token_spans(str text, tokens)
