"""BLEU (Papineni et al. 2002), on a scale from 0 to 100.

`statistics` gives a row of counts for one sentence, and the rows of a corpus add up. Each scoring function
takes an array of shape [..., statistic] and returns one of shape [...], so it scores many rows at once.
"""

from collections.abc import Sequence

import numpy as np

from searncli.metrics.ngrams import References, ngram_totals
from searncli.runtime.arrays import Floats

ORDER = 4

# These index the last axis of the statistics.
MATCHES = slice(ORDER)  # the hypothesis's n-grams of each order that match a reference
TOTALS = slice(ORDER, 2 * ORDER)  # all its n-grams of each order
LENGTH = ORDER  # its length, which is its total of unigrams
REFERENCE_LENGTH = 2 * ORDER


def statistics(references: References, sentence: int, words: Sequence[str]) -> list[float]:
    """Return the statistics of `words` as a translation of the sentence with this index.

    The reference length is the one nearest to the hypothesis's, and the shorter of two that are equally near.
    """
    length = len(words)
    _, nearest = min([(abs(other - length), other) for other in references.lengths[sentence] or [0]])
    return [*map(len, references.matches(sentence, words, ORDER)), *ngram_totals(length, ORDER), nearest]


def corpus_score(totals: Floats) -> Floats:
    """Return the BLEU of statistics that are summed over a corpus, as sacreBLEU does by default."""
    return 100 * brevity_penalty(totals) * _geometric_mean(precisions(totals), ORDER)


def sentence_score(statistics: Floats, slack: float = 0.0) -> Floats:
    """Return BLEU+1 (Lin and Och 2004), which adds 1 to the matches and totals of all orders but the first.

    That smoothing favours short output. `slack` offsets this by adding to the reference length (Nakov et al.
    2012).
    """
    added = np.arange(ORDER) > 0
    smoothed = (statistics[..., MATCHES] + added) / np.maximum(statistics[..., TOTALS] + added, 1)
    return 100 * brevity_penalty(statistics, slack) * _geometric_mean(smoothed, ORDER)


def effective_order_score(statistics: Floats) -> Floats:
    """Return sacreBLEU's `sentence_bleu`, which leaves out the orders that a hypothesis is too short for."""
    present = statistics[..., TOTALS] > 0
    factors = np.where(present, precisions(statistics), 1.0)
    return 100 * brevity_penalty(statistics) * _geometric_mean(factors, np.maximum(present.sum(axis=-1), 1))


def precisions(totals: Floats) -> Floats:
    """Return the n-gram precisions, from 0 to 1, with shape [..., order].

    They are smoothed as in mteval: the first order with no match counts half a match, the next a quarter, and
    so on. If not even a unigram matches, every precision is 0.
    """
    matches = totals[..., MATCHES]
    ngrams = totals[..., TOTALS]
    unmatched = matches == 0
    if unmatched.any():
        smoothed = unmatched & (ngrams > 0) & ~unmatched[..., :1]
        matches = np.where(smoothed, 0.5 ** np.cumsum(unmatched, axis=-1), matches)
    ratios: Floats = matches / np.maximum(ngrams, 1)
    return ratios


def brevity_penalty(totals: Floats, slack: float = 0.0) -> Floats:
    """Return the factor for short output, with `slack` added to the reference length.

    It is 1 for a hypothesis at least as long as the reference, and falls to 0 for an empty one.
    """
    length = totals[..., LENGTH]
    wanted = totals[..., REFERENCE_LENGTH] + slack
    return np.where(length >= wanted, 1.0, np.exp(1 - wanted / np.maximum(length, 1)) * (length > 0))


def _geometric_mean(factors: Floats, count: int | Floats) -> Floats:
    mean: Floats = factors.prod(axis=-1) ** (1 / count)
    return mean
