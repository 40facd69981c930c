"""The paired bootstrap (Koehn 2004), which tests whether a difference would hold on other sentences."""

import numpy as np

from searncli.metrics.breakdown import Breakdown
from searncli.metrics.report import Comparison
from searncli.runtime.random import seeds_of, uniform

_SAMPLES = 1000
_SEED = 0  # The config's seed is not used, since a change to training must not change the test of it.
_TOLERANCE = 1e-9  # A drop of exactly the limit must pass, however it is rounded.


def compare(new: Breakdown, old: Breakdown, max_drop: float | None) -> Comparison:
    """Compare two outputs for the same sentences.

    The new output fails if the whole 95% interval of the difference is below 0, or if its score is more than
    `max_drop` below the old one's.
    """
    low, high = _interval(new, old)
    before = float(old.score(old.statistics.sum(axis=0)))
    after = float(new.score(new.statistics.sum(axis=0)))
    drop = before - after
    failure = None
    if high < 0:
        failure = f"{new.metric} is significantly worse than the baseline's, by {drop:.4g}"
    elif max_drop is not None and drop > max_drop + _TOLERANCE:
        failure = f"{new.metric} is {drop:.4g} below the baseline's, and may drop by {max_drop:g}"
    return Comparison(new.metric, before, after - before, low, high, failure)


def _interval(new: Breakdown, old: Breakdown) -> tuple[float, float]:
    """Return the 95% interval of the new score less the old, from sentences drawn with replacement."""
    sentences = len(old.statistics)
    change = new.statistics - old.statistics  # [sentence, statistic]
    seeds = seeds_of(_SEED, np.arange(sentences))
    old_totals, changes = np.empty((2, _SAMPLES, change.shape[1]))  # each is [sample, statistic]
    for sample in range(_SAMPLES):
        drawn = (uniform(seeds, "bootstrap", sample) * sentences).astype(np.int64)
        times_drawn = np.bincount(drawn, minlength=sentences).astype(np.float64)
        old_totals[sample] = times_drawn @ old.statistics
        # Summing the change by itself keeps equal outputs exactly equal, in whatever order BLAS adds.
        changes[sample] = times_drawn @ change
    differences = new.score(old_totals + changes) - old.score(old_totals)
    low, high = np.percentile(differences, [2.5, 97.5]).tolist()
    return low, high
