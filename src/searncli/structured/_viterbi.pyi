from searncli.runtime.arrays import Floats, Ints, Reals

def best_labels(scores: Reals, pairs: Floats, offsets: Ints) -> Ints:
    """Return [token]: the best labels of the sentences that `offsets` delimits. Ties go to the lower label.

    `scores[token, label]` scores a token's label. `pairs[1 + previous, label]` scores a transition, and
    `pairs[0, label]` scores the first label of a sentence. A forbidden transition scores -inf.
    """
