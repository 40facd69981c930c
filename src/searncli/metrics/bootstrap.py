"""The paired bootstrap (Koehn 2004): would the difference hold on another sample of sentences?"""

import numpy as np

from searncli.metrics.breakdown import Breakdown
from searncli.metrics.report import Comparison
from searncli.runtime.random import seeds_of, uniform

_SAMPLES = 1000
_SEED = 0  # not the config's: a change to training must not change the test that judges it
_ROUNDING = 1e-9  # so that a drop of exactly the limit passes


def compare(new: Breakdown, old: Breakdown, max_drop: float | None) -> Comparison:
    sentences, change = len(old.statistics), new.statistics - old.statistics
    seeds = seeds_of(_SEED, np.arange(sentences))
    totals, changes = np.empty((2, _SAMPLES, change.shape[1]))
    for sample in range(_SAMPLES):
        drawn = (uniform(seeds, "bootstrap", sample) * sentences).astype(np.int64)
        times = np.bincount(drawn, minlength=sentences).astype(np.float64)
        # Summing the change apart keeps equal outputs exactly equal, in whatever order BLAS adds.
        totals[sample], changes[sample] = times @ old.statistics, times @ change
    low, high = np.percentile(new.score(totals + changes) - old.score(totals), [2.5, 97.5]).tolist()
    before, after = (float(side.score(side.statistics.sum(axis=0))) for side in (old, new))
    failure = None
    if high < 0:
        failure = f"{new.metric} is significantly worse than the baseline's, by {before - after:.4g}"
    elif max_drop is not None and before - after > max_drop + _ROUNDING:
        failure = f"{new.metric} is {before - after:.4g} below the baseline's, and may drop by {max_drop:g}"
    return Comparison(new.metric, before, after - before, low, high, failure)
