"""The chunker's internal labels, which are the same whatever scheme the files use.

The label 0 is `O`. For the chunk type numbered x, 2x + 1 is `B-x` and 2x + 2 is `I-x`.
"""

from collections.abc import Sequence

import numpy as np

from searncli.data import Spans
from searncli.runtime.arrays import Bools, Ints, ranges

OUT = 0


def label_names(types: Sequence[str]) -> list[str]:
    return ["O", *(f"{prefix}-{name}" for name in types for prefix in "BI")]


def begins(labels: Ints) -> Bools:
    """Tell which labels begin a chunk."""
    return (labels > OUT) & (labels % 2 > 0)


def continues(labels: Ints) -> Bools:
    """Tell which labels continue a chunk."""
    return (labels > OUT) & (labels % 2 < 1)


def continuation(labels: Ints) -> Ints:
    """Return the label that would continue each label's chunk, or OUT where there is no chunk."""
    return np.where(labels > OUT, labels + labels % 2, OUT)


def labels_of(spans: Spans, types: Sequence[str], tokens: int) -> Ints:
    """Return each token's label. A type that is not among `types` gets labels that no move has."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys([*types, *spans.types]))}
    kind = np.array([numbers[name] for name in spans.types], np.int64)[spans.type]
    labels = np.full(tokens, OUT)
    labels[ranges(spans.start, spans.end - spans.start)] = np.repeat(2 * kind + 2, spans.end - spans.start)
    labels[spans.start] -= 1
    return labels


def spans_of(labels: Ints, types: Sequence[str]) -> Spans:
    """Return the chunks that a well-formed sequence of labels stands for."""
    start = np.flatnonzero(begins(labels))
    end = np.flatnonzero((labels > OUT) & ~np.append(continues(labels)[1:], False)) + 1
    return Spans(types, start, end, labels[start] // 2)
