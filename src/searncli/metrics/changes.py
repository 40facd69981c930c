"""What changed since a baseline: each label's score, and the sentences that were right and now are not."""

from collections import Counter
from collections.abc import Iterable

from searncli.metrics.breakdown import Breakdown, SentenceDiff
from searncli.metrics.confusions import example_of
from searncli.metrics.report import Changes, Example, LabelChange, percent


def changes(new: Breakdown, old: Breakdown) -> Changes:
    """Compare two outputs for the same sentences, label by label and sentence by sentence."""
    before, after = _LabelCounts(old.diffs), _LabelCounts(new.diffs)
    labels = [
        LabelChange(
            label=label,
            baseline=before.f1(label),
            f1=after.f1(label),
            difference=after.f1(label) - before.f1(label),
            errors=after.wrong[label] - before.wrong[label],
        )
        for label in sorted(before.marks.keys() | after.marks.keys())
    ]
    labels.sort(key=lambda change: (-change["errors"], change["difference"]))
    broken = [_first_error(now) for now, then in worsened(new, old) if not then.errors]
    mended = sum(not now.errors for _, now in worsened(old, new))
    return Changes(labels, broken, mended)


def worsened(new: Breakdown, old: Breakdown) -> list[tuple[SentenceDiff, SentenceDiff]]:
    """Return the new and the old diff of each sentence that gained errors, from the greatest gain down."""
    found = [(now, then) for now, then in zip(new.diffs, old.diffs, strict=True) if now.errors > then.errors]
    return sorted(found, key=lambda pair: pair[1].errors - pair[0].errors)


class _LabelCounts:
    """For each label, the number of gold and predicted marks, and how many of those have no equal."""

    def __init__(self, diffs: Iterable[SentenceDiff]) -> None:
        self.marks, self.wrong = Counter[str](), Counter[str]()
        for diff in diffs:
            for gold, predicted, _ in diff.pairs:
                for mark in filter(None, (gold, predicted)):
                    self.marks[mark.label] += 1
                    self.wrong[mark.label] += gold != predicted

    def f1(self, label: str) -> float:
        return percent(self.marks[label] - self.wrong[label], self.marks[label])


def _first_error(diff: SentenceDiff) -> Example:
    return example_of(diff, next(pair for pair in diff.pairs if pair.error))
