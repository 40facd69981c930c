"""Write the card of a model that has just been trained."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import to_builtins
from msgspec.structs import replace

from searncli.data import Corpus, SentenceValues, SpanLayer
from searncli.data.unannotated import tokens_from
from searncli.pipeline.card import Card, DataSize, HeldOut
from searncli.pipeline.stage import Stage, seeds_of_words
from searncli.runtime.lazy import T
from searncli.version import __version__

if TYPE_CHECKING:
    from searncli.pipeline.training.data import TrainingData


def held_out_scores(stage: Stage, held: Corpus, source: str) -> HeldOut:
    """Score a stage, with its bias, on sentences that it has not learned from."""
    problem = stage.features.problem(stage.task, held, seeds_of_words(held))
    report = problem.report(stage.biased_predictor.decode(problem))
    metrics, labels = to_builtins((report.metrics, report.labels), enc_hook=lambda number: number.item())
    return HeldOut(",".join(stage.roles), source, _size(held), metrics, labels)


def card_of(data: TrainingData, held_out: Sequence[HeldOut | None]) -> Card:
    """Return the card of a model, given the held-out scores of the stage for each of its targets."""
    from importlib.metadata import version

    scores: list[HeldOut] = []
    for target, each in zip(data.resolved.targets, held_out, strict=True):
        if each is None:
            continue
        if target.open_class or target.layer is SentenceValues:  # Its labels would spell out rare words.
            each = replace(each, labels={})
        if target.needs and scores:  # Its report repeats that of the stage which it builds on.
            metrics, labels = (
                _without(each.metrics, scores[-1].metrics),
                _without(each.labels, scores[-1].labels),
            )
            each = replace(each, metrics=metrics, labels=labels)
        held = data.dev if data.dev and each.source == "dev" else data.train.take(data.split.held)
        late = data.resolved.data.unannotated if target.layer is SpanLayer else {}
        each = replace(each, filled_in=[name for name in late if tokens_from(held, late[name]).any()])
        scores.append(replace(each, source="teacher") if data.dev_is_taught else each)
    sets = {"train": data.train, "dev": data.dev, "taught": data.taught}
    if data.train_is_taught:
        sets = {"dev": None if data.dev_is_taught else data.dev, "taught": data.train}
    return Card(
        meta=dict(data.resolved.general.meta),
        versions={"searncli": __version__}
        | {name: version(name) for name in ("numpy", "liblinear-official")},
        data={name: _size(corpus) for name, corpus in sets.items() if corpus},
        held_out=scores,
    )


def _without(scores: dict[str, T], earlier: dict[str, T]) -> dict[str, T]:
    return {name: each for name, each in scores.items() if name not in earlier}


def _size(corpus: Corpus) -> DataSize:
    return DataSize(len(corpus), int(corpus.tokens))
