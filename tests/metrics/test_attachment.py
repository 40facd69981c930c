import pytest

from searncli.data import Corpus
from searncli.metrics.attachment import score_attachment

WORDS = [["my", "dog", "barks", "loudly", "!"]]
GOLD = Corpus.of(form=WORDS, head=[list("23033")], deprel=[["nmod:poss", "nsubj", "root", "advmod", "punct"]])
# "my" loses its subtype, "dog" and "barks" change places, "loudly" has a wrong label, and "!" a wrong head.
PREDICTED = Corpus.of(form=WORDS, head=[list("20232")], deprel=[["nmod", "root", "acl", "obj", "punct"]])


@pytest.mark.parametrize(
    ("options", "uas", "las", "undirected"),
    [
        ({}, 2 / 5, 1 / 5, 3 / 5),
        ({"subtypes": True}, 2 / 5, 0, 3 / 5),
        ({"punctuation": False}, 2 / 4, 1 / 4, 3 / 4),
    ],
)
def test_scores_are_shares_of_the_words_that_count(options, uas, las, undirected):
    metrics = score_attachment(GOLD, PREDICTED, **options).metrics
    assert [metrics[name] / 100 for name in ("uas", "las", "undirected")] == pytest.approx(
        [uas, las, undirected]
    )


def test_a_relation_is_scored_over_its_gold_words():
    report = score_attachment(GOLD, PREDICTED)
    assert [report.value(name) for name in ("uas.advmod", "las.advmod", "f1.nmod", "predicted.obj")] == [
        100,
        0,
        100,
        1,
    ]


def test_only_a_word_that_is_all_punctuation_is_left_out_and_its_error_spoils_no_sentence():
    words, relations = [["U.S.", "won", "?!"]], [["nsubj", "root", "punct"]]
    gold, predicted = (
        Corpus.of(form=words, head=[list(heads)], deprel=relations) for heads in ("202", "201")
    )
    metrics = score_attachment(gold, predicted, punctuation=False).metrics
    assert [metrics[name] for name in ("tokens", "las", "zero_one")] == [2, 100, 0]


def test_partial_gold_counts_the_words_with_a_head_and_accepts_any_relation_where_it_has_none():
    gold = Corpus.of(
        form=WORDS, head=[["2", "3", None, "3", None]], deprel=[[None, None, None, "advmod", None]]
    )
    metrics = score_attachment(gold, PREDICTED, partial=True).metrics
    assert [metrics[name] for name in ("tokens", "uas", "las")] == pytest.approx([3, 200 / 3, 100 / 3])
