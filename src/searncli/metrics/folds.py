"""The scores of a cross-validation, fold by fold and by the amount of training data."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import stdev

from searncli.metrics.report import Report, format_columns


@dataclass(frozen=True)
class CurvePoint:
    """The pooled score of models that were trained on a share of the other folds."""

    size: float  # that share, above 0 and at most 1
    sentences: int  # in that share, on average over the folds
    words: int
    score: float  # by the task's main metric
    spread: float  # the standard deviation of the folds' scores


@dataclass(frozen=True)
class Folds:
    """What a cross-validation knows beyond its pooled scores."""

    metric: str
    reports: Sequence[Report]  # [fold]
    curve: Sequence[CurvePoint]  # from the smallest size up

    @property
    def scores(self) -> list[float]:
        """Each fold's score by the main metric."""
        return [float(report.value(self.metric)) for report in self.reports]

    @property
    def spread(self) -> dict[str, float]:
        """The standard deviation over the folds of each overall score."""
        return {
            name: stdev(report.metrics[name] for report in self.reports)
            for name, value in self.reports[0].metrics.items()
            if isinstance(value, float) and all(name in report.metrics for report in self.reports)
        }

    def __str__(self) -> str:
        scores = " ".join(f"{score:.2f}" for score in self.scores)
        by_fold = f"{self.metric} by fold: {scores} (standard deviation {stdev(self.scores):.2f})"
        if not self.curve:
            return by_fold
        rows = [
            [
                f"{each.size:g}",
                f"{each.sentences:,}",
                f"{each.words:,}",
                f"{each.score:.2f}",
                f"{each.spread:.2f}",
            ]
            for each in self.curve
        ]
        return (
            f"{by_fold}\n\n{format_columns([['size', 'sentences', 'words', self.metric, 'spread'], *rows])}"
        )
