"""Scores, for programs, for people and for gates."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypeAlias, TypedDict

import numpy as np

from searncli.runtime.arrays import Ints
from searncli.runtime.errors import SearnError

Scores: TypeAlias = dict[str, float | int]  # percentages, unrounded, and counts
SHOWN_CONFUSIONS = 20  # so many confusions are shown to a reader; a program gets all


@dataclass(unsafe_hash=True)
class Comparison:
    """An output against an earlier one, by paired bootstrap."""

    metric: str
    score: float  # the earlier output's
    difference: float  # the new score less that one
    low: float  # of the difference's 95% interval
    high: float
    failure: str | None  # why the new output fails the gate, if it does

    def __str__(self) -> str:
        return (
            f"{self.metric} {self.difference:+.2f} from the baseline's {self.score:.2f} "
            f"(95% interval {self.low:+.2f} to {self.high:+.2f})"
        )


class Example(TypedDict):
    file: str  # the gold
    line: int
    text: str  # the words in brackets, between their neighbours


@dataclass(unsafe_hash=True)
class Confusion:
    """The errors of one kind between two labels."""

    kind: str
    gold: str | None
    predicted: str | None
    count: int
    examples: list[Example]


@dataclass(unsafe_hash=True)
class Report:
    metrics: Scores
    labels: dict[str, Scores]
    signature: str  # the settings that decide the scores
    # Each of these is there only if it was asked for.
    baseline: Comparison | None = None
    errors: list[Confusion] | None = None

    def as_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        found: dict[str, Any] = {**self.metrics, "labels": self.labels, "signature": self.signature}
        if self.baseline is not None:
            found["baseline"] = asdict(self.baseline)
        if self.errors is not None:
            found["errors"] = list(map(asdict, self.errors))
        return found

    def table(self) -> str:
        """A row for each label, then the overall scores, with no final newline."""
        parts = [_aligned([[name, format_score(value)] for name, value in self.metrics.items()]), self.signature]
        if self.labels:
            heading = ["label", *next(iter(self.labels.values()))]
            rows = [[label, *map(format_score, scores.values())] for label, scores in self.labels.items()]
            parts.insert(0, _aligned([heading, *rows]))
        if self.errors is not None:
            parts.insert(0, _listed(self.errors))
        if self.baseline is not None:
            parts.append(str(self.baseline))
        return "\n\n".join(parts)

    def value(self, name: str) -> float | int:
        """An overall score (`f1`) or one label's (`f1.PER`)."""
        values = self.metrics | {
            f"{metric}.{label}": value
            for label, scores in self.labels.items()
            for metric, value in scores.items()
        }
        metric, dot, label = name.partition(".")
        key = metric.replace("-", "_") + dot + label
        if key in values:
            return values[key]
        from difflib import get_close_matches

        folded = {known.lower(): known for known in values}
        nearest = get_close_matches(key.lower(), folded, n=1, cutoff=0)
        raise SearnError(
            f"unknown metric {name!r}; the nearest is {folded[nearest[0]]!r}. "
            f"Use one of {', '.join(self.metrics)}, or METRIC.LABEL for a label in the data"
        )


def percent(part: int, whole: int) -> float:
    """0 of 0 is 0, as in conlleval and seqeval."""
    return 100 * part / whole if whole else 0.0


def f_scores(matched: int, gold: int, predicted: int) -> Scores:
    return {
        "precision": percent(matched, predicted),
        "recall": percent(matched, gold),
        "f1": percent(2 * matched, gold + predicted),
        "matched": matched,
        "gold": gold,
        "predicted": predicted,
    }


def by_label(names: Sequence[str], matched: Ints, gold: Ints, predicted: Ints) -> dict[str, Scores]:
    """The scores of each label that occurs, sorted. Each array holds its items' indices into `names`."""
    counts = [np.bincount(items, minlength=len(names)).tolist() for items in (matched, gold, predicted)]
    return {name: f_scores(*row) for name, *row in sorted(zip(names, *counts, strict=True)) if any(row)}


def format_score(value: float | int) -> str:
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def _listed(confusions: Sequence[Confusion]) -> str:
    lines = []
    for each in confusions[:SHOWN_CONFUSIONS]:
        labels = dict.fromkeys(label for label in (each.gold, each.predicted) if label is not None)
        lines.append(f"{each.count} × {each.kind}: {' -> '.join(labels)}")
        lines += [f"  {one['file']}:{one['line']}: {one['text']}" for one in each.examples[:3]]
    return "\n".join(lines) or "no errors"


def _aligned(rows: list[list[str]]) -> str:
    first, *rest = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, rest)]) for name, *cells in rows)
