"""The phrase dictionary records which runs of words were spans in training.

The phrases lie in a trie over word numbers. Its root is node 0, and node n is reached by the edge
`edges[n - 1]`, which is `parent * word_count + word`. Nodes are numbered level by level, which sorts `edges`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from searncli.data import MISSING, Column, Spans
from searncli.runtime.arrays import Bools, Ints

LONGEST = 8  # A phrase has at most this many words.
_LEAST_SHARE = 0.3  # At least this share of a phrase's occurrences must be spans.
_LENGTHS = ["none", *map(str, range(1, LONGEST + 1))]


@dataclass(frozen=True)
class Trie:
    """Runs of words, each of which has a node."""

    edges: Ints
    word_count: int

    @classmethod
    def of(cls, words: Ints, word_count: int, spans: Spans) -> tuple[Self, Ints]:
        """Return the trie of these spans, and each span's node. None may be longer than `LONGEST`."""
        edges, nodes = np.zeros(0, np.int64), np.zeros(len(spans), np.int64)
        for depth in range(LONGEST):
            going = np.flatnonzero(spans.start + depth < spans.end)
            keys = nodes[going] * word_count + words[spans.start[going] + depth]
            level, index = np.unique(keys, return_inverse=True)
            nodes[going], edges = 1 + len(edges) + index, np.append(edges, level)
        return cls(edges, word_count), nodes

    def walk(self, words: Ints, room: Ints) -> Iterator[tuple[int, Ints, Ints]]:
        """Yield each length, with the first tokens and the nodes of the runs of that length in the trie.

        `room[token]` is the number of words from that token to the end of its sentence.
        """
        starts, nodes = np.arange(len(words)), np.zeros(len(words), np.int64)
        for length in range(1, LONGEST + 1):
            if not len(starts) or not len(self.edges):
                return
            word = words[starts + length - 1]
            keys = nodes * self.word_count + word
            index = np.searchsorted(self.edges[:-1], keys)
            found = (self.edges[index] == keys) & (word != MISSING)
            starts, nodes = starts[found], index[found] + 1
            yield length, starts, nodes
            going = room[starts] > length
            starts, nodes = starts[going], nodes[going]


@dataclass(frozen=True)
class PhraseCounts:
    """Where the phrases occur in the training data, and where they are spans."""

    trie: Trie
    spans: Spans
    span_nodes: Ints  # [span]
    starts: Ints  # [occurrence]; its first token
    nodes: Ints  # [occurrence]

    @classmethod
    def of(cls, words: Ints, word_count: int, room: Ints, spans: Spans) -> Self:
        spans = spans.take(np.flatnonzero(spans.end - spans.start <= LONGEST))
        trie, span_nodes = Trie.of(words, word_count, spans)
        found = [np.stack([starts, nodes]) for _, starts, nodes in trie.walk(words, room)]
        return cls(trie, spans, span_nodes, *np.hstack([np.zeros((2, 0), np.int64), *found]))

    def node_types(self, counted: Bools) -> Ints:
        """Return [node]: its commonest type among the counted tokens, or MISSING if it is seldom a span."""
        size, kept = len(self.trie.edges) + 1, counted[self.spans.start]
        as_span = np.bincount(self.span_nodes[kept], minlength=size)
        in_all = np.bincount(self.nodes[counted[self.starts]], minlength=size)
        types = commonest(self.span_nodes[kept], self.spans.type[kept], size)
        return np.where(as_span >= _LEAST_SHARE * in_all, types, MISSING)


@dataclass(frozen=True)
class PhraseColumns:
    """The columns that show templates where known phrases lie."""

    trie: Trie
    types: Sequence[str]

    def look_up(self, node_types: Ints, words: Ints, room: Ints) -> dict[str, Column]:
        """Return the columns for these tokens. Where phrases overlap, the longest decides."""
        label, starting, ending = np.zeros((3, len(words)), np.int64)
        for length, starts, nodes in self.trie.walk(words, room):
            is_phrase = node_types[nodes] != MISSING
            starts, types = starts[is_phrase], node_types[nodes[is_phrase]]
            starting[starts], ending[starts + length - 1] = length, types * LONGEST + length
            places = [0, *[1] * (length - 2), 2] if length > 1 else [3]
            label[starts[:, None] + np.arange(length)] = 1 + 4 * types[:, None] + places
        return {
            "phrase": Column(self._labels, label),
            "phrase_from": Column(_LENGTHS, starting),
            "phrase_to": Column(self._typed_lengths, ending),
        }

    @cached_property
    def _labels(self) -> list[str]:
        return ["O", *(f"{place}-{name}" for name in self.types for place in "BILU")]

    @cached_property
    def _typed_lengths(self) -> list[str]:
        return ["none", *(f"{length}-{name}" for name in self.types for length in _LENGTHS[1:])]


def commonest(keys: Ints, values: Ints, size: int) -> Ints:
    """Return [key]: the value that occurs most often beside it, or MISSING if the key does not occur."""
    pairs, counts = np.unique(np.stack([keys, values]), axis=1, return_counts=True)
    key, value = pairs[:, np.lexsort((-counts, pairs[0]))]
    best, is_first = np.full(size, MISSING), np.diff(key, prepend=-1) > 0
    best[key[is_first]] = value[is_first]
    return best
