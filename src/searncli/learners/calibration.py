"""Find the factor that turns a classifier's scores into log-odds."""

import numpy as np

from searncli.learners.examples import Examples
from searncli.learners.scorer import scores_of_moves
from searncli.runtime.arrays import Reals, log_softmax


def fitted_scale(totals: Reals, held_out: Examples) -> float:
    """Return the scale under which a softmax of scores [row, column] best predicts the cheapest moves."""
    scores = scores_of_moves(totals, held_out.offsets, held_out.moves.astype(np.int64))
    cheapest, starts = held_out.regrets == 0, held_out.offsets[:-1]

    def surprise(scale: float) -> float:
        probabilities = np.add.reduceat(
            np.exp(log_softmax(scale * scores, held_out.offsets)) * cheapest, starts
        )
        return -float(np.log(probabilities + 1e-9).sum())

    coarse = min(2.0 ** np.arange(-3, 6), key=surprise)
    return float(min(coarse * 2.0 ** (np.arange(-3, 4) / 4), key=surprise))
