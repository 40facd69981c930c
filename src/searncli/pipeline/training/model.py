"""Train a model: a tagger for each column of tags that the task reads, and then a stage for each target."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from searncli.data import Corpus, Layers, SentenceValues
from searncli.data.copies import fingerprints_of
from searncli.data.folds import folds_of
from searncli.data.gaps import masked
from searncli.data.holding_out import Split
from searncli.data.letter_case import relies_on_case, without_case
from searncli.data.tokens import TOKEN
from searncli.features.settings import ENCODER
from searncli.io.roles.for_taggers import given_tags
from searncli.pipeline.conventions import stops_in_spans, teaches_stops
from searncli.pipeline.held_out import predict_held_out
from searncli.pipeline.model import Iteration, Pipeline
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.rules import read_rules
from searncli.pipeline.teaching.data import training_data
from searncli.pipeline.teaching.joining import joined
from searncli.pipeline.training.bias import USUAL_BIAS
from searncli.pipeline.training.card import card_of
from searncli.pipeline.training.checkpointing import Checkpoint
from searncli.pipeline.training.data import TrainingData, report_split
from searncli.pipeline.training.data_hashes import hashes_of
from searncli.pipeline.training.late_labels import warn_of_unlearned, with_late_labels
from searncli.pipeline.training.plan import (
    StagePlan,
    has_computed_features,
    has_context_layer,
    is_optional,
    plan_taggers,
    plan_targets,
)
from searncli.pipeline.training.prose import train_splitter
from searncli.pipeline.training.queue import PendingStage, StageQueue
from searncli.pipeline.training.stage import Lesson
from searncli.runtime.arrays import owners
from searncli.runtime.errors import log
from searncli.runtime.random import seeds_of, uniform
from searncli.runtime.workers import together
from searncli.text.known_words import KnownWords

# The share of training sentences whose optional columns are hidden, for each value of the key `tags`.
_HIDDEN_SHARES = {"given": 0.3, "predicted": 0.8}
_FOLDS, _NETWORK_FOLDS = 4, 2  # for held-out tags. Networks get fewer, since they are slow to fit.


def train_model(
    resolved: ResolvedConfig,
    executor: Executor,
    checkpoint: Checkpoint,
    on_iteration: Callable[[Iteration], None],
    overlap: bool = False,
) -> Pipeline:
    """Read the data and any rules, and train every stage as `train_on` does."""
    rules = read_rules(resolved.config, resolved.layers)
    data = training_data(resolved, executor, checkpoint)
    report_split(data)
    model = train_on(data, executor, checkpoint, on_iteration, overlap, card=True)
    warn_of_unlearned(model, data.train)
    return replace(model, rules=rules)


def train_on(
    data: TrainingData,
    executor: Executor,
    checkpoint: Checkpoint,
    on_iteration: Callable[[Iteration], None],
    overlap: bool = False,
    *,
    prose: bool = True,
    twins: bool = True,
    card: bool = False,
) -> Pipeline:
    """Train every stage of a model.

    With `overlap`, stages that need nothing of each other are trained at the same time. Without `prose`, the
    model does not learn to split prose, and without `twins` it has no stages for text without case. Only with
    `card` does it get one, which takes a decoding of the dev set.
    """
    resolved, train, dev = data.resolved, data.train, data.dev
    data_hashes = hashes_of(resolved, train, dev or train.take(data.split.held), data.taught)
    checkpoint.begin(resolved.saved(), data_hashes)
    train, dev = with_late_labels(resolved, train, dev, executor)
    optional = [role for role in data.read if is_optional(resolved, train, role)]
    tagged = [role for role in train.layers if role in data.read and role not in optional]
    train, split, gold = joined(train, data.split, data.taught, resolved.layers)
    tag_sets = {role: sorted(train.column(role).counts()) for role in tagged}
    labels = _labels(resolved, train)
    dev = dev and dev.without(tagged).with_layers(given_tags(dev, tag_sets, labels, "give dev the same tags"))
    if not has_computed_features(resolved):
        hidden = [role for role in optional if role not in resolved.resources]
        train, dev = _hide(hidden, resolved, train, split, dev)

    def shown(row: Iteration) -> Iteration:
        return replace(row, dev=None, agreement=row.dev) if data.dev_is_taught else row

    plans = [*plan_taggers(resolved, tagged), *plan_targets(resolved, data.read, optional)]
    lesson = Lesson(train, split, twins and not has_computed_features(resolved) and relies_on_case(train))
    if has_context_layer(resolved, train):
        from searncli.pipeline.training.context_layer import with_context_layer

        plans, lesson = with_context_layer(
            plans, lesson, gold, executor, checkpoint.next_stage(), needs_trial=dev is None, overlap=overlap
        )
    elif lesson.has_twin and ENCODER in resolved.resources and any(plan.needs_twin for plan in plans):
        lesson = _with_caseless_vectors(lesson, dev, resolved, executor)
    queue, pending = StageQueue(executor, checkpoint, lambda row: on_iteration(shown(row)), overlap), []
    truth = train
    for plan in plans:
        stage, train, dev = _add_stage(queue, plan, replace(lesson, train=train), dev, truth)
        pending.append(stage)
    text = data.text if prose else data.text.only(["form"])
    last: list[Callable[[], Any]] = [
        queue.train_waiting,
        partial(train_splitter, text, resolved.general.seed, executor),
    ]
    _, splitter = together(last) if overlap and TOKEN in text.layers else [call() for call in last]

    trained, seen = [stage() for stage in pending], data.all_words()
    words = seen.column("form").counts()
    if resolved.features.encoder and not any(each.stage.features.encoder for each in trained):
        log.warning("no decision of this model reads features.encoder; remove that key")
    in_spans = stops_in_spans(train, resolved.layers.label) if resolved.layers.label_is_spans else []
    model = Pipeline(
        stages=[each.stage for each in trained],
        taggers=len(tagged),
        layout=train.layout,
        labels={**tag_sets, resolved.layers.label: labels},
        words=KnownWords.hashed(seen, resolved.features.patterns.values()),
        # By Good and Turing, new text has about as many unknown words as training has words seen once.
        unknown_share=sum(count == 1 for count in words.values()) / seen.tokens,
        knows_stops=teaches_stops(train, in_spans),
        stops_in_spans=in_spans,
        fingerprints=np.union1d(fingerprints_of(seen), data.teachers_sentences),
        data_hashes=data_hashes,
        iterations=[shown(row) for each in trained for row in each.iterations],
        splitter=splitter or data.prose_stages,
        span_splitter=data.span_splitter,
    )
    if not card:
        return model
    return replace(model, card=card_of(model, data, [each.trial for each in trained[len(tagged) :]]))


def _labels(resolved: ResolvedConfig, train: Corpus) -> list[str]:
    """Return the values of the task's label, unless there are too many to be worth listing."""
    label = resolved.layers.label
    (target,) = (each for each in resolved.targets if label in each.roles)
    return [] if target.layer is SentenceValues or target.open_class else sorted(train.column(label).counts())


