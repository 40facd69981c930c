"""List a forest's structures from the best down, lazily (Huang and Chiang 2005, algorithm 3).

Each node has a sorted list of the derivations found so far, and a heap of candidates for the next. A
derivation is an edge, and a rank in the list of each child. Once it is taken, its successors become
candidates: the derivations that use the next rank in one child. Only the lists that the root needs grow.
"""

import heapq
from collections.abc import Iterator
from itertools import count

import numpy as np

from searncli.runtime.arrays import Floats, Ints
from searncli.structured.forest import Forest

# A derivation is (cost, left node, right node, part, left rank, right rank). The cost is minus the score,
# since `heapq` pops the smallest.
Derivation = tuple[float, int, int, int, int, int]


def ranked(forest: Forest, scores: Floats) -> Iterator[tuple[float, Ints]]:
    """Yield each structure's score and parts, from the best down."""
    lists = _KBestLists(forest, scores)
    for rank in count():
        if not lists.extend(forest.nodes - 1, rank):
            return
        yield -lists.found[forest.nodes - 1][rank][0], lists.parts(forest.nodes - 1, rank)


class _KBestLists:
    """The k-best lists of a forest's nodes.

    The methods keep their own stacks, since a derivation can be too deep for Python's recursion.
    """

    def __init__(self, forest: Forest, scores: Floats) -> None:
        self._forest, self._scores = forest, scores
        self._inside = forest.inside(scores, False)
        self.found: dict[int, list[Derivation]] = {}
        self._candidates: dict[int, list[Derivation]] = {}
        self._unexpanded: set[int] = set()  # nodes whose last derivation's successors are not yet candidates

    def extend(self, node: int, rank: int) -> bool:
        """Extend a node's list to include this rank. Return false if the node has too few derivations."""
        wanted = [(node, rank)]
        while wanted:
            current, needed = wanted[-1]
            if self._settled(current, needed):
                wanted.pop()
            elif current not in self._unexpanded:
                self.found[current].append(heapq.heappop(self._candidates[current]))
                self._unexpanded.add(current)
            elif missing := [step[:2] for step in self._successors(current) if not self._settled(*step[:2])]:
                wanted += missing  # The children's lists must grow before the successors can be scored.
            else:
                self._push_successors(current)
        return rank < len(self.found[node])

    def parts(self, node: int, rank: int) -> Ints:
        """Return the parts of a node's derivation of this rank, parents first."""
        parts, pending = [], [(node, rank)]
        while pending:
            node, rank = pending.pop()
            self.extend(node, rank)
            _, left, right, part, left_rank, right_rank = self.found[node][rank]
            if part >= 0:
                parts.append(part)
            pending += [pair for pair in ((right, right_rank), (left, left_rank)) if pair[0] >= 0]
        return np.array(parts, np.int64)

    def _settled(self, node: int, rank: int) -> bool:
        """Return whether the node's list has this rank, or never will. A first visit starts its heap."""
        if node not in self.found:
            firsts = ((-self._best_score(*edge), *edge, 0, 0) for edge in self._forest.edges_of(node))
            self.found[node] = []
            # A sorted list is a heap.
            self._candidates[node] = sorted(each for each in firsts if each[0] < np.inf)
        return rank < len(self.found[node]) or not (self._candidates[node] or node in self._unexpanded)

    def _best_score(self, left: int, right: int, part: int) -> float:
        """Return the score of the best derivation that uses this edge."""
        below = sum(self._inside[node] for node in (left, right) if node >= 0)
        return float(below + (self._scores[part] if part >= 0 else 0.0))

    def _successors(self, node: int) -> Iterator[tuple[int, int, tuple[int, int]]]:
        """Yield each successor of a node's last derivation.

        A successor is the child whose rank rises, that child's new rank, and the pair of both ranks.
        """
        _, left, right, _, left_rank, right_rank = self.found[node][-1]
        if left >= 0 and right_rank == 0:  # This reaches each pair of ranks by only one path.
            yield left, left_rank + 1, (left_rank + 1, 0)
        if right >= 0:
            yield right, right_rank + 1, (left_rank, right_rank + 1)

    def _push_successors(self, node: int) -> None:
        cost, left, right, part, _, _ = self.found[node][-1]
        for below, rank, ranks in self._successors(node):
            if rank < len(theirs := self.found[below]):
                worse = cost + theirs[rank][0] - theirs[rank - 1][0]
                heapq.heappush(self._candidates[node], (worse, left, right, part, *ranks))
        self._unexpanded.remove(node)
