"""Find the factor that turns a classifier's scores into log-odds."""

import numpy as np

from searncli.learners.examples import Examples
from searncli.learners.scorer import scores_of_moves
from searncli.runtime.arrays import Reals, log_softmax

_SPREAD = 1.0  # the prior's standard deviation, in doublings of the scale


def prior_surprise(scale: float, usual: float) -> float:
    """Return a scale's negative log-probability under a log-normal prior.

    A few held-out examples may happen to hold no mistake, and would then call for certainty everywhere.
    """
    return float(np.log2(scale / usual) / _SPREAD) ** 2 / 2


def fitted_scale(totals: Reals, held_out: Examples, usual: float) -> float:
    """Return the scale under which a softmax of scores [row, column] best predicts the cheapest moves.

    The fewer the examples are, the nearer it stays to the learner's `usual` one.
    """
    scores = scores_of_moves(totals, held_out.offsets, held_out.moves.astype(np.int64))
    cheapest, starts = held_out.regrets == 0, held_out.offsets[:-1]

    def surprise(scale: float) -> float:
        probabilities = np.add.reduceat(
            np.exp(log_softmax(scale * scores, held_out.offsets)) * cheapest, starts
        )
        return prior_surprise(scale, usual) - float(np.log(probabilities + 1e-9).sum())

    coarse = min(2.0 ** np.arange(-3, 6), key=surprise)
    return float(min(coarse * 2.0 ** (np.arange(-3, 4) / 4), key=surprise))
