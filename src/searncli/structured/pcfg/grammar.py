"""A probabilistic context-free grammar, held as counts of unary and binary rules over numbered symbols.

A rule's probability is its relative frequency among the rules of its parent. Words are scored in `emissions`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from searncli.runtime.arrays import Floats, Ints, offsets_of
from searncli.structured.pcfg.binarisation import BRACKETED, Kind, Rule, Symbol, Tree
from searncli.structured.pcfg.cky import Cky

NONE = -1  # an absent child


def numbered(rules: Iterable[Rule]) -> dict[Symbol, int]:
    """Number the symbols of these rules, in the order that a `Grammar` needs."""
    symbols = sorted({rule[0] for rule in rules}, key=lambda symbol: (symbol.rank, symbol))
    return {symbol: number for number, symbol in enumerate(symbols)}


def check_integers(array: object, *shape: int) -> None:
    """Raise ValueError unless a table from a file is an array of 64-bit integers with this shape."""
    if not isinstance(array, np.ndarray) or array.dtype != np.int64 or array.shape != shape:
        raise ValueError("a table of the grammar has the wrong type or shape")


@dataclass(frozen=True)
class Grammar:
    """The symbols and the counted rules.

    The tags are the first symbols, and the root is the last. The child of a unary rule precedes its parent,
    so CKY can build the symbols of a span in order.
    """

    labels: Sequence[str]  # [symbol]
    kinds: Ints  # [symbol]
    rules: Ints  # [rule, 3]; the parent, the left child, and the right child or NONE; sorted by parent
    counts: Ints  # [rule]

    def __post_init__(self) -> None:
        """Check the tables, since they may come from a damaged file and the kernels check no index."""
        symbols = len(self.labels)
        check_integers(self.kinds, symbols)
        check_integers(self.rules, len(self.rules), 3)
        check_integers(self.counts, len(self.rules))
        if not (self.tags and len(self.rules) and np.isin(self.kinds, list(Kind)).all()):
            raise ValueError("the grammar has no tag, no rule, or a symbol of no known kind")
        if self.kinds[: self.tags].max() != Kind.TAG or self.kinds[-1] != Kind.ROOT:
            raise ValueError("the grammar's symbols are out of order")
        parent, left, right = self.rules.T
        if ((self.rules < [self.tags, 0, NONE]) | (self.rules >= symbols)).any() or self.counts.min() < 1:
            raise ValueError("a rule of the grammar has no such symbol, or no count")
        if (np.diff(parent) < 0).any() or (left >= parent)[right == NONE].any():
            raise ValueError("the grammar's rules are out of order")

    @classmethod
    def count(cls, rules: Iterable[Rule], numbers: Mapping[Symbol, int]) -> Grammar:
        """Return the grammar that counts these rules. A tag's rule has no children, and is left out."""
        counted = []
        for (parent, *children), count in Counter(rules).items():
            if children:
                right = numbers[children[1]] if len(children) > 1 else NONE
                counted.append((numbers[parent], numbers[children[0]], right, count))
        counted.sort()
        table, kinds = np.array(counted, np.int64), np.array([symbol.kind for symbol in numbers], np.int64)
        return cls([symbol.label for symbol in numbers], kinds, table[:, :3].copy(), table[:, 3].copy())

    @cached_property
    def tags(self) -> int:
        """How many symbols are tags."""
        return int(np.sum(self.kinds == Kind.TAG))

    @cached_property
    def glued(self) -> Grammar:
        """A fallback grammar, for sentences that this one cannot parse.

        Its new root derives any sequence of tags and phrases, each in proportion to how often it is a child.
        """
        glue = len(self.labels)  # a new symbol for such a sequence, followed by the new root
        _, left, right = self.rules.T
        # Adding 1 moves NONE to the first bin, which is dropped.
        uses = np.bincount(np.append(left, right) + 1, np.tile(self.counts, 2), glue + 1)[1:].astype(np.int64)
        pieces = np.flatnonzero(np.isin(self.kinds, (Kind.TAG, *BRACKETED))).tolist()
        rules = [(glue, piece, NONE) for piece in pieces] + [(glue, glue, piece) for piece in pieces]
        return Grammar(
            [*self.labels, "", ""],
            np.append(self.kinds, [Kind.PREFIX, Kind.ROOT]),
            np.vstack([self.rules, rules, (glue + 1, glue, NONE)]),
            np.concatenate([self.counts, np.tile(np.maximum(uses[pieces], 1), 2), [1]]),
        )

    @cached_property
    def _log_probabilities(self) -> Floats:
        parent = self.rules[:, 0]
        return np.log(self.counts / np.bincount(parent, self.counts)[parent])

    @cached_property
    def _by_parent(self) -> tuple[Ints, Ints]:
        """The offsets of each symbol's rules, and their children [rule, 2]."""
        sizes = np.bincount(self.rules[:, 0], minlength=len(self.labels))
        return offsets_of(sizes), self.rules[:, 1:].copy()

    def chart(self, emissions: Floats) -> tuple[Cky, Floats]:
        """Return a sentence's chart, and the scores of the chart's parts.

        `emissions[word, tag]` is the score of a word's tag, and is -inf where the word may not take it.
        """
        return Cky(*self._by_parent, emissions > -np.inf), np.append(self._log_probabilities, emissions)

    def tree(self, parts: Ints) -> Tree:
        """Return the tree of a leftmost derivation, given as parts of a chart, with binarisation undone."""
        phrases: list[tuple[int, int, str]] = []
        ends: list[int] = []  # a stack of the ends of the subtrees that await a parent, the leftmost on top
        # Going backwards visits the words from right to left, and each rule after its children.
        word = int(np.sum(parts >= len(self.rules)))
        for part in reversed(parts.tolist()):
            if part >= len(self.rules):
                ends.append(word)
                word -= 1
                continue
            parent, _, right = self.rules[part].tolist()
            if right != NONE:
                ends.pop()
            if self.kinds[parent] in BRACKETED:
                phrases.append((word, ends[-1], self.labels[parent]))
        return phrases[::-1]
