"""`constraints.once_per_head`: a second integer program, which labels the arcs of a finished tree.

It has a variable for each word and legal label. Each word takes one label, and among the dependents of a head
at most one takes a label from each limited set.
"""

from collections.abc import Sequence

import numpy as np

from searncli.data.dependencies import ROOT
from searncli.runtime.arrays import Floats, Ints
from searncli.structured.ilp.program import Deadline, Program

Limits = Sequence[Sequence[int]]  # sets of labels; no head has two dependents with labels from one set


def best_relations(heads: Ints, scores: Floats, limits: Limits) -> Ints | None:
    """Return [word]: the best labels within the limits, or None if there are none.

    `scores[word, label]` is -inf for an illegal label. The problem is a matching, which the linear relaxation
    solves, so it needs no time limit.
    """
    word, label = np.nonzero(scores > -np.inf)
    program = Program(scores[word, label], Deadline())
    program.bound_sums(len(heads), [(word, np.arange(len(word)), 1)], 1, 1)
    for limited in limits:
        uses = np.flatnonzero(np.isin(label, limited) & (heads[word] != ROOT))
        program.bound_sums(len(heads), [(heads[word[uses]], uses, 1)], most=1)
    return next((label[chosen] for chosen in program.ranked()), None)


def within_limits(heads: Ints, labels: Ints, limits: Limits) -> bool:
    """Return whether no head has two dependents with labels from one limited set."""
    heads_by_limit = (heads[np.isin(labels, limited)] for limited in limits)
    return all(len(np.unique(each)) == len(each) for each in heads_by_limit)
