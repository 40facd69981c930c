"""Label each fold with a model that was trained without it."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from searncli.data.corpus import Column, Corpus
from searncli.pipeline.decoding.confidence import output_probabilities
from searncli.pipeline.decoding.prediction import DecodingOptions
from searncli.pipeline.folds.folded_data import FoldedData
from searncli.pipeline.model import Pipeline
from searncli.pipeline.training.checkpointing import Checkpoint
from searncli.pipeline.training.data import TrainingData
from searncli.pipeline.training.model import train_on
from searncli.runtime.arrays import Floats, Ints, select_runs
from searncli.runtime.errors import SearnError
from searncli.runtime.log_filters import each_message_once, only_warnings, without_remarks
from searncli.runtime.workers import InPlace, run_all, together


@dataclass(frozen=True)
class HeldOut:
    """Sentences as models labelled them that were not trained on them."""

    guess: Corpus  # the sentences, with the predicted columns in place of their own
    tags: Sequence[str]  # the columns of tags that were predicted, besides the task's own
    metric: str  # the task's main one
    facts: Mapping[str, object]  # for the signature of a score
    # By role, [token, 2]; the probabilities of its given and of its predicted label, if they were asked for
    probabilities: Mapping[str, Floats]


def held_out_predictions(
    data: FoldedData,
    text: Corpus,
    shares: Sequence[float],
    options: DecodingOptions,
    executor: Executor,
    jobs: int,
    *,
    weigh: bool = False,
) -> dict[float, HeldOut]:
    """Return the labels of all of `text`, for each share of the other folds to train on.

    With `weigh`, the text has labels of its own, and the models give their probabilities too.
    """
    fold_of, folds = data.folds_of(text), range(data.division.count)
    shares = sorted(shares, reverse=True)  # the long jobs go first, so that no core waits at the end
    calls = [
        partial(
            _label, data.without_fold(fold, share), text.take(np.flatnonzero(fold_of == fold)), options, weigh
        )
        for share in shares
        for fold in folds
    ]
    with each_message_once(), without_remarks():
        if jobs > len(calls) and not data.whole.resolved.method.serial:
            found = together([partial(call, executor) for call in calls])  # each can use several cores
        else:
            found = run_all(executor, _in_worker, [(call,) for call in calls], "folds")
    return {
        share: _joined(found[number * len(folds) : (number + 1) * len(folds)], fold_of)
        for number, share in enumerate(shares)
    }


def _in_worker(call: Callable[[Executor], HeldOut]) -> HeldOut:
    with only_warnings():
        return call(InPlace())


def _label(
    data: TrainingData, text: Corpus, options: DecodingOptions, weigh: bool, executor: Executor
) -> HeldOut:
    """Train a model, and label one fold with it."""
    try:
        model = train_on(data, executor, Checkpoint(), lambda _: None, prose=False, twins=False)
    except SearnError as error:
        raise SearnError(
            f"one fold's model has only {len(data.train):,} sentence(s) to train on, "
            f"and that failed: {error}. "
            "If the whole data does not have this fault, give more data or more --folds, or larger --sizes"
        ) from None
    inputs = model.inputs(text, options)
    found = model.run(inputs, options)
    probabilities = _weighed(model, inputs.with_columns(found.tags), text, found.columns) if weigh else {}
    found = found.without_given_tags(inputs)
    guess = text.with_vectors(None).with_columns(found.all_columns)
    facts = model.decoding_facts(len(found.tags), options)
    return HeldOut(guess, list(found.tags), model.task.metric, facts, probabilities)


def _weighed(model: Pipeline, inputs: Corpus, given: Corpus, own: Mapping[str, Column]) -> dict[str, Floats]:
    """Return, by role, the probabilities of the given and the predicted labels under that role's stage."""
    found: dict[str, Floats] = {}
    inputs = model.conventions.respelt(inputs)
    beam, labels = model.usual_beam, given.only(model.roles).columns
    for stage in model.own_stages:
        earlier = model.roles[: model.roles.index(stage.roles[0])]
        both = [
            output_probabilities(
                [stage],
                inputs.with_columns({role: side[role] for role in earlier if role in side}),
                side,
                beam,
                is_given=side is labels,
            )
            for side in (labels, own)
        ]
        found |= dict.fromkeys(stage.roles, np.column_stack([each.prod(axis=1) for each in both]))
    return found


def _joined(parts: Sequence[HeldOut], fold_of: Ints) -> HeldOut:
    """Put the folds' sentences back in their order."""
    by_fold = Corpus.concatenate([part.guess for part in parts])
    order = np.argsort(np.argsort(fold_of, kind="stable"))
    _, tokens = select_runs(by_fold.offsets, order)
    probabilities = {
        role: np.concatenate([part.probabilities[role] for part in parts])[tokens]
        for role in parts[0].probabilities
    }
    tags = list(dict.fromkeys(role for part in parts for role in part.tags))
    return HeldOut(by_fold.take(order), tags, parts[0].metric, parts[0].facts, probabilities)
