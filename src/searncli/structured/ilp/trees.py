"""The best dependency trees with one root, whose arcs may cross, by an integer program.

There is a variable for each arc. There are exponentially many constraints against cycles, so each is added
only when a solution breaks it (Riedel and Clarke 2006). Scores are [word, head], and the root is its own
head.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from searncli.runtime.arrays import Floats, Ints
from searncli.structured.ilp.program import TOLERANCE, Deadline, Program, Solution, best_of
from searncli.structured.recursions import Eisner


def best_trees(scores: Floats, count: int, deadline: Deadline) -> list[Solution]:
    """Return up to `count` trees from the best down. If time runs out, the best projective one is added."""
    # If each word's best head makes a tree, no solver is needed.
    heads = scores.argmax(axis=1)
    if count == 1 and np.count_nonzero(heads == np.arange(len(heads))) == 1 and not _cycles(heads):
        return [_scored(scores, heads)]
    found = list(islice(trees(scores, deadline), count))
    if deadline.missed:
        _, arcs = Eisner(len(scores)).best(scores.ravel())
        found.append(_scored(scores, np.sort(arcs) % len(scores)))
    return best_of(found, count)


def trees(scores: Floats, deadline: Deadline) -> Iterator[Solution]:
    """Yield all trees, from the best down."""
    return (_scored(scores, arcs % len(scores)) for arcs in _TreeProgram(scores, deadline).ranked())


class _TreeProgram(Program):
    """A program in which each word has one head, one word is the root, and no k words share k arcs."""

    def __init__(self, scores: Floats, deadline: Deadline) -> None:
        super().__init__(scores.ravel(), deadline)
        length, arcs = len(scores), np.arange(scores.size)
        self._arcs = arcs.reshape(scores.shape)  # [word, head]; its variable
        self._group = np.arange(length)  # [word]; the same for words that cycles have linked
        self.bound_sums(length, [(arcs // length, arcs, 1)], 1, 1)
        self.bound_sum(self._arcs.diagonal(), 1, 1)

    def cut_off(self, values: Floats) -> bool:
        """Forbid each cycle among the words' strongest heads, and return whether any constraint was added.

        A cut on a cycle alone lets many other cycles run through its words, so its whole group gets a cut
        too. The groups are the sets that the Chu-Liu-Edmonds algorithm contracts.
        """
        cut = False
        for cycle in _cycles(values[self._arcs].argmax(axis=1)):
            group = np.flatnonzero(np.isin(self._group, self._group[cycle]))
            self._group[group] = group[0]
            for words in [cycle, group] if len(group) > len(cycle) else [cycle]:
                among = self._arcs[np.ix_(words, words)][~np.eye(len(words), dtype=bool)]
                if values[among].sum() > len(words) - 1 + 100 * TOLERANCE:
                    self.bound_sum(among, most=len(words) - 1)
                    cut = True
        return cut


def _scored(scores: Floats, heads: Ints) -> Solution:
    return float(scores[np.arange(len(heads)), heads].sum()), heads


def _cycles(heads: Ints) -> list[Ints]:
    """Return the words of each cycle of two or more words."""
    cycles, seen, above = [], set[int](), heads.tolist()
    for word in range(len(above)):
        path = []
        while word not in seen:
            seen.add(word)
            path.append(word)
            word = above[word]
        if word in path[:-1]:
            cycles.append(np.array(path[path.index(word) :]))
    return cycles
