"""Pseudo-projective trees (Nivre and Nilsson 2005, the scheme "Head").

A crossing arc is lifted to its head's head until it crosses nothing, and its label notes the relation of
its true head, so that a search down the parsed tree can put it back.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from searncli.data import Column, Corpus
from searncli.data.dependencies import ROOT, UNKNOWN, read_heads
from searncli.runtime.arrays import Ints

LIFTED = "\t"  # This joins a lifted arc's own label to its true head's. No label in a file holds a tab.
UNSPECIFIED = "dep"  # the label of an arc for which the data has none


def training_trees(corpus: Corpus, partial: bool = False) -> tuple[Ints, Column]:
    """Return the heads and labels of the nearest trees that are projective and have one root.

    Transitions can build no others. With `partial`, heads and labels may be missing. Only a tree with all its
    heads has its arcs lifted.
    """
    heads, labels = read_heads(corpus, partial).tolist(), corpus.column("deprel").strings()
    below_roots = {label for head, label in zip(heads, labels, strict=True) if head >= 0}
    for start, end in pairwise(corpus.offsets.tolist()):
        tree, names = heads[start:end], labels[start:end]
        roots = [word for word, head in enumerate(tree) if head == ROOT]
        for word in roots[1:]:
            tree[word] = roots[0]
            if names[word] not in below_roots and not (partial and names[word] == "_"):
                names[word] = UNSPECIFIED
        needs_lifting = tree and UNKNOWN not in tree and not _is_projective(tree)
        heads[start:end] = lifted = _lifted(tree) if needs_lifting else tree
        labels[start:end] = [
            name if old == new else f"{name}{LIFTED}{names[old]}"
            for name, old, new in zip(names, tree, lifted, strict=True)
        ]
    arcs = Column.of(labels)
    return np.array(heads, np.int64), arcs.map(_known_part) if partial else arcs


def _known_part(label: str) -> str | None:
    """Return the label without a lift mark that names no relation, or None if the label itself is `_`."""
    label = label.removesuffix(LIFTED + "_")
    return None if label.partition(LIFTED)[0] == "_" else label


class Lowering:
    """The way back from a parser's trees and labels to those of the treebank."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._parts = [label.split(LIFTED) for label in labels]
        self._is_lifted = np.array([len(parts) > 1 for parts in self._parts], bool)
        self._relations = Column.of([None if parts[0] == "_" else parts[0] for parts in self._parts])

    def relations(self, labels: Ints) -> Column:
        """Return the labels with these numbers, without their notes of lifts. `_` is no relation."""
        return self._relations.take(labels)

    def heads(self, heads: Ints, labels: Ints, offsets: Ints) -> Ints:
        """Undo the lifts that the labels record, where a word with the noted relation can be found."""
        (lifted,) = self._is_lifted[labels].nonzero()
        if not len(lifted):
            return heads
        heads = heads.copy()
        for sentence in set((offsets.searchsorted(lifted, "right") - 1).tolist()):
            own = slice(offsets[sentence], offsets[sentence + 1])
            heads[own] = _lowered(heads[own].tolist(), [self._parts[n] for n in labels[own].tolist()])
        return heads


def _lowered(heads: list[int], labels: Sequence[Sequence[str]]) -> list[int]:
    """Lower one tree. A word's label is its relation, and then that of its true head if it was lifted."""
    children = _children(heads)
    waiting = [word for word in _descendants(children, ROOT) if len(labels[word]) > 1]
    for _ in range(2):  # a word's true head may first have to be lowered itself
        unplaced = []
        for word in waiting:
            others = _descendants(children, heads[word], word)
            head = next((other for other in others if labels[other][0] == labels[word][1]), None)
            if head is None:
                unplaced.append(word)
            else:
                children[heads[word]].remove(word)
                children[head].append(word)
                heads[word] = head
        waiting = unplaced
    return heads


def _is_projective(heads: Sequence[int]) -> bool:
    """Tell whether a shift-reduce parser that reduces as early as it can builds this tree."""
    missing = [0] * (len(heads) + 1)  # each word's dependents that are not yet attached
    for head in heads:
        missing[head] += 1
    stack: list[int] = []
    for word in range(len(heads)):
        stack.append(word)
        while len(stack) > 1:
            if heads[stack[-2]] == stack[-1] and not missing[stack[-2]]:
                missing[heads[stack.pop(-2)]] -= 1
            elif heads[stack[-1]] == stack[-2] and not missing[stack[-1]]:
                missing[heads[stack.pop()]] -= 1
            else:
                break
    return len(stack) == 1


def _lifted(tree: Sequence[int]) -> list[int]:
    """Lift the shortest arc that spans a word outside its head's subtree, until there is none."""
    heads = list(tree)
    while not _is_projective(heads):
        under = np.eye(len(heads), dtype=bool)  # [word, ancestor]
        for word in _descendants(_children(heads), ROOT):
            if heads[word] != ROOT:
                under[word] |= under[heads[word]]
        arcs = sorted((abs(head - word), word, head) for word, head in enumerate(heads) if head != ROOT)
        word = next(
            word for _, word, head in arcs if not under[min(word, head) : max(word, head), head].all()
        )
        heads[word] = heads[heads[word]]
    return heads


def _children(heads: Sequence[int]) -> list[list[int]]:
    """Return the dependents of each word, and then the roots, so that ROOT is an index too."""
    children: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads):
        children[head].append(word)
    return children


def _descendants(children: Sequence[Sequence[int]], top: int, avoided: int = -1) -> Iterator[int]:
    """Yield the descendants of `top` that are outside the subtree of `avoided`.

    The order is breadth first. Of two siblings, the one nearer to `avoided` comes first, or else the earlier.
    """
    queue = deque([top])
    while queue:
        for word in sorted(children[queue.popleft()], key=lambda word: (abs(word - avoided), word)):
            if word != avoided:
                yield word
                queue.append(word)
