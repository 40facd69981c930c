"""Turn a model's confidences into its doubt about each word."""

import numpy as np

from searncli.data import Confidences
from searncli.runtime.arrays import Floats, Ints


def word_doubts(confidences: Confidences, offsets: Ints, has_spans: bool) -> Floats:
    """Return [token]: the probability that its answer is wrong, or NaN if its sentence was skipped.

    A span is one answer, so its words share its doubt. Otherwise a long wrong span would count once for each
    of its words, and such spans would fill the selection. Of nested spans, a word takes its largest share.
    """
    by_depth = 1 - confidences.by_depth.T
    doubts: Floats = np.max([_shared(each, offsets) if has_spans else each for each in by_depth], axis=0)
    return doubts


def _shared(doubts: Floats, offsets: Ints) -> Floats:
    """Divide each doubt among the run of a sentence's words that have it, as the words of a span do."""
    starts = np.ones(len(doubts) + 1, bool)  # [token + 1]; whether a run starts there
    starts[1:-1] = doubts[1:] != doubts[:-1]
    starts[offsets] = True
    lengths = np.diff(np.flatnonzero(starts))
    shares: Floats = doubts / np.repeat(lengths, lengths)
    return shares
