"""The tree of a pruned chart with the best F1."""

from collections import Counter

import numpy as np

from searncli.runtime.arrays import Bools, Ints, owners
from searncli.structured.pcfg._pruning import Listed
from searncli.structured.pcfg.binarisation import BRACKETED, Tree
from searncli.structured.pcfg.grammar import NONE
from searncli.structured.pcfg.pruning import Pruned, hashed

_TIE_BREAK = 1e-7  # among trees of one F1, the grammar chooses


def judged(chart: Pruned, truth: Tree) -> tuple[Bools, Bools]:
    """[edge]; whether it makes a bracket, and whether that is a true one."""
    head, bracketed = owners(chart.offsets), np.isin(chart.items[:, 2], BRACKETED)
    labels = hashed(label for _, _, label in truth).tolist()
    true = Counter((start, end, label) for (start, end, _), label in zip(truth, labels, strict=True))
    nodes = zip(*chart.items.T[:2].tolist(), chart.labels.tolist(), strict=True)
    unmatched = np.array([true.get(node, 0) for node in nodes])[head]
    # A repeated bracket needs a partner for each copy. All edges of an only child have one chain under them.
    below = only_child = np.where(chart.children[:, 1] == NONE, chart.children[:, 0], NONE)
    while (chained := (below != NONE) & bracketed[below]).any():
        unmatched -= chained & (chart.labels[below] == chart.labels[head])
        below = np.where(chained, only_child[chart.offsets[:-1][below]], NONE)
    return bracketed[head], bracketed[head] & (unmatched > 0)


def best_f1(chart: Pruned, made: Bools, right: Bools, true: int) -> Ints:
    """Its edges, given those that `judged` marks and the number of true brackets.

    F1 is a ratio of sums over edges. A tree beats the ratio f just if 2·right − f·(made + true) is positive,
    which is a sum, so a few searches for the best sum find the best ratio (Dinkelbach's method).
    """
    forest, reached = Listed(chart.offsets, chart.children), -1.0
    while True:
        _, edges = forest.best(2.0 * right - max(reached, 0) * made + _TIE_BREAK * chart.scores)
        f1 = 2 * right[edges].sum() / max(made[edges].sum() + true, 1)
        if f1 <= reached:
            return edges
        reached = f1
