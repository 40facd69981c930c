"""The best labellings of a chain under rules, as a best path with side constraints (Roth and Yih 2005).

The integer program has a variable for each edge of the trellis. Most sentences need no program, because
Viterbi's answer satisfies the rules. For the others, the program holds only the edges near the best path, and
is widened until the bounds from `bounds` prove its answer optimal.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from searncli.runtime.arrays import Ints
from searncli.structured.ilp.bounds import priced, repaired
from searncli.structured.ilp.program import TOLERANCE, Deadline, Program, Solution, best_of
from searncli.structured.ilp.rules import Rules
from searncli.structured.ilp.trellis import Trellis

_FIRST_MARGIN = 4.0  # The first program holds the paths that score within this of the upper bound.


def best_labellings(trellis: Trellis, rules: Rules, count: int, deadline: Deadline) -> list[Solution]:
    """Return up to `count` labellings that satisfy the rules, from the best down."""
    unconstrained = [trellis.scored(trellis.best())] if count == 1 else list(islice(trellis.ranked(), count))
    if all(rules.hold(labels) for _, labels in unconstrained):
        return unconstrained
    relaxed, ceiling = priced(trellis, rules)
    found = [each for each in unconstrained if rules.hold(each[1])]
    if (start := repaired(relaxed, rules)) is not None:
        found = best_of([*found, trellis.scored(start)], count)
    # The program holds every labelling that scores within the margin of the ceiling. Once the last of the
    # list is within the margin, no labelling outside the program can beat it.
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
    """Yield the labellings that use only these edges [3, edge] and satisfy the rules, from the best down."""
    word, before, label = edges
    length, width = trellis.own.shape
    program = Program(trellis.gains(word, before, label), deadline)

    # Flow is conserved: one edge leaves the start, and a path leaves each cell that it enters, until the end.
    program.bound_sum(np.flatnonzero(word == 0), 1, 1)
    entering, leaving = np.flatnonzero(word < length - 1), np.flatnonzero(word > 0)
    entered = (word * width + label)[entering]
    left = ((word - 1) * width + before - 1)[leaving]
    program.bound_sums((length - 1) * width, [(entered, entering, 1), (left, leaving, -1)], 0, 0)

    for each in rules.at_most_once:
        program.bound_sum(np.flatnonzero(label == each), most=1)
    for each in rules.at_least_once:
        program.bound_sum(np.flatnonzero(label == each), least=1)
    for first, second in rules.requires:
        # `used` is at least 1 if any word has the first label, and the second occurs at least `used` times.
        used, uses = program.auxiliary(), np.flatnonzero(label == first)
        program.bound_sums(length, [(word[uses], uses, 1), (np.arange(length), used, -1)], most=0)
        program.bound_sums(1, [(0, np.flatnonzero(label == second), 1), (0, used, -1)], least=0)

    return (trellis.scored(label[chosen]) for chosen in program.ranked())
