"""Minimum error rate training (Och 2003): the weights under which n-best lists' winners score best.

Along a line through weight space, a list's winner changes at only a few points, so the metric is a step
function whose highest step can be found exactly. Random directions (Cer et al. 2008) and restarts get past
some of the local optima. The search stays within a box around the weights that made the lists: farther
out, the decoder would choose hypotheses that the lists do not hold.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from searncli.runtime.arrays import Floats, Hashes, Ints
from searncli.runtime.random import derive, seeds_of, uniform
from searncli.runtime.ranking import best_of_runs
from searncli.structured._envelope import upper_envelopes

Metric: TypeAlias = Callable[[Floats], Floats]  # [...] from summed [..., statistic]; higher is better

_NARROWEST = 1e-7  # of a line's length; closer corners come from rounding, and a decoder would miss them
_ROUNDING = 32 * float(np.finfo(np.float32).eps)  # relative, in a sum of a few dozen single-precision terms
_RANDOM_DIRECTIONS = 6  # in each sweep, after the coordinates
_MOST_SWEEPS = 20
_LEAST_GAIN = 5e-4  # the share of the metric that a sweep must add to earn another


@dataclass(frozen=True)
class Lists:
    """N-best lists, none empty, and how to judge a choice of one hypothesis from each."""

    statistics: Floats  # [hypothesis, statistic]
    offsets: Ints  # [list + 1]
    metric: Metric

    def value(self, scores: Floats) -> float:
        """The metric of the winners under these scores [hypothesis]. A tie goes to the earlier."""
        return float(self.metric(self.statistics[best_of_runs(scores, self.offsets)].sum(axis=0)))

    def line_search(self, scores: Floats, slopes: Floats, low: float, high: float) -> tuple[float, float]:
        """The step from `low` to `high` at which `scores + step * slopes` has the highest value, and that."""
        firsts, corners, before, after = upper_envelopes(scores, slopes, self.offsets, max(-low, high))
        order = np.argsort(corners)
        corners = corners[order]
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
    """Weights [feature] no worse than these, and their metric. `features` is [hypothesis, feature].

    A feature that is constant within every list keeps its weight, since the lists say nothing about it.
    The others move by at most `radius`.
    """
    offsets = np.unique(offsets)  # an empty list has no winner, and adds nothing to the metric
    lists = Lists(np.asarray(statistics, np.float64), offsets, metric)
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
    lists: Lists, columns: Floats, spreads: Floats, weights: Floats, box: tuple[Floats, Floats], seeds: Hashes
) -> Floats:
    """Take the best step along one direction after another, until a sweep of them gains next to nothing."""
    for sweep in range(_MOST_SWEEPS):
        scores = _scores(weights, columns)
        value = initial = lists.value(scores)
        for direction, slopes in _directions(columns, spreads, derive(seeds, "sweep", sweep)):
            moving = direction != 0
            walls = np.sort([(wall - weights)[moving] / direction[moving] for wall in box], axis=0)
            step, reached = lists.line_search(scores, slopes, walls[0].max(), walls[1].min())
            if reached > value and not np.isclose(reached, value, rtol=1e-12, atol=0):
                weights, value = weights + step * direction, reached
                scores += step * slopes
        if value - initial <= _LEAST_GAIN * abs(initial):
            break
    return weights


def _directions(columns: Floats, spreads: Floats, seeds: Hashes) -> Iterator[tuple[Floats, Floats]]:
    """Each direction [feature], with the rate at which scores [hypothesis] change along it."""
    axes = np.eye(len(columns))
    for feature in np.argsort(uniform(seeds, "order")):
        yield axes[feature], columns[feature]
    for number in range(_RANDOM_DIRECTIONS):
        direction = (uniform(seeds, number) - 0.5) / spreads  # so that the largest units do not rule it
        yield direction, _scores(direction, columns)


def _spreads(columns: Floats, offsets: Ints) -> Floats:
    """[feature]; its mean range within a list, or 0 if no list's range is more than rounding."""
    if len(offsets) == 1:
        return np.zeros(len(columns))
    highest = np.maximum.reduceat(columns, offsets[:-1], axis=1)
    lowest = np.minimum.reduceat(columns, offsets[:-1], axis=1)
    ranges, sizes = highest - lowest, np.maximum(highest, -lowest).max(axis=1)
    return np.where(ranges.max(axis=1) > _ROUNDING * sizes, ranges.mean(axis=1), 0.0)


def _scores(weights: Floats, columns: Floats) -> Floats:
    """Not through BLAS, whose rounding depends on a row's place and on the number of threads."""
    scores: Floats = np.einsum("f,fh->h", weights, columns)
    return scores
