"""Write a confidence for each line of output, and tell confidences from labels when they are read back."""

import re
from collections.abc import Sequence
from itertools import pairwise

from searncli.data.column import Column
from searncli.data.layers import Confidences
from searncli.runtime.arrays import Ints

_WRITTEN = r"0\.[0-9]{4}|1\.0000"


def line_confidences(confidences: Confidences, offsets: Ints) -> list[str]:
    """Return each sentence's mean confidence as text: `_` if it was skipped, and "" if it has no words."""
    probabilities = confidences.at(0)
    means = (
        f"{probabilities[start:end].mean():.4f}" if start < end else "" for start, end in pairwise(offsets)
    )
    return ["_" if mean == "nan" else mean for mean in means]


def with_line_confidences(text: str, confidences: Confidences, offsets: Ints) -> str:
    """Add a tab and the sentence's confidence to each line of output that has a line for each sentence."""
    lines = zip(text.split("\n")[:-1], line_confidences(confidences, offsets), strict=True)
    return "".join(f"{line}\t{mean}\n" if mean else f"{line}\n" for line, mean in lines)


def is_confidence_column(column: Column) -> bool:
    """Return whether every value other than `_` is a number as a confidence is written."""
    values = column.counts().keys() - {"_"}
    return bool(values) and all(re.fullmatch(_WRITTEN, value) for value in values)


def without_line_confidences(lines: list[str]) -> list[str]:
    """Undo `with_line_confidences`. Unless every line ends in a confidence, return them unchanged."""
    parts: Sequence[tuple[str, str, str]] = [line.rpartition("\t") for line in lines]
    if is_confidence_column(Column.of([last if tab else "" for _, tab, last in parts if tab or last])):
        return [line for line, _, _ in parts]
    return lines
