"""Decode around the sentences that are too long for a model."""

from collections.abc import Callable

import numpy as np

from searncli.data import Answers, Corpus
from searncli.runtime.errors import SearnError, log


def check_lengths(corpus: Corpus, most: int) -> None:
    """Raise SearnError at the first sentence with more words than this."""
    if corpus.tokens > most and len(too_long := np.flatnonzero(corpus.lengths > most)):
        sentence = too_long[0]
        raise SearnError(
            f"{corpus.where(corpus.offsets[sentence])}: this sentence has {corpus.lengths[sentence]:,} "
            f"words, and the limit is {most:,}; split it, raise data.max_length, or decode with --skip-long"
        )


def skipping_long(predict: Callable[[Corpus], Answers], most: int, corpus: Corpus) -> Answers:
    """Call `predict` on the sentences of at most `most` words, and pass the others through with a warning.

    A long sentence gets no new labels, and is its own translation. An n-best list leaves it out.
    """
    fits = corpus.lengths <= most
    if fits.all():
        return predict(corpus)
    for sentence in np.flatnonzero(~fits).tolist():
        place, words = corpus.where(corpus.offsets[sentence]), corpus.lengths[sentence]
        log.warning("%s: skipped a sentence of %d words, since data.max_length is %d", place, words, most)
    return predict(corpus.take(np.flatnonzero(fits))).spread_over(corpus, fits)
