# A kernel whose time is cubic must let Ctrl-C in.

from cpython.exc cimport PyErr_CheckSignals

cdef enum:
    HEED_EVERY = 4096  # nodes


cdef inline int heed_signals() except -1 with gil:
    return PyErr_CheckSignals()
