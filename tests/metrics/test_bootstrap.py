from math import sqrt

import numpy as np
import pytest
from sacrebleu import corpus_bleu

from searncli.data import Corpus, SentenceValues
from searncli.metrics.bootstrap import compare
from searncli.metrics.itemize import itemize_tags, itemize_translations


@pytest.fixture
def tagged(labels):
    """Sentences of `length` words, each wholly right or wholly wrong."""

    def tagged(wrong, sentences=400, length=1):
        gold, predicted = (
            labels("/".join(("B " if n in errors else "A ") * length for n in range(sentences)))
            for errors in ((), wrong)
        )
        return itemize_tags(gold, predicted, ["label"])

    return tagged


@pytest.mark.parametrize("length", [1, 5])
def test_the_interval_is_the_normal_one_of_paired_sentences_however_long_they_are(tagged, length):
    # 60 sentences break and 20 are mended; 100 that are wrong in both add nothing to the variance.
    found = compare(tagged(range(20, 180), length=length), tagged(range(120), length=length), None)
    margin = 100 * 1.96 * sqrt((80 / 400 - 0.1**2) / 400)
    assert (found.score, found.difference) == pytest.approx((70, -10))
    assert (found.low, found.high) == pytest.approx((-10 - margin, -10 + margin), abs=0.5)


@pytest.mark.parametrize(
    ("old", "new", "max_drop", "failure"),
    [
        (0, 0, 0, None),
        (40, 0, 0, None),
        (0, 2, None, None),  # a sample misses both sentences 13% of the time: e^-2
        (0, 2, 0.5, None),
        (0, 2, 0.49, "may drop by 0.49"),
        (0, 7, None, "significantly"),  # e^-7
        (0, 7, 50, "significantly"),
    ],
)
def test_a_drop_fails_if_it_is_significant_or_over_the_limit(tagged, old, new, max_drop, failure):
    found = compare(tagged(range(new)), tagged(range(old)), max_drop).failure
    assert failure in found if failure else found is None


def test_a_drop_of_exactly_the_limit_passes_despite_rounding(tagged):
    # In floating point, 100 - 99.8 is a little over 0.2.
    assert compare(tagged(range(2), sentences=1000), tagged((), sentences=1000), 0.2).failure is None


def test_the_draws_do_not_depend_on_global_chance(tagged):
    found = []
    for seed in (1, 2):
        np.random.seed(seed)
        found.append(compare(tagged(range(9, 70)), tagged(range(50)), None))
    assert found[0] == found[1]


def test_bleu_is_compared_as_a_corpus_score_and_not_as_a_mean():
    references, old, new = ["a b c d e f", "g h i j"], ["a b c d e f", "g h i x"], ["a b c d x", "g h i j"]
    gold, *sides = (
        Corpus.of(form=[[], []]).with_layers({"translation": SentenceValues.of(lines)})
        for lines in (references, new, old)
    )
    found = compare(*(itemize_translations(gold, side, "bleu", "13a", False) for side in sides), None)
    after, before = (corpus_bleu(lines, [references]).score for lines in (new, old))
    assert found.difference == pytest.approx(after - before)
    # A quarter of the samples hold one sentence twice, and those are the extremes.
    assert found.low == pytest.approx(corpus_bleu(new[:1] * 2, [references[:1] * 2]).score - 100)
