"""A chain under rules, as a path with side constraints (Roth and Yih 2005)."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from searncli.runtime.arrays import Ints
from searncli.structured.ilp.bounds import priced, repaired
from searncli.structured.ilp.program import TOLERANCE, Deadline, Program, Solution, best_of
from searncli.structured.ilp.rules import Rules
from searncli.structured.ilp.trellis import Trellis

_FIRST_MARGIN = 4.0


def best_labellings(trellis: Trellis, rules: Rules, count: int, deadline: Deadline) -> list[Solution]:
    """The best that keep the rules, from the best down."""
    free = [trellis.scored(trellis.best())] if count == 1 else list(islice(trellis.ranked(), count))
    if all(rules.hold(labels) for _, labels in free):
        return free
    relaxed, ceiling = priced(trellis, rules)
    found = [each for each in free if rules.hold(each[1])]
    if (start := repaired(relaxed, rules)) is not None:
        found = best_of([*found, trellis.scored(start)], count)
    # A program over the edges within a margin holds every labelling that is within it of the ceiling. The
    # margin grows until it takes in the last of the list, which proves the list right.
    margin = _FIRST_MARGIN
    while True:
        if len(found) == count:
            margin = min(margin, ceiling - found[-1][0])
        edges, complete = relaxed.edges_within(margin + 2 * TOLERANCE)
        found = best_of([*found, *islice(labellings(trellis, edges, rules, deadline), count)], count)
        proven = len(found) == count and ceiling - found[-1][0] <= margin + TOLERANCE
        if proven or complete or deadline.missed:
            return found
        margin = 2 * max(margin, 1)


def labellings(trellis: Trellis, edges: Ints, rules: Rules, deadline: Deadline) -> Iterator[Solution]:
    """Those made of these edges [3, edge] that keep the rules, from the best down."""
    (word, before, label), (length, width) = edges, trellis.own.shape
    program = Program(trellis.gains(word, before, label), deadline)

    # One path leaves the start, and it leaves each label that it enters before the last word.
    program.bound_sum(np.flatnonzero(word == 0), 1, 1)
    entering, leaving = np.flatnonzero(word < length - 1), np.flatnonzero(word > 0)
    entered, left = (word * width + label)[entering], ((word - 1) * width + before - 1)[leaving]
    program.bound_sums((length - 1) * width, [(entered, entering, 1), (left, leaving, -1)], 0, 0)

    for each in rules.at_most_once:
        program.bound_sum(np.flatnonzero(label == each), most=1)
    for each in rules.at_least_once:
        program.bound_sum(np.flatnonzero(label == each), least=1)
    for first, second in rules.requires:
        used, uses = program.auxiliary(), np.flatnonzero(label == first)
        program.bound_sums(length, [(word[uses], uses, 1), (np.arange(length), used, -1)], most=0)
        program.bound_sums(1, [(0, np.flatnonzero(label == second), 1), (0, used, -1)], least=0)

    return (trellis.scored(label[chosen]) for chosen in program.ranked())
