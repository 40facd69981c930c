"""Tiny phrase tables, and all their translations in plain Python."""

import random

import numpy as np
from toys import unmerged_layers

from searncli.data import Corpus, SentenceValues
from searncli.search.state import DONE
from searncli.tasks.translation.preparation import assemble
from searncli.tasks.translation.settings import TranslationSettings
from searncli.tasks.translation.tables.language_model import estimate
from searncli.tasks.translation.tables.phrases import PhraseTable
from searncli.tasks.translation.tables.text import RESERVED, number
from searncli.tasks.translation.task import Translation


class Toy:
    """A task over these (source, target) pairs, which get random scores. No legal move is pruned."""

    def __init__(self, pairs, **settings):
        self.pairs, chance = pairs, np.random.default_rng(0)
        self.settings = TranslationSettings(**{"moves": 200, "distortion_limit": 6} | settings)
        source, self.numbers = {}, {word: place for place, word in enumerate(RESERVED)}
        sources = number((each.split() for each, _ in pairs), source)
        targets = number((each.split() for _, each in pairs), self.numbers)
        self.scores, self.reordering = (-chance.random((len(pairs), n), np.float32) for n in (4, 6))
        table = PhraseTable(sources, targets, self.scores, self.reordering, np.ones(len(pairs), np.float32))
        tables = assemble(self.settings, table, estimate(targets, 3), list(source), list(self.numbers))
        self.task = Translation(self.settings, ["translation"], tables)

    def derivations(self, words, covered=frozenset(), last=0):
        """Each is a list of (start, end, target, the pair's place or None for a copy)."""
        free, limit = [n for n in range(len(words)) if n not in covered], self.settings.distortion_limit
        if not free:
            yield []
        for start in free:
            for end in range(start + 1, len(words) + 1):
                # A phrase that skips a word must end within a jump of it.
                far = abs(start - last) > limit or (start > free[0] and end - free[0] > limit)
                if far or covered & set(range(start, end)):
                    continue
                phrase = " ".join(words[start:end])
                found = [(target, n) for n, (source, target) in enumerate(self.pairs) if source == phrase]
                for target, pair in found or [(phrase, None)] * (end == start + 1):
                    for rest in self.derivations(words, covered | set(range(start, end)), end):
                        yield [(start, end, target, pair), *rest]

    def start(self, words):
        return self.task.start(Corpus.of(form=[words]))


def random_pairs(seed):
    """Over SOURCE. `w3` has no translation of its own, and some targets are empty."""
    chance = random.Random(seed)
    sources = ["w0", "w0", "w1", "w2", "w2", "w4", "w0 w1", "w2 w3", "w2 w3 w4"]
    pairs = {(source, " ".join(chance.choices("abc", k=chance.randrange(3)))) for source in sources}
    return sorted(pairs)


SOURCE = ["w0", "w1", "w2", "w3", "w4"]


def output_of(derivation):
    return [word for _, _, target, _ in derivation for word in target.split()]


def finished(start):
    """A row for each complete path."""
    layers = [state for state, _ in unmerged_layers(start)]
    state = layers[0].joined(layers[1:])
    return state.take(np.flatnonzero(state.next_decision(np.arange(len(state))) == DONE))


def truth_of(words, *references):
    translation = SentenceValues.of(["\n".join(references)])
    return Corpus.of(form=[words]).with_layers({"translation": translation})
