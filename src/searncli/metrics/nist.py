"""The NIST score (Doddington 2002) as mteval-v13a computes it, from statistics that add up over sentences."""

from collections.abc import Sequence
from math import log

import numpy as np

from searncli.metrics.ngrams import LONGEST, References, ngram_totals
from searncli.runtime.arrays import Floats

ORDER = LONGEST
# Places on the last axis of the statistics. The hypothesis's length is its total of unigrams.
INFORMATION, TOTALS, LENGTH, REFERENCE_LENGTH = slice(ORDER), slice(ORDER, 2 * ORDER), ORDER, 2 * ORDER
BETA = log(2) / log(1.5) ** 2  # so that two thirds of the reference length halve the score


def statistics(references: References, sentence: int, words: Sequence[str]) -> list[float]:
    """The matched information and the total of each order, and the mean reference length."""
    weight, lengths = references.information.__getitem__, references.lengths[sentence]
    information = [sum(map(weight, ngrams)) for ngrams in references.matches(sentence, words, ORDER)]
    return [*information, *ngram_totals(len(words), ORDER), sum(lengths) / max(len(lengths), 1)]


def corpus_score(totals: Floats) -> Floats:
    """[...] from [..., statistic]."""
    return sentence_score(totals)


def sentence_score(statistics: Floats, slack: float = 0.0) -> Floats:
    """[...] from [..., statistic], with `slack` added to the reference length.

    The orders are summed and not multiplied, so one sentence needs no smoothing.
    """
    bits = (statistics[..., INFORMATION] / np.maximum(statistics[..., TOTALS], 1)).sum(axis=-1)
    # An empty hypothesis has no bits, so the penalty that it is given does not matter.
    shortfall = (statistics[..., REFERENCE_LENGTH] + slack) / np.maximum(statistics[..., LENGTH], 1)
    score: Floats = bits * np.exp(-BETA * np.log(np.maximum(shortfall, 1)) ** 2)
    return score
