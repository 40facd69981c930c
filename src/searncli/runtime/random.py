"""Random draws that do not depend on batches, workers or the order of the work.

No generator keeps a state. Each draw is a hash of the user's seed and of what the draw is for, as in
`uniform(seeds_of(seed, sentences), "ties", step)`.
"""

import zlib

import numpy as np

from searncli.runtime.arrays import Floats, Hashes, Ints


def seeds_of(seed: int, items: Ints) -> Hashes:
    """Return an independent seed for each item, such as each sentence's number."""
    return derive(np.full(len(items), seed % 2**64, np.uint64), "seed", items)


def derive(seeds: Hashes, *names: str | int | Ints | Hashes) -> Hashes:
    """Return a new seed for each seed. Different names give independent seeds.

    A name is a string that states a purpose, a counter, or an array with one number for each seed.
    """
    for name in names:
        number = zlib.crc32(name.encode()) if isinstance(name, str) else name
        # SplitMix64 (Steele, Lea and Flood 2014), jumped ahead by `number` steps.
        steps = np.atleast_1d(number).astype(np.uint64) + np.uint64(1)
        seeds = seeds + steps * np.uint64(0x9E3779B97F4A7C15)
        seeds = (seeds ^ (seeds >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        seeds = (seeds ^ (seeds >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        seeds = seeds ^ (seeds >> np.uint64(31))
    return seeds


def uniform(seeds: Hashes, *names: str | int | Ints) -> Floats:
    """Return one draw from [0, 1) for each seed, made of the top 53 bits of `derive(seeds, *names)`."""
    return (derive(seeds, *names) >> 11).astype(np.float64) / 2.0**53
