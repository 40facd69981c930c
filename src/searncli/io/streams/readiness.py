"""Tell whether reading a stream would have to wait for its writer."""

import os
import select
import stat
import sys
import time
from io import BufferedIOBase

_PAUSE_MILLISECONDS = 3  # a fast writer refills its pipe sooner than this, so its batches stay large
_PEEK_SECONDS = 0.0002  # between two looks at a pipe on Windows


def is_ready(stream: BufferedIOBase) -> bool:
    """Return whether the stream has more to read or has ended, now or within a moment."""
    try:
        descriptor = stream.fileno()
        return _is_ready_on_windows(descriptor) if sys.platform == "win32" else _is_ready_on_posix(descriptor)
    except (OSError, ValueError):  # a stream in memory has no descriptor, and never keeps us waiting
        return True


def _is_ready_on_posix(descriptor: int) -> bool:
    """`select` comes first, since the `poll` of macOS does not take a terminal."""
    try:
        return bool(select.select([descriptor], [], [], _PAUSE_MILLISECONDS / 1000)[0])
    except ValueError:  # it takes no descriptor above 1023
        poll = select.poll()
        poll.register(descriptor, select.POLLIN)
        return bool(poll.poll(_PAUSE_MILLISECONDS))


def _is_ready_on_windows(descriptor: int) -> bool:
    """There `select` takes only sockets. Raise OSError for a pipe that has ended."""
    if sys.platform != "win32":  # tells the type checker where the modules below exist
        raise NotImplementedError
    import _winapi
    import msvcrt

    try:
        mode = os.fstat(descriptor).st_mode
    except OSError:  # a socket's number is no file descriptor
        return bool(select.select([descriptor], [], [], _PAUSE_MILLISECONDS / 1000)[0])
    if not stat.S_ISFIFO(mode):
        return not os.isatty(descriptor)  # a console gives one typed line at a time
    handle, deadline = msvcrt.get_osfhandle(descriptor), time.perf_counter() + _PAUSE_MILLISECONDS / 1000
    while not _winapi.PeekNamedPipe(handle)[0]:  # the number of bytes that are waiting
        if time.perf_counter() > deadline:
            return False
        time.sleep(_PEEK_SECONDS)
    return True
