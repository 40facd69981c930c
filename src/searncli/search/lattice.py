"""The lattice of all that a beam met. With it, the n best outputs can differ anywhere, and not only late."""

import heapq
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import TypeAlias

import numpy as np

from searncli.runtime.arrays import Floats, Ints

START = -1  # the node of a hypothesis that has made no move
Path: TypeAlias = Ints  # [step, 2]; each decision, with its move


class Lattice:
    """A node is a move after another node. A merged node is another way to reach the one that beat it."""

    def __init__(self) -> None:
        self._parents, self._decisions, self._moves = array("q"), array("q"), array("q")  # [node]
        self._totals = array("d")  # [node]
        self._merged: defaultdict[int, list[int]] = defaultdict(list)

    def extend(self, parents: Ints, decision: int, moves: Ints, totals: Floats) -> Ints:
        """Add a node for each move after its parent, and return the new nodes."""
        self._parents.extend(parents.tolist())
        self._decisions.extend([decision] * len(moves))
        self._moves.extend(moves.tolist())
        self._totals.extend(totals.tolist())
        return np.arange(len(self._totals) - len(totals), len(self._totals))

    def merge(self, losers: Ints, winners: Ints) -> None:
        """Record that each loser led to the same state as its winner, with a lower score."""
        for loser, winner in zip(losers.tolist(), winners.tolist(), strict=True):
            self._merged[winner].append(loser)

    def paths(self, ends: Sequence[int], most: int) -> Iterator[tuple[float, Path]]:
        """Yield the `most` best paths to these nodes with their total scores, from the best down."""
        order, totals = count(), self._totals
        # A candidate is a node's own way there, and then the last few nodes of a path that was yielded. It
        # shares that path's list, which runs backwards. It is varied only before those nodes.
        heap: list[tuple[float, int, int, list[int], int]] = [
            (0.0 if end == START else -totals[end], next(order), end, [], 0) for end in ends
        ]
        heapq.heapify(heap)
        while heap and most:
            cost, _, node, earlier, shared = heapq.heappop(heap)
            nodes, most = earlier[:shared], most - 1
            while node != START:
                for loser in self._merged.get(node, ()):
                    worse = cost + totals[node] - totals[loser]
                    heapq.heappush(heap, (worse, next(order), loser, nodes, len(nodes)))
                nodes.append(node)
                node = self._parents[node]
            if len(heap) > 2 * most:
                heap = heapq.nsmallest(most, heap)  # A sorted list is a heap.
            yield -cost, self._path(np.array(nodes[::-1], np.int64))

    def _path(self, nodes: Ints) -> Path:
        return np.column_stack([np.asarray(self._decisions)[nodes], np.asarray(self._moves)[nodes]])
