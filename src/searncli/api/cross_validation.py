"""Estimate how well a config does on new data, from the labelled data alone."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from numbers import Real
from statistics import stdev
from typing import Any

import numpy as np

from searncli.api.arguments import File, Sentences, Settings, TaskName
from searncli.api.protected_files import ProtectedFiles
from searncli.api.review import Review
from searncli.api.sides import comparable, warn_if_no_spans
from searncli.api.training import files_read, resolve_training
from searncli.data.chunks import is_layered
from searncli.data.corpus import Corpus
from searncli.data.formats.blocks import Answers, Block
from searncli.data.formats.documents.block import DocumentBlock
from searncli.data.formats.output import TaskFormats, writing
from searncli.data.formats.reading import Labelled, numbered
from searncli.data.matching import in_gold_case
from searncli.metrics.folds import CurvePoint, Folds
from searncli.metrics.report import Report, signed
from searncli.pipeline.decoding.prediction import DecodingOptions
from searncli.pipeline.folds.folded_data import FoldedData
from searncli.pipeline.folds.held_out import HeldOut, held_out_predictions
from searncli.pipeline.truth import TruthReader
from searncli.runtime.errors import SearnError
from searncli.runtime.workers import usable_jobs, workers
from searncli.search.protocols import has_bare_labels
from searncli.text.common_tokens import with_spans_of


@dataclass(frozen=True)
class CrossValidation:
    """The result of `cross_validate`."""

    metric: str  # the task's main one
    pooled: Report  # of all the held-out predictions together
    folds: list[Report]
    spread: dict[str, float]  # the standard deviation over the folds of each overall score
    curve: list[CurvePoint]  # a point for each of `sizes`, from the smallest up

    def as_json(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        found = {
            **self.pooled.as_json(),
            "folds": [each.as_json() for each in self.folds],
            "spread": self.spread,
        }
        curve = [{**asdict(point), self.metric: point.score} for point in self.curve]
        return {**found, "curve": curve} if curve else found

    def table(self) -> str:
        """Return the text that `cross-validate` prints, with no final newline."""
        return f"{self.pooled.table()}\n\n{Folds(self.metric, self.folds, self.curve)}"


def cross_validate(
    task: TaskName | None = None,
    data: File | Sequence[File] | Sentences = (),
    *,
    dev: File | Sentences | None = None,
    folds: int = 5,
    sizes: Sequence[float] = (),
    output: File | None = None,
    output_format: str | None = None,
    beam: int | None = None,
    retag: bool = False,
    baseline: File | Sentences | None = None,
    max_drop: float | None = None,
    errors: bool = False,
    report: File | None = None,
    metrics: Sequence[str] = (),
    config: File | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
) -> CrossValidation:
    """Label each fold of `data` with a model that was trained on the others, and score all those labels.

    `sizes` are shares of the training data, for a curve of score against data. `output` is a file for the
    held-out predictions. `baseline`, `max_drop`, `errors` and `report` are as in `evaluate`. `metrics` are
    the scores that you mean to read, such as `f1.PER`. An unknown one is refused before any training.
    """
    check_folds(folds)
    sizes, options = _checked_sizes(sizes), DecodingOptions(beam, retag=retag)
    resolved = resolve_training(task, data, dev, config, settings)
    protected = ProtectedFiles([*files_read(resolved), baseline], config, settings)
    reader = TruthReader.of(resolved)
    review = Review(baseline, max_drop, errors, report, protected)
    review.check()
    if output is not None and report is not None and os.path.realpath(output) == os.path.realpath(report):
        raise SearnError(
            f"{os.fspath(output)}: this is both --output and --report; give each a file of its own"
        )
    earlier, jobs = review.read_baseline(reader), usable_jobs(jobs)

    def usual_format(block: Block) -> str:
        return formats.usual(block, nested=is_layered(found[1].guess.column(resolved.roles[-1])))

    with ExitStack() as exits:
        write = None
        if output is not None:
            formats = TaskFormats(resolved.name, resolved.task.info.output_formats)
            asked = formats.asked(output_format, os.fspath(output))
            write = exits.enter_context(writing(os.fspath(output), asked, protected, usual_format))
        with workers(jobs, preload="numpy") as executor:
            folded = FoldedData.read(resolved, folds, executor, to_score=True)
            if metrics:
                _check_metrics(folded, reader, metrics)
            found = held_out_predictions(folded, folded.text, list({1.0, *sizes}), options, executor, jobs)
        if write:
            for block, answers in _by_block(folded, found[1]):
                write(block, answers)

    def scored(held: HeldOut, others: Sequence[Labelled] = ()) -> tuple[Any, list[Corpus], list[Report]]:
        """Return the settings of scoring, the sides on common tokens, and each fold's scores."""
        scoring, sides = comparable(reader, [folded.labelled, _as_labelled(folded, held), *others])
        fold_of = folded.folds_of(sides[0])
        parts = (np.flatnonzero(fold_of == fold) for fold in range(folds))
        return scoring, sides, [score(scoring, sides[0].take(own), sides[1].take(own)) for own in parts]

    def score(scoring: Any, truth: Corpus, guess: Corpus) -> Report:
        roles = resolved.roles
        scores = resolved.task.score(scoring, roles, truth, in_gold_case(guess, truth, roles))
        return signed(scores, folds=folds, **found[1].facts)

    def point(size: float) -> CurvePoint:
        scoring, sides, reports = scored(found[size])
        parts = [folded.division.training_sentences(fold, size) for fold in range(folds)]
        words = sum(int(folded.whole.train.lengths[part].sum()) for part in parts)
        pooled, spread = score(scoring, *sides).value(metric), stdev(each.value(metric) for each in reports)
        return CurvePoint(size, round(sum(map(len, parts)) / folds), round(words / folds), pooled, spread)

    metric = found[1].metric
    scoring, (truth, guess, *before), reports = scored(found[1], earlier)
    pooled, by_fold = score(scoring, truth, guess), Folds(metric, reports, list(map(point, sizes)))
    warn_if_no_spans(pooled, truth)
    if errors or earlier or report is not None:
        pooled = review.of(pooled, truth, guess, before, replace(reader, settings=scoring), folds=by_fold)
    return CrossValidation(metric, pooled, reports, by_fold.spread, list(by_fold.curve))


