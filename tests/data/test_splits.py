import numpy as np
import pytest

from searncli.data import Corpus
from searncli.data.copies import fingerprints_of, warn_if_seen
from searncli.data.folds import folds_of
from searncli.data.holding_out import hold_out
from searncli.data.shards import shards_of


@pytest.mark.parametrize("sentences", [3, 100, 12_345])
def test_folds_are_of_about_equal_size(sentences):
    assert np.bincount(folds_of(sentences, 3)) / sentences == pytest.approx([1 / 3] * 3, abs=0.03)


def test_shards_keep_the_order_and_overshoot_by_less_than_a_sentence():
    lengths, sentences = np.random.default_rng(0).integers(0, 30, 400), np.arange(0, 400, 2)
    shards = shards_of(sentences, lengths, 250)
    assert np.concatenate(shards).tolist() == sentences.tolist()
    assert max(lengths[shard].sum() for shard in shards) < 250 + 30


@pytest.mark.parametrize("seed", range(20))
def test_no_document_and_no_copy_lies_on_both_sides_of_a_split(seed):
    draw = np.random.default_rng(seed)
    documents = np.repeat(np.arange(30), np.arange(30) % 7 + 1)
    texts = draw.integers(0, 300, len(documents))
    split = hold_out(Corpus.of(form=[["w", str(text)] for text in texts]), documents, seed)
    assert set(documents[split.kept]).isdisjoint(documents[split.held])
    assert set(texts[split.kept]).isdisjoint(texts[split.held])
    assert 0.2 <= len(split.held) / len(documents) < 0.3 < 0.6 < len(split.kept) / len(documents)


@pytest.mark.parametrize(("first", "message"), [(95, "5 of its 20 sentences"), (99, None)])
def test_a_dev_set_that_shares_more_than_a_stray_sentence_with_training_gets_a_warning(
    caplog, first, message
):
    def numbered(numbers):
        return Corpus.of(form=[[], *(["w", str(number)] for number in numbers)])

    warn_if_seen(numbered(range(first, first + 20)), fingerprints_of(numbered(range(100))))
    assert message in caplog.text if message else not caplog.text
