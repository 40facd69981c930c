"""Score predictions, from a file or from a model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from searncli.api.arguments import (
    File,
    Sentences,
    Settings,
    TaskName,
    combine,
    paths_of,
    resolve_config,
    source_of,
)
from searncli.api.model import (
    READING_KEYS,
    SCORING_KEYS,
    Model,
    check_task,
    for_trained,
    reading_of,
    scoring_of,
)
from searncli.config import Config
from searncli.data.matching import in_gold_case, in_layout, warn_if_misread
from searncli.metrics.report import Report
from searncli.pipeline.decoding.dispatch import dispatching
from searncli.pipeline.decoding.input_checks import warn_if_foreign
from searncli.pipeline.decoding.prediction import DecodingOptions, Prediction
from searncli.pipeline.truth import Source, TruthReader
from searncli.runtime.errors import SearnError

if TYPE_CHECKING:
    from searncli.api.review import Review


def evaluate(
    gold: File | Sentences,
    predicted: File | Sentences | Model,
    *,
    task: TaskName | None = None,
    references: File | Sequence[File] = (),
    beam: int | None = None,
    retag: bool = False,
    align: bool = False,
    baseline: File | Sentences | None = None,
    max_drop: float | None = None,
    errors: bool = False,
    report: File | None = None,
    config: File | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
) -> Report:
    """Score `predicted` as the task does, or have a model decode `gold` and score that.

    `references` are further translations. With `align` the prediction may have other tokens and sentences,
    and a model decodes the gold's text. `baseline` is an earlier output to compare with, `errors` asks for
    the confusions, and `report` is an HTML page to write.
    """
    review = None
    if errors or (baseline, max_drop, report) != (None, None, None):
        if align:
            raise SearnError(
                "--baseline, --errors and --report need the gold's own tokens; leave out --align"
            )
        from searncli.api.review import Review

        review = Review(baseline, max_drop, errors, report)
        review.check([gold, getattr(predicted, "path", predicted), *paths_of(references), config])
    if align:
        from searncli.api.aligned import evaluate_aligned

        if references or (not isinstance(predicted, Model) and (retag or beam not in (None, 1))):
            raise SearnError("--align takes no --reference, and with a file no --beam or --retag")
        output = predicted if isinstance(predicted, Model) else source_of("predicted", predicted)
        return evaluate_aligned(source_of("gold", gold), output, task, beam, jobs, config, settings)
    if isinstance(predicted, Model):
        check_task(predicted, task)
        return _evaluate_model(
            source_of("gold", gold),
            paths_of(references),
            predicted,
            DecodingOptions(beam, retag=retag),
            jobs,
            for_trained(config, settings, *READING_KEYS, *SCORING_KEYS),
            review,
        )
    if beam not in (None, 1) or retag:
        raise SearnError("--beam and --retag need a model, and these predictions are a file; leave them out")
    resolved = resolve_config(task, combine(config, settings))
    reader = TruthReader.of(resolved)
    truth = reader.read(source_of("gold", gold), "gold", paths_of(references))
    guess = reader.read(source_of("predicted", predicted), "predicted")
    warn_if_misread(guess, truth, resolved.roles)
    scored = resolved.task.score(
        resolved.task_settings, resolved.roles, truth, in_gold_case(guess, truth, resolved.roles)
    )
    tags = [role for role in ("tag", *resolved.task.info.tags) if role in guess.columns]
    same = all(truth.column(role).strings() == guess.column(role).strings() for role in tags[:1])
    # A column file keeps its input's tags even where the model made its own.
    given = "unknown" if guess.layout else "given"
    scored = _with_signature(scored, tags="none" if not tags else given if same else "predicted")
    if review is None:
        return scored
    return review.of(scored, truth, guess, reader)


def _evaluate_model(
    gold: Source,
    references: Sequence[str],
    model: Model,
    options: DecodingOptions,
    jobs: int | None,
    settings: Config,
    review: "Review | None",
) -> Report:
    """Have the model decode the gold's sentences, and score its output."""
    reading, pipeline = (
        reading_of(settings, model.task, *SCORING_KEYS),
        model._pipeline.with_settings(settings),
    )
    task, scoring = pipeline.task, scoring_of(model, settings)
    if not isinstance(gold, Sequence):
        from searncli.pipeline.sentence_lists import for_model

        gold = for_model(gold, pipeline)
    reader = TruthReader(type(task), scoring, reading)
    truth = reader.read_as_written(gold, "test", references)
    if not reading.columns:
        truth = in_layout(truth, pipeline.layout)
    truth = reader.with_roles(truth)
    warn_if_foreign(pipeline, truth)
    inputs, found = pipeline.inputs(truth, options), list[Prediction]()
    with dispatching(partial(pipeline.run, options=options), jobs, None) as work:
        work.add(inputs, found.append)
    prediction = found[0].without_given_tags(inputs)
    guess = truth.with_columns(prediction.all_columns)
    report = task.score(scoring, pipeline.roles, truth, in_gold_case(guess, truth, pipeline.roles))
    tags = (
        "none"
        if not pipeline.taggers and set(task.info.tags).isdisjoint(pipeline.roles)
        else "predicted"
        if len(prediction.tags) == pipeline.taggers
        else "given"
    )
    report = _with_signature(report, tags=tags, beam=options.beam or pipeline.usual_beam)
    if review is None:
        return report
    return review.of(report, truth, guess, reader, pipeline.iterations)


def _with_signature(report: Report, **facts: object) -> Report:
    """Return the report with these facts at the start of its signature."""
    return replace(report, signature="|".join([*(f"{k}:{v}" for k, v in facts.items()), report.signature]))
