"""Score predictions, from a file or from a model."""

import os
from collections.abc import Sequence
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
from searncli.api.model import READING_KEYS, SCORING_KEYS, Model, check_task, for_trained
from searncli.api.protected_files import ProtectedFiles
from searncli.io.in_memory import InMemory
from searncli.metrics.report import Report
from searncli.pipeline.decoding.options import DecodingOptions
from searncli.pipeline.in_memory import for_model
from searncli.pipeline.truth import TruthReader
from searncli.runtime.errors import SearnError
from searncli.workflows.evaluation.outputs import read_output
from searncli.workflows.evaluation.scoring import score_model, score_output
from searncli.workflows.evaluation.sides import read_last_two_columns, warn_if_same_file

if TYPE_CHECKING:
    from searncli.workflows.evaluation.review import Review


def evaluate(
    gold: File | Sentences,
    predicted: File | Sentences | Model | None = None,
    *,
    task: TaskName | None = None,
    references: File | Sequence[File] = (),
    beam: int | None = None,
    retag: bool = False,
    align: bool = False,
    last_two_columns: bool = False,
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
    the confusions, and `report` is an HTML page to write. With `last_two_columns`, `gold` is a column file
    that ends in the gold labels and the predicted ones, and there is no `predicted`.
    """
    if last_two_columns != (predicted is None) or (last_two_columns and (align or references)):
        raise SearnError(
            "--last-two-columns takes the prediction from GOLD; "
            "leave out PREDICTED, --model, --align and --reference"
            if last_two_columns
            else "there is nothing to score; give a prediction or a model"
        )
    if align and (errors or (baseline, max_drop, report) != (None, None, None)):
        raise SearnError("--baseline, --errors and --report need the gold's own tokens; leave out --align")
    model, further = predicted if isinstance(predicted, Model) else None, paths_of(references)
    needs_model = model is None and (retag or beam not in (None, 1))
    if align and (references or needs_model):
        raise SearnError("--align takes no --reference, and with a file no --beam or --retag")
    if needs_model:
        raise SearnError("--beam and --retag need a model, and these predictions are a file; leave them out")
    review = None
    if errors or (baseline, max_drop, report) != (None, None, None):
        inputs = [gold, model.path if model else predicted, baseline, *further]
        review = review_of(baseline, max_drop, errors, report, ProtectedFiles(inputs, config, settings))
    if align:
        from searncli.workflows.evaluation.aligned import align_model, align_output, check_alignable

    answers = source_of("gold", gold)
    if isinstance(predicted, Model):
        check_task(predicted, task)
        keys = for_trained(config, settings, *READING_KEYS, *(["data.partial"] if align else SCORING_KEYS))
        pipeline, reader = predicted._for_scoring(keys)
        if align:
            check_alignable(predicted.task, reader, keys)
            return align_model(reader, answers, pipeline, beam, jobs)
        answers = for_model(answers, pipeline) if isinstance(answers, InMemory) else answers
        truth = reader.read_labelled(answers, "test", further)
        return score_model(reader, truth, pipeline, DecodingOptions(beam, retag=retag), jobs, review)

    resolved = resolve_config(task, combine(config, settings))
    reader = TruthReader.of(resolved)
    if predicted is None:
        truth, guess = read_last_two_columns(reader, answers)
        return score_output(reader, truth, guess, review)
    if align:
        check_alignable(resolved.name, reader, combine(None, settings))
        return align_output(reader, answers, source_of("predicted", predicted))
    truth = reader.read_labelled(answers, "gold", further)
    if not isinstance(predicted, str | os.PathLike):
        from searncli.api.labelled_objects import with_gold_words

        predicted = with_gold_words(predicted, truth, reader.layers)
    guess = read_output(reader, output := source_of("predicted", predicted), truth)
    warn_if_same_file(answers, output, truth)
    return score_output(reader, truth, guess, review)


def review_of(
    baseline: File | Sentences | None,
    max_drop: float | None,
    errors: bool,
    page: File | None,
    inputs: ProtectedFiles,
) -> "Review":
    """Return the checked arguments that ask for more than scores."""
    from searncli.workflows.evaluation.review import Review

    earlier = None if baseline is None else source_of("baseline", baseline)
    return Review(earlier, max_drop, errors, None if page is None else os.fspath(page), inputs)
