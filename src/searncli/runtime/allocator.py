"""Two hints to glibc's memory allocator; see mallopt(3). With any other C library they do nothing."""

import ctypes
import sys

# The numbers of mallopt's parameters, from <malloc.h>.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3


def keep_freed_memory() -> None:
    """Keep freed memory in the process, for reuse.

    Decoding needs arrays of the same sizes for block after block, and would fault their pages in anew.
    """
    _call_libc("mallopt", _M_MMAP_THRESHOLD, 32 << 20)
    _call_libc("mallopt", _M_TRIM_THRESHOLD, 256 << 20)


def release_freed_memory() -> None:
    """Give freed memory back to the system.

    This lowers the peak of a fit, whose few large arrays cannot reuse the space of many small ones.
    """
    _call_libc("malloc_trim", 0)


def _call_libc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
