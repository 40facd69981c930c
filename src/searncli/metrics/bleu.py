"""BLEU (Papineni et al. 2002), from statistics that add up over sentences. Scores run from 0 to 100."""

from collections.abc import Sequence

import numpy as np

from searncli.metrics.ngrams import References, ngram_totals
from searncli.runtime.arrays import Floats

ORDER = 4
# Places on the last axis of the statistics. The hypothesis's length is its total of unigrams.
MATCHES, TOTALS, LENGTH, REFERENCE_LENGTH = slice(ORDER), slice(ORDER, 2 * ORDER), ORDER, 2 * ORDER


def statistics(references: References, sentence: int, words: Sequence[str]) -> list[float]:
    """The matches and totals of each order, and the nearest reference length (of two, the shorter)."""
    length = len(words)
    _, nearest = min([(abs(other - length), other) for other in references.lengths[sentence] or [0]])
    return [*map(len, references.matches(sentence, words, ORDER)), *ngram_totals(length, ORDER), nearest]


def corpus_score(totals: Floats) -> Floats:
    """[...] from [..., statistic]; sacreBLEU's default."""
    return 100 * brevity_penalty(totals) * _geometric_mean(precisions(totals), ORDER)


def sentence_score(statistics: Floats, slack: float = 0.0) -> Floats:
    """[...] from [..., statistic]; BLEU+1 (Lin and Och 2004), with `slack` added to the reference length.

    Smoothing the precisions alone favours short output, and slack offsets that (Nakov et al. 2012).
    """
    added = np.arange(ORDER) > 0
    smoothed = (statistics[..., MATCHES] + added) / np.maximum(statistics[..., TOTALS] + added, 1)
    return 100 * brevity_penalty(statistics, slack) * _geometric_mean(smoothed, ORDER)


def effective_order_score(statistics: Floats) -> Floats:
    """[...] from [..., statistic]; sacreBLEU's `sentence_bleu`, over the orders that a hypothesis has."""
    present = statistics[..., TOTALS] > 0
    factors = np.where(present, precisions(statistics), 1.0)
    return 100 * brevity_penalty(statistics) * _geometric_mean(factors, np.maximum(present.sum(axis=-1), 1))


def precisions(totals: Floats) -> Floats:
    """[..., order], from 0 to 1. As in mteval, the kth order with no match counts 1 / 2^k of one."""
    matches, ngrams = totals[..., MATCHES], totals[..., TOTALS]
    unmatched = matches == 0
    if unmatched.any():
        smoothed = unmatched & (ngrams > 0) & ~unmatched[..., :1]
        matches = np.where(smoothed, 0.5 ** np.cumsum(unmatched, axis=-1), matches)
    ratios: Floats = matches / np.maximum(ngrams, 1)
    return ratios


def brevity_penalty(totals: Floats, slack: float = 0.0) -> Floats:
    """[...]; 1 unless the hypothesis is shorter than the reference, and then 0 if it is empty."""
    length, wanted = totals[..., LENGTH], totals[..., REFERENCE_LENGTH] + slack
    return np.where(length >= wanted, 1.0, np.exp(1 - wanted / np.maximum(length, 1)) * (length > 0))


def _geometric_mean(factors: Floats, count: int | Floats) -> Floats:
    mean: Floats = factors.prod(axis=-1) ** (1 / count)
    return mean
