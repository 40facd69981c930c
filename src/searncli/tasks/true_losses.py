"""Losses as the oracle check computes them, from a scorer's counts. No oracle may call these functions."""

import numpy as np

from searncli.runtime.arrays import Floats, Ints


def loss_of_errors(wrong_words: Ints, loss: str) -> Floats:
    """Return each sentence's Hamming loss, or its 0-1 loss where `loss` is `zero-one`."""
    return (wrong_words > 0 if loss == "zero-one" else wrong_words).astype(np.float64)


def loss_of_matches(matched: Ints, gold: Ints, predicted: Ints, smoothing: float) -> Floats:
    """Return each sentence's smoothed F1 loss, as the share of items on either side that have no partner."""
    unmatched = (gold - matched) + (predicted - matched)
    losses: Floats = np.divide(
        unmatched, gold + predicted + smoothing, out=np.zeros(len(unmatched)), where=unmatched > 0
    )
    return losses
