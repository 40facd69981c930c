"""Two hints to glibc's allocator. Elsewhere they do nothing."""

import ctypes
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """For a process that needs the same arrays block after block, and would fault their pages in anew."""
    _call("mallopt", _M_MMAP_THRESHOLD, 32 << 20)
    _call("mallopt", _M_TRIM_THRESHOLD, 256 << 20)


def release_freed_memory() -> None:
    """Before a fit: the many small arrays that were freed cannot serve its few large ones."""
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
