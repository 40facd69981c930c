"""Small grammars and treebanks, and all of a sentence's trees by enumeration."""

from itertools import product

import numpy as np

from searncli.structured.pcfg.binarisation import Kind
from searncli.structured.pcfg.emissions import Sentence
from searncli.structured.pcfg.grammar import NONE, Grammar
from searncli.structured.pcfg.parser import Pcfg
from searncli.structured.pcfg.settings import PcfgSettings


def grammar_of(tags, phrases, rules, counts):
    """The root is the symbol after the tags and the phrases."""
    kinds = np.array([Kind.TAG] * tags + [Kind.PHRASE] * phrases + [Kind.ROOT], np.int64)
    labels = [f"X{symbol}" for symbol in range(len(kinds))]
    return Grammar(labels, kinds, np.array(rules, np.int64), np.array(counts, np.int64))


def derivations(grammar, allowed):
    """The parts of every leftmost derivation, by trying each rule at each split."""
    rules = grammar.rules.tolist()

    def under(symbol, start, end):
        if symbol < grammar.tags:
            fits = end == start + 1 and allowed[start, symbol]
            return [(len(rules) + start * grammar.tags + symbol,)] if fits else []
        found = []
        for rule, (parent, left, right) in enumerate(rules):
            if parent == symbol and right == NONE:
                found += [(rule, *below) for below in under(left, start, end)]
            elif parent == symbol:
                for split in range(start + 1, end):
                    pairs = product(under(left, start, split), under(right, split, end))
                    found += [(rule, *first, *second) for first, second in pairs]
        return found

    return under(len(grammar.labels) - 1, 0, len(allowed))


def parsed(text):
    """The sentence and the tree of `(S (NP dogs/N ) bark/V )`."""
    words, phrases, opened = [], [], []
    for token in text.split():
        if token.startswith("("):
            opened.append(len(phrases))
            phrases.append([len(words), None, token[1:]])
        elif token == ")":
            phrases[opened.pop()][1] = len(words)
        else:
            words.append(token.split("/"))
    return Sentence(*map(list, zip(*words, strict=True))), list(map(tuple, phrases))


def counted(*texts, **settings):
    return Pcfg.count(*zip(*map(parsed, texts), strict=True), PcfgSettings(**settings))


def random_tree(chance, length):
    """As text. It may have unary chains, repeated labels and phrases of any width."""
    if length == 1:
        text = f"{chance.choice(list('uvw'))}/{chance.choice(list('ab'))}"
    else:
        cuts = np.sort(chance.choice(np.arange(1, length), chance.integers(1, length), replace=False))
        text = " ".join(random_tree(chance, size) for size in np.diff([0, *cuts, length]))
    for _ in range(chance.choice(3, p=[0.8, 0.17, 0.03] if length == 1 else [0.1, 0.8, 0.1])):
        text = f"({chance.choice(list('XY'))} {text} )"
    return text
