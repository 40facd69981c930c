"""The lattice of all that a beam met. With it, the n best outputs can differ anywhere, and not only late."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from searncli.runtime.arrays import Floats, Ints

START = -1  # the node of a hypothesis that has made no move
Path = tuple[tuple[int, int], ...]  # decisions with their moves


class Lattice:
    """A node is a move after another node. A merged node is another way to reach the one that beat it."""

    def __init__(self) -> None:
        self._parents: list[int] = []
        self._moves: list[tuple[int, int]] = []
        self._totals: list[float] = []
        self._merged: defaultdict[int, list[int]] = defaultdict(list)

    def extend(self, parents: Ints, decision: int, moves: Ints, totals: Floats) -> Ints:
        """Add a node for each move after its parent, and return the new nodes."""
        self._parents += parents.tolist()
        self._moves += [(decision, move) for move in moves.tolist()]
        self._totals += totals.tolist()
        return np.arange(len(self._totals) - len(totals), len(self._totals))

    def merge(self, losers: Ints, winners: Ints) -> None:
        """Record that each loser led to the same state as its winner, with a lower score."""
        for loser, winner in zip(losers.tolist(), winners.tolist(), strict=True):
            self._merged[winner].append(loser)

    def paths(self, ends: Sequence[int]) -> Iterator[tuple[float, Path]]:
        """Yield the paths to these nodes with their total scores, from the best down."""
        order = count()
        # A path is a node's own way there, then moves that are settled. It is varied only before those.
        heap: list[tuple[float, int, int, Path]] = [
            (0.0 if end == START else -self._totals[end], next(order), end, ()) for end in ends
        ]
        heapq.heapify(heap)
        while heap:
            cost, _, node, path = heapq.heappop(heap)
            while node != START:
                for loser in self._merged.get(node, ()):
                    heapq.heappush(
                        heap, (cost + self._totals[node] - self._totals[loser], next(order), loser, path)
                    )
                node, path = self._parents[node], (self._moves[node], *path)
            yield -cost, path
