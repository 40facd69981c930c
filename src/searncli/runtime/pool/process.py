"""Start a worker process, call it, and keep it for reuse while it is idle."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

from searncli.runtime.errors import SearnError, log
from searncli.runtime.pool import service
from searncli.runtime.pool.pickling import unpickle
from searncli.runtime.pool.pipes import receive, send

IDLE_SECONDS = 60  # a worker that no pool has used for this long is ended

_START_LOCK = threading.Lock()


class Worker:
    """A handle on one worker process, to be called by one thread at a time.

    The constructor returns once the process exists. The first call waits for its imports.
    """

    def __init__(self) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        started: Future[Any] = Future()
        start_thread(_own_process, theirs, started)
        try:
            self._process = started.result()
        except (KeyboardInterrupt, SystemExit):
            wait([started])  # a half-started worker would print a traceback when this process ends
            self._pipe.close()
            raise

    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    def call(self, job: Sequence[memoryview]) -> Any:
        """Run a pickled call in the worker, log what it logs, and return its result or raise its error."""
        with _reporting_death():
            send(self._pipe, job)
        while True:
            with _reporting_death():
                parts = receive(self._pipe)
            kind, value = unpickle(parts)
            if kind == service.RESULT:
                return value
            if kind == service.ERROR:
                raise value
            level, message = value
            log.log(level, "%s", message)

    def kill(self) -> None:
        """End the process at once, even in the middle of a job, and wait until it is gone."""
        if self.is_alive():
            with suppress(ProcessLookupError):
                os.kill(self._process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            self._process.join()


class _IdleWorkers:
    """The workers that no pool is using. Reusing one saves the start of Python and the import of numpy."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._lock = threading.Lock()
        self._timers: dict[Worker, threading.Timer] = {}

    def take(self) -> Worker | None:
        """Remove and return the worker that was used last, if any is alive."""
        with self._lock:
            while self._timers:
                worker, timer = self._timers.popitem()
                timer.cancel()
                if worker.is_alive():
                    return worker
        return None

    def keep(self, worker: Worker) -> None:
        timer = threading.Timer(IDLE_SECONDS, self._expire, [worker])
        timer.daemon = True
        with self._lock:
            self._timers[worker] = timer
            timer.start()

    def _expire(self, worker: Worker) -> None:
        with self._lock:
            is_idle = self._timers.pop(worker, None) is not None
        if is_idle:
            worker.kill()


idle_workers = _IdleWorkers()
if hasattr(os, "register_at_fork"):  # if the user's program forks, the workers stay with the original
    os.register_at_fork(after_in_child=idle_workers.forget)


def start_thread(target: Any, *arguments: object) -> threading.Thread:
    """Start a daemon thread that leaves Ctrl-C to the main thread and survives writing to a dead worker."""
    thread = threading.Thread(target=target, args=arguments, daemon=True)
    with _signals_blocked():
        thread.start()
    return thread


def _own_process(pipe: Connection, started: Future[Any]) -> None:
    """Start a worker and wait for its end. Linux kills a worker when the thread that started it ends."""
    try:
        with pipe, _START_LOCK:
            process = _start_process(pipe)
    except Exception as error:
        started.set_exception(error)
    else:
        started.set_result(process)
        multiprocessing.connection.wait([process.sentinel])


def _start_process(pipe: Connection) -> Any:
    from multiprocessing import resource_tracker as standard_tracker

    from loky.backend import get_context, resource_tracker

    with _safe_import_path():
        # loky would start these two trackers itself, but doing so unblocks SIGINT for the worker.
        resource_tracker.ensure_running()
        if os.name == "posix":
            standard_tracker.ensure_running()
        process = get_context("loky").Process(
            target=service.serve, args=(pipe, os.getpid()), env=service.worker_environment(), daemon=True
        )
        with _signals_blocked():
            process.start()
    return process


@contextmanager
def _safe_import_path() -> Iterator[None]:
    """Keep the interpreters started here from importing, say, a `random.py` in the current folder."""
    if os.environ.get("PYTHONSAFEPATH"):
        yield
        return
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        del os.environ["PYTHONSAFEPATH"]


@contextmanager
def _signals_blocked() -> Iterator[None]:
    """Block SIGINT and SIGPIPE for good in the threads and processes that are started here."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGPIPE})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _reporting_death() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError):
        raise SearnError(
            "a worker process died, most likely for lack of memory; lower --jobs, or use less data"
        ) from None
