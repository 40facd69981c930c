"""Modified Kneser-Ney discounting (Chen and Goodman 1998), for n-grams and phrase pairs alike."""

import numpy as np

from searncli.runtime.arrays import Floats, Ints

# These are the discounts of the counts 0, 1, 2 and more, where there are too few to estimate from.
FALLBACK = (0.0, 0.5, 1.0, 1.5)


def discounts_of(counts: Ints) -> Floats:
    """Return the discount to subtract from each count."""
    seen = np.bincount(np.minimum(counts, 5), minlength=5)[1:5]  # how many counts are 1, 2, 3 and 4
    discounts = np.array(FALLBACK)
    if seen.all():
        ranks = np.arange(1, 4)
        estimates = ranks - (ranks + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
        if (estimates > 0).all():
            discounts[1:] = estimates
    return discounts[np.minimum(counts, 3)]


def interpolate(counts: Ints, contexts: Ints, lower: Floats) -> tuple[Floats, Floats]:
    """Return each event's probability given its context, and the weight that the context gives `lower`.

    `lower` is each event's probability under the lower-order model. Each context needs a count above zero.
    """
    discounts = discounts_of(counts)
    totals = np.bincount(contexts, counts)[contexts]
    left = np.bincount(contexts, discounts)[contexts] / totals
    return (counts - discounts) / totals + left * lower, left
