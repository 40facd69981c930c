"""Divide a corpus's sentences into shards, which are the jobs of workers."""

import numpy as np

from searncli.runtime.arrays import Ints, offsets_of


def shards_of(sentences: Ints, lengths: Ints, tokens: int) -> list[Ints]:
    """Cut the list of sentences into runs of about equal size, none much over this many tokens."""
    ends = offsets_of(lengths[sentences])
    shards = (ends[-1] + tokens - 1) // tokens
    bounds = np.linspace(0, ends[-1], shards + 1)[1:-1]
    return [shard for shard in np.split(sentences, np.searchsorted(ends[1:], bounds)) if len(shard)]
