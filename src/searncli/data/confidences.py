"""Write the column of confidences, and tell it from a column of labels when it is read back."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from searncli.data.chunks import LAYER
from searncli.data.corpus import Column
from searncli.runtime.arrays import Floats, Ints

CONFIDENCE = "Confidence"  # the column's role; a user's roles are in lower case
_STEPS = 10_000
_WRITTEN = r"0\.[0-9]{4}|1\.0000"


def write_confidences(probabilities: Floats) -> Column:
    """Return a column of [token, layer] probabilities, with four decimals. Only nested spans have layers."""
    steps = np.rint(probabilities.clip(0, 1) * _STEPS)
    distinct, ids = np.unique(steps, axis=0 if steps.shape[1] > 1 else None, return_inverse=True)
    rows = distinct.reshape(-1, steps.shape[1]).tolist()
    return Column([LAYER.join(f"{step / _STEPS:.4f}" for step in row) for row in rows], ids.ravel())


def read_confidences(column: Column, layer: int = 0) -> Floats:
    """Return [token]: its confidence in this layer or else its last, or NaN where it has none."""
    values = (float(value.split(LAYER)[: layer + 1][-1]) for value in column.values)
    return np.array([*values, np.nan])[column.ids]


def line_confidences(columns: Mapping[str, Column], offsets: Ints) -> list[str]:
    """Return each sentence's mean confidence as text: `_` if it was skipped, and "" if it has no words."""
    probabilities = read_confidences(columns[CONFIDENCE])
    means = (
        f"{probabilities[start:end].mean():.4f}" if start < end else "" for start, end in pairwise(offsets)
    )
    return ["_" if mean == "nan" else mean for mean in means]


def with_line_confidences(text: str, columns: Mapping[str, Column], offsets: Ints) -> str:
    """Add a tab and the sentence's confidence to each line of output that has a line for each sentence."""
    lines = zip(text.split("\n")[:-1], line_confidences(columns, offsets), strict=True)
    return "".join(f"{line}\t{mean}\n" if mean else f"{line}\n" for line, mean in lines)


def is_confidence_column(column: Column) -> bool:
    """Return whether every value other than `_` is a number as `write_confidences` writes it."""
    values = column.counts().keys() - {"_"}
    return bool(values) and all(re.fullmatch(_WRITTEN, value) for value in values)


def without_line_confidences(lines: list[str]) -> list[str]:
    """Undo `with_line_confidences`. Unless every line ends in a confidence, return them unchanged."""
    parts: Sequence[tuple[str, str, str]] = [line.rpartition("\t") for line in lines]
    if is_confidence_column(Column.of([last if tab else "" for _, tab, last in parts if tab or last])):
        return [line for line, _, _ in parts]
    return lines
