"""The forest oracle: the tree of a pruned chart that has the best F1 against the gold tree.

Pruning may remove the gold tree, so training aims at this one.
"""

from collections import Counter

import numpy as np

from searncli.runtime.arrays import Bools, Ints, owners
from searncli.structured.pcfg._pruning import ExplicitForest
from searncli.structured.pcfg.binarisation import BRACKETED, Tree
from searncli.structured.pcfg.grammar import NONE
from searncli.structured.pcfg.pruning import PrunedChart, hashed

_TIE_BREAK = 1e-7  # This much of the grammar's score is added, to choose among trees of equal F1.


def bracket_masks(chart: PrunedChart, truth: Tree) -> tuple[Bools, Bools]:
    """Return two masks over the edges: those that make a bracket, and those that make a gold bracket."""
    head, bracketed = owners(chart.offsets), np.isin(chart.items[:, 2], BRACKETED)
    labels = hashed(label for _, _, label in truth).tolist()
    true = Counter((start, end, label) for (start, end, _), label in zip(truth, labels, strict=True))
    nodes = zip(*chart.items.T[:2].tolist(), chart.labels.tolist(), strict=True)
    unmatched = np.array([true.get(node, 0) for node in nodes])[head]
    # A unary chain can repeat a bracket, and each copy needs a gold bracket of its own. So walk down the
    # chain under each edge, and discount the copies there. All edges of an only child have the same chain
    # under them, so following its first edge is enough.
    below = only_child = np.where(chart.children[:, 1] == NONE, chart.children[:, 0], NONE)
    while (chained := (below != NONE) & bracketed[below]).any():
        unmatched -= chained & (chart.labels[below] == chart.labels[head])
        below = np.where(chained, only_child[chart.offsets[:-1][below]], NONE)
    return bracketed[head], bracketed[head] & (unmatched > 0)


def best_f1(chart: PrunedChart, made: Bools, right: Bools, true: int) -> Ints:
    """Return the edges of the tree with the best F1.

    `made` and `right` come from `bracket_masks`, and `true` is the number of gold brackets.

    F1 is a ratio of sums over edges. A tree's F1 exceeds f exactly if 2·right − f·(made + true) is positive,
    and that is a plain sum. So maximising the sum, and raising f to the F1 of the tree found, reaches the
    best F1 in a few rounds (Dinkelbach's method).
    """
    forest = ExplicitForest(chart.offsets, chart.children)
    reached = -1.0
    while True:
        _, edges = forest.best(2.0 * right - max(reached, 0) * made + _TIE_BREAK * chart.scores)
        f1 = 2 * right[edges].sum() / max(made[edges].sum() + true, 1)
        if f1 <= reached:
            return edges
        reached = f1
