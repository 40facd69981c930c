"""Every labelling and every tree of a short sentence, from their definitions."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations, product

import numpy as np

from searncli.structured.forest import Forest
from searncli.structured.recursions import Chain, Eisner, FreeHeads


@dataclass(frozen=True)
class Space:
    forest: Forest
    shapes: list  # [block]; its rows and columns
    choices: np.ndarray  # [structure, word]; its label or its head
    counts: np.ndarray  # [structure, part]

    def parts(self, structure):
        return np.repeat(np.arange(self.forest.parts), self.counts[structure].astype(int))


def chain_space(length, allowed, shared):
    """`allowed[0]` is for the first word, and `allowed[label + 1]` for the word after that label."""
    width, rows = allowed.shape[1], 1 if shared else length
    choices, counts = [], []
    for labels in product(range(width), repeat=length):
        steps = list(zip([0, *(label + 1 for label in labels)], labels, strict=False))
        if all(allowed[step] for step in steps):
            own, pairs = np.zeros((length, width)), np.zeros((rows, *allowed.shape))
            for word, (before, label) in enumerate(steps):
                own[word, label] += 1
                pairs[0 if shared else word, before, label] += 1
            choices.append(labels)
            counts.append(np.append(own, pairs))
    shapes = [(length, width), (rows, allowed.size)]
    return Space(Chain(length, allowed, shared), shapes, np.array(choices), np.array(counts))


def random_chain(seed, shortest=1):
    """Some pairs are forbidden, but the first label may stand anywhere."""
    chance = np.random.default_rng(seed)
    length, width = int(chance.integers(shortest, 6)), int(chance.integers(2, 5))
    allowed = chance.random((width + 1, width)) < 0.8
    allowed[:, 0] = True
    return chain_space(length, allowed, seed % 2 == 0), allowed


@cache
def all_trees(length):
    """The heads of each tree with one root, which is its own head."""
    heads = np.array(list(product(range(length), repeat=length)))
    tops = heads
    for _ in range(length):
        tops = np.take_along_axis(heads, tops, axis=1)
    return heads[(tops == tops[:, :1]).all(axis=1)]


def crosses(heads):
    """The root hangs from a place before the first word."""
    arcs = [sorted((word, -1 if head == word else head)) for word, head in enumerate(heads)]
    return any(a < c < b < d for (a, b), (c, d) in combinations(sorted(arcs), 2))


@cache
def projective_space(length):
    heads = np.array([tree for tree in all_trees(length) if not crosses(tree)])
    return Space(Eisner(length), [(length**2, 1)], heads, np.eye(length)[heads].reshape(len(heads), -1))


@cache
def free_space(length):
    heads = np.array(list(product(range(length), repeat=length)))
    return Space(FreeHeads(length), [(length**2, 1)], heads, np.eye(length)[heads].reshape(len(heads), -1))


def random_space(kind, seed):
    if kind == "chain":
        return random_chain(seed)[0]
    return projective_space(seed % 5 + 1) if kind == "tree" else free_space(seed % 4 + 1)
