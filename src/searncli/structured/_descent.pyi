from searncli.runtime.arrays import Floats, Ids, Reals

def sum_dense(ids: Ids, weights: Reals) -> Reals:
    """Return [row, column]: the sum of `weights[id, column]` over each row's ids. An id of -1 is skipped."""

def descend(ids: Ids, gradient: Floats, weights: Reals, history: Reals, rate: float, time: float) -> None:
    """Take an AdaGrad step on the weights of `ids[row, slot]`, given `gradient[row, column]` of the scores.

    This changes `weights` and `history` in place. `Weights.history` describes the latter, and the use of
    `time`.
    """
