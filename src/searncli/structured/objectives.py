"""Training objectives. Each needs only a forest and the scores of its parts, whatever the model.

Every loss is a maximum over all structures, minus the score of the gold one. They differ in whether the
maximum is hard or soft (log-sum-exp), and in whether each structure's cost is first added to its score:

                  no cost       with a cost
    hard maximum  perceptron    hinge
    soft maximum  log           softmax-margin (Gimpel and Smith 2010)

The gradient is the count of each part under that maximum, minus its count in the gold structure.
"""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from searncli.runtime.arrays import Floats, Ints
from searncli.structured.forest import ROUNDING, Forest
from searncli.structured.k_best import ranked


@dataclass(frozen=True)
class Objective:
    """A loss function over one sentence's forest."""

    soft: bool  # whether the maximum is log-sum-exp
    cost: str | None  # `hamming`, `zero-one`, or None for no cost
    negligible: float = ROUNDING  # the share of a soft maximum below which a term is skipped

    def __call__(
        self, forest: Forest, scores: Floats, gold: Ints, wrong: Floats | None
    ) -> tuple[float, Floats]:
        """Return the loss, and its gradient [part] with respect to the scores.

        `gold` lists the true parts. `wrong[part]` is each part's Hamming cost, and is None under other costs.
        """
        truth = float(scores[gold].sum())
        augmented = scores if wrong is None else scores + wrong
        if self.soft:
            rival, counts = forest.marginals(augmented, self.negligible)
            if self.cost == "zero-one":
                # The cost multiplies every term of the partition function Z by e, except the gold one. So
                # the soft maximum is log(e·Z − (e − 1)·exp(truth)).
                spared = (np.e - 1) * np.exp(truth - rival)
                rival += float(np.log(np.e - spared))
                counts = (np.e * counts - spared * _counts(forest, gold)) / (np.e - spared)
        elif self.cost == "zero-one":
            rival, parts = _best_under_zero_one(forest, scores, gold, truth)
            counts = _counts(forest, parts)
        else:
            rival, parts = forest.best(augmented)
            counts = _counts(forest, parts)
        return rival - truth, counts - _counts(forest, gold)


def objective(name: str, cost: str, negligible: float = ROUNDING) -> Objective:
    """Return the objective that the config keys `objective` and `cost` name."""
    soft, costed = {
        "log": (True, False),
        "mert": (True, False),  # MERT starts from a model trained under the log loss.
        "perceptron": (False, False),
        "hinge": (False, True),
        "softmax-margin": (True, True),
    }[name]
    return Objective(soft, cost if costed else None, negligible)


def _counts(forest: Forest, parts: Ints) -> Floats:
    return np.bincount(parts, minlength=forest.parts).astype(np.float64)


def _best_under_zero_one(forest: Forest, scores: Floats, gold: Ints, truth: float) -> tuple[float, Ints]:
    """Return the score and parts of the best structure, after adding 1 to every structure but the gold.

    This cost does not decompose over parts, but the best wrong structure is always one of the two best.
    """

    def is_wrong(structure: tuple[float, Ints]) -> bool:
        return not np.array_equal(np.sort(structure[1]), np.sort(gold))

    score, parts = best = forest.best(scores)
    if not is_wrong(best):
        score, parts = next(filter(is_wrong, islice(ranked(forest, scores), 2)), (-np.inf, gold))
    return (score + 1, parts) if score + 1 > truth else (truth, gold)
