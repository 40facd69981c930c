from searncli.runtime.arrays import Floats, Ints

def best_of_runs(scores: Floats, offsets: Ints) -> Ints:
    """Return the index of each run's highest score. No run may be empty."""

def best_of_groups(scores: Floats, groups: Ints, count: int) -> Ints:
    """Return the indices of each group's `count` highest scores, by group and then from the best down."""
