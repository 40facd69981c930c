"""Share the decoding of long input among workers, and deliver the predictions in order."""

from __future__ import annotations

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from searncli.data.corpus import Corpus
from searncli.pipeline.decoding.prediction import Prediction
from searncli.runtime.errors import SearnError, log

if TYPE_CHECKING:
    from concurrent.futures import Future

Predict = Callable[[Corpus], Prediction]

_ALONE_SECONDS = 0.3  # of work, before workers are worth starting
_JOB_SECONDS, _SMALLEST_JOB_SECONDS = 1.0, 0.02
_FIRST_TOKENS, _GROWTH = 256, 16


@dataclass(frozen=True)
class _Done:
    prediction: Prediction
    tokens: int
    seconds: float
    messages: list[tuple[int, str]]  # what was logged meanwhile, with its level


class Dispatcher:
    """A sentence's output does not depend on its neighbours, so the jobs' sizes may follow the clock."""

    def __init__(self, predict: Predict, jobs: int | None, cluster: str | None, exits: ExitStack) -> None:
        self._predict, self._jobs, self._cluster, self._exits = predict, jobs, cluster, exits
        self._submit: Callable[[Corpus], Future[_Done]] | None = None
        self._width: Callable[[], int] = int  # how many jobs can run at once
        self._waiting: deque[tuple[Future[_Done], Callable[[Prediction], None]]] = deque()
        self._tokens, self._spent = _FIRST_TOKENS, 0.0  # in the next job; seconds so far
        if cluster is not None:
            self._start()

    def add(self, corpus: Corpus, deliver: Callable[[Prediction], None]) -> None:
        if self._jobs == 1 and self._cluster is None:
            deliver(self._predict(corpus))
            return
        starts: list[int] = []
        parts: list[Prediction] = []

        def gather(last: bool, part: Prediction) -> None:
            parts.append(part)
            if last:
                deliver(Prediction.concatenate(parts, starts))

        start = -1
        while start < len(corpus):
            starts.append(start := max(start, 0))
            end = int(np.searchsorted(corpus.offsets, corpus.offsets[start] + self._tokens))
            if corpus.tokens - corpus.offsets[start] < 1.5 * self._tokens:
                end = len(corpus)
            shard = corpus if end - start == len(corpus) else corpus.take(np.arange(start, end))
            self._run(shard, partial(gather, end == len(corpus)))
            start = end

    def drain(self, leaving: int = 0) -> None:
        while len(self._waiting) > leaving:
            future, deliver = self._waiting.popleft()
            try:
                self._take(future.result(), deliver)
            except BaseException:
                self._waiting.clear()  # nothing may follow a gap
                raise

    def _run(self, shard: Corpus, deliver: Callable[[Prediction], None]) -> None:
        slight = shard.tokens / self._tokens < _SMALLEST_JOB_SECONDS / _JOB_SECONDS and not self._waiting
        if self._cluster is None and (slight or self._spent < _ALONE_SECONDS or self._start() is None):
            self._take(_timed(self._predict, shard), deliver)
        else:
            assert self._submit is not None
            self._waiting.append((self._submit(shard), deliver))
            self.drain(2 * self._width())

    def _start(self) -> Callable[[Corpus], Future[_Done]] | None:
        from searncli.runtime.workers import can_start_workers, serving, usable_jobs

        if self._submit is None:
            self._jobs = usable_jobs(self._jobs)
            if self._cluster is not None or (self._jobs > 1 and can_start_workers()):
                service = serving(partial(_timed, self._predict), self._jobs, self._cluster)
                self._submit, self._width = self._exits.enter_context(service)
        return self._submit

    def _take(self, done: _Done, deliver: Callable[[Prediction], None]) -> None:
        self._spent += done.seconds
        if 4 * done.tokens > self._tokens:  # a much smaller job says little of the rate
            self._tokens = max(int(done.tokens * min(_JOB_SECONDS / (done.seconds + 1e-9), _GROWTH)), 1)
        for level, message in done.messages:
            log.log(level, "%s", message)
        deliver(done.prediction)


@contextmanager
def dispatching(predict: Predict, jobs: int | None, cluster: str | None) -> Iterator[Dispatcher]:
    """If the input fails, the blocks before the fault are still delivered, as without workers."""
    if jobs is not None and jobs < 1:
        raise SearnError(f"--jobs cannot be {jobs}; give at least 1")
    with ExitStack() as exits:
        dispatcher = Dispatcher(predict, jobs, cluster, exits)
        try:
            yield dispatcher
        except SearnError:
            dispatcher.drain()
            raise
        dispatcher.drain()


def _timed(predict: Predict, corpus: Corpus) -> _Done:
    messages: list[tuple[int, str]] = []
    thread, started = threading.get_ident(), time.perf_counter()

    def hold(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            messages.append((record.levelno, record.getMessage()))
        return record.thread != thread

    log.addFilter(hold)
    try:
        return _Done(predict(corpus), corpus.tokens, time.perf_counter() - started, messages)
    finally:
        log.removeFilter(hold)
