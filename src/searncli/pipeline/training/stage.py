"""Train one stage from its plan.

A stage may be fitted three times. A trial on part of the data makes the choices that need held-out sentences,
unless the user's dev set serves for that. The last fit then learns from everything. A twin learns from the
same sentences without their case.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, field, replace

import numpy as np

from searncli.data import Corpus
from searncli.data.holding_out import Split
from searncli.data.letter_case import without_case
from searncli.data.word_vectors import WordVectors
from searncli.metrics.report import Report
from searncli.pipeline.model import Iteration
from searncli.pipeline.stage import Stage, by_sentence, seeds_of_words
from searncli.pipeline.training.bias import chosen_bias
from searncli.pipeline.training.card import report_of_trial
from searncli.pipeline.training.checkpointing import Finished, StageCheckpoint, StageCheckpointer
from searncli.pipeline.training.features import StartedStage, StartedStages, prepare_stage
from searncli.pipeline.training.plan import StagePlan
from searncli.runtime.arrays import select_runs
from searncli.runtime.errors import SearnError, log
from searncli.runtime.lazy import Lazy
from searncli.search.checkpointer import IterationResult
from searncli.search.method import Choices, TrainingRun
from searncli.search.predictor import check_members
from searncli.search.protocols import warn_if_unprepared
from searncli.searn.settings import SearnSettings

# With more words than this, a twin gets one iteration and its stage's choices. Training it in full would gain
# under a point, and double the time.
_MOST_WORDS_FOR_A_FULL_TWIN = 40_000
_TWIN_PRUNING = 2  # For such a twin, `features.pruning` is also multiplied by this.


@dataclass(frozen=True)
class Lesson:
    """What one stage learns from."""

    train: Corpus
    dev: Corpus | Split | None = None  # A split of `train` stands in for a dev set, in a trial.
    has_twin: bool = False
    # An encoder's vectors of the words that the twin reads, in the training data and in the user's dev set.
    caseless_vectors: WordVectors | None = None
    caseless_dev_vectors: WordVectors | None = None
    # The stages that read a context layer, as the training of that left them, and as a trial's did.
    started: StartedStages = field(default_factory=dict)
    started_in_trial: StartedStages = field(default_factory=dict)

    def with_true_copies(self, truth: Corpus) -> "Lesson":
        """Add a copy with the true layers after each sentence in which an earlier stage got those wrong.

        The stage then learns from those mistakes, and also from the answers that they put out of reach.
        """
        train, true = self.train, self.train.with_layers(truth.layers)
        pairs = [
            zip(*(by_sentence(side, role) for side in (train, true)), strict=True) for role in truth.layers
        ]
        if not len(
            wrong := np.flatnonzero(
                np.any([[ours != theirs for ours, theirs in each] for each in pairs], axis=0)
            )
        ):
            return self
        order = np.argsort(sources := np.append(np.arange(len(train)), wrong), kind="stable")
        sources, dev = sources[order], self.dev
        if isinstance(dev, Split):  # Only the sentences with predicted layers are scored.
            dev = replace(
                dev, kept=np.flatnonzero(np.isin(sources, dev.kept)), held=sources.searchsorted(dev.held)
            )
        tokens = select_runs(train.offsets, sources)[1]
        return replace(
            self,
            train=Corpus.concatenate([train, true.take(wrong)]).take(order),
            dev=dev,
            caseless_vectors=self.caseless_vectors and self.caseless_vectors.take(tokens),
        )


@dataclass(frozen=True)
class TrainedStage:
    """A stage with its learning curve, and with what it chose by held-out sentences."""

    stage: Stage
    iterations: Sequence[Iteration]
    choices: Choices
    trial: Report | None = None  # on the sentences that its trial held out, if the card needs that


def train_stage(
    plan: StagePlan,
    lesson: Lesson,
    executor: Executor,
    checkpoint: StageCheckpoint,
    on_iteration: Callable[[Iteration], None] = lambda _: None,
) -> TrainedStage:
    """Train a stage by its config's method, going on from wherever its checkpoint ends."""
    trained = _Fitter(plan, executor, on_iteration).learning_all(lesson, checkpoint)
    if plan.config.bias is None:
        log.info("the bias is %g", trained.stage.config.bias)
    if not lesson.has_twin:
        return trained
    twin = trained.stage  # A context layer has learned to read text without case too.
    if not plan.reads_context:
        log.info("learning %s for text without case", ",".join(plan.roles))
        twin = _twin(trained, plan, lesson, executor, checkpoint.part("caseless"))
    return replace(trained, stage=replace(trained.stage, twin=Lazy.of(twin)))


def can_try(plan: StagePlan, train: Corpus, split: Split) -> bool:
    """Tell whether a trial has sentences to score, and labels to learn from. All spans may be held out."""
    config = plan.config
    if len(split.held) and (config.layers.annotates_documents or config.is_partial):
        try:
            config.task.prepare(config.task_settings, plan.roles, train.take(split.kept))
        except SearnError:
            return False
    return len(split.held) > 0


