"""Score the held-out predictions of all folds, together and apart."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import stdev
from typing import Any

import numpy as np

from searncli.data import Answers, Corpus
from searncli.io.formats.contract import Writer
from searncli.io.formats.reading import numbered
from searncli.metrics.folds import CurvePoint, Folds
from searncli.metrics.report import Report, signed
from searncli.pipeline.truth import TruthReader
from searncli.workflows.evaluation.review import Review
from searncli.workflows.evaluation.sides import comparable, scored, warn_if_no_spans
from searncli.workflows.folds.folded_data import FoldedData
from searncli.workflows.folds.models import HeldOut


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


def score_folds(
    folded: FoldedData,
    reader: TruthReader,
    found: Mapping[float, HeldOut],
    sizes: Sequence[float],
    review: Review,
    baselines: Sequence[Corpus],
) -> CrossValidation:
    """Score what was `found` with each share of the training data. `sizes` are the shares for the curve."""
    folds, metric = range(folded.division.count), found[1].metric

    def scores(scoring: TruthReader, truth: Corpus, guess: Corpus) -> list[Report]:
        """Return the scores of all the sentences, and then those of each fold."""
        fold_of = folded.folds_of(truth)
        parts = [np.arange(len(truth)), *(np.flatnonzero(fold_of == fold) for fold in folds)]
        reports = (scored(scoring, truth.take(own), guess.take(own)) for own in parts)
        return [signed(report, folds=len(folds), **found[1].facts) for report in reports]

    def point(size: float) -> CurvePoint:
        scoring, sides = comparable(reader, [folded.labelled, found[size].guess])
        pooled, *by_fold = (report.value(metric) for report in scores(scoring, *sides))
        parts = [folded.division.training_sentences(fold, size) for fold in folds]
        sentences = sum(map(len, parts))
        words = sum(int(folded.whole.train.lengths[part].sum()) for part in parts)
        return CurvePoint(
            size, round(sentences / len(folds)), round(words / len(folds)), pooled, stdev(by_fold)
        )

    scoring, (truth, guess, *earlier) = comparable(reader, [folded.labelled, found[1].guess, *baselines])
    pooled, *reports = scores(scoring, truth, guess)
    by_fold = Folds(metric, reports, list(map(point, sizes)))
    warn_if_no_spans(pooled, truth)
    if review.errors or earlier or review.page is not None:
        pooled = review.of(pooled, truth, guess, earlier, scoring, folds=by_fold)
    return CrossValidation(metric, pooled, reports, by_fold.spread, list(by_fold.curve))


def check_metrics(folded: FoldedData, reader: TruthReader, names: Sequence[str]) -> None:
    """Raise SearnError for a name that the scores will not have, as scoring the gold against itself shows."""
    if names:
        scoring, (truth,) = comparable(reader, [folded.labelled])
        report = scored(scoring, truth, truth)
        for name in names:
            report.value(name)


def write_held_out(folded: FoldedData, held: HeldOut, write: Writer) -> None:
    """Write each block of the input with its predictions."""
    layers, guess = folded.whole.resolved.layers, held.guess
    answers = Answers(
        guess.only(layers.kinds).layers, layers.label, {role: guess.column(role) for role in held.tags}
    )
    for block in numbered(folded.blocks):
        write(block, answers.take(np.arange(len(block.corpus)) + block.first - 1, guess.offsets))
