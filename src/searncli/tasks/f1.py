"""The loss of tasks that are scored by F1."""

import numpy as np

from searncli.runtime.arrays import Floats, Ints

SMOOTHING_HELP = (
    "The constant k in a sentence's F1 loss, 1 − (2·matched + k) / (gold + predicted + k), which counts "
    "spans. With 0 the loss is one minus F1. A larger k makes an error cost more nearly the same in short "
    "and long sentences."
)


def f1_loss(matched: Ints, gold: Ints, predicted: Ints, smoothing: float) -> Floats:
    """Return one minus the smoothed F1 of each set of counts.

    Without smoothing, a sentence with no true item has the worst loss after its first false item, so further
    false items would cost nothing.
    """
    total = gold + predicted + smoothing
    return np.where(total > 0, 1 - (2 * matched + smoothing) / np.where(total > 0, total, 1), 0.0)


def corpus_f1(totals: Floats) -> Floats:
    """Return F1 in percent. The last axis of `totals` counts the matched, gold and predicted items."""
    f1: Floats = 200 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1)
    return f1
