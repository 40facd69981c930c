"""Training objectives. Each needs only a forest and the scores of its parts, whatever the model."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from searncli.runtime.arrays import Floats, Ints
from searncli.structured.forest import ROUNDING, Forest
from searncli.structured.k_best import ranked


@dataclass(frozen=True)
class Objective:
    """A rival's score less the truth's.

    The rival is the best structure, or the soft maximum of all; a cost may be added to each first.
    """

    soft: bool
    cost: str | None  # `hamming` or `zero-one`
    negligible: float = ROUNDING  # the share of a soft maximum below which a term is skipped

    def __call__(
        self, forest: Forest, scores: Floats, gold: Ints, wrong: Floats | None
    ) -> tuple[float, Floats]:
        """The loss, and its gradient [part]. `wrong[part]` is the Hamming cost, where that is the cost."""
        truth = float(scores[gold].sum())
        raised = scores if wrong is None else scores + wrong
        if self.soft:
            rival, counts = forest.marginals(raised, self.negligible)
            if self.cost == "zero-one":
                # log(eZ − (e − 1)·exp(truth)): the cost raises every structure's term but the truth's.
                spared = (np.e - 1) * np.exp(truth - rival)
                rival += float(np.log(np.e - spared))
                counts = (np.e * counts - spared * _counts(forest, gold)) / (np.e - spared)
        else:
            zero_one = self.cost == "zero-one"
            rival, parts = (
                _best_under_zero_one(forest, scores, gold, truth) if zero_one else forest.best(raised)
            )
            counts = _counts(forest, parts)
        return rival - truth, counts - _counts(forest, gold)


def objective(name: str, cost: str, negligible: float = ROUNDING) -> Objective:
    soft, costed = {
        "log": (True, False),
        "mert": (True, False),  # where it starts from
        "perceptron": (False, False),
        "hinge": (False, True),
        "softmax-margin": (True, True),
    }[name]
    return Objective(soft, cost if costed else None, negligible)


def _counts(forest: Forest, parts: Ints) -> Floats:
    return np.bincount(parts, minlength=forest.parts).astype(np.float64)


def _best_under_zero_one(forest: Forest, scores: Floats, gold: Ints, truth: float) -> tuple[float, Ints]:
    """The 0-1 cost does not decompose, but the best wrong structure is one of the two best."""

    def is_wrong(structure: tuple[float, Ints]) -> bool:
        return not np.array_equal(np.sort(structure[1]), np.sort(gold))

    score, parts = best = forest.best(scores)
    if not is_wrong(best):
        score, parts = next(filter(is_wrong, islice(ranked(forest, scores), 2)), (-np.inf, gold))
    return (score + 1, parts) if score + 1 > truth else (truth, gold)
