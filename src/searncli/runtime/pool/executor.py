"""An executor that hands jobs to local worker processes."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from searncli.runtime.errors import SearnError, log
from searncli.runtime.pool import service
from searncli.runtime.pool.pickling import UnsendableError, pickle_job
from searncli.runtime.pool.process import Worker, idle_workers, start_thread

Result = TypeVar("Result")


@dataclass(frozen=True)
class Resident:
    """A large function that each worker of a pool gets once. A job that calls it carries only a reference."""

    function: Callable[[Any], Any]

    def __call__(self, argument: object) -> Any:
        return self.function(argument)

    def __reduce__(self) -> tuple[Any, ...]:
        return service.resident, ()


class Pool(Executor):
    """An executor of up to `size` workers, each of which is fed from one queue by a thread of its own.

    A worker joins only when there are more unfinished jobs than workers. A job that cannot be sent to a
    worker runs in this process.
    """

    def __init__(self, size: int, resident: Resident | None = None, preload: str | None = None) -> None:
        self._size = size
        self._queue: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._changed = threading.Condition()  # guards the next five
        self._unfinished = 0
        self._feeders = 0
        self._workers: set[Worker] = set()  # those that have not left the pool
        self._ready: set[Worker] = set()  # those of them that have finished starting
        self._closed = False
        self._cancelled = False
        self._local_lock = threading.Lock()  # a user's task need not be safe in several threads at once
        self._has_run_locally = False
        self._unsendable: UnsendableError | None = None  # why the resident function cannot be sent
        self._setup: list[Sequence[memoryview]] = [pickle_job(service.ParentState(preload).adopt)]
        if resident is not None:
            try:
                parts = pickle_job(partial(service.hold_resident, resident.function))
                # This is a copy, because the function may change its caches before the last worker starts.
                self._setup.append([memoryview(part.tobytes()) for part in parts])
            except UnsendableError as error:
                self._unsendable = error

    def add_worker(self) -> None:
        """Take an idle worker or start a new one, without waiting for its imports."""
        with self._changed:
            try:
                worker = idle_workers.take() or Worker()
            except OSError as error:
                raise SearnError(
                    f"cannot start {self._size} workers ({error.strerror}); lower --jobs"
                ) from None
            self._workers.add(worker)
            self._feeders += 1
            start_thread(self._feed, worker)

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        future: Future[Result] = Future()
        with self._changed:
            if self._closed:
                raise RuntimeError("cannot schedule new futures after shutdown")
            if self._feeders < min(self._size, self._unfinished + 1):
                self.add_worker()
            self._unfinished += 1
            self._queue.put((future, partial(fn, *args, **kwargs)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Let the workers go once the jobs are done. Nothing waits for a worker that is still starting."""
        with self._changed:
            self._closed = True
            self._cancelled |= cancel_futures
            for _ in range(self._feeders):
                self._queue.put(None)
            if wait:
                self._changed.wait_for(lambda: not self._unfinished and not self._ready)

    def abort(self, spare_idle: bool) -> None:
        """Cancel the jobs that wait, and kill the workers. With `spare_idle`, kill none if no job is left."""
        with self._changed:
            if spare_idle and not self._unfinished:
                self.shutdown()
                return
            self.shutdown(wait=False, cancel_futures=True)
            for worker in self._workers:
                worker.kill()

    def _feed(self, worker: Worker) -> None:
        """Set a worker up, pass it jobs until the pool shuts down, and let it go."""
        failure = self._set_up(worker)
        while job := self._queue.get():
            self._settle(worker, failure, *job)
            del job  # an idle thread must not keep a training matrix alive
        is_reusable = False
        with suppress(SearnError):
            is_reusable = failure is None and worker.call(pickle_job(service.leave_pool))
        with self._changed:
            if is_reusable and not self._cancelled:
                idle_workers.keep(worker)
            else:
                worker.kill()
            self._workers.remove(worker)
            self._ready.discard(worker)
            self._changed.notify_all()

    def _set_up(self, worker: Worker) -> Exception | None:
        """Wait until a worker can take jobs. Return the error that prevents it, if there is one."""
        try:
            for call in self._setup:
                worker.call(call)
        except Exception as error:
            return error
        with self._changed:
            self._ready.add(worker)
        return self._unsendable

    def _settle(
        self, worker: Worker, failure: Exception | None, future: Future[Any], call: Callable[[], Any]
    ) -> None:
        """Run one job, and give its future the outcome."""
        if self._cancelled:
            future.cancel()
        report: Callable[[], object] = future.cancel
        if future.set_running_or_notify_cancel():
            try:
                report = partial(future.set_result, self._run(worker, failure, call))
            except BaseException as error:
                report = partial(future.set_exception, error)
        # The count falls before the caller wakes, or the caller's next job would start a needless worker.
        with self._changed:
            self._unfinished -= 1
            report()
            self._changed.notify_all()

    def _run(self, worker: Worker, failure: Exception | None, call: Callable[[], Result]) -> Any:
        try:
            if failure is not None:
                raise failure
            return worker.call(pickle_job(call))
        except UnsendableError as error:
            cause = str(error)
        with self._local_lock:
            if not self._has_run_locally:
                log.info("some work cannot be sent to workers (%s), so it runs on one core", cause)
            self._has_run_locally = True
            return call()
