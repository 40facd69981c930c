"""Divide a corpus's sentences into folds or shards."""

import numpy as np

from searncli.runtime.arrays import Ints, offsets_of

_LONGEST_RUN = 100


def folds_of(sentences: int, folds: int) -> Ints:
    """Return [sentence]: its fold.

    Runs of neighbouring sentences stay together, so that a fold's documents are new to the other folds.
    """
    run = min(_LONGEST_RUN, max(1, sentences // (10 * folds)))
    return np.arange(sentences) // run % folds


def blocks_of(sentences: int, folds: int) -> Ints:
    """Return [sentence]: its fold, where each fold is one run, so that few documents are divided."""
    return np.arange(sentences) * folds // max(sentences, 1)


def shards_of(sentences: Ints, lengths: Ints, tokens: int) -> list[Ints]:
    """Cut the list of sentences into runs of about equal size, none much over this many tokens."""
    ends = offsets_of(lengths[sentences])
    shards = (ends[-1] + tokens - 1) // tokens
    bounds = np.linspace(0, ends[-1], shards + 1)[1:-1]
    return [shard for shard in np.split(sentences, np.searchsorted(ends[1:], bounds)) if len(shard)]
