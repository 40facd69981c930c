from searncli.runtime.arrays import Floats, Ints, Reals

def best_labels(scores: Reals, pairs: Floats, offsets: Ints) -> Ints:
    """[token], from `scores[token, label]` and `pairs[1 + label before, label]`, whose first line starts."""
