"""What runs inside a worker process: a loop that answers the parent's calls."""

import ctypes
import gc
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module, invalidate_caches
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from searncli.runtime.allocator import keep_freed_memory, release_freed_memory
from searncli.runtime.errors import log, with_traceback_note
from searncli.runtime.pool.pickling import UnsendableError, is_users_module, pickle_reply, unpickle
from searncli.runtime.pool.pipes import receive, send

# Each message to the parent is a pair of one of these and a value. Any number of LOG precede the outcome.
RESULT, ERROR, LOG = "result", "error", "log"

_PR_SET_PDEATHSIG = 1
_PARENT_POLL_SECONDS = 0.2
_BLAS_THREAD_VARIABLES = (
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OMP_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)

_resident: list[Callable[[Any], Any]] = []  # in a worker, the function that `hold_resident` was given


def worker_environment() -> dict[str, str]:
    """Return this process's environment, with defaults for what the user has not set.

    BLAS gets one thread. glibc asks for huge pages, since a fit reads its weights in random order.
    """
    defaults = dict.fromkeys(_BLAS_THREAD_VARIABLES, "1") | {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
    return defaults | dict(os.environ)


@dataclass(frozen=True)
class ParentState:
    """A snapshot of the parent's process-wide settings, which a worker adopts whenever it joins a pool."""

    preload: str | None  # a module to import before the first job
    folder: Path = field(default_factory=Path.cwd)
    import_path: list[str] = field(default_factory=lambda: list(sys.path))
    environment: dict[str, str] = field(default_factory=worker_environment)
    log_level: int = field(default_factory=log.getEffectiveLevel)
    recursion_limit: int = field(default_factory=sys.getrecursionlimit)
    gc_thresholds: tuple[int, int, int] = field(default_factory=gc.get_threshold)

    def adopt(self) -> None:
        os.chdir(self.folder)
        sys.path[:] = self.import_path
        invalidate_caches()
        os.environ.clear()
        os.environ.update(self.environment)
        log.setLevel(max(self.log_level, 1))  # 0 would defer to the worker's own root logger
        sys.setrecursionlimit(self.recursion_limit)
        gc.set_threshold(*self.gc_thresholds)
        if self.preload:
            import_module(self.preload)


def hold_resident(function: Callable[[Any], Any]) -> None:
    """Keep a function in this worker, for jobs to find through `resident`."""
    keep_freed_memory()
    _resident[:] = [function]


def resident() -> Callable[[Any], Any]:
    return _resident[0]


def leave_pool() -> bool:
    """Give freed memory back to the system, and return whether this worker may serve another pool.

    It may not if it holds a resident function, or has imported a module that the user might edit.
    """
    release_freed_memory()
    return not _resident and not any(map(is_users_module, list(sys.modules)))


def serve(pipe: Connection, parent_id: int) -> None:
    """Answer calls until the pipe closes. This is a worker's main function."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then kills its workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _die_with_parent(parent_id)
    log.addHandler(_ParentHandler(pipe))
    log.propagate = False
    with suppress(EOFError, OSError):
        while True:
            send(pipe, _answer(receive(pipe)))


def _answer(parts: list[bytearray]) -> Sequence[memoryview]:
    """Make one pickled call, and return its pickled outcome."""
    try:
        call = _unpickle_call(parts)
        parts.clear()  # so that a job can free its arguments
        return pickle_reply((RESULT, call()))
    except Exception as error:
        return pickle_reply((ERROR, with_traceback_note(error)))
    finally:
        with suppress(OSError):
            sys.stdout.flush()  # what a user's task printed would be lost when the worker is killed


def _unpickle_call(parts: list[bytearray]) -> Any:
    try:
        return unpickle(parts)
    except MemoryError:
        raise
    except Exception as error:
        raise UnsendableError(str(error)) from error


class _ParentHandler(logging.Handler):
    """A handler that passes each message to the parent, whose own filters and handlers then apply."""

    def __init__(self, pipe: Connection) -> None:
        super().__init__()
        self._pipe = pipe

    def emit(self, record: logging.LogRecord) -> None:
        send(self._pipe, pickle_reply((LOG, (record.levelno, record.getMessage()))))


def _die_with_parent(parent_id: int) -> None:
    if sys.platform == "linux":
        # The kernel's signal also ends a worker that is inside a C call and holds the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        if os.getppid() != parent_id:  # the parent died while this worker was starting
            os._exit(1)
    elif sys.platform != "win32":
        threading.Thread(target=_exit_when_orphaned, args=(parent_id,), daemon=True).start()


def _exit_when_orphaned(parent_id: int) -> None:
    while os.getppid() == parent_id:
        time.sleep(_PARENT_POLL_SECONDS)
    os._exit(1)
