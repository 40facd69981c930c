"""The counts and layout of the confusion matrix, which `matrix.html` draws."""

from collections import Counter
from collections.abc import Iterable
from math import sqrt
from typing import NamedTuple

from searncli.metrics.breakdown import Pair, SentenceDiff
from searncli.metrics.report import Scores, f_scores

_MOST_LABELS = 24  # a matrix with more is too wide to read


class Heading(NamedTuple):
    """A heading names a row or a column. Labels from the data sort before the special headings."""

    is_special: bool  # true for "none", "other" and "wrong ...", which a user's label may be spelt like
    text: str


_NONE = Heading(True, "none")  # stands for the absent side of a missed or spurious mark
_OTHER = Heading(True, "other")  # stands for all the labels that are not shown


class Cell(NamedTuple):
    """A cell counts the pairs that have its row's gold label and its column's predicted label."""

    column: Heading
    total: int
    is_correct: bool
    shade: float  # from 0 to 1, which is the commonest error


class Table(NamedTuple):
    """A table is the matrix as it is shown."""

    columns: list[Heading]
    rows: dict[Heading, list[Cell]]
    label_count: int  # of the data, including the labels that are not shown
    is_folded: bool  # whether some labels are merged under "other"


class ConfusionMatrix:
    """A confusion matrix counts pairs of marks, with a row per gold label and a column per predicted label.

    The diagonal counts only what is wholly right: a mark with the right label and the wrong head goes in the
    column "wrong head". Only the labels with the most errors are shown.
    """

    def __init__(self, diffs: Iterable[SentenceDiff]) -> None:
        self._counts = Counter(_row_and_column(pair) for diff in diffs for pair in diff.pairs)
        errors: Counter[Heading] = Counter()
        for (row, column), count in self._counts.items():
            for heading in (row, column):
                if not heading.is_special:
                    errors[heading] += count if row != column else 0
        self._label_count = len(errors)
        self._shown = sorted(label for label, _ in errors.most_common(_MOST_LABELS))

    def label_scores(self) -> dict[str, Scores]:
        """Return the precision, recall and F1 of each label that is shown.

        They are exact only if no mark can have a wrong head or boundary, as with tags and translations.
        """
        gold: Counter[Heading] = Counter()
        predicted: Counter[Heading] = Counter()
        for (row, column), count in self._counts.items():
            gold[row] += count
            predicted[column] += count
        return {
            label.text: f_scores(self._counts[label, label], gold[label], predicted[label])
            for label in self._shown
        }

    def lay_out(self) -> Table:
        """Return the rows and columns to show, with the count and the shade of each cell."""
        counts = self._folded_counts()
        rows = sorted({*self._shown, *(row for row, _ in counts)})
        columns = sorted({*self._shown, *(column for _, column in counts)})
        # A cell of "other" sums many confusions, so it gets no shade and does not set the scale.
        shaded = {
            (row, column): count
            for (row, column), count in counts.items()
            if row != column and _OTHER not in (row, column)
        }
        largest = max(shaded.values(), default=1)

        def cell(row: Heading, column: Heading) -> Cell:
            is_correct = row == column and row != _OTHER
            shade = sqrt(shaded.get((row, column), 0) / largest)
            return Cell(column, counts[row, column], is_correct, shade)

        cells = {row: [cell(row, column) for column in columns] for row in rows}
        return Table(columns, cells, self._label_count, is_folded=self._label_count > _MOST_LABELS)

    def _folded_counts(self) -> Counter[tuple[Heading, Heading]]:
        """Return the counts with the labels that are not shown merged into "other", which has only errors."""
        counts: Counter[tuple[Heading, Heading]] = Counter()
        for (row, column), count in self._counts.items():
            if row != column or row in self._shown:
                counts[self._folded(row), self._folded(column)] += count
        return counts

    def _folded(self, heading: Heading) -> Heading:
        return heading if heading.is_special or heading in self._shown else _OTHER


def _row_and_column(pair: Pair) -> tuple[Heading, Heading]:
    """Return the headings of the cell that counts this pair."""
    row, column = (_NONE if label is None else Heading(False, label) for label in pair.labels)
    if row == column and pair.error:
        column = Heading(True, f"wrong {pair.error}")
    return row, column
