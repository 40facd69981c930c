from searncli.runtime.arrays import Floats, Ids, Reals

def sum_dense(ids: Ids, weights: Reals) -> Reals:
    """[row, column]; the sum of `weights[id]` over a row's ids. -1 is no id."""

def descend(ids: Ids, gradient: Floats, weights: Reals, history: Reals, rate: float, time: float) -> None:
    """Step down `gradient[row, column]`. See `Weights.history`."""
