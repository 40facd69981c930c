"""The pruned chart that cube pruning searches: the edges of the trees that the grammar finds likely."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from searncli.runtime.arrays import Floats, Hashes, Ids, Ints
from searncli.structured.pcfg._pruning import near_best
from searncli.structured.pcfg.binarisation import Tree
from searncli.structured.pcfg.cky import Cky
from searncli.structured.pcfg.emissions import Sentence
from searncli.structured.pcfg.grammar import NONE, Grammar

_MOST_EDGES = 1_000_000  # A long run of one tag has cubically many edges near the best.
_SUFFIX = 2  # the length of the suffixes that features read
_MARGIN = ["", ""]  # features look two words past either end


def hashed(strings: Iterable[str]) -> Hashes:
    """Return a hash of each string. Unlike a symbol's number, it is the same under every fold's grammar."""
    return np.array([zlib.crc32(string.encode()) for string in strings], np.uint64)


@dataclass(frozen=True)
class PrunedChart:
    """A forest stored edge by edge, with all that the features need to know of its sentence.

    Each node has at least one edge, and is built only from earlier nodes. The last node is the root.
    """

    grammar: Grammar
    tokens: Hashes  # [3, word + 4]; the words, their tags and their suffixes, between margins
    items: Ids  # [node, 3]; its start, its end and its kind
    labels: Hashes  # [node]; the hash of its label
    offsets: Ints  # [node + 1]; where its edges start
    children: Ids  # [edge, 2]; nodes, or NONE
    parts: Ids  # [edge]; its part in the full chart
    scores: Floats  # [edge]; its score under the grammar

    @classmethod
    def of(
        cls, grammar: Grammar, sentence: Sentence, chart: Cky, scores: Floats, threshold: float
    ) -> PrunedChart:
        """Prune a chart to the edges of the trees within `threshold` of the best, and renumber its nodes."""
        edges = near_best(chart, scores, threshold, _MOST_EDGES)
        nodes, first = np.unique(edges[:, 0], return_index=True)
        children = np.where(edges[:, 1:3] == NONE, NONE, np.searchsorted(nodes, edges[:, 1:3]))
        start, end, symbol = chart.items[nodes].T
        columns = sentence.words, sentence.tags, [word[-_SUFFIX:] for word in sentence.words]
        return cls(
            grammar,
            np.stack([hashed([*_MARGIN, *column, *_MARGIN]) for column in columns]),
            np.column_stack([start, end, grammar.kinds[symbol]]).astype(np.int32),
            hashed(grammar.labels[each] for each in symbol.tolist()),
            np.append(first, len(edges)),
            children.astype(np.int32),
            edges[:, 3].astype(np.int32),
            np.where(edges[:, 3] == NONE, 0, scores[edges[:, 3]]),
        )

    def tree(self, edges: Ints) -> Tree:
        """Return the tree of a derivation, whose edges come parents first."""
        parts = self.parts[edges].astype(np.int64)
        return self.grammar.tree(parts[parts != NONE])
