"""Write the card of a model that has just been trained."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import to_builtins

from searncli.data import Corpus, Links, SentenceValues, SpanLayer
from searncli.data.unannotated import tokens_from, without_unannotated
from searncli.metrics.report import Report
from searncli.pipeline.card import Card, DataSize, HeldOut
from searncli.pipeline.decoding.options import DecodingOptions
from searncli.pipeline.model import Pipeline
from searncli.pipeline.stage import Stage, seeds_of_words
from searncli.runtime.lazy import T
from searncli.version import __version__

if TYPE_CHECKING:
    from searncli.pipeline.training.data import TrainingData


def report_of_trial(stage: Stage, held: Corpus) -> Report:
    """Score a trial's stage, with its bias, on the sentences that were held out from it."""
    problem = stage.features.problem(stage.task, held, seeds_of_words(held))
    return problem.report(stage.biased_predictor.decode(problem))


def card_of(model: Pipeline, data: TrainingData, trials: Sequence[Report | None]) -> Card:
    """Return a model's card. `trials` has the report of each of its own stages that had a trial."""
    from importlib.metadata import version

    libraries = {name: version(name) for name in ("numpy", "liblinear-official")}
    sets = {"train": data.train, "dev": data.dev, "taught": data.taught}
    if data.train_is_taught:
        sets = {"dev": None if data.dev_is_taught else data.dev, "taught": data.train}
    return Card(
        meta=dict(data.resolved.general.meta),
        versions={"searncli": __version__, **libraries},
        data={name: _size(corpus) for name, corpus in sets.items() if corpus},
        held_out=_held_out(model, data, trials),
        saved_by=__version__,
    )


def _held_out(model: Pipeline, data: TrainingData, trials: Sequence[Report | None]) -> list[HeldOut]:
    """Return the scores of each stage that the dev set can score, or that had a trial."""
    from_words = model.taggers > 0 and data.resolved.general.tags == "predicted"
    dev, late, found = data.dev, data.resolved.data.unannotated, list[HeldOut]()
    output = dev and model.unconstrained.predict(dev, DecodingOptions(retag=from_words)).outputs(dev)
    for stage, target, trial in zip(model.own_stages, data.resolved.targets, trials, strict=True):
        if dev and output and stage.roles[0] in dev.layers:
            predicted = without_unannotated(output, dev, late, model.layers)
            report = stage.task.score(stage.task.settings, stage.roles, dev, predicted)
            source, held, filled_in = "teacher" if data.dev_is_taught else "dev", dev, []
        elif trial:
            report, source, held = trial, "trial", data.train.take(data.split.held)
            filled_in = [x for x in late if target.layer is SpanLayer and tokens_from(held, late[x]).any()]
        else:
            continue
        metrics, labels = to_builtins((report.metrics, report.labels), enc_hook=lambda number: number.item())
        if target.open_class or target.layer is SentenceValues:  # Its labels would spell out rare words.
            labels = {}
        if target.layer is Links and found:  # A report on links repeats the scores of their spans.
            metrics, labels = _without(metrics, found[-1].metrics), _without(labels, found[-1].labels)
        found.append(
            HeldOut(",".join(stage.roles), source, _size(held), metrics, labels, filled_in, from_words)
        )
    return found


def _without(scores: dict[str, T], earlier: dict[str, T]) -> dict[str, T]:
    return {name: each for name, each in scores.items() if name not in earlier}


def _size(corpus: Corpus) -> DataSize:
    return DataSize(len(corpus), int(corpus.tokens))