def _with_caseless_vectors(
    lesson: Lesson, dev: Corpus | None, resolved: ResolvedConfig, executor: Executor
) -> Lesson:
    """Return the lesson with the encoder's vectors that a twin needs."""
    from searncli.pipeline.training.encoding import vectors_of

    return replace(
        lesson,
        caseless_vectors=vectors_of(resolved, without_case(lesson.train), executor),
        caseless_dev_vectors=vectors_of(resolved, without_case(dev), executor) if dev else None,
    )


def _add_stage(
    queue: StageQueue, plan: StagePlan, lesson: Lesson, dev: Corpus | None, truth: Corpus
) -> tuple[PendingStage, Corpus, Corpus | None]:
    """Queue a stage, and return it with the training and dev data as the next stage should see them.

    The lesson has the earlier stages' held-out predictions, and `truth` has the data's own layers.
    """
    train = lesson.train
    own_train = train.only(["form", *plan.inputs, *plan.roles])
    # A dev set that lacks this column cannot score the stage, and needs the stage to fill the column in.
    can_score = dev is not None and plan.roles[0] in dev.layers
    has_twin = lesson.has_twin and plan.needs_twin
    own = replace(lesson, train=own_train, dev=dev if can_score else lesson.dev, has_twin=has_twin)
    stage = queue.add(plan, own if plan.reads_context else own.with_true_copies(truth.only(plan.needs)))
    if plan.passes_on and len(train) > 1:
        train = train.with_layers(_held_out_predictions(queue, plan, own_train))
    if dev is not None and (plan.passes_on or not can_score):
        dev = dev.with_layers(stage().stage.unconstrained().predict(dev))
    return stage, train, dev


def _held_out_predictions(queue: StageQueue, plan: StagePlan, train: Corpus) -> Layers:
    """Predict the plan's layers for each training sentence, by a stage that was trained without its fold."""
    log.info("predicting %s for the training data, fold by fold", ",".join(plan.roles))
    config = plan.config.changed("searn", iterations=1)
    config = config.with_bias(USUAL_BIAS) if config.bias is None else config
    if plan.reads_context:  # The context layer has seen every fold, and another for each would take too long.
        others = {name: each for name, each in config.resources.items() if name != ENCODER}
        config = replace(config.changed("learner", learner="liblinear"), resources=others)
    quick, fold_of = (
        replace(plan, config=config),
        folds_of(len(train), _NETWORK_FOLDS if config.has_network else _FOLDS),
    )

    def predictor(fold: int) -> Callable[[Corpus], Layers]:
        stage = queue.add(quick, Lesson(train.take(np.flatnonzero(fold_of != fold))), reported=False)
        return lambda held: stage().stage.unconstrained().predict(held)

    (layers,) = predict_held_out(train, fold_of, [list(map(predictor, range(fold_of.max() + 1)))])
    return layers


def _hide(
    roles: Sequence[str], resolved: ResolvedConfig, train: Corpus, split: Split, dev: Corpus | None
) -> tuple[Corpus, Corpus | None]:
    """Blank these columns in some sentences, so that the model does not lean on what plain text lacks."""
    general = resolved.general
    from_words = general.tags == "predicted"
    hidden = uniform(seeds_of(general.seed, np.arange(len(train))), "hidden") < _HIDDEN_SHARES[general.tags]
    if dev is None:  # The held-out sentences are scored as a dev set would be.
        hidden[split.held] = from_words
    shown = ~hidden[owners(train.offsets)]
    train = train.with_layers({role: masked(train.column(role), shown) for role in roles})
    return train, dev.without(roles) if dev and from_words else dev
