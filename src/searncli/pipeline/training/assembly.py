"""Train a model's stages, and hand each the data as it will meet it in use."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, field, replace
from functools import partial

import numpy as np

from searncli.data.corpus import Column, Corpus
from searncli.data.gaps import masked
from searncli.data.splits import folds_of, hold_out
from searncli.pipeline.model import Iteration
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.stage import Stage
from searncli.pipeline.training.plan import Draft
from searncli.runtime.arrays import owners, select_runs
from searncli.runtime.errors import log
from searncli.runtime.random import seeds_of, uniform
from searncli.runtime.workers import together
from searncli.search.checkpointer import IterationResult
from searncli.storage.checkpoints import Checkpoint, StageCheckpointer

_HIDDEN_SHARES = {"given": 0.3, "predicted": 0.8}
_FOLDS = 4
_SAMPLE = 50  # sentences that stand in for a dev set where no score is wanted


@dataclass(frozen=True)
class _Trained:
    stage: Stage
    iterations: list[Iteration]


@dataclass
class Assembly:
    """The data as the next stage will see it, and the stages so far."""

    train: Corpus
    dev: Corpus
    executor: Executor
    checkpoint: Checkpoint
    on_iteration: Callable[[Iteration], None]
    overlap: bool
    stages: list[Stage] = field(default_factory=list)
    iterations: list[Iteration] = field(default_factory=list)
    _due: list[Callable[[], _Trained]] = field(default_factory=list)  # stages whose output nothing needs yet
    _reporting: threading.Lock = field(default_factory=threading.Lock)

    def add(
        self, resolved: ResolvedConfig, roles: Sequence[str], inputs: Sequence[str], *, pass_on: bool
    ) -> None:
        """`pass_on` has later stages train on this one's predictions in place of the truth."""
        train = self.train.only(["form", *inputs, *roles])
        # A dev set without some tags can neither measure their tagger nor do without it.
        dev_lacks = roles[0] not in self.dev.columns
        dev, learn_from = self.dev, train
        if dev_lacks:
            rest, held = hold_out(len(train), resolved.data.split_seed)
            dev, learn_from = (train.take(held), train.take(rest)) if len(held) else (train, train)
        checkpointer = self.checkpoint.next_stage(partial(self._report, roles))
        self._due.append(partial(self._train, resolved, roles, inputs, learn_from, dev, checkpointer))
        if pass_on and len(train) > 1:
            self._hold_out(resolved, roles, inputs, train, dev)
        if pass_on or dev_lacks:
            self.settle()
            self.dev = self.dev.with_columns(self.stages[-1].in_training.predict(self.dev))

    def hide(self, roles: Sequence[str], seed: int, tags: str) -> None:
        """Blank these columns in some sentences, so that the model does not lean on what plain text lacks."""
        hidden = uniform(seeds_of(seed, np.arange(len(self.train))), "hidden") < _HIDDEN_SHARES[tags]
        if tags == "predicted":
            self.dev = self.dev.without(roles)
        for role in roles:
            column = masked(self.train.column(role), ~hidden[owners(self.train.offsets)])
            self.train = self.train.with_columns({role: column})

    def settle(self, others: Sequence[Callable[[], _Trained]] = ()) -> list[Stage]:
        """Train the stages that are due, and return these others, which the model will not hold."""
        due, calls, self._due = len(self._due), [*self._due, *others], []
        trained = together(calls) if self.overlap and len(calls) > 1 else [call() for call in calls]
        self.stages += [each.stage for each in trained[:due]]
        self.iterations += [row for each in trained[:due] for row in each.iterations]
        return [each.stage for each in trained[due:]]

    def _hold_out(
        self,
        resolved: ResolvedConfig,
        roles: Sequence[str],
        inputs: Sequence[str],
        train: Corpus,
        dev: Corpus,
    ) -> None:
        """Replace the truth of each training sentence by the prediction of a stage that has not seen it."""
        log.info("predicting %s for the training data, fold by fold", ",".join(roles))
        folds, sample = folds_of(len(train), _FOLDS), dev.take(np.arange(min(len(dev), _SAMPLE)))
        learn = partial(
            self._train, replace(resolved, searn=replace(resolved.searn, iterations=1)), roles, inputs
        )
        stages = self.settle(
            [
                partial(learn, train.take(np.flatnonzero(folds != fold)), sample, checkpointer)
                for fold in np.unique(folds)
                for checkpointer in [self.checkpoint.next_stage(lambda _: None)]
            ]
        )
        predicted = [
            stage.in_training.predict(train.take(np.flatnonzero(folds == fold)))
            for fold, stage in zip(np.unique(folds), stages, strict=True)
        ]
        order = np.argsort(select_runs(train.offsets, np.argsort(folds, kind="stable"))[1])
        self.train = self.train.with_columns(
            {role: Column.concatenate([each[role] for each in predicted]).take(order) for role in roles}
        )

    def _train(
        self,
        resolved: ResolvedConfig,
        roles: Sequence[str],
        inputs: Sequence[str],
        train: Corpus,
        dev: Corpus,
        checkpointer: StageCheckpointer,
    ) -> _Trained:
        stage, kept = Draft(resolved, roles, inputs, train, self.executor, checkpointer.templates).learn(
            dev, checkpointer
        )
        return _Trained(
            stage, [replace(_row(roles, done), kept=done.iteration == kept) for done in checkpointer.rounds]
        )

    def _report(self, roles: Sequence[str], done: IterationResult) -> None:
        with self._reporting:
            self.on_iteration(_row(roles, done))


def _row(roles: Sequence[str], done: IterationResult) -> Iteration:
    return Iteration(",".join(roles), **asdict(done))
