from searncli.runtime.arrays import Hashes, Ints

def seeds_of_runs(hashes: Hashes, ids: Ints, offsets: Ints) -> Hashes:
    """Return a seed for each run of `hashes[ids]`, which depends on the run's values and their order."""
