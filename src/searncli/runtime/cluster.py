"""A Dask cluster behind the plain `Executor` interface. Dask itself redoes the jobs of a worker that dies."""

import logging
import operator
import pickle
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from searncli.runtime.errors import SearnError, log
from searncli.version import __version__

Result = TypeVar("Result")

CONNECT_SECONDS = 10
DESERTED_SECONDS = 60  # with no worker at all, Dask would wait for ever


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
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
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._pending: dict[Future[Any], Any] = {}  # Dask forgets a job whose own future is dropped
        self._closed = threading.Event()
        self.size: int = max(sum(client.nthreads().values()), 1)  # the workers' threads, as last seen
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return self._submit(operator.call, partial(fn, *args, **kwargs))

    def resident(self, function: Callable[[Any], Result]) -> Callable[[Any], Future[Result]]:
        """A way to submit calls of a function that is large, which each worker gets only once."""
        sent = self._client.submit(pickle.loads, pickle.dumps(function, 5), pure=False)
        return partial(self._submit, sent)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()
        self._fail_all("the connection was closed")

    def _submit(self, function: Any, argument: object) -> Future[Any]:
        ours: Future[Any] = Future()
        # As bytes, which Dask neither searches for its own objects nor lets two attempts share.
        call = _call, __version__, function, pickle.dumps(argument, 5)
        try:
            theirs = self._pending[ours] = self._client.submit(*call, pure=False)
        except Exception as error:  # Dask's errors have no common ancestor
            raise self._failure(error) from None
        theirs.add_done_callback(partial(self._finish, ours))
        return ours

    def _finish(self, ours: Future[Any], theirs: Any) -> None:
        try:
            result, failure = theirs.result()
        except CancelledError:
            result, failure = None, self._failure("its scheduler is gone")
        except Exception as error:
            result, failure = None, self._failure(error)
        self._settle(ours, result, failure)

    def _settle(self, ours: Future[Any], result: object, failure: BaseException | None) -> None:
        self._pending.pop(ours, None)
        with suppress(InvalidStateError):  # it was cancelled, or has failed already
            if failure is None:
                ours.set_result(result)
            else:
                ours.set_exception(failure)

    def _watch(self) -> None:
        seen, threads = time.monotonic(), self.size
        while not self._closed.wait(1):
            before, threads = threads, 0
            with suppress(Exception):  # a scheduler that is gone has no workers
                threads = sum(self._client.nthreads().values())
            if threads:
                seen, self.size = time.monotonic(), threads
            elif before and not self._closed.is_set():
                log.info("%s: waiting for a worker", self._address)
            if time.monotonic() - seen > DESERTED_SECONDS:
                self._fail_all(f"no worker for {DESERTED_SECONDS} seconds")

    def _fail_all(self, cause: str) -> None:
        for ours in list(self._pending):
            self._settle(ours, None, self._failure(cause))

    def _failure(self, cause: object) -> SearnError:
        cause = str(cause).partition("\n")[0][:200] or type(cause).__name__
        return SearnError(f"{self._address}: the cluster failed ({cause}); see its logs, and run again")


def traced(error: Exception) -> Exception:
    """With its traceback as a note, since that does not travel from a worker. Call it in the handler."""
    if not isinstance(error, SearnError):
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
    return error


def _call(
    version: str, function: Callable[[Any], object], argument: bytes
) -> tuple[object, Exception | None]:
    """A job's own error comes back as a value, to be told from the cluster's."""
    if version != __version__:
        return None, SearnError(f"a worker has searncli {__version__}, not {version}; install the same there")
    try:
        return function(pickle.loads(argument)), None
    except Exception as error:
        return None, traced(error)
