"""A phrase table and references that are small enough to enumerate, for the oracle check."""

from itertools import product

import numpy as np

from searncli.data import Corpus, SentenceValues
from searncli.runtime.tables import Tables
from searncli.tasks.translation.preparation import assemble
from searncli.tasks.translation.settings import TranslationSettings
from searncli.tasks.translation.tables.language_model import estimate
from searncli.tasks.translation.tables.phrases import PhraseTable
from searncli.tasks.translation.tables.text import RESERVED, number

# w4 has no translation of its own, and is copied.
_PAIRS = "w1:a|w1:b c|w2:b|w2:c|w3:c|w3:a b|w3:|w1 w2:a b|w2 w3:c|w3 w4:a|w5:b|w5:c a"
_MOST_REFERENCES = 24


def toy_tables(settings: TranslationSettings) -> Tables:
    """Return the tables of a tiny phrase table and a bigram language model."""
    sides = [[side.split() for side in pair.split(":")] for pair in _PAIRS.split("|")]
    source: dict[str, int] = {}
    target = {word: place for place, word in enumerate(RESERVED)}
    sources = number((each[0] for each in sides), source)
    targets = number((each[1] for each in sides), target)
    zeros = np.zeros((len(sides), 6), np.float32)
    table = PhraseTable(sources, targets, zeros[:, :4], zeros, zeros[:, 0] + 1)
    tables = assemble(settings, table, estimate(targets, 2), list(source), list(target))
    # Under `data.raw` an output starts with a capital, which is taken off only if the word is known.
    return {**tables, "target_casing": sorted({*source, *target, "w4"} - {*RESERVED})}


def toy_truth(length: int) -> Corpus:
    """Return copies of one source sentence, each with different references.

    The references range from one word shorter than the source to two longer. Every third sentence has two.
    """
    words = ["a", "b", "c", "w4"][: 3 + (length > 3)]
    every = [
        " ".join(each)
        for size in range(max(length - 1, 1), length + 3)
        for each in product(words, repeat=size)
    ]
    chosen = [every[n] for n in np.unique(np.geomspace(1, len(every), _MOST_REFERENCES).astype(int) - 1)]
    lines = [line if n % 3 else f"{line}\n{chosen[n - 2]}" for n, line in enumerate(chosen)]
    corpus = Corpus.of(form=[[f"w{n + 1}" for n in range(length)]] * len(lines))
    return corpus.with_layers({"translation": SentenceValues.of(lines)})
