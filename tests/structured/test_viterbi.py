from itertools import pairwise, product

import numpy as np
import pytest

from searncli.runtime.arrays import offsets_of
from searncli.structured._viterbi import best_labels


@pytest.mark.parametrize("seed", range(5))
def test_the_batch_finds_each_sentences_best_labelling(seed):
    random = np.random.default_rng(seed)
    offsets = offsets_of(random.integers(0, 6, 8))
    scores, pairs = random.normal(size=(offsets[-1], 3)).astype(np.float32), random.normal(size=(4, 3))
    pairs[random.integers(4, size=3), [1, 2, 2]] = -np.inf
    found = best_labels(scores, pairs, offsets)
    for start, end in pairwise(offsets):

        def total(labels, start=start):
            steps = enumerate(pairwise([-1, *labels]), start)
            return sum(pairs[before + 1, label] + scores[word, label] for word, (before, label) in steps)

        assert tuple(found[start:end]) == max(product(range(3), repeat=end - start), key=total)


def test_ties_go_to_the_lowest_label():
    found = best_labels(np.zeros((4, 3), np.float32), np.zeros((4, 3)), np.array([0, 4]))
    assert found.tolist() == [0, 0, 0, 0]