def _twin(
    cased: TrainedStage, plan: StagePlan, lesson: Lesson, executor: Executor, checkpoint: StageCheckpoint
) -> Stage:
    """Train a stage again on its sentences without their case. It will decode under the same settings."""
    train = without_case(lesson.train).with_vectors(lesson.caseless_vectors)
    if train.tokens > _MOST_WORDS_FOR_A_FULL_TWIN:
        config, pruning = plan.config.changed("searn", iterations=1), plan.config.features.pruning
        brief = replace(plan, config=config.changed("features", pruning=min(_TWIN_PRUNING * pruning, 1.0)))
        return _Fitter(brief, executor).fit(train, None, cased.choices, checkpoint).stage
    if isinstance(dev := lesson.dev, Corpus):
        dev = without_case(dev).with_vectors(lesson.caseless_dev_vectors)
    twin = (
        _Fitter(replace(plan, is_on_card=False), executor).learning_all(Lesson(train, dev), checkpoint).stage
    )
    if not (shift := (twin.config.bias or 0) - (cased.stage.config.bias or 0)):
        return twin
    return replace(twin, predictor=twin.method.biased(twin.features.design, twin.predictor, shift))


@dataclass(frozen=True)
class _Fitter:
    """Fits one plan to any data."""

    plan: StagePlan
    executor: Executor
    on_iteration: Callable[[Iteration], None] = lambda _: None
    started: StartedStage | None = None

    def learning_all(self, lesson: Lesson, checkpoint: StageCheckpoint) -> TrainedStage:
        """Fit on all the training data. If dev is a part of that, a trial on the rest makes the choices."""
        roles = tuple(self.plan.roles)
        train, dev, whole = lesson.train, lesson.dev, replace(self, started=lesson.started.get(roles))
        if not isinstance(dev, Split):
            return whole.choosing(train, dev, checkpoint)
        if not can_try(self.plan, train, dev) or (whole.started and not lesson.started_in_trial):
            return whole.choosing(train, None, checkpoint.part("last"))
        trying = replace(self, started=lesson.started_in_trial.get(roles))
        trial = trying.choosing(train.take(dev.kept), held := train.take(dev.held), checkpoint)
        report = report_of_trial(trial.stage, held) if self.plan.is_on_card else None
        last = whole.fit(train, None, trial.choices, checkpoint.part("last"))
        rows = [*trial.iterations, *(replace(row, kept=False) for row in last.iterations)]
        return TrainedStage(replace(last.stage, config=trial.stage.config), rows, trial.choices, report)

    def choosing(self, train: Corpus, dev: Corpus | None, checkpoint: StageCheckpoint) -> TrainedStage:
        """Fit, and make every choice that the config leaves to training."""
        trained = self.fit(train, dev, None, checkpoint)
        stage = trained.stage
        if stage.config.bias is not None:
            return trained
        return replace(trained, stage=replace(stage, config=stage.config.with_bias(chosen_bias(stage, dev))))

    def fit(
        self, train: Corpus, dev: Corpus | None, choices: Choices | None, checkpoint: StageCheckpoint
    ) -> TrainedStage:
        config, method = self.plan.config, self.plan.config.method.load()
        if self.started:
            untrained, start = self.started
        else:
            with checkpoint.relying_on_earlier():
                untrained, start = (
                    prepare_stage(self.plan, train, self.executor, checkpoint.earlier.templates),
                    None,
                )
        task, features, design = untrained.task, untrained.features, untrained.features.design

        def row(done: IterationResult) -> Iteration:
            return Iteration(",".join(self.plan.roles), **asdict(done))

        def check(finished: Finished) -> None:
            check_members(finished.policy.members, design.decisions, features.extractors)
            method.restore(design, finished.policy)

        checkpointer = StageCheckpointer(
            checkpoint, features.templates, lambda done: self.on_iteration(row(done))
        )
        if finished := checkpoint.load_finished(check):
            predictor = method.restore(design, finished.policy)
        else:
            held_out = None
            if dev is not None:
                warn_if_unprepared(task, dev)
                held_out = features.problem(task, dev, seeds_of_words(dev))
            seed, settings = config.general.seed, config.section
            problem = untrained.train
            if self.started and (start is None or settings(SearnSettings).iterations > 1):
                problem = problem.with_vectors(features.encoded(train).vectors)
            run = TrainingRun(problem, held_out, choices, seed, self.executor, checkpointer, settings, start)
            predictor, kept = method.train(design, run)
            checkpointer.save(finished := Finished(predictor.saved(), kept))
        return TrainedStage(
            Stage(config.as_saved(), task, features, predictor),
            [replace(row(done), kept=done.iteration == finished.kept) for done in checkpointer.iterations],
            Choices.of(finished.policy, finished.kept, checkpointer.iterations),
        )
