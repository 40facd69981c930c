"""Run jobs on a Dask cluster, behind the standard `Executor` interface.

Dask itself redoes the jobs of a worker that dies.
"""

import logging
import operator
import pickle
import pkgutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import partial, reduce
from typing import Any, TypeVar

from searncli.runtime.errors import SearnError, log, with_traceback_note
from searncli.version import __version__

Result = TypeVar("Result")

CONNECT_SECONDS = 10
DESERTED_SECONDS = 60  # with no worker at all, Dask would wait for ever


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    """Connect to the Dask scheduler at this address, and yield an executor of its workers."""
    if not address.strip():  # Dask would choose one itself
        raise SearnError("--cluster is empty; give a scheduler's address, or leave the option out")
    try:
        import dask.config
        from distributed import Client
    except ImportError:
        raise SearnError("--cluster needs Dask; install the extra `searncli[cluster]`") from None
    for name in "distributed", "distributed.client":  # failures come back as our own errors
        logging.getLogger(name).setLevel(logging.CRITICAL)
    # Arguments travel inside their jobs, however large, so that a lost job can be done again.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": 2**62}):
        try:
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError):
            raise SearnError(
                f"{address}: no Dask scheduler answers here; start one, or check --cluster"
            ) from None
        with client:
            cluster = Cluster(client, address)
            try:
                yield cluster
            finally:
                cluster.shutdown()


class Cluster(Executor):
    """An executor over a Dask client. It raises a job's own error as it is, and Dask's as a `SearnError`."""

    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address
        # Dask's future for each unfinished one of ours. Dask forgets a job whose future is dropped.
        self._pending: dict[Future[Any], Any] = {}
        self._closed = threading.Event()
        self.size: int = max(sum(client.nthreads().values()), 1)  # the workers' threads, as last seen
        threading.Thread(target=self._watch_workers, daemon=True).start()

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return self._submit(operator.call, partial(fn, *args, **kwargs))

    def resident(self, function: Callable[[Any], Result]) -> Callable[[Any], Future[Result]]:
        """Send a large function to each worker once, and return a function that submits a call of it."""
        sent = self._client.submit(pickle.loads, pickle.dumps(function, 5), pure=False)
        return partial(self._submit, sent)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()
        self._fail_all("the connection was closed")

    def _submit(self, function: Any, argument: object) -> Future[Any]:
        ours: Future[Any] = Future()
        # The argument goes as bytes, so that Dask does not search it for Dask's own objects, and a second
        # attempt at the job does not see what the first one changed.
        job = [pickle.dumps(argument, 5), function]
        # Dask shuts down a worker that cannot unpickle a task. So the task names only the standard library:
        # it computes `pickle.loads(runner)(job)`, and a failure to import searncli is then the task's own.
        runner = pickle.dumps(partial(_run_job, __version__))
        call = reduce, operator.call, [pickle.loads, runner, job]
        try:
            theirs = self._pending[ours] = self._client.submit(*call, pure=False)
        except Exception as error:  # Dask's errors have no common ancestor
            raise self._failure(error) from None
        theirs.add_done_callback(partial(self._finish, ours))
        return ours

    def _finish(self, ours: Future[Any], theirs: Any) -> None:
        """Pass the outcome of Dask's future on to ours."""
        try:
            result, failure = theirs.result()
        except CancelledError:
            result, failure = None, self._failure("its scheduler is gone")
        except Exception as error:
            result, failure = None, self._installation_error() or self._failure(error)
        self._settle(ours, result, failure)

    def _installation_error(self) -> SearnError | None:
        """Return an error that names a worker without this release of searncli, if there is such a worker."""
        versions: dict[str, object] = {}
        with suppress(Exception):  # a cluster that cannot answer has some other fault
            versions = self._client.run(
                pkgutil.resolve_name,
                "searncli:__version__",
                on_error="return",
                callback_timeout=CONNECT_SECONDS,
            )
        for worker, found in sorted(versions.items()):
            if isinstance(found, ImportError):
                fault = f"cannot import searncli ({found})"
            elif isinstance(found, str) and found != __version__:
                fault = f"has searncli {found}"
            else:
                continue
            return SearnError(
                f"{self._address}: the worker {worker} {fault}; "
                f"install searncli {__version__} for every worker, and restart them"
            )
        return None

    def _settle(self, ours: Future[Any], result: object, failure: BaseException | None) -> None:
        self._pending.pop(ours, None)
        with suppress(InvalidStateError):  # it was cancelled, or has failed already
            if failure is None:
                ours.set_result(result)
            else:
                ours.set_exception(failure)

    def _watch_workers(self) -> None:
        """Count the workers' threads every second, and fail all jobs if there are none for too long."""
        last_seen = time.monotonic()
        threads = self.size
        while not self._closed.wait(1):
            had_workers = threads > 0
            threads = 0
            with suppress(Exception):  # a scheduler that is gone has no workers
                threads = sum(self._client.nthreads().values())
            if threads:
                last_seen = time.monotonic()
                self.size = threads
            elif had_workers and not self._closed.is_set():
                log.info("%s: waiting for a worker", self._address)
            if time.monotonic() - last_seen > DESERTED_SECONDS:
                self._fail_all(f"no worker for {DESERTED_SECONDS} seconds")

    def _fail_all(self, cause: str) -> None:
        for ours in list(self._pending):
            self._settle(ours, None, self._failure(cause))

    def _failure(self, cause: object) -> SearnError:
        cause = str(cause).partition("\n")[0][:200] or type(cause).__name__
        return SearnError(f"{self._address}: the cluster failed ({cause}); see its logs, and run again")


def _run_job(version: str, job: Sequence[Any]) -> tuple[object, Exception | None]:
    """Return a job's result and its error. Returning the error keeps it apart from the cluster's own."""
    if version != __version__:
        raise ImportError(f"a worker has searncli {__version__}, not {version}")
    argument, function = job
    try:
        return function(pickle.loads(argument)), None
    except Exception as error:
        return None, with_traceback_note(error)
