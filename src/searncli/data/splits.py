"""Divide a corpus's sentences into folds, a held-out set or shards."""

import numpy as np

from searncli.runtime.arrays import Ints, offsets_of
from searncli.runtime.random import seeds_of, uniform

_LONGEST_RUN = 100
_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT = 500
_FEWEST_DOCUMENTS = 10


def folds_of(sentences: int, folds: int) -> Ints:
    """Return [sentence]: its fold.

    Runs of neighbouring sentences stay together, so that a fold's documents are new to the other folds.
    """
    run = min(_LONGEST_RUN, max(1, sentences // (10 * folds)))
    return np.arange(sentences) // run % folds


def blocks_of(sentences: int, folds: int) -> Ints:
    """Return [sentence]: its fold, where each fold is one run, so that few documents are divided."""
    return np.arange(sentences) * folds // max(sentences, 1)


def hold_out(sentences: int, seed: int) -> tuple[Ints, Ints]:
    """Return the indices of the sentences to train on, and those of a random few to measure on."""
    order = np.argsort(uniform(seeds_of(seed, np.arange(sentences)), "split"), kind="stable")
    size = min(int(sentences * _HELD_OUT_SHARE), _MOST_HELD_OUT)
    return np.sort(order[size:]), np.sort(order[:size])


def hold_out_documents(documents: Ints, seed: int) -> tuple[Ints, Ints]:
    """Hold out whole documents, about as many sentences as `hold_out` would, given each sentence's document.

    With few documents, or only long ones, that would cost too much of the data, and sentences are held out.
    """
    _, document, sizes = np.unique(documents, return_inverse=True, return_counts=True)
    size = min(int(len(documents) * _HELD_OUT_SHARE), _MOST_HELD_OUT)
    order = np.argsort(uniform(seeds_of(seed, np.arange(len(sizes))), "split"), kind="stable")
    order = order[sizes[order] <= 2 * _HELD_OUT_SHARE * len(documents)]
    if len(sizes) < _FEWEST_DOCUMENTS or not len(order):
        return hold_out(len(documents), seed)
    held = np.isin(document, order[offsets_of(sizes[order])[:-1] < size])
    return np.flatnonzero(~held), np.flatnonzero(held)


def shards_of(sentences: Ints, lengths: Ints, tokens: int) -> list[Ints]:
    """Cut the list of sentences into runs of about equal size, none much over this many tokens."""
    ends = offsets_of(lengths[sentences])
    shards = (ends[-1] + tokens - 1) // tokens
    bounds = np.linspace(0, ends[-1], shards + 1)[1:-1]
    return [shard for shard in np.split(sentences, np.searchsorted(ends[1:], bounds)) if len(shard)]
