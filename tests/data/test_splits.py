import numpy as np
import pytest

from searncli.data.splits import folds_of, shards_of


@pytest.mark.parametrize("sentences", [3, 100, 12_345])
def test_folds_are_of_about_equal_size(sentences):
    assert np.bincount(folds_of(sentences, 3)) / sentences == pytest.approx([1 / 3] * 3, abs=0.03)


def test_shards_keep_the_order_and_overshoot_by_less_than_a_sentence():
    lengths, sentences = np.random.default_rng(0).integers(0, 30, 400), np.arange(0, 400, 2)
    shards = shards_of(sentences, lengths, 250)
    assert np.concatenate(shards).tolist() == sentences.tolist()
    assert max(lengths[shard].sum() for shard in shards) < 250 + 30
