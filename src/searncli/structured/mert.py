"""Minimum error rate training (Och 2003): find weights whose winners in n-best lists score best.

Along a line through weight space, a list's winner changes at only a few points. The corpus metric is
therefore a step function, whose highest step can be found exactly. Random directions (Cer et al. 2008) and
restarts get past some of the local optima. The search stays within a box around the weights that made the
lists, because farther out the decoder would choose hypotheses that the lists do not hold.

The hypotheses of all lists lie end to end, delimited by `offsets`. Each has its feature values, and the
sufficient statistics of the metric, such as BLEU's n-gram counts.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from searncli.runtime.arrays import Floats, Hashes, Ints
from searncli.runtime.random import derive, seeds_of, uniform
from searncli.runtime.ranking import best_of_runs
from searncli.structured._envelope import upper_envelopes

# A metric maps summed statistics [..., statistic] to a value [...], where higher is better.
Metric: TypeAlias = Callable[[Floats], Floats]

# An interval narrower than this share of the line comes from rounding, and a decoder would miss it.
_NARROWEST = 1e-7
_ROUNDING = 32 * float(np.finfo(np.float32).eps)  # the relative error of a sum of a few dozen 32-bit floats
_RANDOM_DIRECTIONS = 6  # Each sweep tries this many, after the coordinate axes.
_MOST_SWEEPS = 20
_LEAST_GAIN = 5e-4  # The search stops after a sweep that raises the metric by no more than this share.


@dataclass(frozen=True)
class NBestLists:
    """N-best lists, none of them empty, and the metric that judges a choice of one hypothesis from each."""

    statistics: Floats  # [hypothesis, statistic]
    offsets: Ints  # [list + 1]
    metric: Metric

    def value(self, scores: Floats) -> float:
        """Return the metric of the winners under these scores [hypothesis]. A tie goes to the earlier."""
        return float(self.metric(self.statistics[best_of_runs(scores, self.offsets)].sum(axis=0)))

    def line_search(self, scores: Floats, slopes: Floats, low: float, high: float) -> tuple[float, float]:
        """Return the step from `low` to `high` at which `scores + step * slopes` is best, and its metric.

        The step is the middle of a best interval. Among several, it is the one nearest to 0.
        """
        firsts, corners, before, after = upper_envelopes(scores, slopes, self.offsets, max(-low, high))
        order = np.argsort(corners)
        corners = corners[order]
        # At each corner one list changes its winner, so running sums give the statistics of each interval.
        changes = self.statistics.take(after[order], axis=0) - self.statistics.take(before[order], axis=0)
        totals = np.vstack([self.statistics[firsts].sum(axis=0), changes]).cumsum(axis=0)  # [interval, ...]
        edges = np.concatenate([[low], corners.clip(low, high), [high]])
        values = np.where(np.diff(edges) > _NARROWEST * (high - low), self.metric(totals), -np.inf)
        steps = ((edges[:-1] + edges[1:]) / 2)[values == values.max()]
        return float(steps[np.abs(steps).argmin()]), float(values.max())


def optimise(
    weights: Floats,
    features: Floats,
    statistics: Floats,
    offsets: Ints,
    metric: Metric,
    radius: float,
    seed: int,
    restarts: int = 2,
) -> tuple[Floats, float]:
    """Return weights [feature] that are no worse than these, and their metric.

    `features` is [hypothesis, feature]. A feature that is constant within every list keeps its weight, since
    the lists say nothing about it. The others move by at most `radius`. The first search starts from
    `weights`, and each restart from a random point.
    """
    offsets = np.unique(offsets)  # an empty list has no winner, and adds nothing to the metric
    lists = NBestLists(np.asarray(statistics, np.float64), offsets, metric)
    columns = np.ascontiguousarray(features.T, np.float64)
    best = np.array(weights, np.float64)
    best_value = lists.value(_scores(best, columns))
    spreads = _spreads(columns, offsets)
    free = np.flatnonzero(spreads)
    if not len(free):
        return best, best_value

    varying, centre = columns[free], best[free]
    for climb in range(restarts + 1):
        seeds = derive(seeds_of(seed, free), climb)
        start = centre + radius * (2 * uniform(seeds, "start") - 1) * (climb > 0)
        found = best.copy()
        found[free] = _climb(lists, varying, spreads[free], start, (centre - radius, centre + radius), seeds)
        if (value := lists.value(_scores(found, columns))) > best_value:
            best, best_value = found, value
    return best, best_value


def _climb(
    lists: NBestLists,
    columns: Floats,
    spreads: Floats,
    weights: Floats,
    box: tuple[Floats, Floats],
    seeds: Hashes,
) -> Floats:
    """Search along one direction after another, until a sweep of them gains almost nothing.

    `columns` is [feature, hypothesis], and `box` holds the lower and upper bounds of the weights.
    """
    for sweep in range(_MOST_SWEEPS):
        scores = _scores(weights, columns)
        value = initial = lists.value(scores)
        for direction, slopes in _directions(columns, spreads, derive(seeds, "sweep", sweep)):
            moving = direction != 0
            # [2, moving feature]; the steps, backwards and forwards, at which each weight leaves the box
            walls = np.sort([(wall - weights)[moving] / direction[moving] for wall in box], axis=0)
            step, reached = lists.line_search(scores, slopes, walls[0].max(), walls[1].min())
            if reached > value and not np.isclose(reached, value, rtol=1e-12, atol=0):
                weights, value = weights + step * direction, reached
                scores += step * slopes
        if value - initial <= _LEAST_GAIN * abs(initial):
            break
    return weights


def _directions(columns: Floats, spreads: Floats, seeds: Hashes) -> Iterator[tuple[Floats, Floats]]:
    """Yield each direction [feature] of a sweep, and the slopes of the scores [hypothesis] along it."""
    axes = np.eye(len(columns))
    for feature in np.argsort(uniform(seeds, "order")):
        yield axes[feature], columns[feature]
    for number in range(_RANDOM_DIRECTIONS):
        # Dividing by the spreads keeps the features with the largest units from dominating.
        direction = (uniform(seeds, number) - 0.5) / spreads
        yield direction, _scores(direction, columns)


def _spreads(columns: Floats, offsets: Ints) -> Floats:
    """Return each feature's mean range within a list, or 0 if it varies only by rounding."""
    if len(offsets) == 1:
        return np.zeros(len(columns))
    highest = np.maximum.reduceat(columns, offsets[:-1], axis=1)
    lowest = np.minimum.reduceat(columns, offsets[:-1], axis=1)
    ranges, sizes = highest - lowest, np.maximum(highest, -lowest).max(axis=1)
    return np.where(ranges.max(axis=1) > _ROUNDING * sizes, ranges.mean(axis=1), 0.0)


def _scores(weights: Floats, columns: Floats) -> Floats:
    """Return each hypothesis's score.

    This avoids BLAS, whose rounding depends on a row's position and on the number of threads.
    """
    scores: Floats = np.einsum("f,fh->h", weights, columns)
    return scores
