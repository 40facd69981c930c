"""Delay training each stage until its output is needed, so that independent stages can train at once."""

import threading
from collections.abc import Callable
from concurrent.futures import Executor
from functools import cache, partial

from searncli.pipeline.model import Iteration
from searncli.pipeline.training.checkpointing import Checkpoint
from searncli.pipeline.training.plan import StagePlan
from searncli.pipeline.training.stage import Lesson, TrainedStage, train_stage
from searncli.runtime.workers import together

PendingStage = Callable[[], TrainedStage]  # calling it trains every stage that waits, and returns this one


class StageQueue:
    """A queue of calls of `train_stage`. With `overlap` they run in threads, and share the workers."""

    def __init__(
        self,
        executor: Executor,
        checkpoint: Checkpoint,
        on_iteration: Callable[[Iteration], None],
        overlap: bool,
    ) -> None:
        self._executor, self._checkpoint, self._on_iteration = executor, checkpoint, on_iteration
        self._overlap = overlap
        self._waiting: list[PendingStage] = []
        self._trained: dict[int, TrainedStage] = {}
        self._added = 0
        self._reporting = threading.Lock()

    def add(self, plan: StagePlan, lesson: Lesson, *, reported: bool = True) -> PendingStage:
        """Queue a stage. The user is shown its iterations if it is `reported`."""
        call = partial(train_stage, plan, lesson, self._executor, self._checkpoint.next_stage())
        self._waiting.append(partial(call, self._report) if reported else call)
        self._added += 1
        return cache(partial(self._take, self._added - 1))

    def train_waiting(self) -> None:
        calls, self._waiting = self._waiting, []
        trained = together(calls) if self._overlap and len(calls) > 1 else [call() for call in calls]
        self._trained.update(enumerate(trained, self._added - len(calls)))

    def _take(self, number: int) -> TrainedStage:
        """Return a trained stage and forget it, so that it can be freed if the model does not keep it."""
        if number not in self._trained:
            self.train_waiting()
        return self._trained.pop(number)

    def _report(self, row: Iteration) -> None:
        with self._reporting:
            self._on_iteration(row)
