"""Array types, and ragged arrays: flat values, cut into runs by `offsets[run + 1]`."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Bools: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Hashes: TypeAlias = NDArray[np.uint64]
# Half-width types, for the matrices that dominate memory: atoms, feature ids and weights.
Ids: TypeAlias = NDArray[np.int32]
Reals: TypeAlias = NDArray[np.float32]

# No number of a model is larger, so sums of products of two stay finite even in 32 bits.
LARGEST = 1e12


def is_within(values: NDArray[Any], least: float = -LARGEST, most: float = LARGEST) -> bool:
    """Whether all lie between these bounds, as a NaN never does."""
    return not values.size or (least <= float(values.min()) and float(values.max()) <= most)


def offsets_of(lengths: Ints) -> Ints:
    """The offsets of runs with these lengths."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners(offsets: Ints) -> Ints:
    """For each value, the run that holds it."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def ranges(starts: Ints | int, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def select_runs(offsets: Ints, runs: Ints) -> tuple[Ints, Ints]:
    """The offsets of these runs once laid end to end, and the places of their values."""
    lengths = offsets[runs + 1] - offsets[runs]
    return offsets_of(lengths), ranges(offsets[runs], lengths)


def run_sums(values: Ints | Bools, offsets: Ints) -> Ints:
    """The sum of each run; 0 for an empty one."""
    totals = offsets_of(values.astype(np.int64, copy=False))
    return np.diff(totals[offsets])


def renumbered(numbers: Ints, limit: int) -> tuple[Ints, Ints]:
    """The distinct ones of these numbers from 0 to below the limit, and each number's place among them."""
    if limit > 16 * len(numbers):
        return np.unique(numbers, return_inverse=True)
    used = np.zeros(limit, bool)
    used[numbers] = True
    return np.flatnonzero(used), (np.cumsum(used) - 1)[numbers]


def above_least(values: Floats, offsets: Ints) -> Floats:
    """Each value less the least of its run. No run may be empty."""
    least: Floats = np.minimum.reduceat(values, offsets[:-1])
    return values - np.repeat(least, np.diff(offsets))


def log_softmax(scores: Floats, offsets: Ints) -> Floats:
    """Scores normalised to log-probabilities within each run. No run may be empty."""
    shifted = -above_least(-scores, offsets)
    norms: Floats = np.log(np.add.reduceat(np.exp(shifted), offsets[:-1]))
    return shifted - np.repeat(norms, np.diff(offsets))
