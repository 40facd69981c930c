"""Give training all its data: the gold, and whatever a teacher labels."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np

from searncli.data import Corpus
from searncli.data.copies import warn_if_seen
from searncli.data.holding_out import Split
from searncli.features.settings import ENCODER
from searncli.pipeline.resolved_config import ResolvedConfig
from searncli.pipeline.teaching.compatibility import check_labels, check_roles, check_tokens
from searncli.pipeline.teaching.labelling import labelled_by
from searncli.pipeline.teaching.pool import read_pool
from searncli.pipeline.teaching.teacher import Teacher
from searncli.pipeline.training.checkpointing import Checkpoint
from searncli.pipeline.training.data import (
    TrainingData,
    check_learner,
    checked_data,
    read_dev_set,
    with_resources,
)
from searncli.pipeline.training.plan import is_optional
from searncli.pipeline.training.preparation import Prepared, as_read_by, prepare
from searncli.runtime.errors import log
from searncli.text.documents import TextSplitting


def training_data(
    resolved: ResolvedConfig, executor: Executor, checkpoint: Checkpoint, *, thorough: bool = False
) -> TrainingData:
    """Return what `checked_data` does, with any taught sentences. Those may be all the data."""
    if resolved.teacher:
        check_roles(resolved, resolved.teacher)
        if not resolved.training_source:
            return _taught_alone(resolved, resolved.teacher, executor, checkpoint)
    is_thorough = thorough or resolved.teacher is not None
    data = checked_data(resolved, executor, thorough=is_thorough, preparation=checkpoint.preparation())
    return with_taught(data, executor, checkpoint)


def with_taught(data: TrainingData, executor: Executor, checkpoint: Checkpoint) -> TrainingData:
    """Have any teacher label the pool. That takes long, so it comes after every check of the gold."""
    resolved, gold = data.resolved, data.train
    if not (teacher := resolved.teacher):
        return data
    tags = [role for role in data.read if not is_optional(resolved, gold, role)]
    check_roles(resolved, teacher, tags)
    check_tokens(teacher, gold)
    check_labels(resolved, teacher, gold, tags)
    if data.dev:
        warn_if_seen(data.dev, teacher.model.fingerprints, f"the training data of {teacher.name}")
    taught = as_read_by(resolved, _taught(resolved, teacher, [gold, *filter(None, [data.dev])], checkpoint))
    if ENCODER in resolved.resources:
        from searncli.pipeline.training.encoding import vectors_of

        taught = taught.with_vectors(vectors_of(resolved, taught, executor))
    resolved = replace(resolved, teacher=None)  # so that no worker is sent it
    return replace(data, resolved=resolved, taught=taught, teachers_sentences=teacher.model.fingerprints)


def _taught_alone(
    resolved: ResolvedConfig, teacher: Teacher, executor: Executor, checkpoint: Checkpoint
) -> TrainingData:
    """Return the teacher's outputs as the training data. With no dev set, a few of them stand in for one."""
    check_learner(resolved)
    model = teacher.model
    resolved = resolved.with_scope(model.layers.whole_texts)
    splitting = partial(TextSplitting.of, model.words, model.span_splitter, knows_stops=model.knows_stops)
    dev = read_dev_set(resolved, Corpus.of(form=[]), splitting)
    if dev:
        check_labels(resolved, teacher, dev, ())
        warn_if_seen(dev, model.fingerprints, f"the training data of {teacher.name}")
    taught = _taught(resolved, teacher, [dev] if dev else [], checkpoint)
    is_same_task = model.config.name == resolved.name
    taught = replace(taught, layout=model.layout) if is_same_task else taught.only(["form", *resolved.roles])
    prepared = prepare(resolved, taught, dev, np.zeros(len(taught), np.int64))
    if is_taught := dev is None and len(prepared.split.held) > 0:
        kept, held = map(prepared.train.take, (prepared.split.kept, prepared.split.held))
        log.info("no labelled data: the score is the agreement with the teacher on %d sentences", len(held))
        prepared = Prepared(kept, held, Split(np.arange(len(kept)), np.arange(0)))
    data = with_resources(resolved, prepared, model.span_splitter, executor)
    return replace(
        data,
        resolved=replace(data.resolved, teacher=None),
        teachers_sentences=model.fingerprints,
        train_is_taught=True,
        dev_is_taught=is_taught,
        prose_stages=model.splitter,
    )


def _taught(
    resolved: ResolvedConfig, teacher: Teacher, labelled: Sequence[Corpus], checkpoint: Checkpoint
) -> Corpus:
    pool = read_pool(resolved, teacher.model, labelled)
    check_tokens(teacher, pool)
    return labelled_by(teacher, pool, checkpoint)