def check_folds(folds: int) -> None:
    if folds < 2:
        raise SearnError(f"folds cannot be {folds}; give at least 2")


def _checked_sizes(sizes: Sequence[float]) -> list[float]:
    sizes = list(sizes)
    for size in sizes:
        if not isinstance(size, Real) or not 0 < size <= 1:
            raise SearnError(
                f"a size cannot be {size!r}; give shares of the data above 0 and up to 1, as in 0.25,0.5,1"
            )
    return sorted(set(map(float, sizes)))


def _check_metrics(folded: FoldedData, reader: TruthReader, names: Sequence[str]) -> None:
    """Raise SearnError for a name that the scores will not have, as scoring the gold against itself shows."""
    scoring, (truth,) = comparable(reader, [folded.labelled])
    report = reader.task.score(scoring, reader.roles, truth, truth)
    for name in names:
        report.value(name)


def _by_block(folded: FoldedData, held: HeldOut) -> list[tuple[Block, Answers]]:
    """Return each block of the input with its predictions."""
    resolved, done, found = folded.whole.resolved, 0, []
    bare = has_bare_labels(resolved.task, resolved.task_settings)
    for block in numbered(folded.blocks):
        own = held.guess.take(np.arange(done, done + len(block.corpus)))
        columns, tags = own.only(resolved.roles).columns, own.only(held.tags).columns
        found.append((block, Answers(columns, tags, first=done + 1, bare=bare)))
        done += len(own)
    return found


def _as_labelled(folded: FoldedData, held: HeldOut) -> Labelled:
    """Return the predictions as documents with spans if the data is such, and else as a corpus."""
    if isinstance(folded.labelled, Corpus):
        return held.guess
    role = folded.whole.resolved.roles[-1]
    return [
        document
        for block, answers in _by_block(folded, held)
        if isinstance(block, DocumentBlock)
        for document in with_spans_of(block, block.corpus.with_columns(answers.columns), role, answers.bare)
    ]
