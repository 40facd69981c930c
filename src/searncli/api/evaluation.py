"""Score predictions, from a file or from a model."""

import os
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
from searncli.api.protected_files import ProtectedFiles
from searncli.api.scored_outputs import read_output
from searncli.api.sides import comparable, read_last_two_columns, warn_if_no_spans, warn_if_same_file
from searncli.config import Config
from searncli.data.copies import warn_if_seen
from searncli.data.corpus import Corpus
from searncli.data.formats.reading import Labelled
from searncli.data.matching import in_gold_case, warn_if_misread
from searncli.metrics.report import Report, signed
from searncli.pipeline.decoding.dispatch import dispatching
from searncli.pipeline.decoding.input_checks import warn_if_foreign
from searncli.pipeline.decoding.prediction import DecodingOptions, Prediction
from searncli.pipeline.model import Pipeline
from searncli.pipeline.truth import Source, TruthReader
from searncli.runtime.errors import SearnError
from searncli.search.protocols import has_bare_labels

if TYPE_CHECKING:
    from searncli.api.review import Review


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
    review = None
    if errors or (baseline, max_drop, report) != (None, None, None):
        if align:
            raise SearnError(
                "--baseline, --errors and --report need the gold's own tokens; leave out --align"
            )
        from searncli.api.review import Review

        inputs = [gold, getattr(predicted, "path", predicted), baseline, *paths_of(references)]
        review = Review(baseline, max_drop, errors, report, ProtectedFiles(inputs, config, settings))
        review.check()
    if align and predicted is not None:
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
    answers = source_of("gold", gold)
    if predicted is None:
        sides = read_last_two_columns(reader, answers)
    else:
        sides = [reader.read_labelled(answers, "gold", paths_of(references))]
        if not isinstance(predicted, str | os.PathLike):
            from searncli.api.labelled_objects import with_gold_words

            predicted = with_gold_words(predicted, sides[0], reader.roles[-1])
        given = source_of("predicted", predicted)
        sides.append(read_output(reader, given, sides[0]))
        warn_if_same_file(answers, given, sides[0])
    scoring, (truth, guess, *earlier) = comparable(
        reader, [*sides, *(review.read_baseline(reader, sides[0]) if review else [])]
    )
    warn_if_misread(guess, truth, resolved.roles)
    scored = resolved.task.score(scoring, resolved.roles, truth, in_gold_case(guess, truth, resolved.roles))
    warn_if_no_spans(scored, truth)
    tags = [role for role in ("tag", *resolved.task.info.tags) if role in guess.columns]
    same = all(truth.column(role).strings() == guess.column(role).strings() for role in tags[:1])
    # A column file keeps its input's tags even where the model made its own.
    origin = "unknown" if guess.layout else "given"
    scored = signed(scored, tags="none" if not tags else origin if same else "predicted")
    if review is None:
        return scored
    return review.of(scored, truth, guess, earlier, replace(reader, settings=scoring))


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
        reading_of(settings, model, *SCORING_KEYS),
        model._pipeline.with_settings(settings),
    )
    task, scoring = pipeline.task, scoring_of(model, settings)
    if not isinstance(gold, Sequence):
        from searncli.pipeline.sentence_lists import for_model

        gold = for_model(gold, pipeline)
    reader = TruthReader(type(task), scoring, reading)
    labelled = reader.read_labelled(gold, "test", references)
    decoded, own_tags = _decoded(labelled, pipeline, options, jobs)
    scoring, (truth, guess, *earlier) = comparable(
        reader, [labelled, decoded, *(review.read_baseline(reader, labelled) if review else [])]
    )
    report = task.score(scoring, pipeline.roles, truth, in_gold_case(guess, truth, pipeline.roles))
    warn_if_no_spans(report, truth)
    warn_if_seen(truth, pipeline.fingerprints)
    report = signed(report, **pipeline.decoding_facts(own_tags, options))
    if own_tags < pipeline.taggers and pipeline.config.general.tags == "predicted":
        retagged, _ = _decoded(labelled, pipeline, replace(options, retag=True), jobs)
        assert isinstance(retagged, Corpus)  # Documents have no tags to give.
        from_words = task.score(scoring, pipeline.roles, truth, in_gold_case(retagged, truth, pipeline.roles))
        report = replace(report, from_words=from_words.metrics)
    if review is None:
        return report
    return review.of(report, truth, guess, earlier, replace(reader, settings=scoring), pipeline.iterations)


def _decoded(
    gold: Labelled, model: Pipeline, options: DecodingOptions, jobs: int | None
) -> tuple[Labelled, int]:
    """Return the gold with the model's answers for its own, and how many columns of tags the model made."""

    def predict(corpus: Corpus) -> Prediction:
        warn_if_foreign(model, corpus)
        inputs, found = model.inputs(corpus, options), list[Prediction]()
        with dispatching(partial(model.run, options=options), jobs, None) as work:
            work.add(inputs, found.append)
        return found[0].without_given_tags(inputs)

    if isinstance(gold, Corpus):
        prediction = predict(gold)
        return gold.with_columns(prediction.all_columns), len(prediction.tags)
    from searncli.pipeline.prose import splitting_of
    from searncli.text.common_tokens import with_spans_of

    role, bare, documents = model.roles[-1], has_bare_labels(type(model.task), model.task.settings), []
    for block in splitting_of(model).blocks(gold):
        documents += with_spans_of(
            block, block.corpus.with_columns(predict(block.corpus).columns), role, bare
        )
    return documents, model.taggers
