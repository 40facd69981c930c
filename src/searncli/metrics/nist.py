"""The NIST score (Doddington 2002), as mteval-v13a computes it.

`statistics` gives a row of numbers for one sentence, and the rows of a corpus add up. Each scoring function
takes an array of shape [..., statistic] and returns one of shape [...], so it scores many rows at once.
"""

from collections.abc import Sequence
from math import log

import numpy as np

from searncli.metrics.ngrams import LONGEST, References, ngram_totals
from searncli.runtime.arrays import Floats

ORDER = LONGEST
BETA = log(2) / log(1.5) ** 2  # With this, output of two thirds the reference length gets half its score.

# These index the last axis of the statistics.
INFORMATION = slice(ORDER)  # the summed information weights of the matching n-grams of each order
TOTALS = slice(ORDER, 2 * ORDER)  # the hypothesis's n-grams of each order
LENGTH = ORDER  # its length, which is its total of unigrams
REFERENCE_LENGTH = 2 * ORDER  # the mean over the sentence's references


def statistics(references: References, sentence: int, words: Sequence[str]) -> list[float]:
    """Return the statistics of `words` as a translation of the sentence with this index."""
    weight = references.information.__getitem__
    lengths = references.lengths[sentence]
    information = [sum(map(weight, ngrams)) for ngrams in references.matches(sentence, words, ORDER)]
    return [*information, *ngram_totals(len(words), ORDER), sum(lengths) / max(len(lengths), 1)]


def corpus_score(totals: Floats) -> Floats:
    """Return the NIST score of statistics that are summed over a corpus."""
    return sentence_score(totals)


def sentence_score(statistics: Floats, slack: float = 0.0) -> Floats:
    """Return the NIST score of a sentence, with `slack` added to the reference length.

    The orders are summed and not multiplied, so unlike BLEU it needs no smoothing.
    """
    bits = (statistics[..., INFORMATION] / np.maximum(statistics[..., TOTALS], 1)).sum(axis=-1)
    # An empty hypothesis has no bits, so the penalty that it is given does not matter.
    shortfall = (statistics[..., REFERENCE_LENGTH] + slack) / np.maximum(statistics[..., LENGTH], 1)
    score: Floats = bits * np.exp(-BETA * np.log(np.maximum(shortfall, 1)) ** 2)
    return score
