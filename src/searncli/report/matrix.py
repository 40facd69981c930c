"""The confusion matrix."""

from collections import Counter
from collections.abc import Iterable
from math import sqrt
from typing import NamedTuple

from searncli.metrics.breakdown import Contrast, Pair
from searncli.metrics.report import Scores, f_scores
from searncli.report.markup import Markup, element, isolated, table

_MOST_LABELS = 24  # more are too wide to read


class _Heading(NamedTuple):
    is_ours: bool  # and so is never taken for a user's label of the same spelling
    text: str

    def spelt(self) -> Markup:
        return element("em", self.text) if self.is_ours else isolated(self.text)


_NONE, _OTHER = _Heading(True, "none"), _Heading(True, "other")


class Matrix:
    """Its diagonal holds only what is wholly right, and each row adds up to its label's true marks."""

    def __init__(self, contrasts: Iterable[Contrast]) -> None:
        self._cells = Counter(_cell(pair) for contrast in contrasts for pair in contrast.pairs)
        errors: Counter[_Heading] = Counter()
        for (row, column), count in self._cells.items():
            errors.update({each: count * (row != column) for each in (row, column) if not each.is_ours})
        self._shown = sorted(label for label, _ in errors.most_common(_MOST_LABELS))
        self.note = "Rows are the gold, and columns the prediction."
        if len(errors) > _MOST_LABELS:
            self.note += (
                f" Of {len(errors):,} labels, these have the most errors; the rest are under “other”."
            )

    def scores(self) -> dict[str, Scores]:
        """Those of the labels that it shows, where every mark stands over one word."""
        return {
            label.text: f_scores(
                self._cells[label, label],
                *(sum(n for cell, n in self._cells.items() if cell[side] == label) for side in (0, 1)),
            )
            for label in self._shown
        }

    def html(self) -> Markup:
        cells: Counter[tuple[_Heading, _Heading]] = Counter()
        for (row, column), count in self._cells.items():
            if row != column or row in self._shown:  # “other” against “other” counts only errors
                cells[self._folded(row), self._folded(column)] += count
        rows, columns = (sorted({*self._shown, *(cell[side] for cell in cells)}) for side in (0, 1))
        largest = max(
            (n for (row, column), n in cells.items() if row != column and _OTHER not in (row, column)),
            default=1,
        )

        def entry(row: _Heading, column: _Heading) -> Markup:
            if not (count := cells[row, column]):
                return element("td")
            title = f"gold: {row.text}\npredicted: {column.text}"
            if row == column != _OTHER:
                return element("td", str(count), class_="right", title=title)
            shade = 0 if _OTHER in (row, column) else sqrt(count / largest)
            return element("td", str(count), style=f"--shade:{shade:.2f}", title=title)

        return table(
            ["", *(element("span", column.spelt()) for column in columns)],
            (
                [element("th", row.spelt(), scope="row"), (entry(row, each) for each in columns)]
                for row in rows
            ),
            "matrix",
        )

    def _folded(self, heading: _Heading) -> _Heading:
        return heading if heading.is_ours or heading in self._shown else _OTHER


def _cell(pair: Pair) -> tuple[_Heading, _Heading]:
    row, column = (_NONE if label is None else _Heading(False, label) for label in pair.labels)
    return row, _Heading(True, f"wrong {pair.error}") if row == column and pair.error else column
