"""Train one stage from its plan."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, replace

from searncli.data.corpus import Corpus
from searncli.pipeline.model import Iteration
from searncli.pipeline.stage import Stage, seeds_of_words
from searncli.pipeline.training.bias import with_tuned_bias
from searncli.pipeline.training.checkpointing import Finished, StageCheckpoint, StageCheckpointer
from searncli.pipeline.training.features import prepare_stage
from searncli.pipeline.training.plan import StagePlan
from searncli.search.checkpointer import IterationResult
from searncli.search.method import TrainingRun
from searncli.search.predictor import check_members
from searncli.search.protocols import warn_if_unprepared


@dataclass(frozen=True)
class TrainedStage:
    """A stage with its learning curve."""

    stage: Stage
    iterations: Sequence[Iteration]


def train_stage(
    plan: StagePlan,
    train: Corpus,
    dev: Corpus,
    executor: Executor,
    checkpoint: StageCheckpoint,
    on_iteration: Callable[[Iteration], None] = lambda _: None,
) -> TrainedStage:
    """Train a stage by its config's method, going on from wherever its checkpoint ends."""
    config, method = plan.config, plan.config.method.load()
    with checkpoint.relying_on_earlier():
        untrained = prepare_stage(plan, train, executor, checkpoint.earlier.templates)
    task, features, design = untrained.task, untrained.features, untrained.features.design

    def row(done: IterationResult) -> Iteration:
        return Iteration(",".join(plan.roles), **asdict(done))

    def check(finished: Finished) -> None:
        check_members(finished.policy.members, design.decisions, features.extractors)
        method.restore(design, finished.policy)

    checkpointer = StageCheckpointer(checkpoint, features.templates, lambda done: on_iteration(row(done)))
    if finished := checkpoint.load_finished(check):
        predictor, kept = method.restore(design, finished.policy), finished.kept
    else:
        warn_if_unprepared(task, dev)
        held_out = features.problem(task, dev, seeds_of_words(dev))
        sections = list(config.sections.values())
        run = TrainingRun(untrained.train, held_out, config.general.seed, executor, checkpointer, sections)
        predictor, kept = method.train(design, run)
        checkpointer.save(Finished(predictor.saved(), kept))
    curve = [replace(row(done), kept=done.iteration == kept) for done in checkpointer.iterations]
    stage = Stage(config.saved(), task, features, predictor, config.kind)
    return TrainedStage(with_tuned_bias(stage, dev), curve)
