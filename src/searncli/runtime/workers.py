"""Worker processes behind the plain `Executor` interface.

Even one job gets a process: a LIBLINEAR fit is a single C call, which sees no Ctrl-C and shares libc's
`rand()` with every other thread.
"""

import ctypes
import logging
import math
import multiprocessing
import operator
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from searncli.runtime.cluster import connected, traced
from searncli.runtime.errors import SearnError, log

Result = TypeVar("Result")

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_PR_SET_PDEATHSIG = 1
_CHUNK_BYTES = 2**17  # a connection copies a message as it receives it, so messages are kept small
_TICK_SECONDS = 0.5
_resident: list[Callable[[Any], Any]] = []  # in a worker that is `serving`, the function


def available_cores() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # no such file, or the quota is "max"
        quota, period = map(int, _CPU_QUOTA.read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


def usable_jobs(jobs: int | None) -> int:
    return available_cores() if jobs is None else jobs


def can_start_workers() -> bool:
    return not multiprocessing.current_process().daemon


@contextmanager
def workers(jobs: int, cluster: str | None = None) -> Iterator[Executor]:
    """An executor of `jobs` processes, or of the Dask cluster at that address."""
    with _pool(jobs) if cluster is None else connected(cluster) as executor:
        yield executor


@contextmanager
def serving(
    function: Callable[[Any], Result], jobs: int, cluster: str | None
) -> Iterator[tuple[Callable[[Any], Future[Result]], Callable[[], int]]]:
    """`workers` that all hold one large function: a way to submit a call of it, and how many run at once."""
    if cluster is None:
        with _pool(jobs, function) as pool:
            yield (lambda argument: pool.submit(_call_resident, argument)), lambda: jobs
    else:
        with connected(cluster) as executor:
            yield executor.resident(function), lambda: executor.size


def together(calls: Sequence[Callable[[], Result]]) -> list[Result]:
    """Make these calls in threads, so that each has jobs for the workers while the others prepare theirs."""
    return run_all(_Threads(), operator.call, [(call,) for call in calls], "training")


@contextmanager
def _pool(jobs: int, resident: Callable[[Any], Any] | None = None) -> Iterator[Executor]:
    """The block's end waits for the workers; an exception kills them at once."""
    pool = _Pool()
    try:
        pool.start(jobs, resident)
        yield pool
        pool.shutdown()
    finally:
        pool.kill()


def run_all(
    executor: Executor,
    function: Callable[..., Result],
    argument_tuples: Sequence[tuple[Any, ...]],
    description: str,
) -> list[Result]:
    """`function(*arguments)` for each tuple, in order. The first job to fail raises at once."""
    futures = [executor.submit(function, *arguments) for arguments in argument_tuples]
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    for future in futures:
        future.add_done_callback(finished.put)
    try:
        with _progress(len(futures), description) as advance:
            remaining = len(futures)
            while remaining:
                try:
                    future = finished.get(timeout=_TICK_SECONDS)
                except Empty:
                    advance(0)
                    continue
                future.result()
                advance(1)
                remaining -= 1
    finally:
        for future in futures:
            future.cancel()
    return [future.result() for future in futures]


@contextmanager
def _progress(total: int, description: str) -> Iterator[Callable[[int], object]]:
    watched = sys.stderr and sys.stderr.isatty() and threading.current_thread() is threading.main_thread()
    if not (watched and log.isEnabledFor(logging.INFO)):
        yield lambda _: None
        return
    from tqdm import tqdm  # imported late, so that a pipeline does not pay for it

    # With miniters=0, advancing by nothing still redraws the clock.
    with tqdm(total=total, desc=description, unit="job", leave=False, miniters=0, smoothing=0) as bar:
        yield bar.update


class InPlace(Executor):
    """Makes each call at once. It is for a worker, which can start no processes and needs none."""

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_result(fn(*args, **kwargs))
        return future


class _Threads(Executor):
    """A thread for each call. Unlike with `ThreadPoolExecutor`, an interrupted program waits for none."""

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        future: Future[Result] = Future()

        def run() -> None:
            try:
                future.set_result(fn(*args, **kwargs))
            except BaseException as error:
                future.set_exception(error)

        future.set_running_or_notify_cancel()
        threading.Thread(target=run, daemon=True).start()
        return future


class _Pool(Executor):
    """Processes that each have a pipe of their own, fed by a thread of their own.

    `ProcessPoolExecutor` shares one pipe for results, and waits on it for ever if a worker dies halfway
    through sending one. Here a worker's death closes its pipe.
    """

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._processes: list[BaseProcess] = []
        self._feeders: list[threading.Thread] = []
        self._closed = False
        self._cancelled = False

    def start(self, jobs: int, resident: Callable[[Any], Any] | None) -> None:
        if jobs < 1:
            raise SearnError(f"--jobs cannot be {jobs}; give at least 1")
        context: Any = multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")
        pipes = []
        with _signals_blocked():
            try:
                for _ in range(jobs):
                    ours, theirs = context.Pipe()
                    with theirs:
                        arguments = theirs, os.getpid(), resident
                        process = context.Process(target=_serve, args=arguments, daemon=True)
                        process.start()
                    self._processes.append(process)
                    pipes.append(ours)
            except OSError as error:
                raise SearnError(f"cannot start {jobs} workers ({error.strerror}); lower --jobs") from None
            # Threads come after the last fork, which could otherwise copy a lock that one of them held.
            for pipe in pipes:
                feeder = threading.Thread(target=self._feed, args=(pipe,), daemon=True)
                feeder.start()
                self._feeders.append(feeder)

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        if self._closed:
            raise RuntimeError("cannot schedule new futures after shutdown")
        future: Future[Result] = Future()
        self._jobs.put((future, partial(fn, *args, **kwargs)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed = True
        self._cancelled |= cancel_futures
        for _ in self._feeders:
            self._jobs.put(None)
        if wait:
            for feeder in self._feeders:
                feeder.join()

    def kill(self) -> None:
        self._cancelled = True
        for process in self._processes:
            process.kill()
        for process in self._processes:
            process.join()
        self.shutdown()

    def _feed(self, pipe: Connection) -> None:
        with pipe:
            while job := self._jobs.get():
                if self._cancelled:
                    job[0].cancel()
                _delegate(pipe, *job)
                del job  # An idle thread must not keep a training matrix alive.


def _delegate(pipe: Connection, future: Future[Any], call: Callable[[], Any]) -> None:
    if not future.set_running_or_notify_cancel():
        return
    try:
        _send(pipe, _pickled(call))
        result, failure = _unpickled(_receive(pipe))
    except (EOFError, OSError):
        failure = SearnError(
            "a worker process died, most likely for lack of memory; lower --jobs, or use less data"
        )
    except Exception as error:  # The call or its result cannot be pickled.
        failure = error
    if failure is None:
        future.set_result(result)
    else:
        future.set_exception(failure)


def _pickled(value: object) -> list[memoryview]:
    """The pickle, then the arrays' own memory, which is sent from where it lies."""
    buffers: list[pickle.PickleBuffer] = []
    return [
        memoryview(pickle.dumps(value, 5, buffer_callback=buffers.append)),
        *(each.raw() for each in buffers),
    ]


def _send(pipe: Connection, parts: list[memoryview]) -> None:
    pipe.send([part.nbytes for part in parts])
    for part in parts:
        for start in range(0, part.nbytes, _CHUNK_BYTES):
            pipe.send_bytes(part[start : start + _CHUNK_BYTES])


def _receive(pipe: Connection) -> list[bytearray]:
    try:
        parts = [bytearray(size) for size in pipe.recv()]
        for part in parts:
            for start in range(0, len(part), _CHUNK_BYTES):
                pipe.recv_bytes_into(part, start)
    except MemoryError:
        pipe.close()  # the rest of the message is still in it, and the sender would wait for ever
        raise EOFError from None
    return parts


def _unpickled(parts: list[bytearray]) -> Any:
    return pickle.loads(parts[0], buffers=parts[1:])


@contextmanager
def _signals_blocked() -> Iterator[None]:
    """Processes and threads started here inherit a mask: Ctrl-C is left to the main thread, even while a
    worker starts, and writing to a dead worker is an error, not a fatal SIGPIPE."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGPIPE})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _call_resident(argument: object) -> Any:
    return _resident[0](argument)


def _serve(pipe: Connection, parent: int, resident: Callable[[Any], Any] | None) -> None:
    """A worker's whole life."""
    _resident[:] = [resident] if resident else []
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _die_with(parent)
    with suppress(EOFError, OSError):
        while True:
            _send(pipe, _answer(_receive(pipe)))


def _answer(parts: list[bytearray]) -> list[memoryview]:
    try:
        call = _unpickled(parts)
        parts.clear()  # so that a job can free its arguments
        return _pickled((call(), None))
    except Exception as error:
        return _pickled((None, traced(error)))


def _die_with(parent: int) -> None:
    # The kernel's way also ends a worker that is inside a C call and holds the GIL.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        if os.getppid() != parent:
            os._exit(1)
    else:
        threading.Thread(target=_exit_after_parent, daemon=True).start()


def _exit_after_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)
