"""A forest's structures from the best down, found lazily (Huang and Chiang 2005, algorithm 3)."""

import heapq
from collections.abc import Iterator
from itertools import count

import numpy as np

from searncli.runtime.arrays import Floats, Ints
from searncli.structured.forest import Forest

# Minus its score, its edge's left node, right node and part, and the ranks of the derivations under it.
Derivation = tuple[float, int, int, int, int, int]


def ranked(forest: Forest, scores: Floats) -> Iterator[tuple[float, Ints]]:
    """Each structure's score and parts."""
    lists = _Lists(forest, scores)
    for rank in count():
        if not lists.reach(forest.nodes - 1, rank):
            return
        yield -lists.found[forest.nodes - 1][rank][0], lists.parts(forest.nodes - 1, rank)


class _Lists:
    """Without recursion, since a derivation may be as deep as its sentence is long."""

    def __init__(self, forest: Forest, scores: Floats) -> None:
        self._forest, self._scores, self._best = forest, scores, forest.inside(scores, False)
        self.found: dict[int, list[Derivation]] = {}
        self._frontiers: dict[int, list[Derivation]] = {}
        self._owing: set[int] = set()  # nodes whose last derivation's neighbours are not yet in the frontier

    def reach(self, node: int, rank: int) -> bool:
        """Extend a node's list to this rank, if it has so many derivations."""
        wanted = [(node, rank)]
        while wanted:
            current, needed = wanted[-1]
            if self._settled(current, needed):
                wanted.pop()
            elif current not in self._owing:
                self.found[current].append(heapq.heappop(self._frontiers[current]))
                self._owing.add(current)
            elif missing := [step[:2] for step in self._steps(current) if not self._settled(*step[:2])]:
                wanted += missing
            else:
                self._push_neighbours(current)
        return rank < len(self.found[node])

    def parts(self, node: int, rank: int) -> Ints:
        parts, pending = [], [(node, rank)]
        while pending:
            node, rank = pending.pop()
            self.reach(node, rank)
            _, left, right, part, left_rank, right_rank = self.found[node][rank]
            parts += [part] if part >= 0 else []
            pending += [pair for pair in ((right, right_rank), (left, left_rank)) if pair[0] >= 0]
        return np.array(parts, np.int64)

    def _settled(self, node: int, rank: int) -> bool:
        """Whether the node's list has this rank, or never will."""
        if node not in self.found:
            ways = ((-self._first(*way), *way, 0, 0) for way in self._forest.ways(node))
            self.found[node], self._frontiers[node] = [], sorted(way for way in ways if way[0] < np.inf)
        return rank < len(self.found[node]) or not (self._frontiers[node] or node in self._owing)

    def _first(self, left: int, right: int, part: int) -> float:
        below = sum(self._best[node] for node in (left, right) if node >= 0)
        return float(below + (self._scores[part] if part >= 0 else 0.0))

    def _steps(self, node: int) -> Iterator[tuple[int, int, tuple[int, int]]]:
        """The last derivation's neighbours: the node whose rank rises, that rank, and both new ranks."""
        _, left, right, _, left_rank, right_rank = self.found[node][-1]
        if left >= 0 and right_rank == 0:  # so that each pair of ranks is reached by one way only
            yield left, left_rank + 1, (left_rank + 1, 0)
        if right >= 0:
            yield right, right_rank + 1, (left_rank, right_rank + 1)

    def _push_neighbours(self, node: int) -> None:
        cost, left, right, part, _, _ = self.found[node][-1]
        for below, rank, ranks in self._steps(node):
            if rank < len(theirs := self.found[below]):
                worse = cost + theirs[rank][0] - theirs[rank - 1][0]
                heapq.heappush(self._frontiers[node], (worse, left, right, part, *ranks))
        self._owing.remove(node)
